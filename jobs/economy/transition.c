/* Newton's method on the whole path, with the final equilibrium's Jacobian throughout. Anderson mixing makes
 * up for that Jacobian's error far from it. */
#include "jobs/economy/transition.h"

#include <math.h>

#include "jobs/economy/anderson.h"
#include "jobs/economy/invariants.h"
#include "jobs/economy/jacobian.h"

static const double NUDGE = 1e-5;        /* of the unknown, in finding the Jacobian */
static const double LARGEST_STEP = 0.25; /* in the logarithm of an unknown */

void transition_free(Transition *transition)
{
    if (!transition)
        return;
    g_free(transition->unknowns);
    g_free(transition->periods);
    g_free(transition->value);
    g_free(transition);
}

/* Leaves in the history what households do at each date. With `shocks` NULL productivity stays as it is. */
static bool plan_back(Transition *self, const double *shocks, Error *err)
{
    const Households *households = self->final->households;
    const Model *model = households->model;
    Device *device = households->solver->device;
    g_autofree Situation *situations = g_new(Situation, self->dates);
    double next_return = stationary_budget(self->final)->gross_return;

    for (unsigned t = self->dates; t-- > 0;) {
        const Budget budget =
            model_budget(model, &self->final->government, 0, shocks ? shocks[t] : 1, self->unknowns[t]);

        self->periods[t].budget = budget;
        situations[t] = situation_foreseen(model, budget, next_return);
        next_return = budget.gross_return;
    }
    device_write(device, self->situations, 0, situations, self->dates * sizeof(Situation));
    return households_plan_back(households, self->situations, self->dates, self->history, err);
}

static void sum_periods(Transition *self, const double *shares, unsigned teams)
{
    const Model *model = self->final->households->model;
    const double debt = self->initial->government.debt;
    double assets =
        self->initial->excess * model->scale + debt + (model->has_capital ? self->initial->unknown : 0);

    for (unsigned t = 0; t < self->dates; t++) {
        Period *period = &self->periods[t];

        *period = (Period){period->budget, assets, .income = budget_income(&period->budget, model->labor[0])};
        for (unsigned team = 0; team < teams; team++) {
            period->starving += shares[2 * t * teams + team];
            period->savings += shares[(2 * t + 1) * teams + team];
        }
        assets = period->savings;
    }
}

static bool carry_forward(Transition *self, Error *err)
{
    const Households *households = self->final->households;
    Solver *solver = households->solver;
    const Machine machine = {
        "carry_mass",
        solver_teams(solver, households->shape.cells),
        households->shape.cells,
        {arg_record(&households->shape, sizeof(Shape)), arg_buffer(self->situations),
         arg_buffer(households->grid), arg_buffer(households->levels), arg_buffer(households->moves),
         arg_buffer(self->history), arg_buffer(self->mass), arg_buffer(self->moved),
         arg_buffer(self->shares)},
    };
    const size_t count = 2 * self->dates * machine.teams;
    g_autofree double *shares = g_new(double, count);

    device_write(solver->device, self->mass, 0, self->initial->mass, households_table_bytes(households));
    if (!solver_run(solver, &machine, 0, 2 * self->dates, err) ||
        !device_read(solver->device, self->shares, 0, shares, count * sizeof(double), err))
        return false;
    sum_periods(self, shares, machine.teams);
    return true;
}

static bool find_jacobian(Transition *self, Jacobian *jacobian, Error *err)
{
    const double nudge = NUDGE * self->final->unknown;

    for (unsigned t = 0; t < self->dates; t++)
        self->unknowns[t] = self->final->unknown;
    self->unknowns[self->dates - 1] += nudge;
    return plan_back(self, NULL, err) &&
           jacobian_find(jacobian, self->final, self->history, self->dates, nudge, err);
}

/* Tries a path, given as logarithms of the unknowns that are free, and leaves each date's excess saving. */
static bool try_path(Transition *self, const double *logs, unsigned count, double *excess, Error *err)
{
    const Model *model = self->final->households->model;
    const unsigned fixed = self->dates - count;

    self->unknowns[0] = self->initial->unknown;
    for (unsigned i = 0; i < count; i++)
        self->unknowns[fixed + i] = self->final->unknown * exp(logs[i]);
    if (!plan_back(self, self->shocks, err) || !carry_forward(self, err))
        return false;
    for (unsigned t = 0; t < count; t++)
        excess[t] =
            self->periods[t].savings - self->final->government.debt - (fixed ? self->unknowns[t + 1] : 0);
    self->residual = largest_of(excess, count) / model->scale;
    return true;
}

static bool clear_markets(Transition *self, const Jacobian *jacobian, Error *err)
{
    const Stops *stops = &self->final->households->model->stops;
    Solver *solver = self->final->households->solver;
    const unsigned count = jacobian->size;
    g_autoptr(Anderson) anderson = anderson_new(count, 1, LARGEST_STEP);
    g_autofree double *logs = g_new0(double, count);
    g_autofree double *excess = g_new(double, count);

    for (unsigned round = 1;; round++) {
        if (!try_path(self, logs, count, excess, err))
            return false;
        sink_log(solver->out, "transition", round, self->residual, NULL);
        if (!isfinite(self->residual))
            return fail(err, ERROR_FAILED,
                        "the transition loop broke down in round %u, where its residual is not finite; try a "
                        "smaller change",
                        round);
        if (self->residual <= stops->market || round == stops->max_rounds)
            return true;
        if (!solver_progress(solver, self->residual, stops->market, err))
            return false;

        jacobian_solve(jacobian, excess);
        for (unsigned i = 0; i < count; i++)
            excess[i] /= -self->final->unknown;
        anderson_step(anderson, logs, excess);
    }
}

static bool judge(const Transition *self, Error *err)
{
    const Model *model = self->final->households->model;
    g_autofree Miss miss = NULL;

    for (unsigned t = 0; t < self->dates; t++) {
        g_autofree char *when = g_strdup_printf("in period %u of the transition", t);
        const Period *period = &self->periods[t];

        if (period->budget.transfer != 0 && !check_fed(period->starving, period->budget.transfer, when, err))
            return false;
    }
    if (self->residual > model->stops.market)
        miss_set(&miss, "transition", self->residual, model->stops.market,
                 "raise solver.max_rounds or solver.market_tolerance, or try a smaller change");
    solver_note(self->final->households->solver, miss);
    return true;
}

Transition *transition_solve(const Stationary *initial, const Stationary *final, const double *shocks,
                             Error *err)
{
    const Households *households = final->households;
    Device *device = households->solver->device;
    const size_t bytes = households_table_bytes(households);
    const unsigned dates = households->model->transition_periods;
    g_autoptr(Transition) self = g_new(Transition, 1);
    g_auto(Jacobian) jacobian = {0};

    *self = (Transition){
        .initial = initial,
        .final = final,
        .shocks = shocks,
        .dates = dates,
        .unknowns = g_new(double, dates),
        .periods = g_new(Period, dates),
        .value = g_memdup2(final->value, bytes),
        .situations = device_buffer(device, dates * sizeof(Situation)),
        .history = device_buffer(device, dates_in_tiles(dates) * bytes),
        .mass = device_buffer(device, bytes),
        .moved = device_buffer(device, bytes),
        .shares = device_buffer(device, sizeof(double) * 2 * dates *
                                            solver_teams(households->solver, households->shape.cells)),
    };
    if (!find_jacobian(self, &jacobian, err) || !clear_markets(self, &jacobian, err) || !judge(self, err) ||
        !value_carry_back(households, self->situations, dates, self->history, self->value, err))
        return NULL;
    return g_steal_pointer(&self);
}
