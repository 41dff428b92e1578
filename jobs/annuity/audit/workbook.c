#include "jobs/annuity/audit/workbook.h"

#include <glib/gstdio.h>

#include "jobs/annuity/audit/scenario_sheet.h"
#include "jobs/annuity/audit/trace/trace_sheet.h"
#include "jobs/annuity/lives.h"

typedef struct Book {
    const Audit *audit;
    lxw_workbook *workbook;
    GHashTable *sheets; /* by name */
    GHashTable *values;
    Sink *out;
    Error *err;
} Book;

static Sheet *add_sheet(Book *book, const char *name)
{
    if (!sink_heartbeat(book->out, book->err))
        return NULL;

    Sheet *sheet = sheet_open(book->workbook, name, book->values);
    if (sheet)
        g_hash_table_insert(book->sheets, g_strdup(name), sheet);
    else
        fail(book->err, ERROR_FAILED, "the audit workbook could not be given the sheet %s", name);
    return sheet;
}

static const char *scenario_name(Sheet *texts, int scenario)
{
    return sheet_text(texts, "Scenario%d", scenario + 1);
}

/* The summary */

static void begin_summary(Sheet *summary)
{
    static const char *const columns[] = {
        "sheet", "policy", "cohort", "scenario", "pv_net", "device_pv_net", "largest_difference"};

    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        sheet_column(summary, columns[i], NULL, NULL);
    sheet_headers(summary);
}

static double device_pv_net(const double *traced, int steps)
{
    double sum = 0;

    for (const double *row = traced; row < traced + steps * TRACE_COLUMNS; row += TRACE_COLUMNS) {
        const double *flows = row + TRACE_FLOWS;
        sum += row[TRACE_DISCOUNT] *
               (flows[WITHDRAWAL_CLAIMS] + flows[DEATH_CLAIMS] + flows[MATURITY_CLAIMS] - flows[RIDER_FEES]);
    }
    return sum;
}

/* The steps of a trace's sheet. */
typedef struct Steps {
    const char *name;
    const Sheet *sheet;
    TraceTotals totals;
    int count;
} Steps;

static void define_range(Sheet *summary, const char *name, const Steps *steps, const char *from,
                         const char *to)
{
    sheet_define(summary, name, "%s!%s%d:%s%d", steps->name, sheet_letters(steps->sheet, from),
                 steps->totals.first_row, sheet_letters(steps->sheet, to),
                 steps->totals.first_row + steps->count - 1);
}

static void summarise(const Audit *audit, size_t index, const Steps *steps, Sheet *summary)
{
    const Trace *trace = &audit->traces[index];

    define_range(summary, "net", steps, "pv_net", "pv_net");
    define_range(summary, "device", steps, "device_in_force", "device_annuity_due");
    define_range(summary, "differences", steps, "difference_in_force", "difference_annuity_due");

    sheet_put_text(summary, "sheet", steps->name);
    sheet_put_text(summary, "policy", audit->ids[audit->model->policies[trace->policy].place]);
    sheet_put_number(summary, "cohort", audit->model->cohorts[trace->cohort].number);
    sheet_put_number(summary, "scenario", trace->scenario + 1);
    sheet_put_result(summary, "pv_net", "SUM([net])", steps->totals.pv_net);
    sheet_put_number(summary, "device_pv_net", device_pv_net(audit_steps(audit, index), steps->count));
    sheet_put_result(summary, "largest_difference", "SUMPRODUCT(MAX(ABS([differences])/(1+ABS([device]))))",
                     steps->totals.largest_difference);
    sheet_end_row(summary);
}

/* The whole */

static bool add_trace(Book *book, size_t index, const BasisSheets *basis, Sheet *summary)
{
    const Trace *trace = &book->audit->traces[index];
    const char *name = sheet_text(summary, "Trace%zu", index + 1);
    Sheet *sheet = add_sheet(book, name);

    if (!sheet)
        return false;

    const Sheet *scenario = g_hash_table_lookup(book->sheets, scenario_name(summary, trace->scenario));
    const Steps steps = {name, sheet, trace_sheet_write(book->audit, index, basis, scenario, sheet),
                         book->audit->model->policies[trace->policy].steps};
    summarise(book->audit, index, &steps, summary);
    g_hash_table_remove(book->sheets, name); /* Its values take memory, and no other sheet needs them. */
    return true;
}

static bool add_basis(Book *book, BasisSheets *basis)
{
    const Model *model = book->audit->model;
    const struct {
        const char *name;
        bool is_needed;
        Sheet **sheet;
    } sheets[] = {
        {"Funds", true, &basis->funds},
        {"FundMap", model->map != NULL, &basis->fund_map},
        {"Rates", model->settings->generator.stochastic_rates, &basis->rates},
        {"Mortality", true, &basis->mortality},
        {"MaleScale", grid_named(model->job, SCALE_ARRAYS[0]) != NULL, &basis->scales[0]},
        {"FemaleScale", grid_named(model->job, SCALE_ARRAYS[1]) != NULL, &basis->scales[1]},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sheets); i++) {
        *sheets[i].sheet = sheets[i].is_needed ? add_sheet(book, sheets[i].name) : NULL;
        if (sheets[i].is_needed && !*sheets[i].sheet)
            return false;
    }
    basis_sheets_write(book->audit, basis);
    return true;
}

static bool add_sheets(Book *book)
{
    const Audit *audit = book->audit;
    Sheet *summary = add_sheet(book, "Summary");
    BasisSheets basis = {0};

    if (!summary || !add_basis(book, &basis))
        return false;
    begin_summary(summary);

    for (guint i = 0; i < audit->scenarios->len; i++) {
        const int scenario = g_array_index(audit->scenarios, int, i);
        Sheet *sheet = add_sheet(book, scenario_name(summary, scenario));

        if (!sheet)
            return false;
        scenario_sheet_write(audit, scenario, &basis, sheet);
    }
    for (size_t i = 0; i < audit->trace_count; i++) {
        if (!add_trace(book, i, &basis, summary))
            return false;
    }
    return true;
}

static void free_sheet(void *sheet)
{
    sheet_free(sheet);
}

static bool write_file(const Audit *audit, const char *path, Sink *out, Error *err)
{
    /* Rows go to temporary files as they are written. A fixed date keeps the bytes the same from run to run.
     */
    lxw_workbook_options options = {.constant_memory = true, .tmpdir = (char *)g_get_tmp_dir()};
    lxw_doc_properties properties = {.title = "Throng annuity audit", .created = 946684800};
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sheets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_sheet);
    lxw_workbook *workbook = workbook_new_opt(path, &options);

    if (!workbook)
        return fail(err, ERROR_FAILED, "the audit workbook could not be started");

    Book book = {audit, workbook, sheets, values, out, err};
    workbook_set_properties(workbook, &properties);

    const bool filled = add_sheets(&book);
    const lxw_error status = workbook_close(workbook);
    return filled && (status == LXW_NO_ERROR ||
                      fail(err, ERROR_FAILED, "the audit workbook could not be written in %s: %s",
                           g_get_tmp_dir(), lxw_strerror(status)));
}

/* libxlsxwriter writes only to a path. That of a file with no name leaves nothing behind if we are killed. */
bool workbook_write(const Audit *audit, Sink *out, Error *err)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *name = NULL;
    const int descriptor = g_file_open_tmp("throng-audit-XXXXXX", &name, &cause);

    if (descriptor < 0)
        return fail(err, ERROR_FAILED, "the audit workbook needs a temporary file: %s", cause->message);
    g_unlink(name);

    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    const bool written = write_file(audit, path, out, err);
    g_autoptr(GMappedFile) content = written ? g_mapped_file_new_from_fd(descriptor, FALSE, &cause) : NULL;

    g_close(descriptor, NULL);
    if (!content)
        return written &&
               fail(err, ERROR_FAILED, "the audit workbook could not be read back: %s", cause->message);
    sink_artifact(out, "audit.xlsx", g_mapped_file_get_contents(content), g_mapped_file_get_length(content));
    return true;
}
