#include "jobs/annuity/scenarios/short_steps.h"

#include <limits.h>

int short_step_end(const Policy *policy, int steps_per_year)
{
    return (policy->steps - 1) * 12 / steps_per_year + policy->short_months;
}

void short_steps_list(Arrays *job)
{
    Generator *generator = &ARRAYS_GET(job, "settings", Settings)->generator;
    Policy *policies = ARRAYS_GET(job, "policies", Policy);
    const Policy *end = policies + arrays_count(job, "policies");
    bool taken[12 * MAX_AGE] = {0};
    int rows[12 * MAX_AGE] = {0};
    int months[12 * MAX_AGE + 1];

    for (const Policy *policy = policies; policy < end; policy++)
        taken[short_step_end(policy, generator->steps_per_year)] |= policy->short_months > 0;
    for (int month = 0; month < 12 * MAX_AGE; month++) {
        if (taken[month]) {
            rows[month] = generator->steps + generator->short_steps;
            months[generator->short_steps++] = month;
        }
    }
    for (Policy *policy = policies; policy < end; policy++)
        policy->short_row = rows[short_step_end(policy, generator->steps_per_year)];

    months[generator->short_steps] = INT_MAX;
    ARRAYS_COPY(job, "short_ends", months, generator->short_steps + 1);
}
