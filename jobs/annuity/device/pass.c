/* A pass on the device. */
#include "jobs/annuity/device/pass.h"

#include <string.h>

#include "jobs/annuity/device/balance.h"
#include "jobs/annuity/device/legs.h"
#include "jobs/annuity/device/shards.h"
#include "jobs/annuity/scenarios/market.h"

enum {
    CPU_ITEMS = 128, /* that a launch aims for */
    GPU_ITEMS = 131072,
    LEDGER_BYTES = 2 * MAX_BLOCK_BYTES, /* that any device must have; a large one gives more */
};

typedef struct Runner {
    Model model;
    Pass pass;
    Device *device;
    Program *program;
    int lanes;
    bool across_policies; /* see kernels/annuity/bundle.cl */
    size_t team;
    Arg trials;
    Legs legs;
    bool shares_paths; /* one launch takes all the legs: see kernels/annuity/legs.cl */
    int launches;
    LegTables tables[MAX_LEGS]; /* by launch */
    GPtrArray *borrowed;        /* buffers to give back after the shard */
} Runner;

/* The kernels' TABLE_ARGUMENTS. */
#define TABLES(runner, leg)                                                                              \
    table(runner, "policies"), table(runner, "holdings"), arg_buffer((runner)->tables[leg].fund_scales), \
        table(runner, "cohorts"), table(runner, "plans"), (runner)->trials,                              \
        arg_buffer((runner)->tables[leg].lives), arg_buffer((runner)->tables[leg].lapse_rates),          \
        table(runner, "withdrawal_rates"), arg_buffer((runner)->tables[leg].rates)

static Arg table(Runner *runner, const char *name)
{
    return arg_array(&runner->model, runner->device, name);
}

static Buffer *borrow(Runner *runner, Buffer *buffer)
{
    g_ptr_array_add(runner->borrowed, buffer);
    return buffer;
}

static Buffer *scratch(Runner *runner, size_t doubles)
{
    return borrow(runner, device_buffer(runner->device, doubles * sizeof(double)));
}

/* The numbers arrive with the next wait. */
static void read_into(Runner *runner, const Buffer *buffer, Arrays *partial, const char *name, size_t doubles)
{
    device_read_later(runner->device, buffer, 0, ARRAYS_ADD(partial, name, double, doubles),
                      doubles * sizeof(double));
}

static Grid grid_of(const Runner *runner, size_t columns)
{
    return (Grid){columns / runner->lanes, runner->team};
}

static int items_per_chunk(const Runner *runner, int scenarios)
{
    return runner->across_policies ? scenarios : divide_up(scenarios, runner->lanes);
}

static Work work_for(const Runner *runner, const Shard *shard)
{
    const Model *model = &runner->model;
    const int width = divide_up(shard->scenarios, runner->lanes) * runner->lanes;
    const int rows = model_ledger_rows(model);
    const int wanted = divide_up((int)device_size(runner->device, CPU_ITEMS, GPU_ITEMS),
                                 items_per_chunk(runner, shard->scenarios));
    const uint64_t room = MAX(LEDGER_BYTES, device_info(runner->device)->max_buffer_bytes / 8);
    const int fitting = (int)MIN(room / (sizeof(double) * rows * width), GPU_ITEMS);

    Work work = {
        .first_policy = shard->first_policy,
        .policies = shard->policies,
        .chunks = MIN(shard->policies, MIN(wanted, fitting)),
        .scenarios = shard->scenarios,
        .width = width,
        .funds = model->held_count,
        .plans = model->plan_count,
        .plan_sums = pass_list(runner->pass.purpose) ? 1 : model->plan_count,
        .lives = (int)arrays_count(model->job, "lives"),
        .max_age = model->settings->max_age,
        .step_rows = step_rows(model->settings->generator),
        .scenario_rows = scenario_rows(model->settings->generator),
        .steps_per_year = model->steps_per_year,
        .steps_per_period = model->settings->steps_per_period,
        .first_cashflow_row = FLOWS + model_years(model),
        .ledger_rows = rows,
        .legs = runner->legs.count,
    };

    memcpy(work.leg_weights, runner->legs.weights, sizeof work.leg_weights);
    return work;
}

/* Shards */

static void project_leg(Runner *runner, const Shard *shard, Work work, int leg, Buffer *ledger,
                        Buffer *values)
{
    const Shift *shift = &runner->legs.shifts[leg];
    Buffer *market = market_block(&runner->model, runner->device, shard->first_scenario, shard->scenarios,
                                  shift, runner->tables[leg].rates);
    const size_t items = (size_t)work.chunks * items_per_chunk(runner, work.scenarios);

    LAUNCH(runner->device, runner->program, "project", ((Grid){items, runner->team}),
           arg_record(&work, sizeof work), TABLES(runner, leg), arg_buffer(market), arg_u32(leg),
           arg_buffer(ledger), arg_buffer(values));

    const bool serves_next_leg = runner->legs.share_paths && leg + 1 < runner->launches;
    if (shard->ends_block && !serves_next_leg && !market_is_worth_keeping(&runner->model, shift))
        device_forget(runner->device, market);
    else
        device_release(runner->device, market);
}

/* For a sum of so many terms in each cell: see kernels/annuity/sums.cl. */
static uint32_t slices_for(const Runner *runner, size_t cells, int terms)
{
    const size_t wanted = device_size(runner->device, 1, GPU_ITEMS / cells);

    return (uint32_t)MAX(1, MIN(wanted, MIN(runner->team, (size_t)terms)));
}

static void sum_slices(Runner *runner, const Buffer *sums, size_t cells, uint32_t slices)
{
    if (slices > 1)
        LAUNCH(runner->device, runner->program, "sum_slices", grid_of(runner, cells), arg_u64(cells),
               arg_u32(slices), arg_buffer(sums));
}

static void sum_ledger(Runner *runner, const Work *work, const Buffer *ledger, Arrays *partial)
{
    const size_t cells = (size_t)work->ledger_rows * work->width;
    const size_t cashflow_rows = (size_t)(work->ledger_rows - work->first_cashflow_row);
    const Arg record = arg_record(work, sizeof *work);
    const uint32_t slices = slices_for(runner, cells, work->chunks);
    Buffer *totals = scratch(runner, slices * cells);
    Buffer *cashflows = scratch(runner, cashflow_rows);

    LAUNCH(runner->device, runner->program, "sum_chunks", grid_of(runner, slices * cells), record,
           arg_u32(slices), arg_buffer(ledger), arg_buffer(totals));
    sum_slices(runner, totals, cells, slices);
    LAUNCH(runner->device, runner->program, "sum_cashflows",
           ((Grid){cashflow_rows * runner->team, runner->team}), record, arg_buffer(totals),
           arg_buffer(cashflows));
    read_into(runner, totals, partial, "totals", (size_t)work->first_cashflow_row * work->width);
    read_into(runner, cashflows, partial, "cashflows", cashflow_rows);
}

static void sum_plans(Runner *runner, const Work *work, const Buffer *values, Arrays *partial)
{
    const size_t columns = (size_t)KEPT_VALUES * work->width;
    const size_t cells = columns * work->legs * work->plan_sums;
    const uint32_t slices = slices_for(runner, cells, work->policies);
    Buffer *by_plan = scratch(runner, slices * cells);

    LAUNCH(runner->device, runner->program, "sum_plans", grid_of(runner, slices * columns),
           arg_record(work, sizeof *work), arg_u32(slices), table(runner, "policies"), arg_buffer(values),
           arg_buffer(by_plan));
    sum_slices(runner, by_plan, cells, slices);
    read_into(runner, by_plan, partial, "by_plan", cells);
}

static void find_moments(Runner *runner, const Work *work, const Buffer *values, Arrays *partial)
{
    const size_t count = (size_t)work->policies * VALUES;
    Buffer *moments = borrow(runner, device_buffer(runner->device, count * sizeof(Moments)));

    LAUNCH(runner->device, runner->program, "policy_moments",
           ((Grid){work->policies * runner->team, runner->team}), arg_record(work, sizeof *work),
           arg_buffer(values), arg_buffer(moments));
    device_read_later(runner->device, moments, 0, ARRAYS_ADD(partial, "moments", Moments, count),
                      count * sizeof(Moments));
}

static bool run_shard(Runner *runner, uint64_t index, Arrays *partial, Error *err)
{
    const Shard shard = shard_at(&runner->model, runner->legs.count, index);
    const Work work = work_for(runner, &shard);
    const Purpose purpose = runner->pass.purpose;
    const size_t ledger_columns = (size_t)divide_up(work.chunks * work.width, TILE) * TILE;
    Buffer *ledger = purpose == PASS_VALUATION ? scratch(runner, ledger_columns * work.ledger_rows) : NULL;
    Buffer *values = scratch(runner, (size_t)work.legs * work.policies * KEPT_VALUES * work.width);

    for (int leg = 0; leg < runner->launches; leg++)
        project_leg(runner, &shard, work, leg, ledger, values);

    ARRAYS_COPY(partial, "work", &work, 1);
    sum_plans(runner, &work, values, partial);
    if (purpose != PASS_FAIR_FEE)
        find_moments(runner, &work, values, partial);
    if (purpose == PASS_VALUATION)
        sum_ledger(runner, &work, ledger, partial);
    return device_finish(runner->device, err) && balance_check(runner->device, partial, err);
}

/* Traces */

static bool read_draws(Runner *runner, const Buffer *draws, size_t rows, int scenario, Arrays *partial,
                       Error *err)
{
    g_autofree double *tile = g_new(double, rows *TILE);
    double *own = ARRAYS_ADD(partial, "draws", double, rows);

    if (!device_read(runner->device, draws, 0, tile, rows * TILE * sizeof(double), err))
        return false;
    for (size_t row = 0; row < rows; row++)
        own[row] = tile[row * TILE + scenario % TILE];
    return true;
}

static bool run_trace(Runner *runner, uint64_t index, Arrays *partial, Error *err)
{
    const Model *model = &runner->model;
    const Trace trace = ARRAYS_GET(model->job, "traces", Trace)[index];
    const Work work =
        work_for(runner, &(Shard){.first_policy = trace.policy, .policies = 1, .scenarios = TILE});
    const size_t cells = (size_t)model->policies[trace.policy].steps * TRACE_COLUMNS;
    const size_t draw_rows = (size_t)model_periods(model) * market_draw_rows(model);
    const bool drawn = model->settings->source != SOURCE_FILE;
    Buffer *draws = drawn ? scratch(runner, draw_rows * TILE) : NULL;
    Buffer *market = borrow(runner, market_tile(model, runner->device, trace.scenario, draws));
    Buffer *steps = scratch(runner, cells);

    LAUNCH(runner->device, runner->program, "trace_cohort", ((Grid){1, 1}), arg_record(&work, sizeof work),
           TABLES(runner, 0), arg_buffer(market), arg_u32(trace.cohort), arg_u32(trace.scenario % TILE),
           arg_buffer(steps));
    read_into(runner, steps, partial, "trace", cells);
    return drawn ? read_draws(runner, draws, draw_rows, trace.scenario, partial, err)
                 : device_finish(runner->device, err);
}

/* Lanes run across policies when that takes clearly fewer vectors than lanes across scenarios do. */
static bool suits_bundles(const Model *model, int lanes)
{
    const double bundles = MAX(model->settings->bundles, divide_up(model->policy_count, lanes));

    return bundles * model->scenarios < 0.75 * model->policy_count * divide_up(model->scenarios, lanes);
}

/* Two vectors at a time share the cost of the calendar, and hide each other's waits. In f64 a
 * cohort's state would no longer fit the registers. */
static bool suits_two_vectors(const Model *model, int lanes)
{
    return model->settings->single && lanes > 1 && model->scenarios > lanes;
}

static Program *program_for(const Runner *runner)
{
    static const char *const files[] = {"kernels/lib/moments.h",
                                        "kernels/annuity/records.h",
                                        "kernels/annuity/tables.cl",
                                        "kernels/annuity/bundle.cl",
                                        "kernels/annuity/recursion.cl",
                                        "kernels/annuity/mix.cl",
                                        "kernels/annuity/calendar.cl",
                                        "kernels/annuity/exposure.cl",
                                        "kernels/annuity/span.cl",
                                        "kernels/annuity/legs.cl",
                                        "kernels/annuity/family.cl",
                                        "kernels/annuity/steady.cl",
                                        "kernels/annuity/policy.cl",
                                        "kernels/annuity/maturity.cl",
                                        "kernels/annuity/project.cl",
                                        "kernels/annuity/sums.cl",
                                        NULL};
    const int funds = runner->model.held_count;
    const int fund_slots = funds <= FEW_FUNDS ? FEW_FUNDS : funds <= MAX_FUNDS ? MAX_FUNDS : MAX_HELD_FUNDS;
    const bool has_ledger = runner->pass.purpose == PASS_VALUATION || runner->pass.purpose == PASS_AUDIT;
    g_autofree char *defines =
        g_strdup_printf("#define ACROSS_POLICIES %d\n#define FUND_SLOTS %d\n#define LEDGER %d\n"
                        "#define SHARED_PATHS %d",
                        runner->across_policies, fund_slots, has_ledger, runner->shares_paths);
    const ProgramSource source = {.files = files,
                                  .defines = defines,
                                  .single = runner->model.settings->single,
                                  .lanes = (unsigned)runner->lanes};

    return device_program(runner->device, &source);
}

/* A GPU has no registers to spare for sharing paths. */
static void prepare_legs(Runner *runner)
{
    runner->legs = legs_of(&runner->model, runner->pass);
    runner->shares_paths = runner->legs.share_paths && !device_info(runner->device)->is_wide;

    const int legs_each = runner->shares_paths ? runner->legs.count : 1;
    runner->launches = runner->legs.count / legs_each;
    for (int i = 0; i < runner->launches; i++)
        runner->tables[i] = leg_tables(&runner->model, &runner->legs.shifts[i], legs_each, runner->device);
}

bool pass_run(const Arrays *job, const Round *round, Range shards, Device *device, Sink *out, Error *err)
{
    g_autoptr(GPtrArray) borrowed = g_ptr_array_new();
    Runner runner = {
        .model = model_of(job),
        .pass = *ARRAYS_GET(round->arguments, "pass", Pass),
        .device = device,
        .lanes = (int)device_info(device)->lanes,
        .team = device_info(device)->team,
        .trials = arg_buffer(device_upload(device, arrays_find(round->arguments, "trials"))),
        .borrowed = borrowed,
    };

    runner.across_policies = runner.pass.purpose != PASS_AUDIT && suits_bundles(&runner.model, runner.lanes);
    if (!runner.across_policies && suits_two_vectors(&runner.model, runner.lanes))
        runner.lanes = MIN(2 * runner.lanes, TILE);
    prepare_legs(&runner);
    runner.program = program_for(&runner);

    for (uint64_t index = shards.first; index < shards.first + shards.count; index++) {
        g_autoptr(Arrays) partial = arrays_new();

        if (!sink_heartbeat(out, err) ||
            !(runner.pass.purpose == PASS_AUDIT ? run_trace : run_shard)(&runner, index, partial, err))
            return false;
        sink_partial(out, index, partial);
        while (borrowed->len > 0)
            device_release(device, g_ptr_array_steal_index(borrowed, borrowed->len - 1));
    }
    return true;
}

Estimate pass_estimate(const Model *model)
{
    static const char *const tables[] = {"policies",    "holdings",         "cohorts",      "lives",
                                         "lapse_rates", "withdrawal_rates", "scenario_file"};
    const uint64_t width = (uint64_t)model->settings->block_width;
    const uint64_t columns = width * MIN(model->policy_count, divide_up(GPU_ITEMS, (int)width));
    const uint64_t ledger = MIN(columns * model_ledger_rows(model) * sizeof(double), LEDGER_BYTES);
    const uint64_t block = width * model_scenario_bytes(model);
    const uint64_t states = width * model_state_bytes(model);
    const uint64_t pairs = MIN(width * MAX(model->policy_count, model->plan_count), MAX_SHARD_PAIRS);
    const uint64_t legs = arrays_count(model->job, "stresses") > BUMP_LEGS ? MAX_LEGS : BUMP_LEGS;
    const uint64_t values =
        MIN(legs * pairs, (uint64_t)BUMP_LEGS * MAX_SHARD_PAIRS) * KEPT_VALUES * sizeof(double);
    const uint64_t lives = MIN(arrays_count(model->job, "stresses"), MAX_LEGS) *
                           arrays_count(model->job, "lives") * sizeof(Life);

    /* A Greek has a block for each leg, and sums by policy and by plan; the ledger has its totals. */
    Estimate estimate = {
        .device_bytes = 2 * (ledger + block + values) + states + lives,
        .largest_buffer_bytes = MAX(MAX(MAX(ledger, states), MAX(block, values)), lives),
        .shards = shard_count(model, 1),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const Array *array = arrays_find(model->job, tables[i]);
        const uint64_t bytes = array ? array_bytes(array) : 0;

        estimate.device_bytes += bytes;
        estimate.largest_buffer_bytes = MAX(estimate.largest_buffer_bytes, bytes);
    }
    return estimate;
}
