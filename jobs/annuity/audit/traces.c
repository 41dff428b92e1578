#include "jobs/annuity/audit/traces.h"

#include "jobs/annuity/report/results.h"

const char *trace_column_name(int column)
{
    static const char *const names[TRACE_FLOWS] = {
        "in_force",  "growth",  "account_bop",  "base_fee", "withdrawal", "shortfall",  "excess",
        "rider_fee", "account", "benefit_base", "balance",  "death_base", "death_rate", "lapse_rate",
    };

    if (column >= TRACE_DISCOUNT)
        return column == TRACE_DISCOUNT ? "discount" : "annuity_due";
    return column < TRACE_FLOWS ? names[column] : FLOW_NAMES[column - TRACE_FLOWS];
}

static void keep(Arrays *state, const Arrays *partial, const char *name, size_t number)
{
    g_autofree char *key = g_strdup_printf("%s/%zu", name, number);

    if (arrays_find(partial, name))
        ARRAYS_COPY(state, key, ARRAYS_GET(partial, name, double), arrays_count(partial, name));
}

static const double *kept(const Audit *audit, const char *name, size_t number)
{
    g_autofree char *key = g_strdup_printf("%s/%zu", name, number);

    return ARRAYS_GET(audit->state, key, double);
}

void audit_keep(const Model *model, uint64_t trace, const Arrays *partial, Arrays *state)
{
    keep(state, partial, "trace", trace);
    keep(state, partial, "draws", (size_t)ARRAYS_GET(model->job, "traces", Trace)[trace].scenario);
}

const double *audit_steps(const Audit *audit, size_t trace)
{
    return kept(audit, "trace", trace);
}

const double *audit_draws(const Audit *audit, int scenario)
{
    return kept(audit, "draws", (size_t)scenario);
}
