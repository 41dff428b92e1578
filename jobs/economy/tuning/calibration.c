#include "jobs/economy/tuning/calibration.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/spelling.h"
#include "jobs/catalog.h"
#include "jobs/economy/distribution/quantiles.h"
#include "jobs/economy/distribution/welfare.h"
#include "jobs/economy/input/read.h"
#include "jobs/economy/numerics/anderson.h"
#include "jobs/economy/report/aggregates.h"
#include "jobs/economy/report/cross_section.h"
#include "jobs/lib/table/rate.h"
#include "jobs/schema.h"

/* Relative, or absolute below 1. */
static const double TOLERANCE = 1e-8;

/* For the shares that jump as mass crosses a grid point: of the target, and the most. */
static const double JUMPY_TOLERANCE = 0.01;
static const double MOST_JUMPY_TOLERANCE = 2e-3;

static const RateLimits INTEREST_LIMITS = {.min = -INFINITY, .max = INFINITY, .max_bare = 0.2};

static const char QUANTILE[] = "distribution.asset_quantiles.p";

struct Calibration {
    json_t *params;
    const json_t *goals;
    uint64_t seed;
    Targets targets;
    double reached[MAX_TARGETS]; /* by the trial nearest to the targets */
    double reached_by[MAX_TARGETS];
    double tried[MAX_TARGETS];
    double nearest;
    unsigned trials;
};

/* Gives the member at a dotted name, or NULL, after replacing it if `value` is given. Takes the value. */
static json_t *follow(json_t *document, const char *name, json_t *value)
{
    json_auto_t *owned = value;
    g_auto(GStrv) steps = g_strsplit(name, ".", 0);

    for (char **step = steps; document && *step; step++) {
        guint64 index = 0;
        const bool is_index =
            g_ascii_string_to_unsigned(*step, 10, 0, G_MAXUINT32, &index, NULL) && json_is_array(document);

        if (owned && !step[1] && is_index)
            json_array_set(document, index, owned);
        else if (owned && !step[1])
            json_object_set(document, *step, owned);
        document = is_index ? json_array_get(document, index) : json_object_get(document, *step);
    }
    return document;
}

static const char *goal_text(const Calibration *self, unsigned i, const char *member)
{
    return json_get_text(json_array_get(self->goals, i), member);
}

static double goal_value(const Calibration *self, unsigned i)
{
    const char *percentage = goal_text(self, i, "value");

    return percentage ? number_reading(percentage) : json_get_number(json_array_get(self->goals, i), "value");
}

static bool is_jumpy(const char *target)
{
    return g_str_has_suffix(target, "constrained_share") || g_str_has_suffix(target, "mpc");
}

static double goal_tolerance(const Calibration *self, unsigned i)
{
    return is_jumpy(goal_text(self, i, "target"))
               ? CLAMP(JUMPY_TOLERANCE * goal_value(self, i), TOLERANCE, MOST_JUMPY_TOLERANCE)
               : TOLERANCE;
}

static json_t *params_at(const Calibration *self, const double *values)
{
    json_t *params = json_deep_copy(self->params);

    for (unsigned i = 0; i < self->targets.count; i++)
        follow(params, goal_text(self, i, "parameter"), json_real_or_null(values[i]));
    return params;
}

json_t *calibration_params(const Calibration *calibration)
{
    return params_at(calibration, calibration->targets.values);
}

/* Solving */

static const Model *model_at(void *context, const double *values)
{
    Calibration *self = context;
    json_auto_t *params = params_at(self, values);
    json_auto_t *remarks = json_object();
    g_auto(Error) faults = {0};

    memcpy(self->tried, values, self->targets.count * sizeof(double));
    return schema_validate(catalog_kind_schema("economy"), params, "", &faults)
               ? model_read(params, self->seed, false, remarks, &faults)
               : NULL;
}

static bool has_target_like(const Calibration *self, const char *part)
{
    for (unsigned i = 0; i < self->targets.count; i++) {
        if (strstr(goal_text(self, i, "target"), part))
            return true;
    }
    return false;
}

/* As much of the summary as the targets need. */
static json_t *describe(const Calibration *self, const Stationary *stationary, Error *err)
{
    g_auto(Choices) choices = {0};

    if (has_target_like(self, "welfare") && !population_settle_utility(stationary->population, err))
        return NULL;

    json_auto_t *summary = describe_stationary(stationary);
    if (has_target_like(self, "distribution.") &&
        (!choices_read_stationary(&choices, stationary->population, err) ||
         json_object_set_new(summary, "distribution",
                             describe_distribution(&choices, stationary->population->mass, err)) != 0))
        return NULL;
    return json_incref(summary);
}

/* The summary's quantiles are grid points, and have no slope to follow. */
static bool read_figure(json_t *summary, const Population *population, const char *target, double *figure,
                        Error *err)
{
    const json_t *found = follow(summary, target, NULL);

    if (g_str_has_prefix(target, QUANTILE))
        return smooth_quantile(population, g_ascii_strtod(target + strlen(QUANTILE), NULL) / 100, figure,
                               err);
    *figure = json_is_number(found) ? json_number_value(found) : NAN;
    return true;
}

static bool find_misses(void *context, const Stationary *stationary, double *misses, Error *err)
{
    Calibration *self = context;
    const unsigned count = self->targets.count;
    json_auto_t *summary = describe(self, stationary, err);
    double reached[MAX_TARGETS];

    if (!summary)
        return false;
    for (unsigned i = 0; i < count; i++) {
        if (!read_figure(summary, stationary->population, goal_text(self, i, "target"), &reached[i], err))
            return false;
        misses[i] = (reached[i] - goal_value(self, i)) / fmax(1, fabs(goal_value(self, i)));
    }

    const double miss = largest_of(misses, count);
    sink_log(stationary->population->households->solver->out, "calibrate", ++self->trials, miss,
             json_pack("{s:o}", "values", json_real_array(self->tried, count)));
    if (!(miss + fabs(stationary->excess) >= self->nearest) && (isfinite(miss) || isinf(self->nearest))) {
        self->nearest = isfinite(miss) ? miss + fabs(stationary->excess) : INFINITY;
        memcpy(self->reached, reached, sizeof reached);
        memcpy(self->reached_by, self->tried, sizeof self->tried);
    }
    return true;
}

/* What matters of a discount factor or a persistence is its distance from 1. */
static double reach(void *context, unsigned parameter, double value)
{
    const char *name = goal_text(context, parameter, "parameter");

    if (g_str_has_suffix(name, "discount_factor") || g_str_has_suffix(name, "persistence"))
        return fmax(fabs(1 - value) / 2, value < 0.9999 ? 1e-4 : 0.01);
    return fmax(fabs(value) / 2, g_str_has_suffix(name, "rate") ? 0.002 : 0.05);
}

static char *explain(void *context)
{
    Calibration *self = context;
    GString *text = g_string_new("the calibration cannot meet its targets; the nearest that it came was");

    for (unsigned i = 0; i < self->targets.count; i++) {
        g_autofree char *figure =
            isnan(self->reached[i]) ? g_strdup("null") : g_strdup_printf("%.8g", self->reached[i]);

        g_string_append_printf(text, "%s %s = %s for %.8g, with %s = %.8g", i ? ";" : "",
                               goal_text(self, i, "target"), figure, goal_value(self, i),
                               goal_text(self, i, "parameter"), self->reached_by[i]);
    }
    g_string_append(text,
                    ". Give other targets or nearer first guesses, or parameters that move the targets");
    for (unsigned i = 0; i < self->targets.count; i++) {
        if (is_jumpy(goal_text(self, i, "target")) &&
            fabs(self->reached[i] - goal_value(self, i)) > goal_tolerance(self, i))
            g_string_append_printf(text,
                                   ". %s jumps where a whole income state leaves the borrowing limit, and "
                                   "more income states make those jumps smaller",
                                   goal_text(self, i, "target"));
    }
    self->nearest = INFINITY;
    return g_string_free(text, FALSE);
}

/* Checking */

static void add_names(GStrvBuilder *names, const char *prefix, const char *list, const char *suffix)
{
    g_auto(GStrv) words = g_strsplit(list, " ", 0);

    for (char **word = words; *word; word++) {
        g_autofree char *name = g_strconcat(prefix, *word, suffix, NULL);
        g_strv_builder_add(names, name);
    }
}

static GStrv target_names(const Model *model)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    add_names(names, "", "price interest_rate output consumption assets hours labor transfer welfare", "");
    if (model->market->has_capital)
        add_names(names, "", "capital wage saving_rate", "");
    if (model->life.ages)
        add_names(names, "", "bequest payroll_tax", "");
    add_names(names, "distribution.",
              "asset_mean asset_std asset_gini top_10_share top_1_share consumption_gini income_gini "
              "constrained_share mpc",
              "");
    add_names(names, QUANTILE, "1 10 25 50 75 90 99", "");
    for (unsigned type = 0; type < model->type_count; type++) {
        g_autofree char *index = g_strdup_printf(".%u", type);
        add_names(names, "by_type.", "assets hours labor consumption welfare", index);
    }
    return g_strv_builder_end(names);
}

/* period_years is only a unit, and the defaults that it converts would stay at its first guess. */
static bool is_of_the_economy(const char *name)
{
    static const char *const others[] = {
        "grid.",       "solver.",     "simulation.", "report.",       "calibrate.",
        "jacobians.",  "transition.", "macro.path",  "income.states", "life.retired_periods",
        "period_years"};

    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (g_str_has_prefix(name, others[i]))
            return false;
    }
    return true;
}

static bool has_each_type_its_own(const json_t *params, const char *parameter)
{
    const json_t *types = json_object_get(params, "types");

    for (size_t type = 0; type < json_array_size(types); type++) {
        if (!json_object_get(json_array_get(types, type), parameter))
            return false;
    }
    return types != NULL;
}

static bool check_interest_rate(const Calibration *self, unsigned i, Error *err)
{
    g_autofree char *pointer = g_strdup_printf("/params/calibrate/%u/value", i);
    double rate;

    return rate_read(json_object_get(json_array_get(self->goals, i), "value"), pointer, INTEREST_LIMITS,
                     &rate, err);
}

static void check_goal(Calibration *self, unsigned i, const char *const *names, Error *err)
{
    const char *parameter = goal_text(self, i, "parameter");
    const char *target = goal_text(self, i, "target");
    const json_t *guess = follow(self->params, parameter, NULL);
    g_autofree char *parameter_pointer = g_strdup_printf("/params/calibrate/%u/parameter", i);
    g_autofree char *target_pointer = g_strdup_printf("/params/calibrate/%u/target", i);

    if (!json_is_number(guess))
        refuse(err, parameter_pointer, "the params have no number \"%s\"; give it there, as the first guess",
               parameter);
    else if (!is_of_the_economy(parameter))
        refuse(err, parameter_pointer,
               "\"%s\" is not a parameter of the stationary economy that can vary smoothly", parameter);
    else if (has_each_type_its_own(self->params, parameter))
        refuse(err, parameter_pointer,
               "has no effect, since each type has its own; name one, such as \"types.0.%s\"", parameter);
    if (!g_strv_contains(names, target))
        refuse(err, target_pointer,
               "this economy's summary has no figure \"%s\" to aim at; the nearest is \"%s\"", target,
               spelling_nearest(target, names));
    if (g_str_equal(target, "interest_rate"))
        check_interest_rate(self, i, err);
    for (unsigned earlier = 0; earlier < i; earlier++) {
        if (strcmp(goal_text(self, earlier, "parameter"), parameter) == 0)
            refuse(err, parameter_pointer, "\"%s\" is calibrated twice", parameter);
        if (strcmp(goal_text(self, earlier, "target"), target) == 0)
            refuse(err, target_pointer, "\"%s\" is a target twice", target);
    }
    self->targets.values[i] = json_number_value(guess);
    self->targets.tolerances[i] = goal_tolerance(self, i);
}

Calibration *calibration_new(json_t *params, const Model *model, Error *err)
{
    const size_t faults = error_count(err);
    const json_t *goals = json_object_get(params, "calibrate");
    g_auto(GStrv) names = target_names(model);
    g_autoptr(Calibration) self = g_new(Calibration, 1);

    *self = (Calibration){params, goals, model->seed, .nearest = INFINITY};
    self->targets = (Targets){.count = (unsigned)json_array_size(goals),
                              .context = self,
                              .model_at = model_at,
                              .find_misses = find_misses,
                              .reach = reach,
                              .explain = explain};
    if (self->targets.count && (model->macro_states > 1 || model->agents))
        refuse(err, "/params/calibrate", "needs one macro state and the histogram method");
    for (unsigned i = 0; i < self->targets.count; i++)
        check_goal(self, i, (const char *const *)names, err);
    return error_count(err) == faults ? g_steal_pointer(&self) : NULL;
}

void calibration_free(Calibration *calibration)
{
    g_free(calibration);
}

Targets *calibration_targets(Calibration *calibration)
{
    return calibration->targets.count ? &calibration->targets : NULL;
}
