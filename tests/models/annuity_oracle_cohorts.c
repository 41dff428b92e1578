/* From a spec to the oracle's cohorts. */
#include <math.h>

#include "tests/models/annuity_oracle_path.h"

enum {
    ENDLESS = 10000
};

static int whole(const json_t *object, const char *key, int fallback)
{
    return (int)annuity_number(object, key, fallback);
}

static void read_plan(const json_t *plan, OracleCohort *c)
{
    c->gmwb = json_text_is(plan, "rider", "gmwb");
    c->gmab = json_text_is(plan, "rider", "gmab");
    c->none = json_text_is(plan, "rider", "none");
    c->on_account = json_text_is(plan, "fee_basis", "account");
    c->simple = json_text_is(plan, "rollup_type", "simple");
    c->death_benefit = json_get_flag(plan, "death_benefit");
    c->death_ratchet = json_get_flag(plan, "death_ratchet");
    c->rebalance = json_get_flag(plan, "rebalance");
    c->income_age = whole(plan, "income_age", 0);
    c->rollup_years = whole(plan, "rollup_years", 10);
    c->credit_year = whole(plan, "credit_year", 0);
    c->ratchet_months = whole(plan, "ratchet_months", 0);
    c->stop_age = whole(plan, "stop_age", 130);
    c->base_fee = annuity_number(plan, "base_fee", 0);
    c->rider_fee = annuity_number(plan, "rider_fee", c->none ? 0 : 0.01);
    c->rollup_rate = annuity_number(plan, "rollup_rate", 0);
    c->credit_multiple = annuity_number(plan, "credit_multiple", 2);
    c->death_rollup_rate = annuity_number(plan, "death_rollup_rate", 0);
    c->death_benefit |= c->death_ratchet || c->death_rollup_rate > 0;
    c->slope = annuity_number(plan, "lapse_slope", 1.25);
    c->trigger = annuity_number(plan, "lapse_trigger", 1.1);
    c->floor = annuity_number(plan, "lapse_floor", 0.5);
    c->cap = annuity_number(plan, "lapse_cap", 1);
    c->withdrawal_factor = annuity_number(plan, "withdrawal_lapse_factor", 1);
}

static double banded(const json_t *rows, const char *plan, const char *from, int reached, double rate)
{
    bool has_own = false;
    int best = -1;

    for (size_t i = 0; i < json_array_size(rows); i++)
        has_own |= json_text_is(json_array_get(rows, i), "plan", plan);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const bool applies = has_own ? json_text_is(row, "plan", plan) : !json_object_get(row, "plan");

        if (applies && whole(row, from, 0) <= reached && whole(row, from, 0) > best) {
            best = whole(row, from, 0);
            rate = json_get_number(row, "rate");
        }
    }
    return rate;
}

/* The rate at the age, or `beyond`; with NAN, the last row's. */
static double by_age(const json_t *rows, int age, double beyond)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (whole(json_array_get(rows, i), "age", 0) == age)
            return json_get_number(json_array_get(rows, i), "rate");
    }
    return isnan(beyond) ? json_get_number(json_array_get(rows, json_array_size(rows) - 1), "rate") : beyond;
}

static double yearly_death_rate(const json_t *mortality, bool female, int x, int years_since)
{
    const json_t *table = json_object_get(mortality, female ? "female" : "male");
    const json_t *scale = json_object_get(mortality, female ? "female_improvement" : "male_improvement");
    const double q =
        table ? by_age(table, x, 1) : 1 - exp(-0.00022 - 2.7e-6 * pow(1.124, x) * 0.124 / log(1.124));
    const double i = json_is_array(scale) ? by_age(scale, x, NAN) : json_number_value(scale);
    const double improved = pow(1 - i, whole(mortality, "improvement_years", 0) + years_since);

    return fmin(1, annuity_number(mortality, "multiplier", 1) * q * improved);
}

static void read_money(const json_t *params, const json_t *policy, double fund_scale, OracleCohort *c)
{
    const json_t *funds = json_object_get(params, "funds");
    double account = 0;

    c->funds = (int)json_array_size(funds);
    for (int i = 0; i < c->funds; i++) {
        g_autofree char *column = g_strconcat("fund_", json_get_text(json_array_get(funds, i), "name"), NULL);
        const double held =
            annuity_number(policy, column, i == 0 ? json_get_number(policy, "account_value") : 0);

        account += held;
        c->held[i] = held * fund_scale;
    }
    c->L = annuity_number(policy, "count", 1);
    c->premium = annuity_number(policy, "premium", account);
    c->B = annuity_number(policy, "benefit_base", c->premium);
    c->G = annuity_number(policy, "balance", c->B);
    c->H = c->death_benefit ? annuity_number(policy, "death_base", c->premium) : 0;
}

static void read_times(const json_t *params, const json_t *policy, const json_t *plan, OracleCohort *c)
{
    c->m = whole(params, "steps_per_year", 12);
    c->d = whole(policy, "duration_months", 0) * c->m / 12;
    c->issue_age = whole(policy, "issue_age", 0);
    c->term = whole(policy, "term_years", whole(plan, "term_years", ENDLESS));

    const int life = MIN(whole(params, "max_age", 120) - c->issue_age, c->term);
    c->N = MIN(c->m * life - c->d, c->m * whole(params, "years", 120));
    c->last_months = 12 / c->m;
    if (c->d + c->N == c->m * c->term)
        c->last_months = 12 * c->term - whole(policy, "duration_months", 0) - (c->N - 1) * 12 / c->m;
    for (int y = c->d / c->m; y < life; y++) {
        const double deaths =
            yearly_death_rate(json_object_get(params, "mortality"), json_text_is(policy, "sex", "F"),
                              c->issue_age + y, y - c->d / c->m);
        const double lapses = banded(json_object_get(params, "lapse_rates"), json_get_text(plan, "plan"),
                                     "from_year", y + 1, json_get_number(plan, "lapse_rate"));

        c->q[y] = deaths;
        c->lapse[y] = lapses;
        c->g_by_year[y] = banded(json_object_get(params, "withdrawal_rates"), json_get_text(plan, "plan"),
                                 "from_age", c->issue_age + y, annuity_number(plan, "withdrawal_rate", 0.05));
    }
}

static bool rule_matches(const json_t *rule, const json_t *policy, int issue_age)
{
    const bool qualified = json_get_flag(policy, "qualified");

    return (!json_object_get(rule, "plan") || json_text_is(rule, "plan", json_get_text(policy, "plan"))) &&
           whole(rule, "qualified", qualified) == qualified && whole(rule, "issue_age_min", 0) <= issue_age &&
           issue_age <= whole(rule, "issue_age_max", 130);
}

static void add_cohorts(const json_t *rules, const json_t *policy, OracleCohort base, GArray *cohorts)
{
    const guint first = cohorts->len;
    const bool withdraws = !base.gmab && !base.none;
    const bool has_age = json_object_get(policy, "withdrawal_age");
    double total = 0;

    for (size_t i = 0; withdraws && !has_age && i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        const double weight = json_get_number(rule, "weight");
        OracleCohort c = base;

        c.s = MAX(whole(rule, "wait_years", 0), whole(rule, "start_age", 0) - c.issue_age);
        c.s = json_get_flag(rule, "never") ? ENDLESS : c.s;
        c.u = annuity_number(rule, "utilization", 1);
        c.L *= weight;
        if (rule_matches(rule, policy, c.issue_age) && c.s * c.m >= c.d && weight > 0) {
            g_array_append_val(cohorts, c);
            total += weight;
        }
    }
    for (guint i = first; i < cohorts->len; i++)
        g_array_index(cohorts, OracleCohort, i).L /= total;
    if (cohorts->len > first)
        return;

    base.s = !withdraws ? ENDLESS
             : has_age  ? whole(policy, "withdrawal_age", 0) - base.issue_age
                        : base.d / base.m;
    base.u = annuity_number(policy, "utilization", 1);
    g_array_append_val(cohorts, base);
}

GArray *annuity_oracle_cohorts(const json_t *params, double fund_scale)
{
    const json_t *policies = json_object_get(params, "policies");
    const json_t *plans = json_object_get(params, "plans");
    GArray *cohorts = g_array_new(FALSE, FALSE, sizeof(OracleCohort));

    for (size_t i = 0; i < json_array_size(policies); i++) {
        const json_t *policy = json_array_get(policies, i);
        const char *name = json_get_text(policy, "plan");
        const guint first = cohorts->len;
        OracleCohort base = {.policy = (int)i};

        while (!json_text_is(json_array_get(plans, base.plan), "plan", name))
            base.plan++;

        const json_t *plan = json_array_get(plans, base.plan);
        read_plan(plan, &base);
        read_money(params, policy, fund_scale, &base);
        read_times(params, policy, plan, &base);
        add_cohorts(json_object_get(params, "cohorts"), policy, base, cohorts);
        for (guint j = first; j < cohorts->len; j++) {
            OracleCohort *c = &g_array_index(cohorts, OracleCohort, j);
            c->g = banded(json_object_get(params, "withdrawal_rates"), name, "from_age",
                          MAX(c->issue_age + c->s, c->income_age),
                          annuity_number(plan, "withdrawal_rate", 0.05));
        }
    }
    return cohorts;
}
