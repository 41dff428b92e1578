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
    MAX_AGE_BYTES = 100,
    MAX_LISTED_PARTS = 8
};

static const char NOT_BY_AGE[] =
    "is not a table by age alone, as a select or generational one is not; choose "
    "its ultimate rates with `part`, or give them as `age`, `rate`";

typedef struct Download {
    DownloadRequest *request;
    int wanted_part;
    int part; /* that is being read, from 1; 0 in the notes above the first */
    GString *parts;
    size_t rows;
    char *fault;

    bool in_rates;           /* of a CSV file's part */
    int axes;                /* of an XTbML file's part */
    char age[MAX_AGE_BYTES]; /* of the XTbML element in hand */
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

static bool is_wanted(const Download *download)
{
    return MAX(download->part, 1) == MAX(download->wanted_part, 1);
}

static void take_rate(Download *download, const char *age_text, const char *rate_text)
{
    const double age = download_number(age_text);
    const double rate = download_number(rate_text);
    const double min_rate = download->request->kind == IMPROVEMENT_RATES ? -1 : 0;
    double *rates = download->request->rates->rate;

    if (!*rate_text || age > MAX_AGE)
        return;
    if (!(age >= 0 && age == floor(age)))
        set_fault(download, "the age must be a whole number");
    else if (!(rate >= min_rate && rate <= download->request->max_rate))
        set_fault(download, "the rate must be a number from %g to %g", min_rate, download->request->max_rate);
    else if (!isnan(rates[(int)age]))
        set_fault(download, "this age has a rate already");
    else
        rates[(int)age] = rate;
    download->rows++;
}

static void take_scaling(Download *download, const char *factor)
{
    if (*factor && download_number(factor) != 0)
        set_fault(download, "its rates are scaled; give them as `age`, `rate`");
}

/* The library also holds rates of disability, lapse and accident. */
static void take_content_type(Download *download, const char *type)
{
    const bool is_scale = strstr(type, "Projection Scale") || strstr(type, "Improvement");
    const bool is_deaths = !is_scale && g_regex_match_simple("Mortality|CSO|Life", type, G_REGEX_RAW, 0);
    const bool wants_scale = download->request->kind == IMPROVEMENT_RATES;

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

static bool mentions(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void take_description(Download *download, const char *text)
{
    const bool of_males = mentions(text, "\\bmales?\\b");
    const bool of_females = mentions(text, "\\bfemales?\\b");

    if (download->part > 0 && download->part <= MAX_LISTED_PARTS)
        g_string_append_printf(download->parts, "; %d is \"%.100s\"", download->part, text);
    if (download->part == 0 || !is_wanted(download))
        return;
    if (of_males != of_females && !mentions(text, "blend|unisex"))
        download->request->sex = of_males ? OF_MALES : OF_FEMALES;
    download->request->rates->by_nearest_birthday =
        mentions(text, "nearest birthday|\\bANB\\b") && !mentions(text, "last birthday|\\bALB\\b");
}

/* CSV: notes, and for each part "Table #", more notes, "Row\Column,1", and an age and a rate on each row */

static void take_row(Download *download, const CellRow *row)
{
    const char *label = row->cells[0];
    const char *value = row->count > 1 ? row->cells[1] : "";

    if (g_str_has_prefix(label, "Table #")) {
        download->part++;
        download->in_rates = false;
    } else if (strcmp(label, "Content Type:") == 0) {
        take_content_type(download, value);
    } else if (strcmp(label, "Table Description:") == 0) {
        take_description(download, value);
    } else if (!is_wanted(download)) {
        return;
    } else if (download->in_rates) {
        take_rate(download, label, value);
    } else if (strcmp(label, "Row\\Column") == 0) {
        if (row->width > 2 && !isnan(download_number(row->cells[2]))) /* Anything else is the user's notes. */
            set_fault(download, NOT_BY_AGE);
        download->in_rates = true;
    } else if (g_str_has_suffix(label, "->id:") && g_ascii_strcasecmp(value, "Age") != 0) {
        set_fault(download, NOT_BY_AGE);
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

/* `place` is "row" or "line". */
static DownloadOutcome refuse_at(const char *pointer, const char *place, size_t number, const char *cause,
                                 Error *err)
{
    refuse(err, pointer, "%s %zu: %s", place, number, cause);
    error_locate(err, place, json_integer((json_int_t)number));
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
            return refuse_at(pointer, "row", row->number, download->fault, err);
    }
    return cells && error_count(err) == faults ? DOWNLOAD_READ : DOWNLOAD_REFUSED;
}

/* XTbML: for each part a <Table>, with one <AxisDef id="Age"> and then <Y t="AGE">RATE</Y> for each age */

static void open_element(Xml *xml, const char *name, void *context)
{
    Download *download = context;

    if (strcmp(name, "Table") == 0)
        download->part++;
    if (strcmp(name, "Y") == 0)
        g_strlcpy(download->age, xml_attribute(xml, "t"), sizeof download->age);
    if (strcmp(name, "AxisDef") == 0 && is_wanted(download) &&
        (++download->axes > 1 || strcmp(xml_attribute(xml, "id"), "Age") != 0))
        xml_stop(xml, NOT_BY_AGE);
}

static void close_element(Xml *xml, const char *name, char *text, void *context)
{
    Download *download = context;

    if (strcmp(name, "ContentType") == 0)
        take_content_type(download, cell_trim(text));
    else if (strcmp(name, "TableDescription") == 0)
        take_description(download, cell_trim(text));
    else if (strcmp(name, "Y") == 0 && is_wanted(download))
        take_rate(download, cell_trim(download->age), cell_trim(text));
    else if (strcmp(name, "ScalingFactor") == 0 && is_wanted(download))
        take_scaling(download, cell_trim(text));
    if (download->fault)
        xml_stop(xml, "%s", download->fault);
}

static DownloadOutcome read_xtbml(Download *download, GBytes *content, const char *pointer, Error *err)
{
    g_autoptr(Xml) xml = xml_new((XmlHandlers){open_element, close_element}, download);

    if (xml_feed(xml, g_bytes_get_data(content, NULL), g_bytes_get_size(content), true))
        return DOWNLOAD_READ;
    return refuse_at(pointer, "line", xml_line(xml), xml_fault(xml), err);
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
               ? read_xtbml(download, saved, pointer, err)
               : read_csv(download, spec, value, pointer, err);
}

static bool check_part(const Download *download, const char *pointer, Error *err)
{
    const int parts = MAX(download->part, 1);

    if (download->wanted_part > parts || (download->wanted_part == 0 && parts > 1))
        return refuse(err, pointer, "holds %d table%s, so `part` must be from 1 to %d%s", parts,
                      parts > 1 ? "s" : "", parts, download->parts->str);
    return download->rows > 0 || refuse(err, pointer, "has no rates");
}

DownloadOutcome soa_download_read(Spec *spec, const json_t *value, const char *pointer,
                                  DownloadRequest *request, Error *err)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    Download download = {request, (int)json_get_integer(value, "part"), .parts = parts};

    request->sex = OF_EITHER;
    const DownloadOutcome outcome =
        spec_is_file(value) ? read_file(&download, spec, value, pointer, err) : NOT_A_DOWNLOAD;
    g_free(download.fault);
    if (outcome != DOWNLOAD_READ)
        return outcome;

    json_array_append_new(spec->tables,
                          json_pack("{s:s, s:I, s:[], s:[]}", "pointer", pointer, "rows",
                                    (json_int_t)download.rows, "ignored_columns", "defaulted_columns"));
    return check_part(&download, pointer, err) ? DOWNLOAD_READ : DOWNLOAD_REFUSED;
}
