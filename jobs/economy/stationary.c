#include "jobs/economy/stationary.h"

#include <math.h>

#include "jobs/economy/coarse.h"
#include "jobs/economy/invariants.h"
#include "jobs/economy/price_search.h"

enum {
    MAX_BRACKET_TRIALS = 30,
    MAX_TRIALS = 200
};

/* A bracket this narrow ends the search if the market is nearly clear: what is left is the policy's own
 * noise. */
static const double NARROW_BRACKET = 1e-10;
static const double NEARLY_CLEAR = 1e-6;
static const double NARROWEST_BRACKET = 1e-14;

/* The longest step along the trends, as a share of the price's gap above the discount factor. */
static const double TRUSTED_STEP = 0.1;

void stationary_free(Stationary *stationary)
{
    if (!stationary)
        return;
    households_free(stationary->households);
    g_free(stationary->mass);
    g_free(stationary->value);
    g_free(stationary->miss);
    trend_clear(&stationary->consumption_trend);
    trend_clear(&stationary->mass_trend);
    g_free(stationary);
}

const Budget *stationary_budget(const Stationary *stationary)
{
    return &stationary->households->situation_list[0].budget;
}

static void set_price(Stationary *self, double price)
{
    const Model *model = self->households->model;

    self->price = price;
    self->unknown = model->has_capital ? model_capital_at(model, &self->government, price) : price;

    const Budget budget = model_budget(model, &self->government, 0, 1, self->unknown);
    self->households->situation_list[0] = situation_foreseen(model, budget, budget.gross_return);
}

/* Starting */

static void start_cold(Stationary *self)
{
    const Model *model = self->households->model;
    const Shape *shape = &self->households->shape;

    set_price(self, model->discount_factor + (1 - model->discount_factor) / 4);
    households_start_cold(self->households);
    for (unsigned cell = 0; cell < shape->cells; cell++) {
        if (cell % shape->stride < shape->points)
            self->mass[cell] = model->income_shares[cell / shape->stride] / shape->points;
    }
}

/* The two grids follow one curve, so a place on one is a multiple of the place on the other. */
static void regrid(const Shape *other, const double *from, const Shape *shape, bool is_mass, double *to)
{
    const double ratio = (double)(other->points - 1) / (shape->points - 1);

    for (unsigned cell = 0; cell < shape->cells; cell++) {
        const unsigned point = cell % shape->stride;
        const double place = MIN(point * ratio, other->points - 1);

        to[cell] = row_at(from + cell / shape->stride * other->stride, place);
        if (is_mass)
            to[cell] *= point < shape->points ? ratio : 0;
    }
}

static void write_consumption(const Stationary *self, const double *consumption)
{
    device_write(self->households->solver->device, self->households->consumption, 0, consumption,
                 households_table_bytes(self->households));
}

static void start_near(Stationary *self, const Stationary *near)
{
    const Shape *shape = &self->households->shape;
    const Shape *other = &near->households->shape;

    regrid(other, near->consumption_trend.last, shape, false, self->consumption_trend.last);
    regrid(other, near->consumption_trend.slopes, shape, false, self->consumption_trend.slopes);
    regrid(other, near->mass, shape, true, self->mass);
    regrid(other, near->mass_trend.slopes, shape, true, self->mass_trend.slopes);
    write_consumption(self, self->consumption_trend.last);
    set_price(self, near->price);
    self->slope = near->slope;
}

/* Searching */

static double mean_assets(const Stationary *self)
{
    const Shape *shape = &self->households->shape;
    double sum = 0;

    for (unsigned row = 0; row < shape->cells; row += shape->stride) {
        for (unsigned j = 0; j < shape->points; j++)
            sum += self->mass[row + j] * self->households->assets[j];
    }
    return sum;
}

/* Far from the last price the tables curve, and the last ones are the safer start. */
static void move_to_price(Stationary *self, double price)
{
    const double gap = self->price - self->households->model->discount_factor;

    if (fabs(price - self->price) < TRUSTED_STEP * gap) {
        g_autofree double *consumption = g_new(double, self->households->shape.cells);

        trend_predict(&self->consumption_trend, price, consumption);
        trend_predict(&self->mass_trend, price, self->mass);
        write_consumption(self, consumption);
    }
    set_price(self, price);
}

static bool record_trends(Stationary *self, Error *err)
{
    g_autofree double *consumption = households_read(self->households, self->households->consumption, 0, err);

    if (!consumption)
        return false;
    trend_record(&self->consumption_trend, self->price, consumption);
    trend_record(&self->mass_trend, self->price, self->mass);
    return true;
}

/* The mass is invariant, so its mean assets are its mean savings. */
static bool try_price(Stationary *self, unsigned trial, Error *err)
{
    Households *households = self->households;
    const Model *model = households->model;

    g_clear_pointer(&self->miss, g_free);
    if (!households_solve(households, err) || !invariant_mass(households, self->mass, &self->miss, err) ||
        !record_trends(self, err))
        return false;

    const double wanted = self->government.debt + (model->has_capital ? self->unknown : 0);
    self->excess = (mean_assets(self) - wanted) / model->scale;
    sink_log(households->solver->out, "market", trial, fabs(self->excess),
             json_pack("{s:f, s:i}", "price", self->price, "points", (int)model->points));
    return solver_progress(households->solver, fabs(self->excess), model->stops.market, err);
}

static bool fail_to_bracket(const Stationary *self, Error *err)
{
    const Model *model = self->households->model;
    const char *inner = self->households->miss ? self->households->miss : self->miss;
    const char *advice = self->excess > 0 ? "lower risk_aversion or the income risk, or raise borrowing_limit"
                                          : "raise grid.max_assets or the income risk";

    if (model->has_government && stationary_budget(self)->transfer < 0)
        return fail(err, ERROR_FAILED,
                    "the market loop found no price that clears it: the residual is %.3g at a price of %.6g, "
                    "where the "
                    "transfer is %.6g; lower government spending or debt, or %s",
                    self->excess, self->price, stationary_budget(self)->transfer, advice);
    return fail(err, ERROR_FAILED,
                "the market loop found no price that clears it: the residual is %.3g at a price of %.6g; %s",
                self->excess, self->price, inner ? inner : advice);
}

static double price_ceiling(const Stationary *self)
{
    const Model *model = self->households->model;

    return model->has_capital ? 1 / (1 - (1 - self->government.capital_tax) * model->depreciation) : INFINITY;
}

static bool search_price(Stationary *self, Error *err)
{
    const Model *model = self->households->model;
    PriceSearch search = {
        .floor = model->discount_factor, .ceiling = price_ceiling(self), .slope = self->slope};
    g_autofree char *inner = NULL; /* the first miss of an inner loop, which may have misled the search */

    for (;; move_to_price(self, price_search_next(&search))) {
        if (!try_price(self, search.count + 1, err))
            return false;
        price_search_record(&search, (Trial){self->price, self->excess});
        self->slope = search.slope;
        if (!inner && (self->households->miss || self->miss))
            inner = g_strconcat("in one trial ", self->households->miss ? self->households->miss : self->miss,
                                NULL);

        const double width = price_search_width(&search);
        if (fabs(self->excess) <=
            (width <= NARROW_BRACKET ? fmax(NEARLY_CLEAR, model->stops.market) : model->stops.market))
            return true;
        if (isnan(self->excess) || (isinf(width) && search.count >= MAX_BRACKET_TRIALS))
            return fail_to_bracket(self, err);
        if (width <= NARROWEST_BRACKET * self->price || search.count == MAX_TRIALS) {
            miss_set(&self->miss, "market", fabs(self->excess), model->stops.market,
                     inner
                         ? inner
                         : "saving jumps at this price, so lower income.persistence, raise income.states or "
                           "lower solver.policy_tolerance");
            return true;
        }
    }
}

static Stationary *solve_from(Solver *solver, const Model *model, const double *income_moves,
                              const Government *government, const Stationary *near, Error *err)
{
    g_autoptr(Stationary) self = g_new0(Stationary, 1);

    self->households = households_new(solver, model, income_moves);
    self->government = *government;
    self->mass = g_new0(double, self->households->shape.cells);
    self->consumption_trend = trend_new(self->households->shape.cells);
    self->mass_trend = trend_new(self->households->shape.cells);
    if (!near || near->price >= price_ceiling(self))
        start_cold(self);
    else
        start_near(self, near);
    return search_price(self, err) ? g_steal_pointer(&self) : NULL;
}

/* A fine grid starts from the equilibrium of a coarse one, and then needs three or four trials, not a dozen.
 */
Stationary *stationary_solve(Solver *solver, const Model *model, const double *income_moves,
                             const Government *government, const Stationary *near, Error *err)
{
    if (near || !coarse_points(model->points))
        return solve_from(solver, model, income_moves, government, near, err);

    g_autofree Model *coarse = g_memdup2(model, sizeof *model);
    const double progress_to = solver->progress_to;
    g_auto(Error) setback = {0};

    coarse->points = coarse_points(model->points);
    coarse->stops.market = fmax(model->stops.market, NEARLY_CLEAR);
    solver->progress_to = solver->progress_from + (progress_to - solver->progress_from) / 4;
    g_autoptr(Stationary) sketch = stationary_solve(solver, coarse, income_moves, government, NULL, &setback);
    solver->progress_to = progress_to;

    /* That the coarse grid has no equilibrium says nothing of the fine one. */
    if (!sketch && setback.code != ERROR_FAILED) {
        error_move(err, &setback);
        return NULL;
    }
    return solve_from(solver, model, income_moves, government, sketch, err);
}

bool stationary_find_value(Stationary *stationary, Error *err)
{
    const Households *households = stationary->households;
    g_autofree Miss miss = NULL;

    stationary->value = invariant_value(households, stationary->mass, &miss, err);
    if (!stationary->value || !invariant_tail(households, stationary->value, stationary->mass, &miss, err))
        return false;
    solver_note(households->solver, miss);
    return true;
}

bool check_fed(double starving, double transfer, const char *when, Error *err)
{
    if (starving <= TRACE_OF_MASS)
        return true;
    return fail(err, ERROR_FAILED,
                "%s, the transfer of %.6g leaves %.3g%% of households unable to consume; lower government "
                "spending or "
                "debt, or raise a tax",
                when, transfer, 100 * starving);
}

bool stationary_check_fed(const Stationary *stationary, const char *when, Error *err)
{
    const Households *households = stationary->households;
    const Budget *budget = stationary_budget(stationary);
    const Shape *shape = &households->shape;
    double starving = 0;

    for (unsigned cell = 0; cell < shape->cells; cell++) {
        const double cash = budget->gross_return * households->assets[cell % shape->stride] +
                            budget_income(budget, households->model->levels[cell / shape->stride]);
        if (cash - budget->price * households->assets[0] <= LEAST_CONSUMPTION)
            starving += stationary->mass[cell];
    }
    return check_fed(starving, budget->transfer, when, err);
}
