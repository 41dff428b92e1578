#include "jobs/annuity/input/age_table.h"

#include <expat.h>
#include <math.h>
#include <string.h>

#include "jobs/table/cells.h"

enum {
    MAX_DOWNLOAD_BYTES = 16 << 20,
    MAX_VALUE_BYTES = 100
};

static const char NOT_BY_AGE[] =
    "is not a table by age alone, as a select or generational one is not; give its "
    "ultimate rates as `age`, `rate`";

/* A table being filled from a download. Ages that it lacks are NAN. */
typedef struct Download {
    AgeTable *table;
    const char *pointer;
    double min_rate;
    size_t rows;
    Error *err;
} Download;

/* `place` is "row" or "line". */
static bool refuse_at(Download *download, const char *place, size_t number, const char *cause)
{
    refuse(download->err, download->pointer, "%s %zu: %s", place, number, cause);
    error_locate(download->err, place, json_integer((json_int_t)number));
    return false;
}

/* No rate or age has thousands, so a comma is a decimal one, put there by a spreadsheet that saved the file
 * again. Gives NAN for what is not a number. */
static double download_number(const char *text)
{
    const Readings readings = number_readings(text);
    const Convention mark = strchr(text, ',') ? DECIMAL_COMMA : DECIMAL_POINT;

    return readings.valid[mark] ? readings.value[mark] : NAN;
}

/* Returns what is wrong, or NULL. */
static const char *put_rate(Download *download, const char *age_text, const char *rate_text)
{
    const double age = download_number(age_text);
    const double rate = download_number(rate_text);

    if (!(age >= 0 && age <= MAX_AGE && age == floor(age)))
        return "the age must be a whole number from 0 to 130";
    if (!(rate >= download->min_rate && rate <= 1))
        return download->min_rate < 0 ? "the rate must be a number from -1 to 1"
                                      : "the rate must be a number from 0 to 1";
    if (!isnan(download->table->rate[(int)age]))
        return "this age has a rate already";
    download->table->rate[(int)age] = rate;
    download->rows++;
    return NULL;
}

static const char *check_scaling(const char *factor)
{
    return !*factor || download_number(factor) == 0 ? NULL
                                                    : "its rates are scaled; give them as `age`, `rate`";
}

/* A table and its improvement scale are downloaded together, under names such as t2581 and t2583. */
static const char *check_content(const Download *download, const char *type)
{
    const bool wants_scale = download->min_rate < 0;

    if (!wants_scale && strcmp(type, "Projection Scale") == 0)
        return "is an improvement scale, not death rates; give it as `male_improvement` or "
               "`female_improvement`";
    if (wants_scale && strstr(type, "Mortality") && !strstr(type, "Improvement"))
        return "holds death rates, not an improvement scale; give it as `male`, `female` or `table`";
    return NULL;
}

/* The SOA's CSV: notes, then "Row\Column,1", then an age and a rate on each row */

static const char *take_csv_row(Download *download, const CellRow *row, bool *in_data)
{
    const char *label = row->cells[0];
    const char *value = row->count > 1 ? row->cells[1] : "";

    if (strcmp(label, "Row\\Column") == 0) {
        *in_data = true;
        return row->width > 2 ? NOT_BY_AGE : NULL;
    }
    if (*in_data)
        return row->width > 2 || g_str_has_prefix(label, "Table #") ? NOT_BY_AGE
                                                                    : put_rate(download, label, value);
    if (g_str_has_suffix(label, "->id:"))
        return strcmp(value, "Age") == 0 ? NULL : NOT_BY_AGE;
    if (strcmp(label, "Content Type:") == 0)
        return check_content(download, value);
    return strcmp(label, "Scaling Factor:") == 0 ? check_scaling(value) : NULL;
}

static bool read_soa_csv(Download *download, Spec *spec, const json_t *value)
{
    const size_t faults = error_count(download->err);
    g_autoptr(CellReader) cells = cells_open(spec, value, download->pointer, download->err);
    const CellRow *row;
    bool in_data = false;

    while (cells && (row = cells_next(cells, download->err))) {
        const char *cause = take_csv_row(download, row, &in_data);
        if (cause)
            return refuse_at(download, "row", row->number, cause);
    }
    return error_count(download->err) == faults;
}

/* XTbML: one <AxisDef id="Age">, then <Y t="AGE">RATE</Y> for each age */

typedef struct Xml {
    Download *download;
    XML_Parser parser;
    int axes;
    char age[MAX_VALUE_BYTES];
    GString *text; /* since the latest tag opened */
    const char *cause;
} Xml;

static void stop_if(Xml *xml, const char *cause)
{
    if (!cause || xml->cause)
        return;
    xml->cause = cause;
    XML_StopParser(xml->parser, XML_FALSE);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    }
    return "";
}

static void open_element(void *context, const char *name, const char **attributes)
{
    Xml *xml = context;

    g_string_truncate(xml->text, 0);
    if (strcmp(name, "AxisDef") == 0 && (++xml->axes > 1 || strcmp(attribute(attributes, "id"), "Age") != 0))
        stop_if(xml, NOT_BY_AGE);
    if (strcmp(name, "Y") == 0)
        g_strlcpy(xml->age, attribute(attributes, "t"), sizeof xml->age);
}

static void take_text(void *context, const char *text, int size)
{
    g_string_append_len(((Xml *)context)->text, text, size);
}

static void close_element(void *context, const char *name)
{
    Xml *xml = context;

    if (strcmp(name, "Y") == 0)
        stop_if(xml, put_rate(xml->download, xml->age, cell_trim(xml->text->str)));
    if (strcmp(name, "ContentType") == 0)
        stop_if(xml, check_content(xml->download, cell_trim(xml->text->str)));
    if (strcmp(name, "ScalingFactor") == 0)
        stop_if(xml, check_scaling(cell_trim(xml->text->str)));
}

static void refuse_doctype(void *context, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                           const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    stop_if(context, "has a DOCTYPE, which XTbML does not use");
}

static bool read_xtbml(Download *download, GBytes *content)
{
    size_t size;
    const char *data = g_bytes_get_data(content, &size);
    g_autoptr(GString) text = g_string_new(NULL);
    Xml xml = {.download = download, .parser = XML_ParserCreate(NULL), .text = text};

    XML_SetUserData(xml.parser, &xml);
    XML_SetElementHandler(xml.parser, open_element, close_element);
    XML_SetCharacterDataHandler(xml.parser, take_text);
    XML_SetStartDoctypeDeclHandler(xml.parser, refuse_doctype);

    const bool parsed = XML_Parse(xml.parser, data, (int)size, XML_TRUE) == XML_STATUS_OK;
    if (!parsed)
        refuse_at(download, "line", XML_GetCurrentLineNumber(xml.parser),
                  xml.cause ? xml.cause : XML_ErrorString(XML_GetErrorCode(xml.parser)));
    XML_ParserFree(xml.parser);
    return parsed;
}

/* Plain tables */

static bool read_plain(Draft *draft, const json_t *value, const char *pointer, double min_rate,
                       AgeTable *ages)
{
    enum {
        AGE,
        RATE
    };
    static const TableColumn columns[] = {{.name = "age", .required = true},
                                          {.name = "rate", .required = true}};
    const TableLayout layout = {.columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = 100 * AGES};
    g_autoptr(Table) table = table_open(draft->spec, value, pointer, &layout, draft->err);

    while (table && table_next(table)) {
        int age = 0;

        if (!read_int(table, AGE, 0, MAX_AGE, &age))
            continue;
        if (!isnan(ages->rate[age]))
            return table_refuse(table, AGE, "%d has a rate already; a select table cannot be used", age);
        table_number_in(table, RATE, min_rate, 1, &ages->rate[age]);
    }
    return table && table_finish(table);
}

static bool read_any(Draft *draft, const json_t *value, const char *pointer, double min_rate, AgeTable *table)
{
    if (!spec_is_file(value))
        return read_plain(draft, value, pointer, min_rate, table);

    g_autoptr(GBytes) saved = spec_read_file(draft->spec, value, pointer, draft->err);
    g_autoptr(GBytes) content = saved ? cells_as_utf8(saved, pointer, draft->err) : NULL;
    if (!content)
        return false;

    size_t size;
    const char *data = g_bytes_get_data(content, &size);
    if (size > MAX_DOWNLOAD_BYTES)
        return refuse(draft->err, pointer, "is larger than 16 MiB, which no table by age is");

    const bool is_xml = size > 0 && g_strstr_len(data, (gssize)size, "<XTbML");
    if (!is_xml && !(size > 0 && g_strstr_len(data, (gssize)size, "Row\\Column")))
        return read_plain(draft, value, pointer, min_rate, table);

    Download download = {.table = table, .pointer = pointer, .min_rate = min_rate, .err = draft->err};
    if (is_xml ? !read_xtbml(&download, saved) : !read_soa_csv(&download, draft->spec, value))
        return false;
    json_array_append_new(draft->spec->tables,
                          json_pack("{s:s, s:I, s:[], s:[]}", "pointer", pointer, "rows",
                                    (json_int_t)download.rows, "ignored_columns", "defaulted_columns"));
    return download.rows > 0 || refuse(draft->err, pointer, "has no rates");
}

bool age_table_read(Draft *draft, const json_t *value, const char *pointer, double min_rate, AgeTable *table)
{
    for (int age = 0; age < AGES; age++)
        table->rate[age] = NAN;
    if (!read_any(draft, value, pointer, min_rate, table))
        return false;

    for (table->first = 0; isnan(table->rate[table->first]);)
        table->first++;
    for (table->last = MAX_AGE; isnan(table->rate[table->last]);)
        table->last--;
    for (int age = table->first; age < table->last; age++) {
        if (isnan(table->rate[age]))
            return refuse(draft->err, pointer, "has a gap: there is no rate for age %d", age);
    }
    return true;
}
