#include "server/export/thinning.h"

#include <math.h>

typedef struct Extremes {
    Cursor *cursor;
    double lowest;
    double highest;
    int64_t rows[2];
} Extremes;

static bool observe(Extremes *extremes, int64_t row, Error *err)
{
    Cell cell;

    if (!cursor_read(extremes->cursor, row, &cell, err))
        return false;
    if (cell.missing)
        return true;

    const double value = cell_number(cell);
    if (value < extremes->lowest) {
        extremes->lowest = value;
        extremes->rows[0] = row;
    }
    if (value > extremes->highest) {
        extremes->highest = value;
        extremes->rows[1] = row;
    }
    return true;
}

/* Every set of that many rows is as likely as any other (Knuth's Algorithm S). Rows taken by any rule, even
 * one from each stretch, would fall in with a lattice's period and draw stripes that are not there. */
static GArray *sample_rows(Selection *selection, Window window, int64_t wanted, Error *err)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t row = window.first;

    for (int64_t left = window.count; left > 0; left--, row++) {
        if (!selection_seek(selection, &row, err))
            return NULL;
        if (g_rand_double(random) * (double)left < (double)(wanted - kept->len))
            g_array_append_val(kept, row);
    }
    return g_steal_pointer(&kept);
}

/* Keeps some of the stretch that starts at *row, and leaves *row just past its end. */
static bool thin_stretch(Selection *selection, GArray *numeric, int64_t *row, int64_t length, GArray *kept,
                         Error *err)
{
    Extremes *columns = (Extremes *)numeric->data;

    if (!selection_seek(selection, row, err))
        return false;
    for (guint i = 0; i < numeric->len; i++)
        columns[i] = (Extremes){columns[i].cursor, INFINITY, -INFINITY, {*row, *row}};

    for (int64_t seen = 0; seen < length; seen++, ++*row) {
        if (!selection_seek(selection, row, err))
            return false;
        for (guint i = 0; i < numeric->len; i++) {
            if (!observe(&columns[i], *row, err))
                return false;
        }
    }
    for (guint i = 0; i < numeric->len; i++)
        g_array_append_vals(kept, columns[i].rows, 2);
    return true;
}

static int ascending(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;

    return (left > right) - (left < right);
}

static void sort_without_repeats(GArray *rows)
{
    int64_t *values = (int64_t *)rows->data;
    guint length = 0;

    g_array_sort(rows, ascending);
    for (guint i = 0; i < rows->len; i++) {
        if (length == 0 || values[i] != values[length - 1])
            values[length++] = values[i];
    }
    g_array_set_size(rows, length);
}

GArray *thin_rows(Selection *selection, Window window, Cursor *cursors, size_t columns, int64_t points,
                  Error *err)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) numeric = g_array_new(FALSE, FALSE, sizeof(Extremes));
    int64_t row = window.first;

    for (size_t i = 0; i < columns; i++) {
        const Extremes extremes = {.cursor = &cursors[i]};

        if (cursor_is_numeric(&cursors[i]))
            g_array_append_val(numeric, extremes);
    }

    if (numeric->len == 0)
        return sample_rows(selection, window, points, err);

    const int64_t stretches = MAX((points - 2) / (2 * (int64_t)numeric->len), 1);
    for (int64_t index = 0; index < stretches; index++) {
        const int64_t length = window.count * (index + 1) / stretches - window.count * index / stretches;

        if (!thin_stretch(selection, numeric, &row, length, kept, err))
            return NULL;
    }

    const int64_t ends[] = {window.first, row - 1};
    g_array_append_vals(kept, ends, 2);
    sort_without_repeats(kept);
    return g_steal_pointer(&kept);
}
