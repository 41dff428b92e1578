#include "jobs/annuity/input/policy_row.h"

#include <math.h>

const char *const POLICY_COLUMN_NAMES[POLICY_FUNDS] = {
    "id",
    "plan",
    "count",
    "sex",
    "qualified",
    "term_years",
    "premium",
    "benefit_base",
    "balance",
    "death_base",
    "withdrawal_age",
    "utilization",
    "account_value",
    "issue_date",
    "duration_months",
    "issue_age",
    "birth_date",
    "age",
};

static const double MAX_AMOUNT = 1e15;

/* Money */

static bool read_amount(Table *table, size_t column, double fallback, double *amount)
{
    *amount = fallback;
    return table_number_in(table, column, 0, MAX_AMOUNT, amount);
}

static bool read_account(Table *table, int funds, PolicyRow *row)
{
    bool by_fund = false;
    bool valid = true;
    double stated;

    row->account = 0;
    for (int fund = 0; fund < funds; fund++) {
        valid &= read_amount(table, POLICY_FUNDS + fund, 0, &row->holdings[fund]);
        by_fund |= !table_blank(table, POLICY_FUNDS + fund);
        row->account += row->holdings[fund];
    }
    if (!read_amount(table, POLICY_ACCOUNT_VALUE, row->account, &stated) || !valid)
        return false;

    if (by_fund)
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

/* Dates and ages */

/* Whole months, and negative when `to` is the earlier. A month's last day completes any month. */
static int months_between(Date from, Date to)
{
    const bool last_day = to.day == g_date_get_days_in_month(to.month, (GDateYear)to.year);

    return 12 * (to.year - from.year) + to.month - from.month - (to.day < from.day && !last_day);
}

static bool read_duration(Table *table, const Basis *basis, Date *issued, int *months)
{
    if (!read_int(table, POLICY_DURATION_MONTHS, 0, 12 * MAX_AGE, months) ||
        !table_date(table, POLICY_ISSUE_DATE, issued))
        return false;
    if (issued->year == 0)
        return true;

    *months = months_between(*issued, basis->valuation);
    return *months >= 0 || table_refuse(table, POLICY_ISSUE_DATE, "%.40s is after the valuation date",
                                        table_peek(table, POLICY_ISSUE_DATE));
}

static bool read_issue_age(Table *table, const Basis *basis, Date issued, int months, int *issue_age)
{
    Date born = {0};
    int age = NO_AGE;

    *issue_age = NO_AGE;
    if (!read_int(table, POLICY_ISSUE_AGE, 0, MAX_AGE, issue_age) ||
        !table_date(table, POLICY_BIRTH_DATE, &born) || !read_int(table, POLICY_AGE, 0, MAX_AGE, &age))
        return false;

    const bool dated = born.year > 0 && issued.year > 0;
    if (dated && months_between(born, issued) < 0)
        return table_refuse(table, POLICY_BIRTH_DATE, "%.40s is after the issue date",
                            table_peek(table, POLICY_BIRTH_DATE));
    if (*issue_age != NO_AGE)
        return true;

    if (dated) {
        *issue_age = (months_between(born, issued) + (basis->nearest_birthday ? 6 : 0)) / 12;
        return *issue_age <= MAX_AGE ||
               table_refuse(table, POLICY_BIRTH_DATE, "gives an issue age of %d", *issue_age);
    }
    if (age == NO_AGE)
        return table_refuse(table, POLICY_ISSUE_AGE,
                            "needs a value, unless there is an age, or a birth_date and an issue_date");
    *issue_age = age - months / 12;
    return *issue_age >= 0 ||
           table_refuse(table, POLICY_AGE, "%d is less than the %d years since issue", age, months / 12);
}

static bool read_times(Table *table, const Basis *basis, Policy *policy)
{
    const int per_year = basis->steps_per_year;
    Date issued = {0};
    int months = 0;

    if (!read_duration(table, basis, &issued, &months) ||
        !read_issue_age(table, basis, issued, months, &policy->issue_age) ||
        !read_int(table, POLICY_TERM_YEARS, 0, MAX_AGE, &policy->term_years))
        return false;

    const int life = MIN(basis->max_age - policy->issue_age, policy->term_years);
    policy->elapsed = months * per_year / 12;
    policy->steps = MIN(per_year * life - policy->elapsed, per_year * basis->years);
    if (policy->elapsed + policy->steps == per_year * policy->term_years)
        policy->short_months = (12 * policy->term_years - months) % (12 / per_year);
    return true;
}

/* The whole row */

static bool read_holder(Table *table, PolicyRow *row)
{
    static const char *const sexes[] = {"M", "F", "male", "female", NULL};
    bool qualified = false;
    int sex = 0;
    bool valid = table_choice(table, POLICY_SEX, sexes, &sex);

    row->intent = (Intent){.withdrawal_age = NO_AGE, .utilization = 1};
    valid &= table_flag(table, POLICY_QUALIFIED, &qualified);
    valid &= read_int(table, POLICY_WITHDRAWAL_AGE, 0, MAX_AGE, &row->intent.withdrawal_age);
    valid &= table_number_in(table, POLICY_UTILIZATION, 0, 5, &row->intent.utilization);
    row->policy.female = sex % 2;
    row->policy.qualified = qualified;
    return valid;
}

bool policy_row_read(Table *table, const Basis *basis, PolicyRow *row)
{
    Policy *policy = &row->policy;

    *policy = (Policy){0};
    bool valid = catalogue_lookup(basis->catalogue, table, POLICY_PLAN, &policy->plan);
    const Plan *plan = catalogue_plan(basis->catalogue, policy->plan);

    policy->term_years = plan->term_years;
    valid &= read_holder(table, row);
    valid &= read_money(table, basis->funds, row);
    valid &= read_times(table, basis, policy);
    if (!plan->death_benefit)
        policy->death_base = 0;
    return valid;
}
