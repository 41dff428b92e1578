#include "jobs/economy/tuning/spacing.h"

#include <math.h>

#include "jobs/economy/household/situations.h"

static const double NEAR_TOP = 0.7;
static const double NO_WEALTH = 1e-9; /* as a share of all */

/* In tenths. A limit that leaves nothing to live on needs points close to it, however few come there. */
enum {
    LEAST_CURVATURE = 15,
    LEAST_DESTITUTE_CURVATURE = 25,
    MOST_CURVATURE = 80
};

static const Households *households_of(const Solution *solution)
{
    return solution->initial->population->households;
}

static double wealth_from(const Solution *solution, double lowest)
{
    const double *grid = households_of(solution)->grid;
    double sum = 0;

    for (unsigned j = 0; j < solution->discretization.points; j++)
        sum += grid[j] >= lowest ? solution->mass[j] * grid[j] : 0;
    return sum;
}

double wealth_near_top(const Solution *solution)
{
    const double top = households_of(solution)->grid[solution->discretization.points - 1];
    const double all = wealth_from(solution, 0);

    return wealth_from(solution, top) > NO_WEALTH * all ? wealth_from(solution, NEAR_TOP * top) / all : 0;
}

double lowest_top(const Solution *solution)
{
    const Households *households = households_of(solution);
    const double allowed = TRACE_OF_WEALTH / 10 * wealth_from(solution, 0);
    unsigned point = solution->discretization.points - 1;

    for (double above = 0; point > 1 && above + solution->mass[point] * households->grid[point] <= allowed;
         point--)
        above += solution->mass[point] * households->grid[point];
    return round_up_to_two_digits(
        fmax(households->grid[point] / NEAR_TOP - households->limit, 2 * households->model->scale));
}

double mean_gap(const Solution *solution, const Discretization *discretization)
{
    const Households *households = households_of(solution);
    const double income = solution->initial->population->means.consumption / 4;
    const double mean = wealth_from(solution, 0) + income;
    const double top = grid_wealth(discretization, households->limit, 1);
    const double step = 1.0 / (discretization->points - 1);
    double sum = 0;

    /* Half of the weight goes by heads, and half by wealth. */
    for (unsigned j = 0; j < solution->discretization.points; j++) {
        const double wealth = households->grid[j];
        const double along = pow(fmin(wealth / top, 1), 1 / discretization->curvature);
        const double gap = grid_wealth(discretization, households->limit, along + step) - fmin(wealth, top);

        sum += solution->mass[j] * (1 + wealth / mean) / 2 * gap / (wealth + income);
    }
    return sum;
}

static bool has_destitute_corner(const Solution *solution)
{
    const Population *population = solution->initial->population;
    const Model *model = population->households->model;
    const Prices *prices = &population->prices;
    const double interest = population->households->limit * (prices->gross_return - prices->price);

    return model->life.ages || lowest_income(model, prices) - interest < population->means.consumption / 100;
}

double best_curvature(const Solution *solution, const Discretization *discretization)
{
    Discretization trial = *discretization;
    double least = INFINITY;
    int tenths = has_destitute_corner(solution) ? LEAST_DESTITUTE_CURVATURE : LEAST_CURVATURE;

    for (; tenths <= MOST_CURVATURE; tenths += 5) {
        trial.curvature = tenths / 10.0;

        const double gap = mean_gap(solution, &trial);
        if (gap >= least)
            break;
        least = gap;
    }
    return (tenths - 5) / 10.0;
}
