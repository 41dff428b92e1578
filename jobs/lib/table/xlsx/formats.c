#include "jobs/lib/table/xlsx/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/reading.h"

enum {
    DAYS_FROM_1900_TO_1904 = 1462,
    SECONDS_IN_A_DAY = 86400
};

typedef struct Styles {
    GHashTable *own_formats; /* from a numFmtId to its NumberFormat */
    GRegex *decoration;
    bool in_formats; /* conditional formats and named styles have elements of the same names */
    bool in_cell_styles;
    GByteArray *by_style;
} Styles;

/* ECMA-376, part 1, 18.8.30. */
static NumberFormat built_in_format(long id)
{
    if (id == 9 || id == 10)
        return FORMAT_PERCENT;

    const bool is_date =
        (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
    return is_date ? FORMAT_DATE : FORMAT_PLAIN;
}

static NumberFormat format_of_code(const Styles *styles, const char *whole_code)
{
    g_autofree char *code = g_strndup(whole_code, 255); /* the most that Excel allows */
    g_autofree char *bare = g_regex_replace_literal(styles->decoration, code, -1, 0, "", 0, NULL);

    if (strpbrk(bare, "dDmMyYhHsS"))
        return FORMAT_DATE;
    if (strchr(bare, '%'))
        return FORMAT_PERCENT;
    return strstr(code, "%\"") || strstr(code, "\\%") ? FORMAT_PERCENT_SIGN : FORMAT_PLAIN;
}

static void open_style(Xml *xml, const char *name, void *context)
{
    Styles *styles = context;
    const long id = strtol(xml_attribute(xml, "numFmtId"), NULL, 10);
    void *own;

    styles->in_formats |= strcmp(name, "numFmts") == 0;
    styles->in_cell_styles |= strcmp(name, "cellXfs") == 0;
    if (styles->in_formats && strcmp(name, "numFmt") == 0)
        g_hash_table_insert(styles->own_formats, GINT_TO_POINTER(id),
                            GINT_TO_POINTER(format_of_code(styles, xml_attribute(xml, "formatCode"))));
    if (styles->in_cell_styles && strcmp(name, "xf") == 0) {
        const bool is_own =
            g_hash_table_lookup_extended(styles->own_formats, GINT_TO_POINTER(id), NULL, &own);
        const guint8 format = is_own ? (NumberFormat)GPOINTER_TO_INT(own) : built_in_format(id);

        g_byte_array_append(styles->by_style, &format, 1);
    }
}

static void close_style(Xml *xml G_GNUC_UNUSED, const char *name, char *text G_GNUC_UNUSED, void *context)
{
    Styles *styles = context;

    styles->in_formats &= strcmp(name, "numFmts") != 0;
    styles->in_cell_styles &= strcmp(name, "cellXfs") != 0;
}

bool formats_read(Package *package, const char *part, GByteArray *by_style)
{
    /* Quoted text, a colour or locale in brackets, and an escaped, padding or filling character. */
    g_autoptr(GRegex) decoration = g_regex_new("\"[^\"]*\"|\\[[^]]*]|[\\\\_*].", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) own_formats = g_hash_table_new(NULL, NULL);
    Styles styles = {own_formats, decoration, .by_style = by_style};

    return package_parse(package, part, (XmlHandlers){open_style, close_style}, &styles);
}

/* Three decimals could be thousands, as they may be in a text cell. A fourth leaves one reading. */
static void settle_point(GString *out, size_t start)
{
    const char *point = strchr(out->str + start, '.');

    if (point && strspn(point + 1, "0123456789") == 3)
        g_string_insert_c(out, point + 4 - out->str, '0');
}

void format_number(GString *out, double value, NumberFormat format, bool dates_from_1904)
{
    /* A sum of times may fall a hair short of midnight. */
    const double serial =
        round(value * SECONDS_IN_A_DAY) / SECONDS_IN_A_DAY + (dates_from_1904 ? DAYS_FROM_1900_TO_1904 : 0);
    const size_t start = out->len;
    Date date;

    if (format == FORMAT_DATE && date_of_serial(serial, &date)) {
        g_string_append_printf(out, "%04d-%02d-%02d", date.year, date.month, date.day);
    } else if (format == FORMAT_PERCENT) {
        g_string_append_printf(out, "%.15g%%", 100 * value);
    } else {
        json_write_number(out, value);
        g_string_append(out, format == FORMAT_PERCENT_SIGN ? "%" : "");
    }
    settle_point(out, start);
}
