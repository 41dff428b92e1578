#include "jobs/annuity/input/policies/policy_ages.h"

#include <stdlib.h>

#include "jobs/annuity/input/policies/policy_columns.h"

/* What the row says. A date that it lacks has the year 0, and a number NO_AGE. */
typedef struct Stated {
    Date valuation;
    bool nearest_birthday;
    Date issued;
    Date born;
    int months;
    int issue_age;
    int age;
} Stated;

/* Whole months, and negative when `to` is the earlier. A month's last day completes any month. */
static int months_between(Date from, Date to)
{
    const bool last_day = to.day == g_date_get_days_in_month(to.month, (GDateYear)to.year);

    return 12 * (to.year - from.year) + to.month - from.month - (to.day < from.day && !last_day);
}

static int age_of(const Stated *stated, int months_lived)
{
    return (months_lived + (stated->nearest_birthday ? 6 : 0)) / 12;
}

static bool find_duration(Table *table, const Stated *stated, int *months)
{
    *months = MAX(stated->months, 0);
    if (stated->issued.year == 0)
        return true;

    *months = months_between(stated->issued, stated->valuation);
    if (*months < 0)
        return table_refuse(table, POLICY_ISSUE_DATE, "%.40s is after the valuation date",
                            table_peek(table, POLICY_ISSUE_DATE));
    if (stated->months != NO_AGE && abs(stated->months - *months) > 12)
        return table_refuse(table, POLICY_DURATION_MONTHS,
                            "is %d, but \"%.80s\" is %d months before the valuation", stated->months,
                            table_header(table, POLICY_ISSUE_DATE), *months);
    return true;
}

/* The issue age that the birth date gives, or NO_AGE. With no duration, it can only check another. */
static bool find_age_by_birth(Table *table, const Stated *stated, int months, int *issue_age)
{
    *issue_age = NO_AGE;
    if (stated->born.year == 0 || stated->valuation.year == 0)
        return true;

    const int lived = stated->issued.year ? months_between(stated->born, stated->issued)
                                          : months_between(stated->born, stated->valuation) - months;
    if (lived < 0)
        return table_refuse(table, POLICY_BIRTH_DATE, "%.40s is after the issue date",
                            table_peek(table, POLICY_BIRTH_DATE));
    *issue_age = age_of(stated, lived);
    return *issue_age <= MAX_AGE ||
           table_refuse(table, POLICY_BIRTH_DATE, "gives an issue age of %d", *issue_age);
}

static bool has_duration(const Stated *stated)
{
    return stated->issued.year > 0 || stated->months != NO_AGE;
}

static const char *duration_advice(const Stated *stated)
{
    return has_duration(stated) ? "" : "; give an issue_date or duration_months";
}

static bool find_issue_age(Table *table, const Stated *stated, int months, int *issue_age)
{
    int by_birth;

    if (!find_age_by_birth(table, stated, months, &by_birth))
        return false;

    *issue_age = stated->issue_age;
    if (*issue_age == NO_AGE && has_duration(stated))
        *issue_age = by_birth;
    if (*issue_age == NO_AGE && stated->age == NO_AGE)
        return table_refuse(table, POLICY_ISSUE_AGE,
                            "needs a value, unless there is an age, or a birth_date and an issue_date");
    if (*issue_age == NO_AGE)
        *issue_age = stated->age - months / 12;
    if (*issue_age < 0)
        return table_refuse(table, POLICY_AGE, "%d is less than the %d years since issue", stated->age,
                            months / 12);

    if (by_birth == NO_AGE || abs(by_birth - *issue_age) <= 1)
        return true;

    const size_t column = stated->issue_age != NO_AGE ? POLICY_ISSUE_AGE : POLICY_AGE;
    return table_refuse(table, column, "gives an issue age of %d, but \"%.80s\" gives %d%s", *issue_age,
                        table_header(table, POLICY_BIRTH_DATE), by_birth, duration_advice(stated));
}

/* Each age may be by the last birthday or the nearest, and part of a policy year may hold one. */
static bool check_age(Table *table, const Stated *stated, const PolicyAges *ages)
{
    const int youngest = ages->issue_age + ages->months / 12 - 1;
    const int oldest = ages->issue_age + (ages->months + 6) / 12 + 1;

    if (stated->age == NO_AGE || (stated->age >= youngest && stated->age <= oldest))
        return true;
    return table_refuse(table, POLICY_AGE, "is %d, but the issue_age is %d and the duration %d months%s",
                        stated->age, ages->issue_age, ages->months, duration_advice(stated));
}

/* Many systems write 0 for withdrawals that have not begun. */
static bool check_withdrawal_age(Table *table, const PolicyAges *ages)
{
    return ages->withdrawal_age == NO_AGE || ages->withdrawal_age >= ages->issue_age - 1 ||
           table_refuse(table, POLICY_WITHDRAWAL_AGE,
                        "is %d, but the issue age is %d; leave it blank if it is not known",
                        ages->withdrawal_age, ages->issue_age);
}

/* A maturity date is the finer, so it wins over a term in years. Many systems write a far one for none. */
static bool find_term(Table *table, const Stated *stated, PolicyAges *ages)
{
    Date matures = {0};
    int years = NO_AGE;

    if (!read_int(table, POLICY_TERM_YEARS, 0, MAX_AGE, &years) ||
        !table_date(table, POLICY_MATURITY_DATE, &matures))
        return false;
    ages->term_months = years == NO_AGE ? NO_AGE : 12 * years;
    if (matures.year == 0)
        return true;

    const int months = stated->issued.year ? months_between(stated->issued, matures)
                                           : ages->months + months_between(stated->valuation, matures);
    if (months < 0)
        return table_refuse(table, POLICY_MATURITY_DATE, "%.40s is before the policy's issue",
                            table_peek(table, POLICY_MATURITY_DATE));
    if (years != NO_AGE && abs(12 * years - months) > 12)
        return table_refuse(table, POLICY_TERM_YEARS, "is %d, but \"%.80s\" is %d months after issue", years,
                            table_header(table, POLICY_MATURITY_DATE), months);
    ages->term_months = MIN(months, 12 * AGES);
    return true;
}

bool policy_ages_read(Table *table, Date valuation, bool nearest_birthday, PolicyAges *ages)
{
    Stated stated = {valuation, nearest_birthday, .months = NO_AGE, .issue_age = NO_AGE, .age = NO_AGE};
    bool valid = table_date(table, POLICY_ISSUE_DATE, &stated.issued);

    ages->withdrawal_age = NO_AGE;
    valid &= table_date(table, POLICY_BIRTH_DATE, &stated.born);
    valid &= read_int(table, POLICY_DURATION_MONTHS, 0, 12 * MAX_AGE, &stated.months);
    valid &= read_int(table, POLICY_ISSUE_AGE, 0, MAX_AGE, &stated.issue_age);
    valid &= read_int(table, POLICY_AGE, 0, MAX_AGE, &stated.age);
    valid &= read_int(table, POLICY_WITHDRAWAL_AGE, 0, MAX_AGE, &ages->withdrawal_age);
    return valid && find_duration(table, &stated, &ages->months) &&
           find_issue_age(table, &stated, ages->months, &ages->issue_age) &&
           check_age(table, &stated, ages) && check_withdrawal_age(table, ages) &&
           find_term(table, &stated, ages);
}
