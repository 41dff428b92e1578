/* The richer households are, the more slowly their wealth grows. So a top bends the policy at half its wealth
 * by no more than a lower top does at half of that one's, which the two grids' difference there measures. */
#include "jobs/economy/tuning/extension.h"

#include <math.h>

static const double BEND_TOLERANCE = 2e-4; /* as a share of consumption */

enum {
    MAX_DOUBLINGS = 12,
    MAX_LONGER_CELLS = 2 * MAX_CELLS
};

/* The number of gaps that take the grid's curve to 2^doublings times its wealth. */
static double gaps_after(const Households *own, int doublings)
{
    return (own->shape.points - 1) * exp2(doublings / own->discretization.curvature);
}

static Discretization longer_grid(const Households *own, int doublings)
{
    const double gaps = ceil(gaps_after(own, doublings));
    Discretization longer = own->discretization;

    longer.points = 1 + (unsigned)gaps;
    longer.max_assets = grid_wealth(&own->discretization, own->limit, gaps / gaps_after(own, 0)) - own->limit;
    return longer;
}

static size_t rows_of(const Policy *policy)
{
    return policy_cells(policy) / policy->shape.stride;
}

static int most_doublings(const Population *own)
{
    int most = MAX_DOUBLINGS;

    while (most > 1 && gaps_after(own->households, most) * (double)rows_of(own->policy) > MAX_LONGER_CELLS)
        most--;
    return most;
}

/* At half the usual price, households buy twice the bonds. */
static int doublings_for_prices(const Households *own)
{
    double factor = 1;

    for (unsigned i = 0; i < own->model->report_price_count; i++)
        factor = fmax(factor, own->policy->situations[0].budget.price / own->model->report_prices[i]);
    return (int)fmin(ceil(log2(factor)), MAX_DOUBLINGS);
}

/* Each row's consumption at one point. The caller frees it. */
static double *read_column(const Policy *policy, const Buffer *consumption, unsigned point, Error *err)
{
    g_autofree double *cells = solver_read(policy->solver, consumption, policy_cells(policy), err);
    double *column = cells ? g_new0(double, rows_of(policy)) : NULL;

    for (size_t row = 0; column && row < rows_of(policy); row++)
        column[row] = cells[row * policy->shape.stride + point];
    return column;
}

static bool columns_agree(const double *one, const double *other, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (fabs(one[row] - other[row]) > BEND_TOLERANCE * other[row])
            return false;
    }
    return true;
}

static bool solve_on(Extension *self, const Population *own, const Transition *transition, int doublings,
                     Error *err)
{
    const Discretization longer = longer_grid(own->households, doublings);

    extension_clear(self);
    self->population = population_extend(own, &longer, err);
    return self->population && (!transition || transition_work_back(transition, self->population, err));
}

bool extension_solve(Extension *extension, const Population *own, const Transition *transition, Error *err)
{
    const int most = most_doublings(own);
    const int least = MIN(transition ? 0 : doublings_for_prices(own->households), most);
    const unsigned point = (unsigned)gaps_after(own->households, least - 1);

    if (least > 0 && !solve_on(extension, own, NULL, least, err))
        return false;

    const Policy *first = least > 0 ? extension->population->policy : own->policy;
    g_autofree double *shorter =
        read_column(first, transition ? transition->consumption : first->consumption, point, err);
    if (!shorter)
        return false;

    extension->is_bent = true;
    for (int doublings = least + 1; extension->is_bent && doublings <= most; doublings++) {
        if (!solve_on(extension, own, transition, doublings, err))
            return false;

        const Policy *policy = extension->population->policy;
        double *longer = read_column(policy, policy->consumption, point, err);
        if (!longer)
            return false;

        /* Policies that have not converged differ whatever the top. */
        extension->is_bent = !population_miss(own) && !population_miss(extension->population) &&
                             !columns_agree(shorter, longer, rows_of(policy));
        g_free(shorter);
        shorter = longer;
    }
    return true;
}

void extension_clear(Extension *extension)
{
    g_clear_pointer(&extension->population, population_free);
}
