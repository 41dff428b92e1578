#include "jobs/annuity/input/mortality/cutoffs.h"

#include <math.h>

#include "base/json.h"
#include "jobs/annuity/lives.h"
#include "jobs/lib/remarks.h"

/* The share of a policy's lives that may be left when it is cut off. */
static const double NEGLIGIBLE = 0.01;

/* Lives past this are left out of every standard table. */
enum {
    OLDEST = 120
};

/* A life's chance of lasting so many years from the valuation, with no lapses. */
typedef struct Survival {
    double after[AGES + 1];
} Survival;

/* The policies that a setting ends early. */
typedef struct Cut {
    int policies;
    int maturities;
    double guarantees; /* as they stand at the valuation, of the holders who are then alive */
    int enough;        /* the setting that would end none */
} Cut;

/* For each of the job's lives. */
static Survival *survival_of(const Draft *draft)
{
    const Life *lives = ARRAYS_GET(draft->job, "lives", Life);
    const size_t count = arrays_count(draft->job, "lives");
    Survival *survival = g_new(Survival, count);

    for (size_t i = 0; i < count; i++) {
        survival[i].after[0] = 1;
        for (int year = 0; year < AGES; year++)
            survival[i].after[year + 1] = survival[i].after[year] * exp(-lives[i].forces[year]);
    }
    return survival;
}

static double chance_of_reaching(const Draft *draft, const Survival *survival, const Policy *policy, int age)
{
    const int now = age_at_valuation(policy, draft->steps_per_year);

    return survival[policy->life].after[MAX(age - now, 0)];
}

/* The age at which the last step ends, rounded up; or that at which the income that it buys does. */
static int final_age(const Draft *draft, const Policy *policy)
{
    const Plan *plan = &ARRAYS_GET(draft->job, "plans", Plan)[policy->plan];

    if (plan->traits.annuitizes && policy_reaches_term(policy))
        return draft->max_age;
    return policy->issue_age + divide_up(policy->elapsed + policy->steps, draft->steps_per_year);
}

/* A table that ends in a rate of 1 is complete, and with no deaths at all none is needed. */
static bool check_table(Draft *draft, const Survival *survival, const Policy *policy, Coverage table)
{
    const double *rates = ARRAYS_GET(draft->job, "mortality", Mortality)->rate[policy->female];
    const bool is_within = age_at_valuation(policy, draft->steps_per_year) <= table.last;

    if (final_age(draft, policy) <= table.last + 1 || (is_within && rates[table.last] == 1) ||
        draft->settings->mortality_multiplier == 0)
        return true;

    const double left = chance_of_reaching(draft, survival, policy, table.last + 1);
    if (left <= NEGLIGIBLE)
        return true;

    g_autofree char *pointer = json_pointer_to("/params/mortality", table.field);
    g_autofree const char **ids = arrays_get_texts(draft->job, "ids");
    return refuse(
        draft->err, pointer,
        "ends at age %d, which %.0f%% of the lives of policy \"%.80s\" outlast; extend the table, or "
        "set max_age to %d if every contract ends there",
        table.last, 100 * left, ids[policy->place], table.last + 1);
}

static void add_to_cut(Cut *cut, const Plan *plan, const Policy *policy, double alive, int enough)
{
    const double guarantee = plan->traits.guarantee == GUARANTEE_BASE      ? policy->benefit_base
                             : plan->traits.guarantee == GUARANTEE_BALANCE ? policy->balance
                                                                           : policy->death_base;

    if (alive <= NEGLIGIBLE)
        return;
    cut->policies++;
    cut->maturities += plan->traits.pays_at_maturity;
    cut->guarantees += policy->count * alive * guarantee;
    cut->enough = MAX(cut->enough, enough);
}

static void warn_of_cut(Draft *draft, const char *setting, int value, Cut cut)
{
    if (cut.policies > 0 && value < OLDEST)
        remarks_warn(
            draft->job,
            "`%s` of %d ends %d of %zu policies early, with %.0f of their guarantees still in force "
            "before lapses, and cuts off %d of their maturities. Claims and fees after that are left "
            "out of every value; `%s` of %d would leave out none.",
            setting, value, cut.policies, arrays_count(draft->job, "policies"), cut.guarantees,
            cut.maturities, setting, cut.enough);
}

bool cutoffs_check(Draft *draft, const MortalitySources *sources)
{
    const Plan *plans = ARRAYS_GET(draft->job, "plans", Plan);
    const Policy *policies = ARRAYS_GET(draft->job, "policies", Policy);
    const Policy *end = policies + arrays_count(draft->job, "policies");
    g_autofree Survival *survival = survival_of(draft);
    Cut by_years = {0};
    Cut by_age = {0};

    for (const Policy *policy = policies; policy < end; policy++) {
        const int term_age = policy->issue_age + divide_up(policy->term_months, 12);
        const int whole_steps =
            MIN(policy->term_step, (draft->max_age - policy->issue_age) * draft->steps_per_year) -
            policy->elapsed;
        const int age_reached = policy->issue_age + (policy->elapsed + policy->steps) / draft->steps_per_year;
        const double alive = chance_of_reaching(draft, survival, policy, age_reached);

        if (!check_table(draft, survival, policy, sources->rates[policy->female]))
            return false;
        if (policy->steps < whole_steps)
            add_to_cut(&by_years, &plans[policy->plan], policy, alive,
                       MIN(divide_up(whole_steps, draft->steps_per_year), OLDEST));
        else if (!policy_reaches_term(policy))
            add_to_cut(&by_age, &plans[policy->plan], policy, alive, MIN(term_age, OLDEST));
    }
    warn_of_cut(draft, "years", draft->settings->years, by_years);
    warn_of_cut(draft, "max_age", draft->max_age, by_age);
    return true;
}
