#include "jobs/annuity/input/mortality/soa_download.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/cells.h"
#include "jobs/lib/table/reading.h"
#include "jobs/lib/table/xlsx/xlsx.h"
#include "jobs/lib/table/xml.h"

enum {
    MAX_DOWNLOAD_BYTES = 16 << 20,
    MAX_PARTS = 1000
};

typedef struct Download {
    RateKind kind;
    GArray *parts;
    PartFaults faults;
    char *fault;

    GArray *columns; /* the headers of a CSV file's part, once its rates have begun */

    /* Of the XTbML element in hand. A part may declare two axes and list only ages, for its one duration. */
    double outer;
    double inner;
    double least_column;
} Download;

G_GNUC_PRINTF(2, 3)
static void set_fault(Download *download, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    if (!download->fault)
        download->fault = g_strdup_vprintf(format, values);
    va_end(values);
}

/* What both formats hold */

/* No rate or age has thousands, so a comma is a decimal one, put there by a spreadsheet that saved the file
 * again. Gives NAN for what is not a number. */
static double download_number(const char *text)
{
    const Readings readings = number_readings(text);
    const Convention mark = strchr(text, ',') ? DECIMAL_COMMA : DECIMAL_POINT;

    return readings.valid[mark] ? readings.value[mark] : NAN;
}

static void begin_part(Download *download)
{
    if (download->parts->len == MAX_PARTS)
        set_fault(download, "holds more than %d tables", MAX_PARTS);
    parts_add(download->parts);
    g_array_set_size(download->columns, 0);
    download->outer = NAN;
}

/* A file of one table need not announce it. */
static Part *present_part(Download *download)
{
    if (download->parts->len == 0)
        begin_part(download);
    return &g_array_index(download->parts, Part, download->parts->len - 1);
}

static void take_rate(Download *download, double age, double column, const char *text, size_t place)
{
    const PartCell cell = {age, column, download_number(text), place};

    if (*text)
        g_array_append_val(present_part(download)->cells, cell);
}

static void take_scaling(Download *download, const char *factor)
{
    present_part(download)->is_scaled |= *factor && download_number(factor) != 0;
}

/* The library also holds rates of disability, lapse and accident. */
static void take_content_type(Download *download, const char *type)
{
    const bool is_scale = strstr(type, "Projection Scale") || strstr(type, "Improvement");
    const bool is_deaths = !is_scale && g_regex_match_simple("Mortality|CSO|Life", type, G_REGEX_RAW, 0);
    const bool wants_scale = download->kind == IMPROVEMENT_RATES;

    if (is_scale && !wants_scale)
        set_fault(download, "is an improvement scale, not death rates; give it as `male_improvement` or "
                            "`female_improvement`");
    else if (is_deaths && wants_scale)
        set_fault(download,
                  "holds death rates, not an improvement scale; give it as `male`, `female` or `table`");
    else if (*type && !is_scale && !is_deaths)
        set_fault(download, "its content type is \"%.80s\", so it does not hold %s", type,
                  wants_scale ? "an improvement scale" : "death rates");
}

/* That above the first part is of the whole file. */
static void take_description(Download *download, const char *text)
{
    if (download->parts->len > 0 && !present_part(download)->description)
        present_part(download)->description = g_strdup(text);
}

/* CSV: notes, and for each part "Table #", more notes, "Row\Column" with its columns, and a row for each age
 */

/* Whatever follows the numbers is the user's notes. */
static void take_columns(Download *download, const CellRow *row)
{
    Part *part = present_part(download);

    g_array_set_size(download->columns, 0);
    for (size_t i = 1; i == 1 || (i < row->count && !isnan(download_number(row->cells[i]))); i++) {
        const double column = i < row->count ? download_number(row->cells[i]) : NAN;
        g_array_append_val(download->columns, column);
    }
    if (download->columns->len > 1)
        part->axes = MAX(part->axes, 2);
}

/* In a table of two axes, numbers under a damaged header are rates that would be lost. */
static void take_rates(Download *download, const CellRow *row)
{
    for (size_t i = 1; i < row->count; i++) {
        if (i <= download->columns->len)
            take_rate(download, download_number(row->cells[0]),
                      g_array_index(download->columns, double, i - 1), row->cells[i], row->number);
        else if (present_part(download)->axes > 1 && !isnan(download_number(row->cells[i])))
            set_fault(download, "has a rate in column %zu, which is not headed by a year", i + 1);
    }
}

static void take_row(Download *download, const CellRow *row)
{
    const char *label = row->cells[0];
    const char *value = row->count > 1 ? row->cells[1] : "";

    if (g_str_has_prefix(label, "Table #")) {
        begin_part(download);
    } else if (strcmp(label, "Content Type:") == 0) {
        take_content_type(download, value);
    } else if (strcmp(label, "Table Description:") == 0) {
        take_description(download, value);
    } else if (download->columns->len > 0) {
        take_rates(download, row);
    } else if (strcmp(label, "Row\\Column") == 0) {
        take_columns(download, row);
    } else if (g_str_has_suffix(label, "->id:")) {
        for (size_t i = 1; i < row->count && *row->cells[i]; i++)
            part_add_axis(present_part(download), row->cells[i]);
    } else if (strcmp(label, "Scaling Factor:") == 0) {
        take_scaling(download, value);
    }
}

static bool has_download_header(const CellReader *cells)
{
    g_autoptr(CellReader) sample = cells_reopen(cells);
    g_auto(Error) met_again_later = {0};
    const CellRow *row;

    for (int i = 0; i < SAMPLE_ROWS && (row = cells_next(sample, &met_again_later)); i++) {
        if (strcmp(row->cells[0], "Row\\Column") == 0)
            return true;
    }
    return false;
}

static DownloadOutcome refuse_at(const Download *download, size_t place, const char *cause)
{
    refuse_place(download->faults, place, "%s", cause);
    return DOWNLOAD_REFUSED;
}

static DownloadOutcome read_csv(Download *download, Spec *spec, const json_t *value, const char *pointer,
                                Error *err)
{
    const size_t faults = error_count(err);
    g_autoptr(CellReader) cells = cells_open(spec, value, pointer, err);
    const CellRow *row;

    if (cells && !has_download_header(cells))
        return NOT_A_DOWNLOAD;
    while (cells && (row = cells_next(cells, err))) {
        take_row(download, row);
        if (download->fault)
            return refuse_at(download, row->number, download->fault);
    }
    return cells && error_count(err) == faults ? DOWNLOAD_READ : DOWNLOAD_REFUSED;
}

/* XTbML: for each part a <Table>, with an <AxisDef> for each axis. Then come <Y t="AGE">RATE</Y>, or with
 * two axes <Y t="COLUMN">RATE</Y> within <Axis t="AGE">. */

static double position_of(const Xml *xml)
{
    g_autofree char *text = g_strdup(xml_attribute(xml, "t"));

    return download_number(cell_trim(text));
}

static void open_element(Xml *xml, const char *name, void *context)
{
    Download *download = context;

    if (strcmp(name, "Table") == 0)
        begin_part(download);
    else if (strcmp(name, "Y") == 0)
        download->inner = position_of(xml);
    else if (strcmp(name, "Axis") == 0 && *xml_attribute(xml, "t"))
        download->outer = position_of(xml);
    else if (strcmp(name, "AxisDef") == 0)
        part_add_axis(present_part(download), xml_attribute(xml, "id"));
}

static void close_element(Xml *xml, const char *name, char *text, void *context)
{
    Download *download = context;

    if (strcmp(name, "ContentType") == 0)
        take_content_type(download, cell_trim(text));
    else if (strcmp(name, "TableDescription") == 0)
        take_description(download, cell_trim(text));
    else if (strcmp(name, "MinScaleValue") == 0)
        download->least_column = download_number(cell_trim(text));
    else if (strcmp(name, "Y") == 0 && isnan(download->outer))
        take_rate(download, download->inner, download->least_column, cell_trim(text), xml_line(xml));
    else if (strcmp(name, "Y") == 0)
        take_rate(download, download->outer, download->inner, cell_trim(text), xml_line(xml));
    else if (strcmp(name, "ScalingFactor") == 0)
        take_scaling(download, cell_trim(text));
    if (download->fault)
        xml_stop(xml, "%s", download->fault);
}

static DownloadOutcome read_xtbml(Download *download, GBytes *content)
{
    g_autoptr(Xml) xml = xml_new((XmlHandlers){open_element, close_element}, download);

    download->faults.place = "line";
    if (xml_feed(xml, g_bytes_get_data(content, NULL), g_bytes_get_size(content), true))
        return DOWNLOAD_READ;
    return refuse_at(download, xml_line(xml), xml_fault(xml));
}

/* The whole */

static DownloadOutcome read_file(Download *download, Spec *spec, const json_t *value, const char *pointer,
                                 Error *err)
{
    g_autoptr(GBytes) saved = spec_read_file(spec, value, pointer, err);
    if (!saved)
        return DOWNLOAD_REFUSED;
    if (xlsx_is_archive(saved))
        return read_csv(download, spec, value, pointer, err);
    if (g_bytes_get_size(saved) > MAX_DOWNLOAD_BYTES) {
        refuse(err, pointer, "is larger than 16 MiB, which no table by age is");
        return DOWNLOAD_REFUSED;
    }

    g_autoptr(GBytes) content = cells_as_utf8(saved, pointer, err);
    if (!content)
        return DOWNLOAD_REFUSED;

    size_t size;
    const char *text = g_bytes_get_data(content, &size);
    return size > 0 && g_strstr_len(text, (gssize)size, "<XTbML")
               ? read_xtbml(download, saved)
               : read_csv(download, spec, value, pointer, err);
}

DownloadOutcome soa_download_read(Spec *spec, const json_t *value, const char *pointer,
                                  DownloadRequest *request, Error *err)
{
    g_autoptr(GArray) parts = parts_new();
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(double));
    Download download = {request->kind,      parts,        {pointer, "row", err},
                         .columns = columns, .outer = NAN, .least_column = NAN};

    request->sex = OF_EITHER;
    const DownloadOutcome outcome =
        spec_is_file(value) ? read_file(&download, spec, value, pointer, err) : NOT_A_DOWNLOAD;
    g_free(download.fault);
    if (outcome != DOWNLOAD_READ)
        return outcome;
    if (!parts_take(parts, (int)json_get_integer(value, "part"), request, download.faults))
        return DOWNLOAD_REFUSED;

    json_array_append_new(spec->tables,
                          json_pack("{s:s, s:I, s:[], s:[]}", "pointer", pointer, "rows",
                                    (json_int_t)request->rate_count, "ignored_columns", "defaulted_columns"));
    return DOWNLOAD_READ;
}
