/* Node ids are text, but the tools that save them take them for numbers. If one node came to have two
 * spellings, or two nodes one, the network would silently be another. */
#include <math.h>
#include <string.h>

#include "jobs/traffic/links.h"

/* From here a spreadsheet saves a whole number as 1.23457E+11, without its last digits. */
static const double LEAST_ROUNDED_ID = 1e11;

enum {
    STARTS_LINKS = 1,
    ENDS_LINKS = 2
};

static bool is_scientific(const char *id)
{
    return strchr(id, '+') &&
           g_regex_match_simple("^-?[0-9]([.,][0-9]+)?[eE]\\+[0-9]{2}$", id, G_REGEX_RAW, 0);
}

/* "12.0" is "12". */
static char *without_zero_fraction(const char *id)
{
    const char *digits = id + (*id == '-');
    const char *point = digits + strspn(digits, G_CSET_DIGITS);
    const bool has_one =
        point > digits && g_str_has_prefix(point, ".0") && !point[1 + strspn(point + 1, "0")];

    return has_one ? g_strndup(id, (size_t)(point - id)) : g_strdup(id);
}

char *node_id_read(Table *table, size_t column)
{
    const char *id = NULL;

    if (!table_text(table, column, &id) || !id)
        return NULL;
    if (!is_scientific(id))
        return without_zero_fraction(id);

    /* R writes 100000 as 1e+05, and loses nothing. */
    const double number = g_ascii_strtod(id, NULL);
    if (!strpbrk(id, "E,") && fabs(number) < LEAST_ROUNDED_ID && number == floor(number))
        return g_strdup_printf("%.0f", number);
    table_refuse(table, column,
                 "\"%.40s\" has been rounded, so several nodes may share it; save the ids as text, with all "
                 "their digits",
                 id);
    return NULL;
}

static void add_role(GHashTable *roles, const char *id, unsigned role)
{
    const unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(roles, id));

    g_hash_table_insert(roles, (char *)id, GUINT_TO_POINTER(earlier | role));
}

/* The id without its leading zeros, if that is another that stands only in the other column. */
static const char *unpadded_twin(GHashTable *roles, const char *id)
{
    const char *unpadded = id;

    while (unpadded[0] == '0' && g_ascii_isdigit(unpadded[1]))
        unpadded++;
    if (unpadded == id)
        return NULL;

    const unsigned own = GPOINTER_TO_UINT(g_hash_table_lookup(roles, id));
    const unsigned other = GPOINTER_TO_UINT(g_hash_table_lookup(roles, unpadded));
    return other && !(own & other) ? unpadded : NULL;
}

bool node_ids_check(const Links *links, Error *err)
{
    g_autoptr(GHashTable) roles = g_hash_table_new(g_str_hash, g_str_equal);
    const Link *rows = (const Link *)(void *)links->rows->data;

    for (guint i = 0; i < links->rows->len; i++) {
        add_role(roles, rows[i].from, STARTS_LINKS);
        add_role(roles, rows[i].to, ENDS_LINKS);
    }
    for (guint i = 0; i < 2 * links->rows->len; i++) {
        const char *id = i % 2 ? rows[i / 2].to : rows[i / 2].from;
        const char *twin = unpadded_twin(roles, id);

        if (twin)
            return refuse(
                err, LINKS_POINTER,
                "has the node \"%.40s\" in one column and \"%.40s\" in the other, which would not be "
                "joined; write each id in one way",
                id, twin);
    }
    return true;
}
