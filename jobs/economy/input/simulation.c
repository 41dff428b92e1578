#include "base/json.h"
#include "jobs/economy/input/chains.h"
#include "jobs/economy/input/parts.h"
#include "jobs/lib/random.h"
#include "jobs/lib/remarks.h"

static const char PATH[] = "/params/macro/path";

enum {
    DEFAULT_AGENTS = 10000,
    FEWEST_PERIODS = 5000,
    MAX_PERIODS = 1000000,
    DEFAULT_BURN_IN = 500,

    /* Kept periods in each macro state: what a fit needs, and what a path of Throng's own length has. */
    LEAST_VISITS = 10,
    WANTED_VISITS = 50
};

static void read_method(json_t *simulation, Model *model, json_t *remarks, Error *err)
{
    json_set_default(simulation, "method",
                     json_string(json_object_get(simulation, "agents") ? "agents" : "histogram"));
    if (json_text_is(simulation, "method", "agents")) {
        json_set_default(simulation, "agents", json_integer(DEFAULT_AGENTS));
        model->agents = (unsigned)json_get_integer(simulation, "agents");
    } else if (json_object_get(simulation, "agents")) {
        summary_warn(remarks,
                     "A histogram was simulated, so simulation.agents had no effect. Leave it out, or set "
                     "simulation.method to \"agents\".");
    }
    model->tracked = (unsigned)json_get_integer(simulation, "tracked");
    if (model->tracked && !model->agents)
        refuse(err, "/params/simulation/tracked",
               "a histogram has no agents to track; set method to \"agents\"");
}

static bool copy_path(const json_t *given, Model *model, Error *err)
{
    uint8_t *path = model->path = g_new(uint8_t, json_array_size(given));

    if (json_array_size(given) != model->periods)
        return refuse(err, PATH, "has %zu periods, but simulation.periods is %u", json_array_size(given),
                      model->periods);
    for (unsigned t = 0; t < model->periods; t++) {
        path[t] = (uint8_t)json_number_value(json_array_get(given, t));
        if (path[t] >= model->macro_states)
            return refuse(err, PATH, "period %u is in state %u, but the states are 0 to %u", t, path[t],
                          model->macro_states - 1);
        if (t > 0 && model->macro_moves[path[t - 1] * model->macro_states + path[t]] == 0)
            return refuse(err, PATH, "period %u steps from state %u to %u, which macro.transition rules out",
                          t, path[t - 1], path[t]);
    }
    return true;
}

/* A longer path begins with a shorter one. */
static void draw_path(Model *model)
{
    g_free(model->path);
    model->path = g_new0(uint8_t, model->periods);
    for (unsigned t = 1; model->macro_states > 1 && t < model->periods; t++)
        model->path[t] = (uint8_t)chain_pick(model->macro_moves + model->path[t - 1] * model->macro_states,
                                             model->macro_states,
                                             random_uniform(random_words(0, t, 0, 0, model->seed).v[0]));
}

static unsigned fewest_visits(const Model *model, unsigned *rarest)
{
    unsigned visits[MAX_MACRO_STATES] = {0};

    *rarest = 0;
    for (unsigned t = model->burn_in; t < model->periods; t++)
        visits[model->path[t]]++;
    for (unsigned z = 1; z < model->macro_states; z++)
        *rarest = visits[z] < visits[*rarest] ? z : *rarest;
    return visits[*rarest];
}

static void lengthen_path(Model *model)
{
    unsigned rarest;

    model->periods = MIN(MAX(FEWEST_PERIODS, 2 * model->burn_in), MAX_PERIODS);
    for (draw_path(model); fewest_visits(model, &rarest) < WANTED_VISITS && model->periods < MAX_PERIODS;
         draw_path(model))
        model->periods = MIN(model->periods / 2 * 3, MAX_PERIODS);
}

static void check_periods(const Model *model, const char *pointer, Error *err)
{
    unsigned rarest;
    const unsigned visits = fewest_visits(model, &rarest);

    if (model->burn_in >= model->periods)
        refuse(err, "/params/simulation/burn_in", "must be less than the %u periods, got %u", model->periods,
               model->burn_in);
    else if (visits < LEAST_VISITS)
        refuse(err, pointer,
               "only %u of the %u periods after the burn-in are in macro state %u, and %d are needed; %s",
               visits, model->periods - model->burn_in, rarest, LEAST_VISITS,
               model->periods < MAX_PERIODS ? "add periods" : "make that state likelier");
    if ((double)model->tracked * model->periods > MAX_CELLS)
        refuse(err, "/params/simulation/tracked", "%u agents over %u periods make more than %d rows",
               model->tracked, model->periods, MAX_CELLS);
}

void read_simulation(json_t *params, Model *model, json_t *remarks, Error *err)
{
    json_t *simulation = json_object_get(params, "simulation");
    const json_t *path = json_object_get(json_object_get(params, "macro"), "path");
    const unsigned given = (unsigned)json_get_integer(simulation, "periods");

    read_method(simulation, model, remarks, err);
    model->periods = given ? given : (unsigned)json_array_size(path);
    json_set_default(
        simulation, "burn_in",
        json_integer(model->periods && model->periods < DEFAULT_BURN_IN + LEAST_VISITS * model->macro_states
                         ? model->periods / 5
                         : DEFAULT_BURN_IN));
    model->burn_in = (unsigned)json_get_integer(simulation, "burn_in");

    if (path && !copy_path(path, model, err))
        return;
    if (!path && given)
        draw_path(model);
    if (!path && !given)
        lengthen_path(model);
    if (!path && !given && (model->macro_states > 1 || model->agents))
        summary_choose(remarks, "simulation.periods", json_integer(model->periods));
    check_periods(model, path ? PATH : "/params/simulation/periods", err);
}
