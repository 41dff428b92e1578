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

static bool read_times(Table *table, const Basis *basis, PolicyRow *row)
{
    const int per_year = basis->steps_per_year;
    Policy *policy = &row->policy;
    PolicyAges ages;

    if (!policy_ages_read(table, basis->valuation, basis->nearest_birthday, &ages) ||
        !read_int(table, POLICY_TERM_YEARS, 0, MAX_AGE, &policy->term_years))
        return false;

    const int life = MIN(basis->max_age - ages.issue_age, policy->term_years);
    row->months = ages.months;
    row->intent.withdrawal_age = ages.withdrawal_age;
    policy->issue_age = ages.issue_age;
    policy->elapsed = ages.months * per_year / 12;
    policy->steps = MIN(per_year * life - policy->elapsed, per_year * basis->years);
    if (policy->elapsed + policy->steps == per_year * policy->term_years)
        policy->short_months = (12 * policy->term_years - ages.months) % (12 / per_year);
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
    const bool found = catalogue->plans->len > 1 && table_blank(table, POLICY_PLAN)
                           ? table_refuse(table, POLICY_PLAN, "needs a value, since there are %u plans",
                                          catalogue->plans->len)
                           : catalogue_lookup(catalogue, table, POLICY_PLAN, &policy->plan);

    policy->term_years = catalogue_plan(catalogue, policy->plan)->term_years;
    return found;
}

bool policy_row_read(Table *table, const Basis *basis, PolicyRow *row)
{
    row->policy = (Policy){0};

    bool valid = read_plan(table, basis->catalogue, &row->policy);
    valid &= read_holder(table, row);
    valid &= read_money(table, basis->funds, row);
    valid &= read_times(table, basis, row);
    return valid;
}
