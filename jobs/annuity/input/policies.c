/* The in-force file as a whole. */
#include <string.h>

#include "base/json.h"
#include "base/spelling.h"
#include "jobs/annuity/input/policy_row.h"

enum {
    MAX_POLICIES = 10000000,
    MAX_HOLDINGS = 1 << 28,
    MAX_ID_BYTES = 200,
    MAX_TOTALS_NAMED = 10,
};

/* A column that is called fund_... but names no fund. It is refused if it proves to hold only numbers. */
typedef struct Stray {
    size_t column;
    size_t first_row; /* that has a number; 0 until one does */
    bool has_text;
} Stray;

typedef struct Reader {
    Draft *draft;
    CohortBook *book;
    Basis basis;
    Table *table;
    TableColumn columns[POLICY_FUNDS + MAX_FUNDS];
    GStringChunk *text;
    GHashTable *id_rows;
    GHashTable *termless_plans;
    GArray *strays;
    GArray *policies;
    GArray *holdings;
    GPtrArray *ids;
    GPtrArray *excluded_ids;
    GPtrArray *excluded_reasons;
    GArray *excluded_rows;
    size_t totals; /* rows that look like totals */
    GPtrArray *warnings;
} Reader;

/* Before the rows */

static bool read_valuation_date(Draft *draft, Date *date)
{
    const char *text = json_get_text(draft->spec->params, "valuation_date");
    if (!text)
        return true;

    const Readings readings = date_readings(text);
    if (!readings_exist(&readings))
        return refuse(draft->err, "/params/valuation_date", "\"%.40s\" is not a date; write it as YYYY-MM-DD",
                      text);
    if (readings_differ(&readings) && !draft_has(draft, "date_order"))
        return refuse(draft->err, "/params/valuation_date",
                      "\"%.40s\" could have the day or the month first; write it as YYYY-MM-DD", text);

    const bool month_first = readings_differ(&readings)
                                 ? json_text_is(draft->spec->params, "date_order", "mdy")
                                 : readings.valid[MONTH_FIRST];
    *date = date_of(readings.value[month_first]);
    return true;
}

static bool declare_columns(Reader *reader)
{
    g_autofree const char **funds = arrays_get_texts(reader->draft->job, "fund_names");
    const char *names[POLICY_FUNDS + MAX_FUNDS + 1] = {0};
    json_t *headers = json_object_get(reader->draft->spec->params, "columns");
    const char *name;
    json_t *header;
    bool valid = true;

    for (int i = 0; i < POLICY_FUNDS + reader->basis.funds; i++) {
        g_autofree char *own = i < POLICY_FUNDS ? g_strdup(POLICY_COLUMN_NAMES[i])
                                                : g_strconcat("fund_", funds[i - POLICY_FUNDS], NULL);

        names[i] = g_string_chunk_insert(reader->text, own);
        reader->columns[i] = (TableColumn){.name = names[i], .header = json_get_text(headers, own)};
    }
    json_object_foreach (headers, name, header) {
        g_autofree char *pointer = json_pointer_to("/params/columns", name);

        if (name_index(names, name) < 0)
            valid = refuse(reader->draft->err, pointer,
                           "is not a column of ours, of which the nearest is \"%s\"; write {\"our name\": "
                           "\"the file's header\"}",
                           spelling_nearest(name, names));
    }
    return valid;
}

/* One fault for a column that is missing says more than one for each of its rows. */
static bool check_columns(Reader *reader)
{
    Table *table = reader->table;
    const bool dated = table_has(table, POLICY_BIRTH_DATE) && table_has(table, POLICY_ISSUE_DATE);
    bool has_account = table_has(table, POLICY_ACCOUNT_VALUE);
    bool valid = true;

    for (int fund = 0; fund < reader->basis.funds; fund++)
        has_account |= table_has(table, POLICY_FUNDS + fund);
    if (!has_account)
        valid =
            table_refuse(table, POLICY_ACCOUNT_VALUE,
                         "is missing, and so is a column for each fund, such as %.80s; `columns` can give "
                         "the file's own header",
                         table_header(table, POLICY_FUNDS));
    if (!dated && !table_has(table, POLICY_ISSUE_AGE) && !table_has(table, POLICY_AGE))
        valid = table_refuse(table, POLICY_ISSUE_AGE,
                             "is missing, and so are age, and birth_date with issue_date; `columns` can give "
                             "the file's own header");
    return valid;
}

static void find_strays(Reader *reader)
{
    for (size_t i = POLICY_FUNDS + reader->basis.funds; i < table_width(reader->table); i++) {
        const char *header = table_header(reader->table, i);
        const Stray stray = {.column = i};

        if (g_ascii_strncasecmp(header, "fund", 4) == 0 && !g_ascii_islower(header[4]))
            g_array_append_val(reader->strays, stray);
    }
}

/* Rows */

static void watch_strays(Reader *reader)
{
    for (guint i = 0; i < reader->strays->len; i++) {
        Stray *stray = &g_array_index(reader->strays, Stray, i);
        const Readings readings = number_readings(table_peek(reader->table, stray->column));

        if (!readings_exist(&readings))
            stray->has_text |= !table_blank(reader->table, stray->column);
        else if (stray->first_row == 0)
            stray->first_row = table_row(reader->table);
    }
}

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
    const Catalogue *catalogue = reader->basis.catalogue;
    const Plan *plan = catalogue_plan(catalogue, policy->plan);
    const size_t plan_row = g_array_index(catalogue->rows, size_t, policy->plan);

    if (policy->term_years != NEVER || !plan->traits.pays_at_maturity)
        return true;
    if (!g_hash_table_add(reader->termless_plans, GINT_TO_POINTER(policy->plan)))
        return false;

    refuse(
        reader->draft->err, "/params/plans",
        "row %zu, column \"term_years\": a gmwb or gmab needs a term, unless all its policies have their own",
        plan_row);
    error_locate(reader->draft->err, "row", json_integer((json_int_t)plan_row));
    error_locate(reader->draft->err, "column", json_string("term_years"));
    return table_refuse(reader->table, POLICY_TERM_YEARS, "needs a value, since plan \"%.80s\" has no term",
                        catalogue_name(catalogue, policy->plan));
}

static void exclude(Reader *reader, const Policy *policy, char *id)
{
    const bool by_term = policy->term_years <= reader->basis.max_age - policy->issue_age;
    const char *reason = by_term ? "its term has ended" : "its holder has reached max_age";
    const int64_t row = (int64_t)table_row(reader->table);
    const size_t age_column = !table_blank(reader->table, POLICY_ISSUE_AGE)    ? POLICY_ISSUE_AGE
                              : !table_blank(reader->table, POLICY_BIRTH_DATE) ? POLICY_BIRTH_DATE
                                                                               : POLICY_AGE;

    if (!json_get_flag(reader->draft->spec->params, "skip_expired")) {
        table_refuse(reader->table, by_term ? POLICY_TERM_YEARS : age_column,
                     "the policy has no step left, since %s; set skip_expired to list such policies instead",
                     reason);
        return;
    }
    g_ptr_array_add(reader->excluded_ids, id);
    g_ptr_array_add(reader->excluded_reasons, (char *)reason);
    g_array_append_val(reader->excluded_rows, row);
}

/* A total counts its policies a second time. But "Sum" may be somebody's id, so this is not a refusal. */
static void watch_totals(Reader *reader)
{
    if (table_may_be_total(reader->table, POLICY_ID) && ++reader->totals <= MAX_TOTALS_NAMED)
        g_ptr_array_add(reader->warnings, g_strdup_printf("row %zu of policies looks like a total, but was "
                                                          "valued as a policy; remove it if it is a total",
                                                          table_row(reader->table)));
}

static void include(Reader *reader, PolicyRow *row, char *id)
{
    Settings *settings = reader->draft->settings;
    Policy *policy = &row->policy;

    watch_totals(reader);
    policy->place = (int)reader->policies->len;
    cohort_book_assign(reader->book, policy, row->intent, table_row(reader->table));
    g_array_append_vals(reader->policies, policy, 1);
    g_array_append_vals(reader->holdings, row->holdings, (guint)reader->basis.funds);
    g_ptr_array_add(reader->ids, id);

    settings->cohorts += policy->cohort_count;
    settings->cohort_steps += (int64_t)policy->cohort_count * policy->steps;
    settings->account_value += policy->count * row->account;
    settings->generator.steps = MAX(settings->generator.steps, policy->steps);
}

static bool read_rows(Reader *reader)
{
    for (size_t number = 1; table_next(reader->table); number++) {
        if (reader->basis.valuation.year == 0 && !table_blank(reader->table, POLICY_ISSUE_DATE))
            return refuse(reader->draft->err, "/params/valuation_date",
                          "is required, since policies have an issue date");

        char *id = read_id(reader, number);
        PolicyRow row;

        watch_strays(reader);
        if (!policy_row_read(reader->table, &reader->basis, &row) || !check_term(reader, &row.policy))
            continue;
        if (row.policy.steps < 1)
            exclude(reader, &row.policy, id);
        else
            include(reader, &row, id);
    }
    return true;
}

/* After the rows */

static void refuse_strays(Reader *reader)
{
    for (guint i = 0; i < reader->strays->len; i++) {
        const Stray *stray = &g_array_index(reader->strays, Stray, i);

        if (stray->first_row > 0 && !stray->has_text)
            table_refuse_at(
                reader->table, stray->first_row, stray->column,
                "holds numbers, but names no fund; add the fund to `funds`, or rename the column");
    }
}

static void add_texts(Arrays *job, const char *name, const GPtrArray *texts)
{
    arrays_add_texts(job, name, (const char *const *)texts->pdata, texts->len);
}

static void add_warnings(Reader *reader)
{
    if (reader->totals > MAX_TOTALS_NAMED)
        g_ptr_array_add(reader->warnings,
                        g_strdup_printf("%zu rows of policies in all look like totals", reader->totals));
    add_texts(reader->draft->job, "warnings", reader->warnings);
}

static bool read_table(Reader *reader)
{
    Draft *draft = reader->draft;
    const TableLayout layout = {
        .columns = reader->columns,
        .count = POLICY_FUNDS + reader->basis.funds,
        .max_rows = MIN(MAX_POLICIES, MAX_HOLDINGS / reader->basis.funds),
        .date_order = json_get_text(draft->spec->params, "date_order"),
        .date_setting = "date_order",
    };
    g_autoptr(Table) table = reader->table = draft_open(draft, "policies", &layout);

    if (!table || !check_columns(reader))
        return false;
    find_strays(reader);
    if (!read_rows(reader))
        return false;
    refuse_strays(reader);
    if (!table_finish(table) || !cohort_book_finish(reader->book))
        return false;
    if (reader->policies->len == 0)
        return refuse(draft->err, "/params/policies", "every policy has expired");

    draft_take(draft, "policies", g_steal_pointer(&reader->policies));
    draft_take(draft, "holdings", g_steal_pointer(&reader->holdings));
    add_texts(draft->job, "ids", reader->ids);
    add_warnings(reader);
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
    g_array_unref(reader->strays);
    g_ptr_array_unref(reader->ids);
    g_ptr_array_unref(reader->warnings);
    g_ptr_array_unref(reader->excluded_ids);
    g_ptr_array_unref(reader->excluded_reasons);
    g_hash_table_unref(reader->id_rows);
    g_hash_table_unref(reader->termless_plans);
    g_string_chunk_free(reader->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

bool policies_read(Draft *draft, Catalogue *catalogue, CohortBook *book)
{
    const json_t *params = draft->spec->params;
    g_auto(Reader) reader = {
        .draft = draft,
        .book = book,
        .basis = {.catalogue = catalogue,
                  .funds = draft->settings->generator.funds,
                  .steps_per_year = draft->steps_per_year,
                  .years = draft->settings->years,
                  .max_age = (int)json_get_integer(params, "max_age"),
                  .nearest_birthday = json_text_is(params, "age_basis", "nearest")},
        .text = g_string_chunk_new(1 << 16),
        .id_rows = g_hash_table_new(g_str_hash, g_str_equal),
        .termless_plans = g_hash_table_new(NULL, NULL),
        .strays = g_array_new(FALSE, FALSE, sizeof(Stray)),
        .policies = g_array_new(FALSE, FALSE, sizeof(Policy)),
        .holdings = g_array_new(FALSE, FALSE, sizeof(double)),
        .ids = g_ptr_array_new(),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .excluded_ids = g_ptr_array_new(),
        .excluded_reasons = g_ptr_array_new(),
        .excluded_rows = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };

    return read_valuation_date(draft, &reader.basis.valuation) && declare_columns(&reader) &&
           read_table(&reader);
}
