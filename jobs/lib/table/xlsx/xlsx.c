#include "jobs/lib/table/xlsx/xlsx.h"

#include <string.h>

#include "jobs/lib/table/xlsx/formats.h"
#include "jobs/lib/table/xlsx/sheet.h"

enum {
    MAX_LIST_BYTES = 400 /* of the sheets' names, in a fault */
};

/* The workbook's own part, being searched for a sheet. */
typedef struct Contents {
    GHashTable *parts;
    const char *wanted; /* or NULL */
    const char *sheet_part;
    GString *names;
    char **next_sheet;
    SheetBasis basis;
} Contents;

bool xlsx_is_archive(GBytes *content)
{
    size_t size;
    const char *data = g_bytes_get_data(content, &size);

    return size >= 4 && memcmp(data, "PK\x03\x04", 4) == 0;
}

static bool is_set(const Xml *xml, const char *attribute)
{
    const char *value = xml_attribute(xml, attribute);

    return strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
}

static bool same_name(const char *a, const char *b)
{
    g_autofree char *folded_a = g_utf8_casefold(a, -1);
    g_autofree char *folded_b = g_utf8_casefold(b, -1);

    return strcmp(folded_a, folded_b) == 0;
}

static void consider_sheet(Contents *contents, const Xml *xml)
{
    const char *name = xml_attribute(xml, "name");
    const char *state = xml_attribute(xml, "state");
    const char *part = g_hash_table_lookup(contents->parts, xml_attribute(xml, "id"));
    const bool fits =
        contents->wanted ? same_name(name, contents->wanted) : !*state || strcmp(state, "visible") == 0;

    if (!part) /* It is only a chart. */
        return;
    if (fits && !contents->sheet_part)
        contents->sheet_part = part;
    else if (fits && !contents->wanted && !*contents->next_sheet)
        *contents->next_sheet = g_strdup(name);
    if (contents->names->len < MAX_LIST_BYTES)
        g_string_append_printf(contents->names, "%s\"%.80s\"", contents->names->len ? ", " : "", name);
}

static void open_element(Xml *xml, const char *name, void *context)
{
    Contents *contents = context;

    if (strcmp(name, "sheet") == 0)
        consider_sheet(contents, xml);
    else if (strcmp(name, "workbookPr") == 0)
        contents->basis.dates_from_1904 |= is_set(xml, "date1904");
    else if (strcmp(name, "calcPr") == 0)
        contents->basis.calculates_on_load = is_set(xml, "fullCalcOnLoad");
}

static GBytes *read_sheet(Package *package, const Contents *contents)
{
    const char *strings_part = g_hash_table_lookup(contents->parts, "sharedStrings");
    const char *styles_part = g_hash_table_lookup(contents->parts, "styles");
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GByteArray) formats = g_byte_array_new();
    SheetBasis basis = contents->basis;

    basis.strings = (SharedStrings){bytes, starts};
    basis.formats = formats;
    if (strings_part && !shared_strings_read(package, strings_part, &basis.strings))
        return NULL;
    if (styles_part && !formats_read(package, styles_part, formats))
        return NULL;
    return sheet_as_csv(package, contents->sheet_part, &basis);
}

GBytes *xlsx_as_csv(GBytes *content, const char *sheet, char **next_sheet, const char *pointer, Error *err)
{
    g_autoptr(Package) package = package_open(content, pointer, err);
    g_autoptr(GHashTable) top = package ? package_relationships(package, "/") : NULL;
    if (!top)
        return NULL;

    const char *workbook = g_hash_table_lookup(top, "officeDocument");
    if (!workbook || !g_str_has_suffix(workbook, ".xml")) {
        refuse(err, pointer, "is not a workbook that can be read; save the table as .xlsx or CSV");
        return NULL;
    }

    g_autoptr(GHashTable) parts = package_relationships(package, workbook);
    g_autoptr(GString) names = g_string_new(NULL);
    Contents contents = {parts, sheet, .names = names, .next_sheet = next_sheet};
    if (!parts || !package_parse(package, workbook, (XmlHandlers){.open = open_element}, &contents))
        return NULL;
    if (contents.sheet_part)
        return read_sheet(package, &contents);

    if (sheet)
        refuse(err, pointer, "has no sheet \"%.80s\"; its sheets are %s", sheet, names->str);
    else
        refuse(err, pointer, "has no worksheet that is not hidden; name one with `sheet`");
    return NULL;
}
