#include "jobs/economy/input/parts.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/economy/input/chains.h"
#include "jobs/lib/remarks.h"

static const char MACRO_MOVES[] = "/params/macro/transition";
static const char INCOME_MOVES[] = "/params/income/transition";
static const char LEVELS[] = "/params/income/levels";

static const double BLOCK_TOLERANCE = 1e-5;
static const double LABOR_TOLERANCE = 1e-3;
static const double YEARLY_PERSISTENCE = 0.9;

enum {
    DEFAULT_WIDTH = 3
};

static bool read_macro(json_t *macro, Model *model, Error *err)
{
    const json_t *productivity = json_object_get(macro, "productivity");
    const unsigned states = model->macro_states = (unsigned)json_array_size(productivity);

    for (unsigned z = 0; z < states; z++)
        model->productivity[z] = json_number_value(json_array_get(productivity, z));
    if (states == 1)
        json_set_default(macro, "transition", json_pack("[[i]]", 1));

    const json_t *rows = json_object_get(macro, "transition");
    if (json_array_size(rows) != states)
        return refuse(err, MACRO_MOVES,
                      "needs a row for each of the %u levels of macro.productivity, got %zu", states,
                      json_array_size(rows));

    g_autofree double *moves = chain_read(rows, MACRO_MOVES, err);
    if (!moves)
        return false;
    memcpy(model->macro_moves, moves, sizeof(double) * states * states);
    return chain_shares(moves, states, model->macro_shares, MACRO_MOVES, "", err);
}

/* Incomes */

static bool read_level_row(const json_t *row, unsigned incomes, double *levels, Error *err)
{
    double highest = 0;

    for (unsigned e = 0; e < incomes; e++) {
        if (json_array_size(row) != incomes || !json_is_number(json_array_get(row, e)))
            return refuse(err, LEVELS, "must be a list of numbers, or of equally long lists of numbers");
        levels[e] = json_number_value(json_array_get(row, e));
        highest = fmax(highest, levels[e]);
    }
    return highest > 0 || refuse(err, LEVELS, "at least one level must be above 0");
}

static bool read_levels(const json_t *levels, Model *model, Error *err)
{
    const bool by_state = json_is_array(json_array_get(levels, 0));

    model->incomes = (unsigned)json_array_size(by_state ? json_array_get(levels, 0) : levels);
    if (model->incomes < 2)
        return refuse(err, LEVELS, "needs at least 2 levels");
    if (by_state && json_array_size(levels) != model->macro_states)
        return refuse(err, LEVELS, "needs a row for each of the %u macro states, got %zu",
                      model->macro_states, json_array_size(levels));
    for (unsigned z = 0; z < model->macro_states; z++) {
        const json_t *row = by_state ? json_array_get(levels, z) : levels;

        if (!read_level_row(row, model->incomes, model->levels + z * model->incomes, err))
            return false;
    }
    return true;
}

static bool refuse_process_keys(const json_t *income, Error *err)
{
    static const char *const keys[] = {"process", "persistence", "std", "states", "width"};
    bool is_clean = true;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *pointer = json_pointer_to("/params/income", keys[i]);

        if (json_object_get(income, keys[i]))
            is_clean =
                refuse(err, pointer, "describes an AR(1) process, which cannot stand beside income.levels");
    }
    return is_clean;
}

/* The next two give the chain as it was stated, and its number of states. */

static double *read_stated_chain(const json_t *income, Model *model, unsigned *states, Error *err)
{
    const json_t *rows = json_object_get(income, "transition");

    if (!refuse_process_keys(income, err) || !read_levels(json_object_get(income, "levels"), model, err))
        return NULL;

    *states = (unsigned)json_array_size(rows);
    if (*states == model->incomes || *states == model->macro_states * model->incomes)
        return chain_read(rows, INCOME_MOVES, err);
    refuse(err, INCOME_MOVES, "needs a row for each of the %u income levels%s, got %u", model->incomes,
           model->macro_states > 1 ? ", or for each pair of macro state and level" : "", *states);
    return NULL;
}

static double *make_process_chain(json_t *income, Model *model, unsigned *states, Error *err)
{
    double values[MAX_INCOME_STATES];
    double shares[MAX_INCOME_STATES];
    double mean = 0;

    json_object_update_missing_new(income,
                                   json_pack("{s:s, s:f, s:f, s:i, s:i}", "process", "rouwenhorst",
                                             "persistence", pow(YEARLY_PERSISTENCE, model->period_years),
                                             "std", 0.2, "states", 7, "width", DEFAULT_WIDTH));
    const unsigned count = *states = model->incomes = (unsigned)json_get_integer(income, "states");
    g_autofree double *moves = g_new(double, count *count);

    if (json_text_is(income, "process", "tauchen"))
        chain_tauchen(count, json_get_number(income, "persistence"), json_get_number(income, "width"), values,
                      moves);
    else
        chain_rouwenhorst(count, json_get_number(income, "persistence"), values, moves);
    if (!chain_shares(moves, count, shares, "/params/income",
                      "; add states, or use the process \"rouwenhorst\"", err))
        return NULL;

    for (unsigned e = 0; e < count; e++) {
        values[e] = exp(json_get_number(income, "std") * values[e]);
        mean += shares[e] * values[e];
    }
    for (unsigned i = 0; i < model->macro_states * count; i++)
        model->levels[i] = values[i % count] / mean;
    return g_steal_pointer(&moves);
}

/* The chances of each next income, given today's and a step of the macro state. */
static bool condition_row(const Model *model, const double *joint, unsigned step, unsigned e, double *row,
                          Error *err)
{
    const unsigned incomes = model->incomes;
    const unsigned from = step / model->macro_states * incomes + e;
    const unsigned next = step % model->macro_states;
    const double *block = joint + (size_t)from * model->macro_states * incomes + next * incomes;
    double sum = 0;

    for (unsigned f = 0; f < incomes; f++)
        sum += block[f];
    for (unsigned f = 0; f < incomes; f++)
        row[f] = sum > 0 ? block[f] / sum : f == e;
    if (fabs(sum - model->macro_moves[step]) <= BLOCK_TOLERANCE)
        return true;
    return refuse(err, INCOME_MOVES,
                  "row %u gives macro state %u a chance of %.8g, but macro.transition gives it %.8g", from,
                  next, sum, model->macro_moves[step]);
}

static bool condition_chain(const Model *model, const double *chain, unsigned states, double *moves,
                            Error *err)
{
    const unsigned incomes = model->incomes;

    for (unsigned step = 0; step < model->macro_states * model->macro_states; step++) {
        for (unsigned e = 0; e < incomes; e++) {
            double *row = moves + (size_t)(step * incomes + e) * incomes;

            if (states == incomes)
                memcpy(row, chain + e * incomes, incomes * sizeof *row);
            else if (!condition_row(model, chain, step, e, row, err))
                return false;
        }
    }
    return true;
}

static bool find_income_shares(Model *model, const double *moves, Error *err)
{
    const unsigned incomes = model->incomes;
    const unsigned pairs = model->macro_states * incomes;
    g_autofree double *joint = g_new(double, (size_t)pairs *pairs);

    for (unsigned from = 0; from < pairs; from++) {
        for (unsigned to = 0; to < pairs; to++) {
            const unsigned step = from / incomes * model->macro_states + to / incomes;
            joint[from * pairs + to] =
                model->macro_moves[step] * moves[(step * incomes + from % incomes) * incomes + to % incomes];
        }
    }
    if (!chain_shares(joint, pairs, model->income_shares, INCOME_MOVES, "; groups that never mix are `types`",
                      err))
        return false;
    for (unsigned pair = 0; pair < pairs; pair++) {
        model->income_shares[pair] /= model->macro_shares[pair / incomes];
        model->labor[pair / incomes] += model->income_shares[pair] * model->levels[pair];
    }
    return true;
}

/* The firm's prices take labour to depend on the macro state alone, whatever came before it. */
static bool check_labor(const Model *model, const double *moves, Error *err)
{
    const unsigned incomes = model->incomes;

    for (unsigned step = 0; step < model->macro_states * model->macro_states; step++) {
        const unsigned z = step / model->macro_states;
        const unsigned next = step % model->macro_states;
        double labor = 0;

        for (unsigned i = 0; i < incomes * incomes; i++)
            labor += model->income_shares[z * incomes + i / incomes] * moves[step * incomes * incomes + i] *
                     model->levels[next * incomes + i % incomes];
        if (model->macro_moves[step] > 0 && fabs(labor / model->labor[next] - 1) > LABOR_TOLERANCE)
            return refuse(
                err, INCOME_MOVES,
                "with capital, mean labour must depend on the macro state alone; but it is %.6g after a "
                "step from state %u to %u, and %.6g there in the long run",
                labor, z, next, model->labor[next]);
    }
    return true;
}

/* A filled spec has the default width, whatever its process. */
static void check_width(const json_t *income, json_t *remarks)
{
    if (json_text_is(income, "process", "rouwenhorst") && json_get_number(income, "width") != DEFAULT_WIDTH)
        summary_warn(remarks,
                     "Rouwenhorst's chain was used, so income.width had no effect. Leave it out, or set "
                     "income.process to \"tauchen\".");
}

bool read_risk(json_t *params, Model *model, json_t *remarks, Error *err)
{
    json_t *income = json_object_get(params, "income");
    const bool is_stated = json_object_get(income, "levels") != NULL;
    unsigned states = 0;

    if (!read_macro(json_object_get(params, "macro"), model, err))
        return false;
    if (!is_stated && json_object_get(income, "transition"))
        return refuse(err, INCOME_MOVES, "needs income.levels beside it");

    g_autofree double *chain = is_stated ? read_stated_chain(income, model, &states, err)
                                         : make_process_chain(income, model, &states, err);
    if (!chain)
        return false;
    check_width(income, remarks);

    const size_t pairs = model->macro_states * model->incomes;
    double *moves = model->income_moves = g_new0(double, pairs *pairs);
    return condition_chain(model, chain, states, moves, err) && find_income_shares(model, moves, err) &&
           (!model->market->has_capital || check_labor(model, moves, err));
}
