#include "jobs/lib/table/xlsx/sheet.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/lib/table/xlsx/formats.h"
#include "jobs/lib/table/xlsx/merges.h"

/* Excel's own limits. */
enum {
    MAX_SHEET_ROWS = 1 << 20,
    MAX_SHEET_COLUMNS = 1 << 14
};

static const char CALCULATE[] = "open the workbook in a spreadsheet and save it";

/* Rows and columns count from 1. */
typedef struct Conversion {
    const SheetBasis *basis;
    GString *csv;
    Merges *merges; /* gathered by the first pass, and applied by a second */
    bool in_data;   /* a drawing's anchor has a `row` too */
    long row;
    long written_column; /* that the row's text has reached */
    bool row_has_value;
    bool has_formula;
    bool has_result; /* some formula's stored value is not 0 */

    /* The cell in hand. */
    long column;
    char type[sizeof "inlineStr"];
    NumberFormat format;
    bool is_formula;
    RichText value;
} Conversion;

static void begin_row(Conversion *sheet, Xml *xml)
{
    const char *stated = xml_attribute(xml, "r");
    const long row = *stated ? strtol(stated, NULL, 10) : sheet->row + 1;

    if (row <= sheet->row || row > MAX_SHEET_ROWS) {
        xml_stop(xml, "row %ld is out of place", row);
        return;
    }
    for (sheet->row = MAX(sheet->row, 1); sheet->row < row; sheet->row++)
        g_string_append_c(sheet->csv, '\n');
    sheet->column = 0;
    sheet->written_column = 0;
    sheet->row_has_value = false;
}

/* From a reference such as "AB12". */
static long column_named(const char *reference)
{
    long column = 0;

    for (; g_ascii_isupper(*reference) && column <= MAX_SHEET_COLUMNS; reference++)
        column = column * 26 + (*reference - 'A' + 1);
    return column;
}

static long row_named(const char *reference)
{
    return strtol(reference + strspn(reference, G_CSET_A_2_Z), NULL, 10);
}

/* From a range such as "A2:A9". One that is also wide counts for its first column. */
static void add_merge(Conversion *sheet, Xml *xml)
{
    const char *range = xml_attribute(xml, "ref");
    const char *colon = strchr(range, ':');
    const long column = column_named(range);
    const long row = row_named(range);

    if (column < 1 || column > MAX_SHEET_COLUMNS || row < 1 || row > MAX_SHEET_ROWS)
        xml_stop(xml, "it has merged cells out of place");
    else if (colon)
        merges_add(sheet->merges, column, row, row_named(colon + 1));
}

static void begin_cell(Conversion *sheet, Xml *xml)
{
    const char *reference = xml_attribute(xml, "r");
    const long column = *reference ? column_named(reference) : sheet->column + 1;
    const unsigned long style = strtoul(xml_attribute(xml, "s"), NULL, 10);
    const GByteArray *formats = sheet->basis->formats;

    if (sheet->row == 0 || column <= sheet->column || column > MAX_SHEET_COLUMNS)
        xml_stop(xml, "row %ld has a cell out of place", sheet->row);
    sheet->column = column;
    sheet->format = style < formats->len ? formats->data[style] : FORMAT_PLAIN;
    sheet->is_formula = false;
    g_strlcpy(sheet->type, xml_attribute(xml, "t"), sizeof sheet->type);
    g_string_truncate(sheet->value.text, 0);
}

static void write_text(GString *csv, const char *text)
{
    const size_t start = csv->len;
    const size_t length = strlen(text);
    const size_t quoted = csv_write(NULL, 0, text, length);

    g_string_set_size(csv, start + quoted);
    csv_write(csv->str + start, quoted, text, length);
}

/* Digits alone are kept as they are, since an id may have more of them than a double. */
static void write_number(Conversion *sheet, const char *stored)
{
    const bool is_digits = sheet->format == FORMAT_PLAIN && !stored[strspn(stored, "0123456789")];
    char *end = NULL;
    const double number = is_digits ? NAN : g_ascii_strtod(stored, &end);

    if (end && isfinite(number) && *end == '\0')
        format_number(sheet->csv, number, sheet->format, sheet->basis->dates_from_1904);
    else
        write_text(sheet->csv, stored);
}

static void write_value(Conversion *sheet, Xml *xml, const char *stored)
{
    if (strcmp(sheet->type, "s") == 0) {
        const char *text = shared_string(&sheet->basis->strings, stored);

        if (text)
            write_text(sheet->csv, text);
        else
            xml_stop(xml, "row %ld names a text that the workbook lacks", sheet->row);
    } else if (strcmp(sheet->type, "b") == 0) {
        g_string_append(sheet->csv, strcmp(stored, "0") == 0 ? "FALSE" : "TRUE");
    } else if (strcmp(sheet->type, "n") == 0 || !*sheet->type) {
        write_number(sheet, stored);
    } else {
        write_text(sheet->csv, stored);
    }
}

static bool check_size(const Conversion *sheet, Xml *xml)
{
    if (sheet->csv->len > MAX_UNPACKED_BYTES)
        xml_stop(xml, "its cells hold more than %d GiB of text", MAX_UNPACKED_BYTES >> 30);
    return !xml_fault(xml);
}

/* Opens each cell up to that column, and fills those that are merged with one above. */
static void advance_to(Conversion *sheet, Xml *xml, long column)
{
    while (sheet->written_column < column && check_size(sheet, xml)) {
        const Merge *merge = merges_covering(sheet->merges, ++sheet->written_column, sheet->row);

        if (sheet->written_column > 1)
            g_string_append_c(sheet->csv, ',');
        if (merge)
            g_string_append_len(sheet->csv, sheet->csv->str + merge->start, (gssize)merge->length);
    }
}

static void end_cell(Conversion *sheet, Xml *xml)
{
    const char *stored = sheet->value.text->str;

    sheet->has_formula |= sheet->is_formula;
    sheet->has_result |= sheet->is_formula && strcmp(stored, "0") != 0;
    if (sheet->is_formula && !*stored && strcmp(sheet->type, "str") != 0)
        xml_stop(xml, "the formula in row %ld, column %ld has no stored value; %s", sheet->row, sheet->column,
                 CALCULATE);
    if (!*stored || merges_covering(sheet->merges, sheet->column, sheet->row))
        return;
    if (sheet->column <= sheet->written_column) {
        xml_stop(xml, "row %ld has a cell out of place", sheet->row);
        return;
    }
    advance_to(sheet, xml, sheet->column);

    const size_t start = sheet->csv->len;
    write_value(sheet, xml, stored);
    merges_note_value(sheet->merges, sheet->column, sheet->row, start, sheet->csv->len - start);
    sheet->row_has_value = true;
    check_size(sheet, xml);
}

/* A row with no value of its own stays blank: it is the lower part of a tall title or header. */
static void end_row(Conversion *sheet, Xml *xml)
{
    if (sheet->row_has_value)
        advance_to(sheet, xml, merges_last_column(sheet->merges));
}

static void open_element(Xml *xml, const char *name, void *context)
{
    Conversion *sheet = context;

    if (strcmp(name, "c") == 0)
        begin_cell(sheet, xml);
    else if (strcmp(name, "row") == 0 && sheet->in_data)
        begin_row(sheet, xml);
    else if (strcmp(name, "f") == 0)
        sheet->is_formula = true;
    else if (strcmp(name, "sheetData") == 0)
        sheet->in_data = true;
    else if (strcmp(name, "mergeCell") == 0)
        add_merge(sheet, xml);
    else
        rich_text_open(&sheet->value, name);
}

/* XlsxWriter, for one, stores 0 for every formula and leaves the rest to the spreadsheet. */
static void end_data(Conversion *sheet, Xml *xml)
{
    sheet->in_data = false;
    if (sheet->basis->calculates_on_load && sheet->has_formula && !sheet->has_result)
        xml_stop(xml, "its formulas have not been calculated; %s", CALCULATE);
}

static void close_element(Xml *xml, const char *name, char *text, void *context)
{
    Conversion *sheet = context;

    if (strcmp(name, "v") == 0)
        g_string_assign(sheet->value.text, text);
    else if (strcmp(name, "c") == 0)
        end_cell(sheet, xml);
    else if (strcmp(name, "row") == 0 && sheet->in_data)
        end_row(sheet, xml);
    else if (strcmp(name, "sheetData") == 0)
        end_data(sheet, xml);
    else
        rich_text_close(&sheet->value, xml, name, text);
}

static GBytes *convert(Package *package, const char *part, const SheetBasis *basis, Merges *merges)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    Conversion sheet = {basis, csv, merges, .value.text = value};

    if (!package_parse(package, part, (XmlHandlers){open_element, close_element}, &sheet))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&csv));
}

/* A sheet lists its merged cells after its rows, so one that has any is read again. */
GBytes *sheet_as_csv(Package *package, const char *part, const SheetBasis *basis)
{
    g_autoptr(Merges) merges = merges_new();
    GBytes *csv = convert(package, part, basis, merges);

    if (!csv || merges_last_column(merges) == 0)
        return csv;
    g_bytes_unref(csv);
    merges_rewind(merges);
    return convert(package, part, basis, merges);
}
