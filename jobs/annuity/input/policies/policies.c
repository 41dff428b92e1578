#include "jobs/annuity/input/policies/policies.h"

#include <string.h>

#include "base/json.h"
#include "jobs/annuity/input/policies/defaults.h"
#include "jobs/annuity/input/policies/statuses.h"
#include "jobs/annuity/input/policies/totals.h"
#include "jobs/annuity/input/policies/units.h"
#include "jobs/annuity/riders.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/table/unread.h"

enum {
    MAX_ID_BYTES = 200,
    /* A contract matures at such an age, long after a guarantee with a term has ended. */
    EARLIEST_CONTRACT_MATURITY = 85,
    AGE_NOBODY_REACHES = 110
};

typedef struct Reader {
    Draft *draft;
    CohortBook *book;
    const Basis *basis;
    Table *table;
    TotalsCheck *totals;
    DefaultsCheck *defaults;
    StatusCheck *statuses;
    UnitsCheck units;
    GStringChunk *text;
    GHashTable *id_rows;
    GHashTable *termless_plans;
    GArray *policies;
    GArray *holdings;
    GPtrArray *ids;
    GPtrArray *excluded_ids;
    GPtrArray *excluded_reasons;
    GArray *excluded_rows;
    bool is_file;
    bool doubts_maturity; /* until `columns` confirms it, or it has been refused */
} Reader;

/* Rows */

static char *read_id(Reader *reader, size_t number)
{
    char digits[24];
    const char *text = digits;

    g_snprintf(digits, sizeof digits, "%zu", number);
    table_text(reader->table, POLICY_ID, &text);
    if (strlen(text) > MAX_ID_BYTES)
        table_refuse(reader->table, POLICY_ID, "is longer than %d bytes", MAX_ID_BYTES);

    char *id = g_string_chunk_insert(reader->text, text);
    const size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->id_rows, id));
    if (earlier)
        table_refuse(reader->table, POLICY_ID, "\"%.80s\" is also the id in row %zu", id, earlier);
    else
        g_hash_table_insert(reader->id_rows, id, GSIZE_TO_POINTER(table_row(reader->table)));
    return id;
}

/* The term may be given in either table, so the first policy of a plan that lacks one is refused in both. */
static bool check_term(Reader *reader, const Policy *policy)
{
    const Catalogue *catalogue = reader->basis->catalogue;
    const Plan *plan = catalogue_plan(catalogue, policy->plan);
    const size_t plan_row = catalogue_entry(catalogue, policy->plan)->row;

    if (policy->term_months != NO_TERM || !plan->traits.pays_at_maturity)
        return true;
    if (!g_hash_table_add(reader->termless_plans, GINT_TO_POINTER(policy->plan)))
        return false;

    refuse(reader->draft->err, "/params/plans",
           "row %zu, column \"term_years\": a %s needs a term, unless all its policies have their own",
           plan_row, RIDERS[plan->rider].name);
    error_locate(reader->draft->err, "row", json_integer((json_int_t)plan_row));
    error_locate(reader->draft->err, "column", json_string("term_years"));
    return table_refuse(reader->table, POLICY_TERM_YEARS, "needs a value, since plan \"%.80s\" has no term",
                        catalogue_name(catalogue, policy->plan));
}

/* An in-force file's "Maturity Date" is often that of the contract. Taken for the rider's, it would cut short
 * withdrawals for life, or put off a maturity guarantee by decades. */
static void check_maturity_date(Reader *reader, const Policy *policy, const Plan *plan)
{
    const int age = policy->issue_age + (policy->term_months + 6) / 12;
    const bool cuts_life = plan->traits.withdraws && !plan->traits.pays_at_maturity &&
                           plan->term_years == NEVER && age < MIN(AGE_NOBODY_REACHES, reader->basis->max_age);
    const bool outlasts_term = plan->traits.pays_at_maturity && age >= EARLIEST_CONTRACT_MATURITY &&
                               policy->term_months / 12 > plan->term_years + 1;

    if (!reader->doubts_maturity || table_blank(reader->table, POLICY_MATURITY_DATE) ||
        !(cuts_life || outlasts_term))
        return;
    reader->doubts_maturity = false;
    table_refuse(reader->table, POLICY_MATURITY_DATE,
                 "would end the %s at age %d, though its plan %s; if this is the contract's date, list the "
                 "column in ignore_columns, and if it is the rider's, name it as maturity_date in `columns`",
                 RIDERS[plan->rider].name, age, cuts_life ? "is for life" : "has a shorter term");
}

/* Many systems write 0 until the first withdrawal fixes the rate. */
static void check_withdrawal_rate(Reader *reader, const Policy *policy, const Plan *plan)
{
    if (plan->traits.withdraws && policy->withdrawal_rate == 0 && policy->rider_fee > 0)
        table_refuse(
            reader->table, POLICY_WITHDRAWAL_RATE,
            "is 0, so the rider would charge its fee and allow no withdrawal; leave it blank for the "
            "plan's rate");
}

static void exclude(Reader *reader, const Policy *policy, char *id)
{
    const bool by_term = policy->term_months <= 12 * (reader->basis->max_age - policy->issue_age);
    const char *reason = by_term ? "its term has ended" : "its holder has reached max_age";
    const int64_t row = (int64_t)table_row(reader->table);
    const size_t term_column =
        table_blank(reader->table, POLICY_MATURITY_DATE) ? POLICY_TERM_YEARS : POLICY_MATURITY_DATE;
    const size_t age_column = !table_blank(reader->table, POLICY_ISSUE_AGE)    ? POLICY_ISSUE_AGE
                              : !table_blank(reader->table, POLICY_BIRTH_DATE) ? POLICY_BIRTH_DATE
                                                                               : POLICY_AGE;

    if (!json_get_flag(reader->draft->spec->params, "skip_expired")) {
        table_refuse(reader->table, by_term ? term_column : age_column,
                     "the policy has no step left, since %s; set skip_expired to list such policies instead",
                     reason);
        return;
    }
    g_ptr_array_add(reader->excluded_ids, id);
    g_ptr_array_add(reader->excluded_reasons, (char *)reason);
    g_array_append_val(reader->excluded_rows, row);
}

static void include(Reader *reader, PolicyRow *row, char *id)
{
    Settings *settings = reader->draft->settings;
    Policy *policy = &row->policy;
    const Plan *plan = catalogue_plan(reader->basis->catalogue, policy->plan);

    table_apply_rules(reader->table);
    if (reader->is_file) {
        check_maturity_date(reader, policy, plan);
        check_withdrawal_rate(reader, policy, plan);
    }
    statuses_judge(reader->statuses, reader->table, plan);
    units_watch(&reader->units, reader->table, row);
    defaults_watch(reader->defaults, reader->table, row, id);
    if (!plan->death_benefit)
        policy->death_base = 0;
    policy->place = (int)reader->policies->len;
    cohort_book_assign(reader->book, policy, row->intent, table_row(reader->table));
    g_array_append_vals(reader->policies, policy, 1);
    g_array_append_vals(reader->holdings, row->holdings, (guint)reader->basis->funds);
    g_ptr_array_add(reader->ids, id);

    settings->cohorts += policy->cohort_count;
    settings->cohort_steps += (int64_t)policy->cohort_count * policy->steps;
    settings->account_value += policy->count * row->account;
    settings->generator.steps = MAX(settings->generator.steps, policy->steps);
}

static bool read_rows(Reader *reader)
{
    for (size_t number = 1; table_next(reader->table); number++) {
        const bool has_issue_date = !table_blank(reader->table, POLICY_ISSUE_DATE);

        if (reader->basis->valuation.year == 0 &&
            (has_issue_date || !table_blank(reader->table, POLICY_MATURITY_DATE)))
            return refuse(reader->draft->err, "/params/valuation_date",
                          "is required, since policies have %s date",
                          has_issue_date ? "an issue" : "a maturity");

        char *id = read_id(reader, number);
        PolicyRow row;
        const bool is_policy = policy_row_read(reader->table, reader->basis, &row);

        totals_watch(reader->totals, reader->table, is_policy ? &row : NULL);
        if (!is_policy || !check_term(reader, &row.policy))
            continue;
        if (row.policy.steps < 1)
            exclude(reader, &row.policy, id);
        else
            include(reader, &row, id);
    }
    return true;
}

/* After the rows */

static void add_texts(Arrays *job, const char *name, const GPtrArray *texts)
{
    arrays_add_texts(job, name, (const char *const *)texts->pdata, texts->len);
}

static bool finish(Reader *reader)
{
    Draft *draft = reader->draft;
    Table *table = reader->table;

    totals_judge(reader->totals, table, draft->job);
    units_judge(&reader->units, table, draft->job);
    defaults_judge(reader->defaults, table);
    if (!table_finish(table) || !cohort_book_finish(reader->book))
        return false;
    if (reader->policies->len == 0)
        return refuse(draft->err, "/params/policies", "every policy has expired");

    draft_take(draft, "policies", g_steal_pointer(&reader->policies));
    draft_take(draft, "holdings", g_steal_pointer(&reader->holdings));
    add_texts(draft->job, "ids", reader->ids);
    if (json_get_flag(draft->spec->params, "skip_expired")) {
        add_texts(draft->job, "excluded_ids", reader->excluded_ids);
        add_texts(draft->job, "excluded_reasons", reader->excluded_reasons);
        draft_take(draft, "excluded_rows", g_steal_pointer(&reader->excluded_rows));
    }
    return true;
}

static void reader_clear(Reader *reader)
{
    g_clear_pointer(&reader->policies, g_array_unref);
    g_clear_pointer(&reader->holdings, g_array_unref);
    g_clear_pointer(&reader->excluded_rows, g_array_unref);
    g_ptr_array_unref(reader->ids);
    g_ptr_array_unref(reader->excluded_ids);
    g_ptr_array_unref(reader->excluded_reasons);
    g_hash_table_unref(reader->id_rows);
    g_hash_table_unref(reader->termless_plans);
    g_string_chunk_free(reader->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* Ages by the last birthday would be half a year too young for a table by the nearest. */
static bool ages_are_nearest(Draft *draft, const Table *table, const MortalitySources *mortality)
{
    if (draft_has(draft, "age_basis"))
        return json_text_is(draft->spec->params, "age_basis", "nearest");
    if (mortality->by_nearest_birthday && table_has(table, POLICY_BIRTH_DATE))
        remarks_choose(draft->job, "age_basis", json_string("nearest"));
    return mortality->by_nearest_birthday;
}

bool policies_read(Draft *draft, const Catalogue *catalogue, CohortBook *book,
                   const MortalitySources *mortality)
{
    g_auto(PolicyColumns) columns = {0};
    g_autoptr(Table) table = policy_table_open(draft, catalogue, &columns);
    if (!table)
        return false;

    const Basis basis = {
        .catalogue = catalogue,
        .funds = draft->settings->generator.held_funds,
        .steps_per_year = draft->steps_per_year,
        .years = draft->settings->years,
        .max_age = draft->max_age,
        .nearest_birthday = ages_are_nearest(draft, table, mortality),
        .valuation = draft->valuation,
        .fee_limits = plan_field_limits("rider_fee"),
        .withdrawal_limits = plan_field_limits("withdrawal_rate"),
        .rollup_limits = plan_field_limits("rollup_rate"),
    };
    g_autoptr(TotalsCheck) totals = totals_new(catalogue->plans->len);
    g_autoptr(DefaultsCheck) defaults = defaults_new(draft, &basis, book, mortality);
    g_autoptr(StatusCheck) statuses =
        statuses_new(table, POLICY_FUNDS + (size_t)basis.funds, draft_has(draft, "cohorts"));
    g_auto(Reader) reader = {
        .draft = draft,
        .book = book,
        .basis = &basis,
        .table = table,
        .totals = totals,
        .defaults = defaults,
        .statuses = statuses,
        .text = g_string_chunk_new(1 << 16),
        .id_rows = g_hash_table_new(g_str_hash, g_str_equal),
        .termless_plans = g_hash_table_new(NULL, NULL),
        .policies = g_array_new(FALSE, FALSE, sizeof(Policy)),
        .holdings = g_array_new(FALSE, FALSE, sizeof(double)),
        .ids = g_ptr_array_new(),
        .excluded_ids = g_ptr_array_new(),
        .excluded_reasons = g_ptr_array_new(),
        .excluded_rows = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .is_file = spec_is_file(json_object_get(draft->spec->params, "policies")),
        .doubts_maturity = !json_object_get(json_object_get(draft->spec->params, "columns"), "maturity_date"),
    };

    return read_rows(&reader) && finish(&reader);
}
