#include "jobs/annuity/scenarios/market.h"

#include "jobs/annuity/scenarios/twister.h"

enum {
    /* Past so many policies for each row of a step, making the scenarios is under a tenth of a pass. */
    MANY_POLICIES_A_ROW = 40
};

/* The twister gives each scenario words for all of `years`, so that no policy's length moves another's. */
static uint64_t twister_stride(const Settings *settings)
{
    const Generator *generator = &settings->generator;

    return (uint64_t)settings->years * generator->periods_per_year *
           (generator->funds + generator->switching);
}

static void save_twisters(Arrays *job, const Settings *settings)
{
    const int blocks = divide_up(settings->generator.scenarios, settings->block_width);
    Twister *twisters = ARRAYS_ADD(job, "twisters", Twister, blocks);

    twister_seed(&twisters[0], (uint32_t)settings->seed);
    for (int i = 1; i < blocks; i++) {
        twisters[i] = twisters[i - 1];
        twister_skip(&twisters[i], twister_stride(settings) * settings->block_width);
    }
}

void market_prepare(Arrays *job)
{
    static const char *const inputs[] = {"funds", "fund_map",   "factor",
                                         "rates", "short_ends", "scenario_file"};
    Settings *settings = ARRAYS_GET(job, "settings", Settings);
    const uint64_t choices[] = {settings->source == SOURCE_FILE ? 0 : settings->seed, settings->source,
                                settings->single, (uint64_t)settings->years};
    struct sha256_ctx hash;

    sha256_init(&hash);
    sha256_update(&hash, sizeof choices, (const uint8_t *)choices);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const Array *array = arrays_find(job, inputs[i]);
        if (array)
            sha256_update(&hash, sizeof(Digest), (const uint8_t *)array_digest(array));
    }
    settings->market_key = digest_finish(&hash);

    if (settings->source == SOURCE_TWISTER)
        save_twisters(job, settings);
}

/* The twister cannot jump, so the host draws its words. */
static Buffer *twister_words(const Model *model, Device *device, const Generator *generator)
{
    const int width = model->settings->block_width;
    const uint64_t stride = twister_stride(model->settings);
    const size_t used = (size_t)model_periods(model) * (generator->funds + generator->switching);
    const size_t count = used * divide_up(generator->scenarios, TILE) * TILE;
    g_autofree uint32_t *words = g_new0(uint32_t, count);
    Twister twister = ARRAYS_GET(model->job, "twisters", Twister)[generator->first_scenario / width];

    twister_skip(&twister, generator->first_scenario % width * stride);
    for (int scenario = 0; scenario < generator->scenarios; scenario++) {
        uint32_t *column = words + tiled(scenario, used);

        for (size_t i = 0; i < used; i++)
            column[i * TILE] = twister_next(&twister);
        twister_skip(&twister, stride - used);
    }
    return device_buffer_from(device, words, count * sizeof *words);
}

/* A block that is being made. */
typedef struct Maker {
    const Model *model;
    Device *device;
    Generator generator;
    const Buffer *rates;
    Buffer *market;
    Buffer *draws; /* may be NULL */
} Maker;

static Program *program_for(const Maker *maker)
{
    static const char *const files[] = {"kernels/lib/moments.h", "kernels/annuity/records.h",
                                        "kernels/annuity/draws.cl", "kernels/annuity/scenarios.cl", NULL};
    g_autofree char *defines =
        g_strdup_printf("#define STORED %s\n#define MAPPED %d",
                        maker->model->settings->single ? "float" : "double", maker->model->map != NULL);

    return device_program(maker->device, &(ProgramSource){.files = files, .defines = defines});
}

static size_t columns_of(const Maker *maker)
{
    return (size_t)divide_up(maker->generator.scenarios, TILE) * TILE;
}

/* An item for each of so many runs of each scenario. */
static Grid grid_of(const Maker *maker, int runs)
{
    const DeviceInfo *info = device_info(maker->device);

    return (Grid){columns_of(maker) / info->lanes * runs, info->team};
}

static Arg array(const Maker *maker, const char *name)
{
    return arrays_find(maker->model->job, name) ? arg_array(maker->model, maker->device, name)
                                                : arg_buffer(NULL);
}

static Buffer *draw_states(const Maker *maker, Program *program, const Buffer *words)
{
    const Model *model = maker->model;
    const Arg record = arg_record(&maker->generator, sizeof maker->generator);
    Buffer *states = device_buffer(maker->device, columns_of(maker) * model_state_bytes(model));

    LAUNCH(maker->device, program, "draw_states",
           grid_of(maker, divide_up(model_periods(model), DRAWN_TOGETHER)), record,
           arg_u64(model->settings->seed), array(maker, "funds"), arg_buffer(maker->rates), arg_buffer(words),
           arg_buffer(states), arg_buffer(maker->draws));
    LAUNCH(maker->device, program, "walk_states", grid_of(maker, 1), record, arg_buffer(maker->rates),
           arg_buffer(states));
    return states;
}

static void fill(const Maker *maker)
{
    const Model *model = maker->model;
    Device *device = maker->device;
    Program *program = program_for(maker);
    const Arg record = arg_record(&maker->generator, sizeof maker->generator);

    if (model->settings->source == SOURCE_FILE) {
        LAUNCH(device, program, "compound_scenarios", grid_of(maker, 1), record, array(maker, "funds"),
               array(maker, "fund_map"), arg_buffer(maker->rates), array(maker, "short_ends"),
               array(maker, "scenario_file"), arg_buffer(maker->market));
        return;
    }

    Buffer *words =
        model->settings->source == SOURCE_TWISTER ? twister_words(model, device, &maker->generator) : NULL;
    Buffer *states = state_rows(maker->generator) > 0 ? draw_states(maker, program, words) : NULL;
    LAUNCH(device, program, "draw_scenarios", grid_of(maker, divide_up(model->steps, DRAWN_TOGETHER)), record,
           arg_u64(model->settings->seed), array(maker, "funds"), array(maker, "fund_map"),
           arg_buffer(maker->rates), array(maker, "short_ends"), array(maker, "factor"), arg_buffer(words),
           arg_buffer(states), arg_buffer(maker->market), arg_buffer(maker->draws));
    device_release(device, words);
    device_release(device, states);
}

Buffer *market_block(const Model *model, Device *device, int first_scenario, int scenarios,
                     const Shift *shift, const Buffer *rates)
{
    Generator generator = model->settings->generator;
    struct sha256_ctx hash;
    bool fresh;

    generator.first_scenario = first_scenario;
    generator.scenarios = scenarios;
    generator.volatility_shift += shift->volatility;

    sha256_init(&hash);
    sha256_update(&hash, sizeof(Digest), (const uint8_t *)&model->settings->market_key);
    sha256_update(&hash, sizeof generator, (const uint8_t *)&generator);
    if (shift_moves_rates(shift)) {
        sha256_update(&hash, sizeof shift->rate, (const uint8_t *)&shift->rate);
        sha256_update(&hash, sizeof shift->key, (const uint8_t *)&shift->key);
    }

    const Digest key = digest_finish(&hash);
    const size_t bytes = model_scenario_bytes(model) * divide_up(scenarios, TILE) * TILE;
    Buffer *market = device_resident(device, &key, bytes, &fresh);
    if (fresh)
        fill(&(Maker){model, device, generator, rates, market, NULL});
    return market;
}

/* Keeping a block makes the next one take new memory, which on a CPU costs more than to make it again. And
 * hundreds of shifted blocks, each used once, would crowd out what other jobs can use. */
bool market_is_worth_keeping(const Model *model, const Shift *shift)
{
    const Settings *settings = model->settings;
    const bool has_later_passes = settings->fair_fee || arrays_count(model->job, "greeks") > 0 ||
                                  arrays_count(model->job, "stresses") > 0;
    const bool is_costly = settings->source == SOURCE_TWISTER ||
                           model->policy_count < MANY_POLICIES_A_ROW * step_rows(settings->generator);

    return !shift_moves_market(shift) && (has_later_passes || is_costly);
}

Buffer *market_tile(const Model *model, Device *device, int scenario, Buffer *draws)
{
    Generator generator = model->settings->generator;
    Buffer *market = device_buffer(device, model_scenario_bytes(model) * TILE);

    generator.first_scenario = scenario / TILE * TILE;
    generator.scenarios = TILE;
    fill(&(Maker){model, device, generator, device_upload(device, arrays_find(model->job, "rates")), market,
                  draws});
    return market;
}
