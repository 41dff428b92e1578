#include "jobs/annuity/device/balance.h"

#include <math.h>

#include "jobs/annuity/model.h"
#include "jobs/lib/identity.h"
#include "jobs/lib/moments.h"

/* Of the claims and fees together. The sums are in doubles whatever the job's precision. */
static const double TOLERANCE = 1e-6;

static double sum_scenarios(const Work *work, const double *rows, int row)
{
    double sum = 0;

    for (int scenario = 0; scenario < work->scenarios; scenario++)
        sum += rows[(size_t)row * work->width + scenario];
    return sum;
}

/* Of the legs combined, as the policies have it. Adds the terms' sizes to *size. */
static double net_by_plan(const Work *work, const double *by_plan, double *size)
{
    double net = 0;

    for (int row = 0; row < work->legs * work->plan_sums; row++) {
        const double claims = sum_scenarios(work, by_plan, row * KEPT_VALUES + VALUE_CLAIMS);
        const double fees = sum_scenarios(work, by_plan, row * KEPT_VALUES + VALUE_FEES);

        net += work->leg_weights[row / work->plan_sums] * (claims - fees);
        *size += fabs(claims) + fabs(fees);
    }
    return net;
}

static double net_by_policy(const Work *work, const Moments *moments)
{
    double sum = 0;

    for (int policy = 0; policy < work->policies; policy++)
        sum += moments[policy * VALUES + VALUE_NET].mean;
    return sum * work->scenarios;
}

static double net_in_ledger(const Work *work, const double *totals)
{
    return sum_scenarios(work, totals, WITHDRAWAL_CLAIMS) + sum_scenarios(work, totals, DEATH_CLAIMS) +
           sum_scenarios(work, totals, MATURITY_CLAIMS) - sum_scenarios(work, totals, RIDER_FEES);
}

bool balance_check(const Device *device, const Arrays *partial, Error *err)
{
    const Work *work = ARRAYS_GET(partial, "work", Work);
    double size = 0;
    const double net = net_by_plan(work, ARRAYS_GET(partial, "by_plan", double), &size);

    /* An overflow is the spec's doing, and has its own message. */
    if (!isfinite(size) || !arrays_find(partial, "moments"))
        return true;
    if (!identity_check(device, "the value by policy must be the value by scenario",
                        net_by_policy(work, ARRAYS_GET(partial, "moments", Moments)) - net, TOLERANCE * size,
                        err))
        return false;
    return !arrays_find(partial, "totals") ||
           identity_check(device, "the ledger's net flow must be the value by scenario",
                          net_in_ledger(work, ARRAYS_GET(partial, "totals", double)) - net, TOLERANCE * size,
                          err);
}
