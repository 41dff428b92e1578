#include "jobs/annuity/input/policies/policy_row.h"

#include <math.h>

static const double MAX_AMOUNT = 1e15;

/* Money */

static bool read_amount(Table *table, size_t column, double fallback, double *amount)
{
    *amount = fallback;
    return table_number_in(table, column, 0, MAX_AMOUNT, amount);
}

static bool read_account(Table *table, int funds, PolicyRow *row)
{
    bool valid = true;
    double stated;

    row->account = 0;
    row->by_fund = false;
    for (int fund = 0; fund < funds; fund++) {
        valid &= read_amount(table, POLICY_FUNDS + fund, 0, &row->holdings[fund]);
        row->by_fund |= !table_blank(table, POLICY_FUNDS + fund);
        row->account += row->holdings[fund];
    }
    if (!read_amount(table, POLICY_ACCOUNT_VALUE, row->account, &stated) || !valid)
        return false;

    if (row->by_fund)
        return fabs(stated - row->account) <= 0.001 * row->account ||
               table_refuse(table, POLICY_ACCOUNT_VALUE, "is %.15g, but the funds add up to %.15g", stated,
                            row->account);
    row->account = row->holdings[0] = stated;
    return !table_blank(table, POLICY_ACCOUNT_VALUE) ||
           table_refuse(table, POLICY_ACCOUNT_VALUE, "needs a value, unless a column such as %.80s has one",
                        table_header(table, POLICY_FUNDS));
}

static bool read_money(Table *table, int funds, PolicyRow *row)
{
    Policy *policy = &row->policy;
    bool valid = read_account(table, funds, row);

    valid &= read_amount(table, POLICY_COUNT, 1, &policy->count);
    valid &= read_amount(table, POLICY_PREMIUM, row->account, &policy->premium);
    valid &= read_amount(table, POLICY_BENEFIT_BASE, policy->premium, &policy->benefit_base);
    valid &= read_amount(table, POLICY_BALANCE, policy->benefit_base, &policy->balance);
    valid &= read_amount(table, POLICY_DEATH_BASE, policy->premium, &policy->death_base);
    return valid;
}

/* The rest */

/* The valuation is placed at the start of its step, and the term's last step lasts what is then left. A term
 * that ends past max_age is never reached. */
static void count_steps(const Basis *basis, int months, Policy *policy)
{
    const int per_year = basis->steps_per_year;
    const int step_months = 12 / per_year;
    const int months_left = policy->term_months - months;
    const int last_step = per_year * (basis->max_age - policy->issue_age);

    policy->elapsed = months / step_months;
    policy->term_step = policy->elapsed + divide_up(MAX(months_left, 0), step_months);
    if (policy->term_months > last_step * step_months)
        policy->term_step = MAX(policy->term_step, last_step + 1);
    policy->steps = MIN(MIN(policy->term_step, last_step) - policy->elapsed, per_year * basis->years);
    if (policy->steps > 0 && policy_reaches_term(policy))
        policy->short_months = months_left % step_months;
}

static bool read_times(Table *table, const Basis *basis, PolicyRow *row)
{
    Policy *policy = &row->policy;
    PolicyAges ages;

    if (!policy_ages_read(table, basis->valuation, basis->nearest_birthday, &ages))
        return false;

    row->months = ages.months;
    row->intent.withdrawal_age = ages.withdrawal_age;
    policy->issue_age = ages.issue_age;
    policy->term_months = ages.term_months != NO_AGE
                              ? ages.term_months
                              : 12 * catalogue_plan(basis->catalogue, policy->plan)->term_years;
    count_steps(basis, ages.months, policy);
    return true;
}

static bool read_holder(Table *table, PolicyRow *row)
{
    static const char *const sexes[] = {"M", "F", "male", "female", NULL};
    bool qualified = false;
    int sex = 0;
    bool valid = table_choice(table, POLICY_SEX, sexes, &sex);

    row->intent.utilization = 1;
    valid &= table_flag(table, POLICY_QUALIFIED, &qualified);
    valid &= table_number_in(table, POLICY_UTILIZATION, 0, 5, &row->intent.utilization);
    row->policy.female = sex % 2;
    row->policy.qualified = qualified;
    return valid;
}

static bool read_plan(Table *table, const Catalogue *catalogue, Policy *policy)
{
    if (catalogue->plans->len > 1 && table_blank(table, POLICY_PLAN))
        return table_refuse(table, POLICY_PLAN, "needs a value, since there are %u plans",
                            catalogue->plans->len);
    return catalogue_lookup(catalogue, table, POLICY_PLAN, &policy->plan);
}

static bool read_overrides(Table *table, const Basis *basis, Policy *policy)
{
    const Plan *plan = catalogue_plan(basis->catalogue, policy->plan);

    policy->base_fee = plan->base_fee;
    policy->rider_fee = plan->rider_fee;
    policy->rollup_rate = plan->rollup_rate;
    policy->withdrawal_rate = -1;

    bool valid = table_rate(table, POLICY_BASE_FEE, basis->fee_limits, &policy->base_fee);
    valid &= table_rate(table, POLICY_RIDER_FEE, basis->fee_limits, &policy->rider_fee);
    valid &= table_rate(table, POLICY_ROLLUP_RATE, basis->rollup_limits, &policy->rollup_rate);
    valid &= table_rate(table, POLICY_WITHDRAWAL_RATE, basis->withdrawal_limits, &policy->withdrawal_rate);
    return valid;
}

bool policy_row_read(Table *table, const Basis *basis, PolicyRow *row)
{
    row->policy = (Policy){0};

    bool valid = read_plan(table, basis->catalogue, &row->policy);
    valid &= read_overrides(table, basis, &row->policy);
    valid &= read_holder(table, row);
    valid &= read_money(table, basis->funds, row);
    valid &= read_times(table, basis, row);
    return valid;
}
