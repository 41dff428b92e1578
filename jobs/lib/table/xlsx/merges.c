#include "jobs/lib/table/xlsx/merges.h"

struct Merges {
    GTree *last_rows; /* by the top cell's key */
    GArray *latest;   /* of Merge, by column */
};

static void *cell_key(long column, long row)
{
    return GSIZE_TO_POINTER((size_t)row << 16 | (size_t)column);
}

static int compare_keys(const void *a, const void *b)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) - (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

Merges *merges_new(void)
{
    Merges *merges = g_new(Merges, 1);

    *merges = (Merges){g_tree_new(compare_keys), g_array_new(FALSE, TRUE, sizeof(Merge))};
    g_array_set_size(merges->latest, 1);
    return merges;
}

void merges_add(Merges *merges, long column, long first_row, long last_row)
{
    if (last_row <= first_row)
        return;
    g_tree_insert(merges->last_rows, cell_key(column, first_row), GSIZE_TO_POINTER(last_row));
    if (column > merges_last_column(merges))
        g_array_set_size(merges->latest, (guint)column + 1);
}

long merges_last_column(const Merges *merges)
{
    return (long)merges->latest->len - 1;
}

void merges_note_value(Merges *merges, long column, long row, size_t start, size_t length)
{
    const long last_row = (long)GPOINTER_TO_SIZE(g_tree_lookup(merges->last_rows, cell_key(column, row)));

    if (last_row)
        g_array_index(merges->latest, Merge, column) = (Merge){last_row, start, length};
}

const Merge *merges_covering(const Merges *merges, long column, long row)
{
    const Merge *merge =
        column <= merges_last_column(merges) ? &g_array_index(merges->latest, Merge, column) : NULL;

    return merge && row <= merge->last_row ? merge : NULL;
}

void merges_rewind(Merges *merges)
{
    for (guint column = 0; column < merges->latest->len; column++)
        g_array_index(merges->latest, Merge, column) = (Merge){0};
}

void merges_free(Merges *merges)
{
    if (!merges)
        return;
    g_tree_unref(merges->last_rows);
    g_array_unref(merges->latest);
    g_free(merges);
}
