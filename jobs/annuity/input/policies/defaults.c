#include "jobs/annuity/input/policies/defaults.h"

#include <math.h>
#include <string.h>

#include "jobs/lib/remarks.h"
#include "jobs/lib/table/unread.h"

/* Some policies that lack a value. */
typedef struct Gaps {
    size_t count;
    size_t first_row;
    const char *first_id;
} Gaps;

/* What the policies make of one column. The first fund's stands for them all. */
typedef struct Reliance {
    bool matters; /* some policy's value depends on it */
    bool departs; /* and one of those has a value that is not the default */
    Gaps blanks;  /* those that have none */
    Gaps guesses; /* those whose own history puts the default in doubt */
} Reliance;

struct DefaultsCheck {
    Draft *draft;
    const Basis *basis;
    const CohortBook *book;
    const MortalitySources *mortality;
    Reliance on[POLICY_FUNDS + 1];
    double amounts; /* the sum of each policy's largest */
    size_t policies;
    const char *id;        /* of the policy in hand */
    size_t death_base_row; /* the first that has one */
};

DefaultsCheck *defaults_new(Draft *draft, const Basis *basis, const CohortBook *book,
                            const MortalitySources *mortality)
{
    return g_memdup2(&(DefaultsCheck){draft, basis, book, .mortality = mortality}, sizeof(DefaultsCheck));
}

/* Rows */

static void add_gap(const DefaultsCheck *check, const Table *table, Gaps *gaps)
{
    if (gaps->count++ == 0) {
        gaps->first_row = table_row(table);
        gaps->first_id = check->id;
    }
}

static void rely(DefaultsCheck *check, const Table *table, size_t column, bool matters, bool is_guess)
{
    Reliance *reliance = &check->on[column];

    reliance->matters |= matters;
    if (matters && is_guess)
        add_gap(check, table, &reliance->guesses);
}

static void compare_with_default(DefaultsCheck *check, const Table *table, size_t column, bool departs)
{
    check->on[column].departs |= departs;
    if (table_blank(table, column))
        add_gap(check, table, &check->on[column].blanks);
}

/* On the day of issue the guarantees are the premium, whatever has become of other policies'. */
static void watch_blanks(DefaultsCheck *check, const Table *table, const PolicyRow *row, const Plan *plan)
{
    const Policy *policy = &row->policy;
    const bool is_new =
        row->months == 0 && (table_has(table, POLICY_ISSUE_DATE) || table_has(table, POLICY_DURATION_MONTHS));

    compare_with_default(check, table, POLICY_COUNT, policy->count != 1);
    if (is_new)
        return;
    if (plan->traits.guarantee != GUARANTEE_DEATH_BASE)
        compare_with_default(check, table, POLICY_BENEFIT_BASE, policy->benefit_base != policy->premium);
    if (plan->traits.guarantee == GUARANTEE_BALANCE)
        compare_with_default(check, table, POLICY_BALANCE, policy->balance != policy->benefit_base);
    if (plan->death_benefit)
        compare_with_default(check, table, POLICY_DEATH_BASE, policy->death_base != policy->premium);
}

static void watch_amounts(DefaultsCheck *check, const Table *table, const PolicyRow *row, const Plan *plan)
{
    const int years = row->months / 12;
    const int began = row->intent.withdrawal_age;
    const bool has_withdrawn = plan->traits.withdraws && began != NO_AGE &&
                               row->months > MAX(12 * (began - row->policy.issue_age), 0);
    const bool has_risen = (years > 0 && row->policy.rollup_rate > 0) ||
                           (plan->credit_year > 0 && years >= plan->credit_year) ||
                           (plan->ratchet_months > 0 && row->months >= plan->ratchet_months);
    const bool death_has_risen = years > 0 && (plan->death_rollup_rate > 0 || plan->death_ratchet);
    const bool uses_base = plan->traits.guarantee != GUARANTEE_DEATH_BASE;
    const bool lacks_base = table_blank(table, POLICY_BENEFIT_BASE);
    const bool lacks_death_base = table_blank(table, POLICY_DEATH_BASE);
    const bool rises_by_premium =
        (plan->simple_rollup && row->policy.rollup_rate > 0 && years < plan->rollup_years) ||
        years < plan->credit_year;

    rely(check, table, POLICY_BENEFIT_BASE, uses_base, lacks_base && has_risen);
    rely(check, table, POLICY_BALANCE, plan->traits.guarantee == GUARANTEE_BALANCE,
         table_blank(table, POLICY_BALANCE) && has_withdrawn);
    rely(check, table, POLICY_DEATH_BASE, plan->death_benefit,
         lacks_death_base && (death_has_risen || has_withdrawn));
    rely(check, table, POLICY_PREMIUM,
         (uses_base && (lacks_base || rises_by_premium)) || (plan->death_benefit && lacks_death_base),
         table_blank(table, POLICY_PREMIUM) && row->months > 0);
}

void defaults_watch(DefaultsCheck *check, const Table *table, const PolicyRow *row, const char *id)
{
    const Plan *plan = catalogue_plan(check->basis->catalogue, row->policy.plan);
    const bool takes_cohorts = plan->traits.withdraws && row->intent.withdrawal_age == NO_AGE;

    check->id = id;
    watch_amounts(check, table, row, plan);
    watch_blanks(check, table, row, plan);
    rely(check, table, POLICY_SEX, check->mortality->differs_by_sex,
         check->mortality->has_tables_by_sex && table_blank(table, POLICY_SEX));
    rely(check, table, POLICY_QUALIFIED, takes_cohorts && cohort_book_splits_by_status(check->book),
         !table_has(table, POLICY_QUALIFIED));
    rely(check, table, POLICY_FUNDS, check->basis->funds > 1 && row->account > 0, !row->by_fund);

    check->policies++;
    check->amounts += MAX(row->account, MAX(row->policy.premium, row->policy.benefit_base));
    if (!check->death_base_row && !table_blank(table, POLICY_DEATH_BASE) && row->policy.death_base > 0)
        check->death_base_row = table_row(table);
}

/* What an unread column could be. The context is the check. */

static bool could_be_sex(const char *cell, const void *context G_GNUC_UNUSED)
{
    return g_regex_match_simple("^([mfwh12]|(fe)?male|(wo)?man|m.{1,2}nnlich|weiblich|homme|femme)$", cell,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool could_be_status(const char *cell, const void *context G_GNUC_UNUSED)
{
    return flag_reading(cell) >= 0 ||
           g_regex_match_simple("^(n?q|ira|.*qual.*)$", cell, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Policies differ widely in size, so this rules out only ages, rates and codes. */
static bool could_be_amount(const char *cell, const void *context)
{
    const DefaultsCheck *check = context;
    const Readings readings = number_readings(cell);
    const double usual = check->amounts / (double)check->policies;

    for (int i = 0; i < 2; i++) {
        if (readings.valid[i] && readings.value[i] > usual / 100 &&
            (usual == 0 || readings.value[i] < usual * 100))
            return true;
    }
    return false;
}

/* An amount, a share of the account, or the name of the one fund that is held. */
static bool could_be_holding(const char *cell, const void *context)
{
    g_autofree const char **funds =
        arrays_get_texts(((const DefaultsCheck *)context)->draft->job, "held_names");
    bool found = number_reading(cell) > 0;

    for (int i = 0; funds[i]; i++)
        found |= g_ascii_strcasecmp(cell, funds[i]) == 0;
    return found;
}

/* A date, a year, or months or years since. */
static bool could_be_start(const char *cell, const void *context G_GNUC_UNUSED)
{
    const Readings date = date_readings(cell);
    const double number = number_reading(cell);

    if (readings_exist(&date))
        return isnan(number) || number > 1e7 || (number == floor(number) && number > 30000 && number < 55000);
    return !strchr(cell, '%') && ((number > 0 && number <= 600) || (number >= 1950 && number <= 2100));
}

/* The verdicts */

typedef struct Default {
    size_t column;
    CellTest could_be;
    bool is_required; /* in a file */
    const char *effect;
} Default;

static const Default DEFAULTS[] = {
    {POLICY_SEX, could_be_sex, true, "male death rates stand in"},
    {POLICY_QUALIFIED, could_be_status, true, "the cohorts of policies that are not qualified stand in"},
    {POLICY_FUNDS, could_be_holding, true, "each account is taken to be all in the first fund"},
    {POLICY_BENEFIT_BASE, could_be_amount, false,
     "the premium stands in, with no roll-up or ratchet since issue"},
    {POLICY_PREMIUM, could_be_amount, false, "the account stands in, though it has moved since issue"},
    {POLICY_BALANCE, could_be_amount, false, "the benefit base stands in, though withdrawals have begun"},
    {POLICY_DEATH_BASE, could_be_amount, false,
     "the premium stands in, though the benefit has moved since issue"},
};

static void judge(const DefaultsCheck *check, Table *table, const Default *rule)
{
    const Reliance *reliance = &check->on[rule->column];
    const char *name = rule->column == POLICY_FUNDS ? "fund values" : table_header(table, rule->column);
    const bool is_file = spec_is_file(json_object_get(check->draft->spec->params, "policies"));

    /* An account_value that the other funds add up to leaves nothing for an absent one. */
    if (!reliance->matters || (rule->column == POLICY_FUNDS && reliance->guesses.count == 0))
        return;

    const Absence absence = table_check_absence(table, rule->column, rule->could_be, check);
    if (absence == ABSENCE_REFUSED || reliance->guesses.count == 0)
        return;
    if (rule->is_required && is_file && absence == ABSENCE_PLAIN)
        table_refuse_at(table, reliance->guesses.first_row, rule->column,
                        "needs a value here and in %zu more rows, or else %s", reliance->guesses.count - 1,
                        rule->effect);
    else
        remarks_warn(check->draft->job,
                     "`policies` gives no %s for %zu of its %zu policies, such as \"%.80s\", so %s. Give "
                     "each its own.",
                     name, reliance->guesses.count, check->policies, reliance->guesses.first_id,
                     rule->effect);
}

/* Where other policies depart from the default, a blank is likelier to be a gap in the data. */
static void judge_blanks(const DefaultsCheck *check, const Table *table, size_t column, const char *stand_in)
{
    const Reliance *reliance = &check->on[column];

    if (reliance->departs && reliance->blanks.count > 0 && reliance->guesses.count == 0)
        remarks_warn(
            check->draft->job,
            "`policies` gives no %s for %zu of its %zu policies, such as \"%.80s\", so %s stands in, "
            "though other policies differ from that. Give each its own.",
            table_header(table, column), reliance->blanks.count, check->policies, reliance->blanks.first_id,
            stand_in);
}

/* With no account_value to add up to, nothing shows that a fund's column has been lost. */
static void judge_each_fund(const DefaultsCheck *check, Table *table)
{
    for (int fund = 0; !table_has(table, POLICY_ACCOUNT_VALUE) && fund < check->basis->funds; fund++) {
        const size_t column = POLICY_FUNDS + (size_t)fund;

        if (!table_has(table, column) &&
            table_check_absence(table, column, could_be_amount, check) == ABSENCE_PLAIN &&
            spec_is_file(json_object_get(check->draft->spec->params, "policies")))
            remarks_warn(check->draft->job,
                         "`policies` has no column %s, so no policy holds that fund. Add the column, "
                         "or an account_value for the funds to add up to.",
                         table_header(table, column));
    }
}

static bool names_other_than_fund(const char *header)
{
    static const char others[] =
        "\\b(id|no|number|code|zip|date|year|base|fees?|ytd)\\b|(?-i:[a-z](ID|Id|No)$)|"
        "^(|#|index|row|unnamed.*|av|total|total (av|value|account.*))$|"
        "surrender|cash value|premium|deposit|benefit|guarantee|withdraw|charge|"
        "commission|loan|reserve|cost basis|anniversary|ratchet|\\b(rmd|gawa|agent|postal)\\b";
    g_autofree char *words = g_strdelimit(g_strdup(header), "_", ' ');

    return g_regex_match_simple(others, words, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Nor that a fund is missing from the job, so that its column is not read. */
static void judge_unread_amounts(const DefaultsCheck *check, Table *table)
{
    const char *fund_table = draft_has(check->draft, "fund_map") ? "fund_map" : "funds";

    for (size_t i = POLICY_FUNDS + (size_t)check->basis->funds; i < table_width(table); i++) {
        if (!table_ignores(table, i) && !names_other_than_fund(table_header(table, i)) &&
            table_unread_holds(table, i, could_be_amount, check))
            table_refuse_at(table, 0, i,
                            "is not read, but could be a fund's value; add the fund to `%s`, give an "
                            "account_value for the funds to add up to, or list the column in ignore_columns",
                            fund_table);
    }
}

void defaults_judge(const DefaultsCheck *check, Table *table)
{
    const size_t faults = error_count(check->draft->err);

    if (check->policies == 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULTS); i++)
        judge(check, table, &DEFAULTS[i]);
    if (spec_is_file(json_object_get(check->draft->spec->params, "policies"))) {
        judge_blanks(check, table, POLICY_COUNT, "1");
        judge_blanks(check, table, POLICY_BENEFIT_BASE, "the premium");
        judge_blanks(check, table, POLICY_BALANCE, "the benefit base");
        judge_blanks(check, table, POLICY_DEATH_BASE, "the premium");
    }
    judge_each_fund(check, table);
    if (!table_has(table, POLICY_ACCOUNT_VALUE) && error_count(check->draft->err) == faults)
        judge_unread_amounts(check, table);
    if (!table_has(table, POLICY_DURATION_MONTHS))
        table_check_absence(table, POLICY_ISSUE_DATE, could_be_start, check);
    if (check->death_base_row && !check->basis->catalogue->has_death_benefit)
        table_refuse_at(
            table, check->death_base_row, POLICY_DEATH_BASE,
            "is not used, since no plan has a death_benefit; give a plan one, or list the column in "
            "ignore_columns");
}
