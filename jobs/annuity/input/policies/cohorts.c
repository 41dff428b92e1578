#include "jobs/annuity/input/policies/cohorts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/lib/remarks.h"

enum {
    MAX_COHORT_ROWS = 100000,
    MAX_STORED_COHORTS = 20000000,
    EITHER = -1,
};

/* A row of the table. */
typedef struct Rule {
    int plan;      /* or NO_PLAN */
    int qualified; /* or EITHER */
    int min_age;
    int max_age;
    int wait_years;
    int start_age;
    bool never;
    double weight;
    double utilization;
} Rule;

/* All that a policy's cohorts depend on. It has no padding, since it is hashed as bytes. */
typedef struct Profile {
    int plan;
    int qualified;
    int issue_age;
    int years_done;
    int mid_year; /* some of the present policy year has gone by */
    int withdrawal_age;
    double utilization;
    double withdrawal_rate; /* as a Policy's */
} Profile;

typedef struct Run {
    Profile profile;
    int first;
    int count;
} Run;

struct CohortBook {
    Draft *draft;
    const Catalogue *catalogue;
    GArray *rules;
    GArray *cohorts;
    GHashTable *runs;     /* a set of Run, by profile */
    GHashTable *reported; /* the plans, statuses and ages whose weights have been refused */
    bool splits_by_status;
    bool warned_of_rate;
};

/* The table */

enum {
    PLAN,
    QUALIFIED,
    MIN_AGE_COLUMN,
    MAX_AGE_COLUMN,
    WEIGHT,
    WAIT_YEARS,
    START_AGE,
    NEVER_COLUMN,
    UTILIZATION
};

static const TableColumn COLUMNS[] = {
    {.name = "plan", .aliases = PLAN_ALIASES},
    {.name = "qualified", .hint = "qual\\w*|tax"},
    {.name = "issue_age_min", .hint = "min\\w*|from"},
    {.name = "issue_age_max", .hint = "max\\w*|to"},
    {.name = "weight", .required = true},
    {.name = "wait_years", .hint = "wait\\w*|defer\\w*|delay"},
    {.name = "start_age", .hint = "start\\w*|withdrawal age"},
    {.name = "never", .hint = "never"},
    {.name = "utilization", .aliases = ALIASES("utilisation"), .hint = "util\\w*"},
};

static Rule read_rule(Table *table, const Catalogue *catalogue)
{
    Rule rule = {.plan = NO_PLAN, .max_age = MAX_AGE, .utilization = 1};
    bool qualified = false;

    catalogue_lookup(catalogue, table, PLAN, &rule.plan);
    table_flag(table, QUALIFIED, &qualified);
    rule.qualified = table_blank(table, QUALIFIED) ? EITHER : qualified;
    read_int(table, MIN_AGE_COLUMN, 0, MAX_AGE, &rule.min_age);
    read_int(table, MAX_AGE_COLUMN, rule.min_age, MAX_AGE, &rule.max_age);
    table_number_in(table, WEIGHT, 0, 1, &rule.weight);
    read_int(table, WAIT_YEARS, 0, MAX_AGE, &rule.wait_years);
    read_int(table, START_AGE, 0, MAX_AGE, &rule.start_age);
    table_flag(table, NEVER_COLUMN, &rule.never);
    table_number_in(table, UTILIZATION, 0, 5, &rule.utilization);
    return rule;
}

static guint hash_profile(const void *profile)
{
    guint hash = 0;

    for (size_t i = 0; i < sizeof(Profile); i++)
        hash = hash * 131 + ((const guchar *)profile)[i];
    return hash;
}

static gboolean same_profile(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Profile)) == 0;
}

CohortBook *cohort_book_read(Draft *draft, const Catalogue *catalogue)
{
    g_autoptr(CohortBook) book = g_new(CohortBook, 1);

    *book = (CohortBook){
        .draft = draft,
        .catalogue = catalogue,
        .rules = g_array_new(FALSE, FALSE, sizeof(Rule)),
        .cohorts = g_array_new(FALSE, FALSE, sizeof(Cohort)),
        .runs = g_hash_table_new_full(hash_profile, same_profile, g_free, NULL),
        .reported = g_hash_table_new(NULL, NULL),
    };
    if (!draft_has(draft, "cohorts"))
        return g_steal_pointer(&book);

    const TableLayout layout = {.columns = COLUMNS,
                                .count = G_N_ELEMENTS(COLUMNS),
                                .max_rows = MAX_COHORT_ROWS,
                                .may_be_empty = true,
                                .holds_terms = true};
    g_autoptr(Table) table = draft_open(draft, "cohorts", layout);
    while (table && table_next(table)) {
        const Rule rule = read_rule(table, catalogue);
        g_array_append_val(book->rules, rule);
        book->splits_by_status |= rule.qualified != EITHER;
    }
    if (table && catalogue->plans->len > 1)
        catalogue_check_absence(catalogue, table, PLAN);
    return table && table_finish(table) ? g_steal_pointer(&book) : NULL;
}

bool cohort_book_splits_by_status(const CohortBook *book)
{
    return book->splits_by_status;
}

/* A policy's cohorts */

static void check_rate_is_given(CohortBook *book, int plan, int age)
{
    const PlanEntry *entry = catalogue_entry(book->catalogue, plan);
    const Plan *terms = catalogue_plan(book->catalogue, plan);
    const int locked_at = MAX(age, terms->income_age);

    if (book->warned_of_rate || entry->has_withdrawal_rate || locked_at >= entry->first_banded_age)
        return;
    book->warned_of_rate = true;
    remarks_warn(book->draft->job,
                 "`withdrawal_rates` begin at age %d for plan \"%.80s\", but some of its policies withdraw "
                 "from %d, at the "
                 "default of %g%%. Give the plan a withdrawal_rate or an income_age.",
                 entry->first_banded_age, catalogue_name(book->catalogue, plan), locked_at,
                 100 * terms->withdrawal_rate);
}

static void add_cohort(CohortBook *book, const Profile *profile, Cohort cohort)
{
    cohort.rate = profile->withdrawal_rate;
    if (cohort.rate < 0) {
        cohort.rate =
            catalogue_withdrawal_rate(book->catalogue, profile->plan, profile->issue_age + cohort.start);
        check_rate_is_given(book, profile->plan, profile->issue_age + cohort.start);
    }
    g_array_append_val(book->cohorts, cohort);
}

static bool matches(const Rule *rule, const Profile *profile)
{
    return (rule->plan == NO_PLAN || rule->plan == profile->plan) &&
           (rule->qualified == EITHER || rule->qualified == profile->qualified) &&
           rule->min_age <= profile->issue_age && profile->issue_age <= rule->max_age;
}

static void refuse_weights(CohortBook *book, const Profile *profile, double total, size_t row)
{
    const int group = (profile->plan * AGES + profile->issue_age) * 2 + profile->qualified;

    if (!g_hash_table_add(book->reported, GINT_TO_POINTER(group)))
        return;

    g_autofree char *policy = g_strdup_printf(
        "the policy in row %zu (plan \"%.80s\", issue age %d, %squalified)", row,
        catalogue_name(book->catalogue, profile->plan), profile->issue_age, profile->qualified ? "" : "not ");
    if (total == 0)
        refuse(book->draft->err, "/params/cohorts",
               "no cohort covers %s; add one, or give the policy a withdrawal_age", policy);
    else
        refuse(book->draft->err, "/params/cohorts", "the weights that match %s add up to %.9g, not 1", policy,
               total);
}

static int by_start(const void *a, const void *b)
{
    const Cohort *left = a;
    const Cohort *right = b;

    return left->start != right->start ? left->start - right->start : left->number - right->number;
}

/* Adds the matching cohorts whose time has not passed, and says whether there were any. */
static bool add_matching(CohortBook *book, const Profile *profile, size_t row)
{
    const guint first = book->cohorts->len;
    double total = 0;
    double kept = 0;

    for (guint i = 0; i < book->rules->len; i++) {
        const Rule *rule = &g_array_index(book->rules, Rule, i);
        if (!matches(rule, profile))
            continue;

        const int start = rule->never ? NEVER : MAX(rule->wait_years, rule->start_age - profile->issue_age);
        total += rule->weight;
        if (rule->weight > 0 && start >= profile->years_done + profile->mid_year) {
            add_cohort(book, profile, (Cohort){rule->weight, rule->utilization, .number = (int)i + 1, start});
            kept += rule->weight;
        }
    }

    /* The slack lets 0.333333 three times over pass, whichever way its sum is rounded. */
    if (book->rules->len > 0 && fabs(total - 1) > 1e-6 + 1e-12)
        refuse_weights(book, profile, total, row);
    if (book->cohorts->len == first)
        return false;

    Cohort *added = &g_array_index(book->cohorts, Cohort, first);
    for (guint i = 0; i < book->cohorts->len - first; i++)
        added[i].weight /= kept;
    qsort(added, book->cohorts->len - first, sizeof(Cohort), by_start);
    return true;
}

static Run *add_run(CohortBook *book, const Profile *profile, size_t row)
{
    const RiderTraits rider = catalogue_plan(book->catalogue, profile->plan)->traits;
    Cohort own = {.weight = 1, .utilization = profile->utilization, .start = profile->years_done};
    Run *run = g_new(Run, 1);

    *run = (Run){*profile, .first = (int)book->cohorts->len};
    if (!rider.withdraws)
        own.start = NEVER;
    else if (profile->withdrawal_age != NO_AGE)
        own.start = profile->withdrawal_age - profile->issue_age;

    const bool uses_table = own.start != NEVER && profile->withdrawal_age == NO_AGE;
    if (!uses_table || !add_matching(book, profile, row))
        add_cohort(book, profile, own);
    run->count = (int)book->cohorts->len - run->first;
    g_hash_table_add(book->runs, run);
    return run;
}

void cohort_book_assign(CohortBook *book, Policy *policy, Intent intent, size_t row)
{
    const int steps_per_year = book->draft->steps_per_year;
    const Profile profile = {
        .plan = policy->plan,
        .qualified = policy->qualified,
        .issue_age = policy->issue_age,
        .years_done = policy->elapsed / steps_per_year,
        .mid_year = policy->elapsed % steps_per_year > 0,
        .withdrawal_age = intent.withdrawal_age,
        .utilization = intent.utilization,
        .withdrawal_rate = policy->withdrawal_rate,
    };

    if (book->cohorts->len > MAX_STORED_COHORTS)
        return;

    const Run *run = g_hash_table_lookup(book->runs, &profile);
    if (!run)
        run = add_run(book, &profile, row);
    policy->first_cohort = run->first;
    policy->cohort_count = run->count;
}

bool cohort_book_finish(CohortBook *book)
{
    if (book->cohorts->len > MAX_STORED_COHORTS)
        return refuse(book->draft->err, "/params/cohorts",
                      "gives these policies more than %d distinct cohorts; merge some rows",
                      MAX_STORED_COHORTS);

    draft_take(book->draft, "cohorts", g_steal_pointer(&book->cohorts));
    return g_hash_table_size(book->reported) == 0;
}

void cohort_book_free(CohortBook *book)
{
    if (!book)
        return;
    g_array_unref(book->rules);
    g_clear_pointer(&book->cohorts, g_array_unref);
    g_hash_table_unref(book->runs);
    g_hash_table_unref(book->reported);
    g_free(book);
}
