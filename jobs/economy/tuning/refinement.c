#include "jobs/economy/tuning/refinement.h"

#include <math.h>

#include "base/json.h"
#include "jobs/economy/tuning/spacing.h"
#include "jobs/lib/remarks.h"

enum {
    MAX_PASSES = 30,
    LEAST_COLD_POINTS = 200,   /* a sketch of so many has a sketch of its own */
    MAX_WELFARE_POINTS = 8000, /* past these, welfare alone adds none */
    MAX_GROWTH = 4,
    WIDENING = 4
};

/* Shares of a tolerance: what an estimate must be within, and what a finer grid aims at. */
static const double ACCEPTED = 0.75;
static const double AIMED = 0.6;

static const double HIGHEST_TOP = 1e12;

/* A sketch spreads wealth further than the grid itself will. */
static const double SKETCH_WEALTH_NEAR_TOP = 0.01;

/* Of the last period's yearly interest rate from the final one. */
static const double SETTLED_RATE = 1e-4;
static const double LEAST_GAIN = 1.2; /* from another curve with the same points */

void refinement_clear(Refinement *refinement)
{
    g_clear_pointer(&refinement->solution, solution_free);
    g_clear_pointer(&refinement->sketch, solution_free);
}

static bool is_sound(const Solution *solution)
{
    return solution && !solution_failure(solution) && !solution_miss(solution);
}

/* Solves on the chosen curve with so many points, and replaces *solution, which may be `near`. */
static bool solve_on(const Refinement *self, unsigned points, bool calibrates, const Solution *near,
                     Solution **solution, Error *err)
{
    Discretization discretization = self->chosen;
    const bool is_calibrated = self->targets && near && !near->initial->failure;
    const StationaryTask task = {
        .solver = self->solver,
        .model = is_calibrated ? stationary_model(near->initial) : self->model,
        .discretization = &discretization,
        .is_rough = points < self->chosen.points,
        .targets = calibrates ? self->targets : NULL,
    };

    discretization.points = points;
    solver_begin(self->solver, (self->macro_states > 1 ? 0.1 : 0.5) * points / self->chosen.points);

    Solution *found = solution_find(&task, near, err);
    solution_free(*solution);
    *solution = found;
    return found != NULL;
}

static bool solve_sketch(Refinement *self, unsigned points, Error *err)
{
    if (!self->sketch && points >= LEAST_COLD_POINTS && !solve_sketch(self, coarse_points(points), err))
        return false;
    return solve_on(self, points, true, self->sketch, &self->sketch, err);
}

/* The top and the transition's length */

bool refinement_widen(Refinement *refinement)
{
    if (refinement->given.max_assets || refinement->chosen.max_assets * WIDENING > HIGHEST_TOP)
        return false;
    refinement->least_top = 2 * refinement->chosen.max_assets;
    refinement->chosen.max_assets = round_up_to_two_digits(WIDENING * refinement->chosen.max_assets);
    return true;
}

static bool binds_on_path(const Solution *solution)
{
    const Transition *transition = solution->transition;
    const double top = solution->discretization.max_assets;

    for (unsigned t = 0; transition && t < transition->periods; t++) {
        if (transition->means[t].at_top * top > 10 * TRACE_OF_WEALTH * solution->mean_size)
            return true;
    }
    return false;
}

static bool top_binds(const Solution *solution)
{
    return wealth_near_top(solution) > TRACE_OF_WEALTH || binds_on_path(solution);
}

static double last_rate_gap(const Solution *solution)
{
    const Transition *transition = solution->transition;

    return transition && !transition->failure ? transition_rate_gap(transition, transition->periods - 1) : 0;
}

/* The periods after which the gap would be well within its tolerance, if it goes on fading as it does midway.
 */
static double settling_periods(const Solution *solution)
{
    const Transition *transition = solution->transition;
    const unsigned periods = transition->periods;
    const double fading =
        log(transition_rate_gap(transition, periods / 4) / transition_rate_gap(transition, periods / 2)) /
        (periods / 4.0);
    const double needed = periods + log(last_rate_gap(solution) / (SETTLED_RATE / 4)) / fading;

    return round_up_to_two_digits(fading > 0 ? fmax(fmin(needed, 4.0 * periods), 1.25 * periods)
                                             : 2.0 * periods);
}

static bool lengthen(Refinement *self, const Solution *solution, double tolerance)
{
    const unsigned most = model_max_transition_periods(self->model);

    if (self->given.transition_periods || last_rate_gap(solution) <= tolerance ||
        self->chosen.transition_periods >= most)
        return false;
    self->chosen.transition_periods = (unsigned)fmin(settling_periods(solution), most);
    return true;
}

/* Errors */

/* The largest of the errors over its tolerance, among the figures before `end`. */
static double worst_share(const Refinement *self, const FigureErrors *errors, Figure end)
{
    const FigureErrors tolerances = solution_tolerances(self->solution);
    double worst = 0;

    for (Figure figure = 0; figure < end; figure++)
        worst = fmax(worst, errors->of[figure] / tolerances.of[figure]);
    return worst;
}

static FigureErrors differences_from(const Refinement *self, const Solution *other)
{
    FigureErrors differences = solution_differences(self->solution, other);

    if (self->macro_states > 1)
        differences.of[FIGURE_WELFARE] = NAN;
    return differences;
}

/* The errors of the solution, if they fall as this power of the gaps from those of a coarser one. */
static FigureErrors extrapolate(const Refinement *self, const Solution *coarser, double power)
{
    const double ratio = (double)self->chosen.points / coarser->discretization.points;
    FigureErrors errors = differences_from(self, coarser);

    for (Figure figure = 0; figure < FIGURES; figure++)
        errors.of[figure] /= pow(ratio, power) - 1;
    return errors;
}

static bool estimate_errors(Refinement *self, Error *err)
{
    const unsigned sketch_points = self->sketch->discretization.points;
    g_autoptr(Solution) half = NULL;
    g_autoptr(Solution) sketch = NULL;

    /* Grids are compared at the same parameters. */
    if (self->targets && !solve_on(self, sketch_points, false, self->solution, &sketch, err))
        return false;

    const Solution *coarse = sketch ? sketch : self->sketch;
    if (is_sound(coarse)) {
        const FigureErrors at_worst = extrapolate(self, coarse, 0.5);

        self->errors = extrapolate(self, coarse, 1);
        if (worst_share(self, &at_worst, FIGURES) <= ACCEPTED || sketch_points == self->chosen.points / 2)
            return true;
    }
    if (!solve_on(self, self->chosen.points / 2, false, self->solution, &half, err))
        return false;

    /* Two grids may agree by chance, so the sketch still has a say. */
    const FigureErrors by_sketch = extrapolate(self, is_sound(coarse) ? coarse : half, 1.5);
    self->errors = extrapolate(self, half, 1);
    for (Figure figure = 0; figure < FIGURES; figure++)
        self->errors.of[figure] = fmax(self->errors.of[figure], by_sketch.of[figure]);
    return true;
}

static double shortfall(const Refinement *self)
{
    return worst_share(self, &self->errors,
                       self->chosen.points < MAX_WELFARE_POINTS ? FIGURES : FIGURE_WELFARE);
}

/* A finer grid */

static unsigned most_points(const Refinement *self)
{
    const Model *model = self->model;
    const double by_policy = MAX_CELLS / model_cells_per_point(model, 1);
    const double by_history =
        MAX_HISTORY_CELLS / 4.0 / model_history_per_point(model, self->chosen.transition_periods);

    return (unsigned)fmax(self->chosen.points, fmin(MAX_POINTS, fmin(by_policy, by_history)));
}

/* The chosen grid, with the top and curvature that suit a solution's mass where those were left out. The
 * policy at other prices than the equilibrium's needs room above that mass. */
static Discretization best_curve(const Refinement *self, const Solution *solution)
{
    Discretization best = self->chosen;

    if (!self->given.max_assets && !self->model->report_price_count)
        best.max_assets = fmin(best.max_assets, fmax(lowest_top(solution), self->least_top));
    if (!self->given.curvature)
        best.curvature = best_curvature(solution, &best);
    return best;
}

/* Before the first solve of the grid itself, a sketch shows whether another curve would be much better. */
static bool reshape(Refinement *self)
{
    if (self->solution || self->given.max_assets || !is_sound(self->sketch))
        return false;

    const Discretization best = best_curve(self, self->sketch);
    if (mean_gap(self->sketch, &self->chosen) < LEAST_GAIN * mean_gap(self->sketch, &best))
        return false;
    self->chosen = best;
    return true;
}

static bool make_finer(Refinement *self)
{
    Discretization next = best_curve(self, self->solution);
    const double gain = mean_gap(self->solution, &self->chosen) / mean_gap(self->solution, &next);
    const double growth =
        CLAMP(shortfall(self) / AIMED / gain, gain < LEAST_GAIN ? LEAST_GAIN : 1, MAX_GROWTH);
    if (!self->given.points)
        next.points = (unsigned)fmin(round_up_to_two_digits(growth * next.points), most_points(self));
    if (next.points == self->chosen.points && gain < LEAST_GAIN)
        return false;
    self->chosen = next;
    return true;
}

/* The passes */

static bool run_pass(Refinement *self, int pass, bool *is_done, Error *err)
{
    if (!solve_sketch(self, coarse_points(self->chosen.points), err))
        return false;
    if ((wealth_near_top(self->sketch) > SKETCH_WEALTH_NEAR_TOP && refinement_widen(self)) || reshape(self) ||
        lengthen(self, self->sketch, SETTLED_RATE / 2))
        return true;

    const Solution *near =
        is_sound(self->solution) && !self->chosen.transition_periods ? self->solution : self->sketch;
    if (!solve_on(self, self->chosen.points, true, near, &self->solution, err))
        return false;
    if ((top_binds(self->solution) && refinement_widen(self)) || lengthen(self, self->solution, SETTLED_RATE))
        return true;
    if (is_sound(self->solution) && !estimate_errors(self, err))
        return false;
    if (is_sound(self->solution))
        sink_log(self->solver->out, "grid", pass + 1, shortfall(self),
                 json_pack("{s:i}", "points", (int)self->chosen.points));
    *is_done = !is_sound(self->solution) || shortfall(self) <= ACCEPTED || !make_finer(self);
    return true;
}

static bool judge(const Refinement *self, Error *err)
{
    const Solution *solution = self->solution;
    const Discretization *given = &self->given;
    const char *miss = solution_miss(solution);

    if (solution_failure(solution))
        return fail(err, ERROR_FAILED, "%s", solution_failure(solution));
    if (miss)
        return self->model->stops.allow_unconverged || fail(err, ERROR_FAILED, "%s", miss);
    if (!given->transition_periods && last_rate_gap(solution) > SETTLED_RATE)
        return fail(err, ERROR_FAILED,
                    "the transition has not settled after %u periods, the most there may be: its last "
                    "interest rate is %.2g "
                    "points from the final one; use longer periods, or give transition.periods to accept a "
                    "path that is cut short",
                    self->chosen.transition_periods, 100 * last_rate_gap(solution));
    if (!given->points && !given->max_assets && !given->curvature &&
        (top_binds(solution) || worst_share(self, &self->errors, FIGURE_WELFARE) > 1))
        return fail(err, ERROR_FAILED,
                    "no grid was found that is fine and wide enough: on %u points up to %g, an error is %.2g "
                    "times its tolerance; "
                    "raise the income risk or the lowest income, or give grid.points to accept that error",
                    self->chosen.points, self->chosen.max_assets,
                    worst_share(self, &self->errors, FIGURE_WELFARE));
    return true;
}

bool refinement_run(Refinement *refinement, Error *err)
{
    bool is_done = false;

    for (Figure figure = 0; figure < FIGURES; figure++)
        refinement->errors.of[figure] = NAN;
    for (int pass = 0; pass < MAX_PASSES && !is_done; pass++) {
        if (!run_pass(refinement, pass, &is_done, err))
            return false;
    }
    if (!is_done)
        return fail(err, ERROR_FAILED,
                    "the grid did not settle in %d passes; give grid.points and grid.max_assets", MAX_PASSES);
    return judge(refinement, err);
}

bool refinement_knows_welfare(const Refinement *refinement)
{
    return refinement->given.points || !(refinement->errors.of[FIGURE_WELFARE] >
                                         solution_tolerances(refinement->solution).of[FIGURE_WELFARE]);
}

/* Reporting */

/* The reference errs too, and most likely the same way, so its distance alone would let a grid pass that is
 * just beyond a tolerance. A figure that the reference did not settle has only that distance against it. */
static void warn_of_grid(const Refinement *self, const Refinement *reference, json_t *summary)
{
    const FigureErrors gaps = differences_from(self, reference->solution);
    const FigureErrors tolerances = solution_tolerances(reference->solution);
    g_autoptr(GString) list = g_string_new(NULL);

    for (Figure figure = 0; figure < FIGURES; figure++) {
        const bool is_settled = reference->errors.of[figure] <= tolerances.of[figure];
        const double error = gaps.of[figure] + (is_settled ? reference->errors.of[figure] : 0);

        if (error > tolerances.of[figure])
            g_string_append_printf(list, "%s%s by about %.2g", list->len ? ", " : "", FIGURE_NAMES[figure],
                                   error);
    }
    if (list->len)
        summary_warn(summary,
                     "The grid that was given %s, and moves %s. Leave `grid` out, or give points %u, "
                     "max_assets %g and curvature %g.",
                     top_binds(self->solution) ? "ends where households would still save" : "is too coarse",
                     list->str, reference->chosen.points, reference->chosen.max_assets,
                     reference->chosen.curvature);
}

/* The grid that the next pass would have tried, had none of it been given. */
static Discretization next_free_grid(const Refinement *self)
{
    Refinement freed = *self;

    freed.given = (Discretization){0};
    if (!top_binds(self->solution) || !refinement_widen(&freed))
        make_finer(&freed);
    return freed.chosen;
}

static bool compare_with_free_grid(Refinement *self, json_t *summary, Error *err)
{
    g_auto(Refinement) reference = {self->solver, stationary_model(self->solution->initial),
                                    .chosen = next_free_grid(self), .macro_states = self->macro_states};
    g_auto(Error) setback = {0};

    reference.given.transition_periods = self->chosen.transition_periods;
    reference.chosen.points = MAX(reference.chosen.points, LEAST_COLD_POINTS);
    if (!refinement_run(&reference, &setback)) {
        if (setback.code != ERROR_FAILED)
            return error_move(err, &setback);
        summary_warn(summary,
                     "The grid that was given may be too coarse or too narrow: see accuracy.grid_error and "
                     "top_mass. Without it, %s.",
                     error_detail(&setback));
        return true;
    }
    warn_of_grid(self, &reference, summary);
    self->errors = differences_from(self, reference.solution);
    for (Figure figure = 0; figure < FIGURES; figure++)
        self->errors.of[figure] += reference.errors.of[figure];
    return true;
}

static void report_choices(const Refinement *self, json_t *summary)
{
    if (!self->given.points)
        summary_choose(summary, "grid.points", json_integer(self->chosen.points));
    if (!self->given.max_assets)
        summary_choose(summary, "grid.max_assets", json_real(self->chosen.max_assets));
    if (!self->given.curvature)
        summary_choose(summary, "grid.curvature", json_real(self->chosen.curvature));
    if (!self->given.transition_periods && self->chosen.transition_periods)
        summary_choose(summary, "transition.periods", json_integer(self->chosen.transition_periods));
}

bool refinement_report(Refinement *refinement, json_t *summary, json_t *accuracy, Error *err)
{
    const Solution *solution = refinement->solution;
    const bool has_given =
        refinement->given.points || refinement->given.max_assets || refinement->given.curvature;
    const bool is_suspect =
        is_sound(solution) &&
        (top_binds(solution) || worst_share(refinement, &refinement->errors, FIGURES) > ACCEPTED);
    json_t *errors = json_object();

    json_object_set_new(accuracy, "grid_error", errors);
    if (has_given && is_suspect && !compare_with_free_grid(refinement, summary, err))
        return false;
    for (Figure figure = 0; figure < FIGURES; figure++) {
        if (figure <= FIGURE_ASSET_GINI || isfinite(refinement->errors.of[figure]))
            json_object_set_new(errors, FIGURE_NAMES[figure],
                                json_real_or_null(refinement->errors.of[figure]));
    }
    report_choices(refinement, summary);
    if (refinement->given.transition_periods && last_rate_gap(solution) > SETTLED_RATE)
        summary_warn(
            summary,
            "The transition has not settled after %u periods: its last interest rate is %.2g points from the "
            "final one. Leave transition.periods out, or give about %g.",
            refinement->given.transition_periods, 100 * last_rate_gap(solution), settling_periods(solution));
    return true;
}
