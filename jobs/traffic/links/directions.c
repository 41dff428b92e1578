/* Some files give a two-way street one row, and others, as OSMnx's, a row each way. Both flag it alike. */
#include "jobs/traffic/links/links.h"

/* The share by which the lengths of one street's two rows may differ. */
static const double LENGTH_TOLERANCE = 0.01;

/* Equal ids are one text, as links_add() keeps them, so their addresses order them. */
static uintptr_t lower_end(const Link *link)
{
    return MIN((uintptr_t)link->from, (uintptr_t)link->to);
}

static uintptr_t upper_end(const Link *link)
{
    return MAX((uintptr_t)link->from, (uintptr_t)link->to);
}

static int compare_ends_then_length(const void *first, const void *second)
{
    const Link *a = *(Link *const *)first;
    const Link *b = *(Link *const *)second;

    if (lower_end(a) != lower_end(b))
        return lower_end(a) < lower_end(b) ? -1 : 1;
    if (upper_end(a) != upper_end(b))
        return upper_end(a) < upper_end(b) ? -1 : 1;
    return (a->length > b->length) - (a->length < b->length);
}

static bool are_alike(const Link *shorter, const Link *longer, bool by_length)
{
    return lower_end(shorter) == lower_end(longer) && upper_end(shorter) == upper_end(longer) &&
           (!by_length || longer->length <= shorter->length * (1 + LENGTH_TOLERANCE));
}

/* Makes each of the sorted links one way if another is its way back, and otherwise two-way. Gives the number
 * of the former. */
static guint pair_up(const GPtrArray *sorted, bool by_length)
{
    Link **links = (Link **)sorted->pdata;
    guint paired = 0;

    for (guint start = 0, end; start < sorted->len; start = end) {
        bool has_way_back = false;

        for (end = start + 1; end < sorted->len && are_alike(links[end - 1], links[end], by_length); end++)
            has_way_back |= links[end]->from == links[start]->to;
        for (guint i = start; i < end; i++)
            links[i]->direction = has_way_back ? ONE_WAY : TWO_WAY;
        paired += has_way_back ? end - start : 0;
    }
    return paired;
}

void links_settle_directions(Links *links)
{
    g_autoptr(GPtrArray) flagged = g_ptr_array_new();

    for (guint i = 0; i < links->rows->len; i++) {
        Link *link = &g_array_index(links->rows, Link, i);

        if (link->direction == UNMARKED)
            link->direction = links->marks_one_ways ? TWO_WAY_UNLESS_LISTED : ONE_WAY;
        if (link->direction != TWO_WAY_UNLESS_LISTED)
            continue;
        g_ptr_array_add(flagged, link);
        if (links->is_osm)
            link->lanes /= 2;
    }
    g_ptr_array_sort(flagged, compare_ends_then_length);

    /* Where most streets have one row, two rows of different lengths are two streets, as a road and its
     * crescent are. */
    if (pair_up(flagged, false) <= flagged->len / 2)
        pair_up(flagged, true);
}
