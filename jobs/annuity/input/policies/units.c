#include "jobs/annuity/input/policies/units.h"

#include <math.h>

#include "jobs/lib/remarks.h"

enum {
    ACCOUNT = 0,
    FAR = 20, /* times any other amount of the row */
    FEWEST_ROWS = 3
};

static const size_t COLUMNS[COMPARED_AMOUNTS] = {POLICY_ACCOUNT_VALUE, POLICY_PREMIUM, POLICY_BENEFIT_BASE,
                                                 POLICY_BALANCE, POLICY_DEATH_BASE};

void units_watch(UnitsCheck *check, const Table *table, const PolicyRow *row)
{
    const Policy *policy = &row->policy;
    double amounts[COMPARED_AMOUNTS] = {row->account, policy->premium, policy->benefit_base, policy->balance,
                                        policy->death_base};

    for (int i = ACCOUNT + 1; i < COMPARED_AMOUNTS; i++)
        amounts[i] = table_blank(table, COLUMNS[i]) ? 0 : amounts[i];
    for (int i = 0; i < COMPARED_AMOUNTS; i++) {
        double least = INFINITY;
        double most = 0;

        for (int other = 0; other < COMPARED_AMOUNTS; other++) {
            if (other != i && amounts[other] > 0) {
                least = MIN(least, amounts[other]);
                most = MAX(most, amounts[other]);
            }
        }
        if (amounts[i] > 0 && most > 0) {
            check->compared[i]++;
            check->far_above[i] += amounts[i] > FAR * most;
            check->far_below[i] += amounts[i] * FAR < least;
        }
    }
}

static bool is_most(size_t rows, size_t compared)
{
    return compared >= FEWEST_ROWS && 3 * rows >= 2 * compared;
}

void units_judge(const UnitsCheck *check, Table *table, Arrays *job)
{
    /* Only an account can really be so small. */
    if (is_most(check->far_below[ACCOUNT], check->compared[ACCOUNT])) {
        remarks_warn(job,
                     "In `policies`, %zu of %zu accounts are under 1/%d of their guarantees. If they are in "
                     "other units, give all amounts in the same.",
                     check->far_below[ACCOUNT], check->compared[ACCOUNT], FAR);
        return;
    }
    for (int i = 0; i < COMPARED_AMOUNTS; i++) {
        const bool is_above = is_most(check->far_above[i], check->compared[i]);

        if (is_above || is_most(check->far_below[i], check->compared[i]))
            table_refuse_at(table, 0, COLUMNS[i],
                            "is %s%d %s every other amount in most rows; give all amounts in the same units",
                            is_above ? "over " : "under 1/", FAR, is_above ? "times" : "of");
    }
}
