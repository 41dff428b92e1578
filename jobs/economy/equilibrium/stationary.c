/* The price alone is found by a bracketed search. A lump sum that depends on what households do, and
 * calibrated parameters, then join it in Broyden's method. */
#include "jobs/economy/equilibrium/stationary.h"

#include <math.h>
#include <string.h>

#include "jobs/economy/distribution/census.h"
#include "jobs/economy/household/situations.h"
#include "jobs/economy/numerics/anderson.h"
#include "jobs/economy/numerics/price_search.h"

enum {
    MAX_BRACKET_TRIALS = 30,
    MAX_TRIALS = 200
};

/* A bracket this narrow ends the search if the market is nearly clear: what is left is the policy's own
 * noise. */
static const double NARROW_BRACKET = 1e-10;
static const double NEARLY_CLEAR = 1e-4;
static const double NARROWEST_BRACKET = 1e-14;

/* Grids are compared at this tolerance, so the search goes so far whatever the user would accept. */
static const double ROUGH_TOLERANCE = 1e-6;
static const double OPENING_TOLERANCE = 1e-3; /* of the search before Broyden's */

/* A trial is solved this much more finely than the last one's excess. */
static const double RESOLUTION = 1e-3;

static const double LEAP = 3;

typedef struct Search {
    Stationary *self;
    const StationaryTask *task;
    const Model *model;
    double tolerance;
    unsigned trials;
    bool is_misled; /* a rough trial may have had the wrong sign */
} Search;

void stationary_free(Stationary *stationary)
{
    if (!stationary)
        return;
    population_free(stationary->population);
    g_free(stationary->miss);
    g_free(stationary->failure);
    g_free(stationary);
}

const Model *stationary_model(const Stationary *stationary)
{
    return stationary->population->households->model;
}

const char *stationary_miss(const Stationary *stationary)
{
    return population_miss(stationary->population) ? population_miss(stationary->population)
                                                   : stationary->miss;
}

static const Government *government_of(const Stationary *self, const Model *model)
{
    return self->is_reformed ? &model->reform : &model->government;
}

/* Saving explodes as the discount falls to this. */
static double lowest_discount(const Model *model)
{
    return model->life.ages ? 0 : model_highest_discount_factor(model);
}

/* Only debt that bears interest has a natural limit. */
static double highest_discount(const Stationary *self, const Model *model)
{
    return fmin(model->market->highest_discount(model, government_of(self, model)),
                isinf(model->borrowing_limit) && !model->life.ages ? 1 : INFINITY);
}

/* A trial */

static Conditions conditions_at(const Stationary *self, const Model *model, double labor)
{
    const Government *government = government_of(self, model);

    return (Conditions){government, 0, 1,
                        model->market->variable_at(model, government, self->discount, labor), labor};
}

static bool try_prices(Search *search, const Model *model, double resolution, Error *err)
{
    Stationary *self = search->self;
    const Market *market = model->market;
    const Conditions guess = conditions_at(self, model, model->labor[0]);
    Prices prices = market->prices(model, &guess);

    *(model->life.ages ? &prices.bequest : &prices.transfer) += self->lump_sum;
    if (!population_solve(self->population, model, &prices, resolution, err))
        return false;

    const Means *means = &self->population->means;
    self->conditions = conditions_at(self, model, model->has_labor ? means->labor : model->labor[0]);
    if (!market->supply)
        return true;
    self->excess = (means->savings / (1 + model->life.growth) -
                    market->supply(self->conditions.government, self->conditions.variable)) /
                   model->scale;
    sink_log(search->task->solver->out, "market", ++search->trials, fabs(self->excess),
             json_pack("{s:f, s:i}", "price", self->discount, "points",
                       (int)search->task->discretization->points));
    return true;
}

/* The price alone */

static void fail_to_bracket(Stationary *self)
{
    const double transfer = self->population->prices.transfer;
    const char *inner = population_miss(self->population);
    const char *advice = self->excess > 0 ? "lower risk_aversion or the income risk, or raise borrowing_limit"
                                          : "raise grid.max_assets or the income risk";
    g_autofree char *fiscal = g_strdup_printf(
        ", where the transfer is %.6g; lower government spending or debt, or %s", transfer, advice);
    g_autofree char *plain = g_strconcat("; ", inner ? inner : advice, NULL);

    self->failure = g_strdup_printf(
        "the market loop found no price that clears it: the residual is %.3g at a price of %.6g%s",
        self->excess, self->discount, transfer < 0 ? fiscal : plain);
}

/* An excess that its trial's own error could explain is found again, more finely. */
static bool try_price(Search *search, double resolution, Trial *trial, Error *err)
{
    const double finest = fmin(search->tolerance, ROUGH_TOLERANCE);

    for (resolution = fmax(resolution, finest);; resolution = fmax(resolution * RESOLUTION, finest)) {
        if (!try_prices(search, search->model, resolution, err))
            return false;
        *trial = (Trial){search->self->discount, search->self->excess, resolution > finest};
        if (!trial->is_rough || !(fabs(trial->excess) <= resolution))
            return solver_progress(search->task->solver, fabs(trial->excess), search->tolerance, err);
    }
}

/* The next trial starts on the line through the last two, unless its price is further off than they are
 * apart. */
static void move_price(Stationary *self, PriceSearch *prices)
{
    self->discount = price_search_next(prices);

    const double last = prices->recent[0].price;
    const double weight = (self->discount - last) / (last - prices->recent[1].price);
    population_extrapolate(self->population, prices->count > 1 && fabs(weight) <= 1 ? weight : 0);
}

static bool close_in(Search *search, double tolerance, Error *err)
{
    Stationary *self = search->self;
    const Model *model = search->model;
    PriceSearch prices = {.floor = lowest_discount(model),
                          .ceiling = highest_discount(self, model),
                          .leap = model->life.ages ? 1 + 2.0 / model->life.ages : LEAP,
                          .slope = self->slope};
    g_autofree char *inner = NULL; /* the first miss of an inner loop, which may have misled the search */
    double resolution = RESOLUTION;

    for (;; move_price(self, &prices)) {
        Trial trial;

        if (!try_price(search, search->is_misled ? 0 : resolution, &trial, err))
            return false;
        resolution = RESOLUTION * fmin(fabs(self->excess), 1);
        price_search_record(&prices, trial);
        self->slope = prices.slope;
        if (!inner && population_miss(self->population))
            inner = g_strconcat("in one trial ", population_miss(self->population), NULL);

        const double width = price_search_width(&prices);
        if (fabs(self->excess) <= tolerance)
            return true;
        if (width <= NARROW_BRACKET && (prices.low.is_rough || prices.high.is_rough)) {
            search->is_misled = true;
            return true;
        }
        if (width <= NARROW_BRACKET && fabs(self->excess) <= NEARLY_CLEAR)
            return true;
        if (isnan(self->excess) || (isinf(width) && prices.count >= MAX_BRACKET_TRIALS)) {
            fail_to_bracket(self);
            return true;
        }
        if (width <= NARROWEST_BRACKET * self->discount || prices.count == MAX_TRIALS)
            break;
    }
    if (fabs(self->excess) > fmax(tolerance, model->stops.market))
        miss_set(&self->miss, "market", fabs(self->excess), model->stops.market,
                 inner ? inner
                       : "saving jumps at this price, so lower income.persistence, raise income.states or "
                         "lower solver.policy_tolerance");
    return true;
}

/* Where debts are many times the economy's scale, a trial may err by more than its resolution. If its sign is
 * wrong, the bracket closes on it and not on a zero. The search is then made again with no rough trial. */
static bool search_price(Search *search, double tolerance, Error *err)
{
    const double slope = search->self->slope;

    if (!close_in(search, tolerance, err))
        return false;
    if (!search->is_misled)
        return true;
    search->self->slope = slope;
    return close_in(search, tolerance, err);
}

/* All unknowns together: the logarithm of the discount's gap above its lowest, the lump sum over mean
 * earnings, and the parameters. Each is left out if the model has no need of it. */

static bool has_lump_sum(const Model *model)
{
    const double taxes = model->government.labor_tax + model->government.capital_tax +
                         model->reform.labor_tax + model->reform.capital_tax;

    return model->life.ages || (model->has_labor && taxes > 0);
}

static unsigned market_unknowns(const Model *model)
{
    return (model->market->supply != NULL) + has_lump_sum(model);
}

static double mean_output(const Search *search)
{
    const Model *model = search->model;
    const Conditions conditions = {&model->government, 0, 1, model->scale, model->labor[0]};

    return model->market->output(model, &conditions);
}

static double lump_sum_due(const Stationary *self)
{
    const Model *model = stationary_model(self);

    if (model->life.ages)
        return population_bequest(self->population);
    return self->lump_sum + model->market->prices(model, &self->conditions).transfer -
           self->population->prices.transfer;
}

static bool evaluate(void *context, const double *x, double resolution, double *residuals, Error *err)
{
    Search *search = context;
    Stationary *self = search->self;
    const Targets *targets = search->task->targets;
    const unsigned own = market_unknowns(search->model);
    const bool clears = search->model->market->supply != NULL;
    g_autoptr(SharedModel) model =
        targets ? targets->model_at(targets->context, x + own) : model_ref(search->model);

    residuals[0] = NAN;
    if (!model || (clears && lowest_discount(model) + exp(x[0]) >= highest_discount(self, model)))
        return true;
    self->discount = clears ? lowest_discount(model) + exp(x[0]) : prices_discount(&model->given_prices);
    self->lump_sum = has_lump_sum(search->model) ? x[own - 1] * mean_output(search) : 0;
    if (!try_prices(search, model, resolution, err))
        return false;
    residuals[0] = self->excess;
    if (has_lump_sum(search->model))
        residuals[own - 1] = (lump_sum_due(self) - self->lump_sum) / mean_output(search);
    return (!targets || targets->find_misses(targets->context, self, residuals + own, err)) &&
           solver_progress(search->task->solver, largest_of(residuals, self->unknowns), search->tolerance,
                           err);
}

static double reach(void *context, unsigned unknown, double value)
{
    const Search *search = context;
    const Model *model = search->model;
    const Targets *targets = search->task->targets;

    if (unknown >= market_unknowns(model))
        return targets->reach(targets->context, unknown - market_unknowns(model), value);
    if (unknown == 0 && model->market->supply)
        return model->life.ages ? 2.0 / model->life.ages : 1;
    return 0.25;
}

static bool solve_together(Search *search, Error *err)
{
    Stationary *self = search->self;
    Targets *targets = search->task->targets;
    const unsigned own = market_unknowns(search->model);
    Equations equations = {self->unknowns, {search->tolerance, search->tolerance}, search, evaluate, reach};
    bool is_solved;

    self->search.x[0] = log(self->discount - lowest_discount(search->model));
    if (has_lump_sum(search->model))
        self->search.x[own - 1] = self->lump_sum / mean_output(search);
    for (unsigned i = 0; targets && i < targets->count; i++) {
        self->search.x[own + i] = targets->values[i];
        equations.tolerances[own + i] =
            fmax(targets->tolerances[i], search->task->is_rough ? ROUGH_TOLERANCE : 0);
    }
    if (!broyden_solve(&self->search, &equations, &is_solved, err))
        return false;

    const double residual = largest_of(self->search.residuals, own);
    if (targets && is_solved)
        memcpy(targets->values, self->search.x + own, targets->count * sizeof(double));
    else if (targets)
        self->failure = targets->explain(targets->context);
    else if (!is_solved && !(residual <= search->model->stops.market))
        miss_set(&self->miss, "market", residual, search->model->stops.market,
                 "raise solver.market_tolerance, or lower government spending or debt");
    return true;
}

/* The verdict */

char *starvation_text(const char *when, double transfer)
{
    return g_strdup_printf("%s, the transfer of %.6g leaves the poorest households unable to consume; lower "
                           "government spending or debt, or raise a tax",
                           when, transfer);
}

/* With an income of 0, the natural limit jumps from nothing to no limit where the interest rate is 0. */
static char *judge_limit(const Stationary *self)
{
    const Model *model = stationary_model(self);
    Prices prices = self->population->prices;

    prices.price -= NARROW_BRACKET;

    const double most = natural_limit(model, &prices);
    if (most < 0 || (self->population->means.starving > TRACE_OF_MASS && lowest_income(model, &prices) < 0))
        return starvation_text(self->is_reformed ? "after the reform" : "in equilibrium", prices.transfer);
    if (isinf(model->borrowing_limit) || model->borrowing_limit <= most * (1 + 1e-6))
        return NULL;
    return g_strdup_printf(
        "borrowing_limit is %.6g, but at the equilibrium's interest rate of %.3g%% the poorest "
        "household could pay the interest on no more than %.6g; lower it, or set it to \"natural\"",
        model->borrowing_limit, 100 * model_yearly_rate(model, self->discount), most);
}

static char *judge_life(const Stationary *self)
{
    if (means_sum(self->population->tables, stationary_model(self)->type_count).starving <= TRACE_OF_MASS)
        return NULL;
    return g_strdup(
        "some of the newborn have nothing to consume and cannot borrow; raise the lowest of income.levels, "
        "the start of life.profile, or borrowing_limit");
}

static bool judge(Stationary *self, Error *err)
{
    const Population *population = self->population;

    if (self->failure)
        return true;
    self->failure = stationary_model(self)->life.ages ? judge_life(self) : judge_limit(self);
    return self->failure || population_miss(population) ||
           census_check(population->households, population->policy, population->tables, err);
}

/* Starting */

static double first_discount(const Stationary *self, const Model *model)
{
    const double patience = model_highest_discount_factor(model);

    if (!model->market->supply)
        return prices_discount(&model->given_prices);
    return model->life.ages ? fmin(patience, 0.99 * highest_discount(self, model))
                            : patience + (1 - patience) / 4;
}

static void start(Stationary *self, const Model *model, const Stationary *near)
{
    self->discount = first_discount(self, model);
    if (!near || (model->market->supply && near->discount >= highest_discount(self, model)))
        return;
    self->discount = near->discount;
    self->lump_sum = near->lump_sum;
    self->slope = near->slope;
    if (near->unknowns >= self->unknowns)
        self->search = near->search;
}

static bool find_prices(Search *search, Error *err)
{
    const bool clears = search->model->market->supply != NULL;
    Stationary *self = search->self;

    if (self->unknowns == 0)
        return try_prices(search, search->model, search->tolerance, err);
    if (self->unknowns == 1 && clears)
        return search_price(search, search->tolerance, err);
    if (clears && (!self->search.has_slopes || self->is_reformed) &&
        !search_price(search, OPENING_TOLERANCE, err))
        return false;
    return self->failure || self->miss || solve_together(search, err);
}

Stationary *stationary_solve(const StationaryTask *task, Error *err)
{
    const Model *model = task->model;
    const Stationary *near = task->near && !task->near->failure ? task->near : NULL;
    g_autoptr(Stationary) self = g_new0(Stationary, 1);
    Search search = {self, task, model,
                     .tolerance =
                         task->is_rough ? ROUGH_TOLERANCE : fmin(model->stops.market, ROUGH_TOLERANCE)};

    self->is_reformed = task->is_reformed;
    self->unknowns = market_unknowns(model) + (task->targets ? task->targets->count : 0);
    self->population =
        population_new(task->solver, model, task->discretization, near ? near->population : NULL, err);
    start(self, model, near);
    return self->population && find_prices(&search, err) && judge(self, err) ? g_steal_pointer(&self) : NULL;
}
