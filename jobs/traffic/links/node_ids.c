/* Node ids are text, but the tools that save them take them for numbers. If one node came to have two
 * spellings, or two nodes one, the network would silently be another. */
#include <math.h>
#include <string.h>

#include "jobs/traffic/links/links.h"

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

/* The digits after the point, if the id is a decimal number; otherwise NULL. */
static const char *fraction_of(const char *id)
{
    const char *digits = id + (*id == '-');
    const char *point = digits + strspn(digits, G_CSET_DIGITS);
    const bool is_decimal =
        point > digits && *point == '.' && point[1] && !point[1 + strspn(point + 1, G_CSET_DIGITS)];

    return is_decimal ? point + 1 : NULL;
}

static bool has_true_fraction(const char *id)
{
    const char *fraction = fraction_of(id);

    return fraction && fraction[strspn(fraction, "0")];
}

char *node_id_plain(const char *id)
{
    const char *fraction = fraction_of(id);

    return fraction && !has_true_fraction(id) ? g_strndup(id, (size_t)(fraction - 1 - id)) : g_strdup(id);
}

char *node_id_read(Table *table, size_t column)
{
    const char *id = NULL;

    if (!table_text(table, column, &id) || !id)
        return NULL;
    if (!is_scientific(id))
        return g_strdup(id);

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

/* The id without its leading zeros or its .0, if that is another that stands only in the other column. */
static char *twin_of(GHashTable *roles, const char *id)
{
    const char *unpadded = id;

    while (unpadded[0] == '0' && g_ascii_isdigit(unpadded[1]))
        unpadded++;
    if (unpadded == id && !fraction_of(id))
        return NULL;

    g_autofree char *twin = node_id_plain(unpadded);
    const unsigned own = GPOINTER_TO_UINT(g_hash_table_lookup(roles, id));
    const unsigned other = GPOINTER_TO_UINT(g_hash_table_lookup(roles, twin));
    return other && !(own & other) ? g_steal_pointer(&twin) : NULL;
}

static bool check_twins(const Links *links, Error *err)
{
    g_autoptr(GHashTable) roles = g_hash_table_new(g_str_hash, g_str_equal);
    const Link *rows = (const Link *)(void *)links->rows->data;

    for (guint i = 0; i < links->rows->len; i++) {
        add_role(roles, rows[i].from, STARTS_LINKS);
        add_role(roles, rows[i].to, ENDS_LINKS);
    }
    for (guint i = 0; i < 2 * links->rows->len; i++) {
        const char *id = i % 2 ? rows[i / 2].to : rows[i / 2].from;
        g_autofree char *twin = twin_of(roles, id);

        if (twin)
            return refuse(
                err, LINKS_POINTER,
                "has the node \"%.40s\" in one column and \"%.40s\" in the other, which would not be "
                "joined; write each id in one way",
                id, twin);
    }
    return true;
}

static void make_plain(Links *links, const char **id)
{
    g_autofree char *plain = fraction_of(*id) ? node_id_plain(*id) : NULL;

    if (plain)
        *id = g_string_chunk_insert_const(links->texts, plain);
}

bool node_ids_settle(Links *links, Error *err)
{
    Link *rows = (Link *)(void *)links->rows->data;
    bool are_labels = false; /* as 1.0, 1.1 and 1.10 are, rather than whole numbers saved as floats */

    for (guint i = 0; i < links->rows->len; i++)
        are_labels |= has_true_fraction(rows[i].from) || has_true_fraction(rows[i].to);
    for (guint i = 0; i < links->rows->len && !are_labels; i++) {
        make_plain(links, &rows[i].from);
        make_plain(links, &rows[i].to);
    }
    return check_twins(links, err);
}
