#include "jobs/table/xlsx/sheet.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/table/xlsx/formats.h"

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
    bool in_data; /* a drawing's anchor has a `row` too */
    long row;
    long written_column; /* that the row's text has reached */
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
    sheet->written_column = 1;
}

/* From a reference such as "AB12". */
static long column_named(const char *reference)
{
    long column = 0;

    for (; g_ascii_isupper(*reference) && column <= MAX_SHEET_COLUMNS; reference++)
        column = column * 26 + (*reference - 'A' + 1);
    return column;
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

static void end_cell(Conversion *sheet, Xml *xml)
{
    const char *stored = sheet->value.text->str;

    sheet->has_formula |= sheet->is_formula;
    sheet->has_result |= sheet->is_formula && strcmp(stored, "0") != 0;
    if (sheet->is_formula && !*stored && strcmp(sheet->type, "str") != 0)
        xml_stop(xml, "the formula in row %ld, column %ld has no stored value; %s", sheet->row, sheet->column,
                 CALCULATE);
    if (!*stored)
        return;

    for (; sheet->written_column < sheet->column; sheet->written_column++)
        g_string_append_c(sheet->csv, ',');
    write_value(sheet, xml, stored);
    if (sheet->csv->len > MAX_UNPACKED_BYTES)
        xml_stop(xml, "its cells hold more than %d GiB of text", MAX_UNPACKED_BYTES >> 30);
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
    else if (strcmp(name, "sheetData") == 0)
        end_data(sheet, xml);
    else
        rich_text_close(&sheet->value, xml, name, text);
}

GBytes *sheet_as_csv(Package *package, const char *part, const SheetBasis *basis)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    Conversion sheet = {basis, csv, .value.text = value};

    if (!package_parse(package, part, (XmlHandlers){open_element, close_element}, &sheet))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&csv));
}
