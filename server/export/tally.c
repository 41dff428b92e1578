#include "server/export/tally.h"

#include <math.h>
#include <string.h>

#include "base/json.h"

/* Bounds the memory that long texts can take. */
enum {
    MAX_VALUE_BYTES = 16 << 20
};

typedef struct Tally {
    Selection *selection;
    Cursor by;
    Cursor weight; /* with no name when rows are counted */
    json_t *values;
    GArray *totals; /* of double */

    GHashTable *places; /* in `totals`, plus one, by the bytes of a distinct value */
    size_t value_bytes;

    double least; /* for bins */
    double greatest;
    double width;
} Tally;

typedef bool (*Visitor)(Tally *tally, Cell cell, double weight, Error *err);

static bool visit_rows(Tally *tally, Visitor visit, Error *err)
{
    for (int64_t row = 0; selection_seek(tally->selection, &row, err); row++) {
        Cell weight = {.type = COLUMN_REAL, .real = 1};
        Cell cell;

        if (row >= tally->selection->series.rows)
            return true;
        if (!cursor_read(&tally->by, row, &cell, err) ||
            (tally->weight.name && !cursor_read(&tally->weight, row, &weight, err)))
            return false;
        if (!cell.missing && !weight.missing && !visit(tally, cell, cell_number(weight), err))
            return false;
    }
    return false;
}

/* Distinct values */

/* Points into the cell. */
static GBytes *bytes_of(Cell *cell)
{
    if (cell->type == COLUMN_TEXT)
        return g_bytes_new_static(cell->text, strlen(cell->text));
    if (cell->type == COLUMN_FLAG)
        return g_bytes_new_static(&cell->flag, sizeof cell->flag);
    if (cell->type == COLUMN_REAL && cell->real == 0)
        cell->real = 0; /* and not -0 */
    return g_bytes_new_static(&cell->integer, sizeof cell->integer);
}

static json_t *json_of_cell(Cell cell)
{
    if (cell.type == COLUMN_TEXT)
        return json_valid_string(cell.text);
    if (cell.type == COLUMN_FLAG)
        return json_boolean(cell.flag);
    return cell.type == COLUMN_REAL ? json_real(cell.real) : json_integer(cell.integer);
}

static bool add_to_value(Tally *tally, Cell cell, double weight, Error *err)
{
    g_autoptr(GBytes) key = bytes_of(&cell);
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(tally->places, key));

    if (place) {
        g_array_index(tally->totals, double, place - 1) += weight;
        return true;
    }

    tally->value_bytes += g_bytes_get_size(key);
    if (tally->totals->len == MAX_TALLY_VALUES || tally->value_bytes > MAX_VALUE_BYTES)
        return fail(
            err, ERROR_INVALID,
            "column \"%s\" has over %d distinct values, or over %d MiB of them; numbers can go in bins",
            tally->by.name, MAX_TALLY_VALUES, MAX_VALUE_BYTES >> 20);
    json_array_append_new(tally->values, json_of_cell(cell));
    g_array_append_val(tally->totals, weight);
    g_hash_table_insert(tally->places, g_bytes_new(g_bytes_get_data(key, NULL), g_bytes_get_size(key)),
                        GUINT_TO_POINTER(tally->totals->len));
    return true;
}

/* Bins */

static bool widen_range(Tally *tally, Cell cell, double weight G_GNUC_UNUSED, Error *err G_GNUC_UNUSED)
{
    tally->least = fmin(tally->least, cell_number(cell));
    tally->greatest = fmax(tally->greatest, cell_number(cell));
    return true;
}

static bool add_to_bin(Tally *tally, Cell cell, double weight, Error *err G_GNUC_UNUSED)
{
    const double bin = tally->width > 0 ? (cell_number(cell) - tally->least) / tally->width : 0;

    g_array_index(tally->totals, double, (guint)fmin(bin, tally->totals->len - 1)) += weight;
    return true;
}

static bool fill_bins(Tally *tally, int64_t bins, Error *err)
{
    if (!visit_rows(tally, widen_range, err))
        return false;
    if (tally->least > tally->greatest)
        return true;

    tally->width = (tally->greatest - tally->least) / (double)bins;
    g_array_set_size(tally->totals, tally->width > 0 ? (guint)bins : 1);
    for (guint bin = 0; bin < tally->totals->len; bin++)
        json_array_append_new(tally->values, json_real_or_null(tally->least + bin * tally->width));
    return visit_rows(tally, add_to_bin, err);
}

/* The whole */

static void tally_clear(Tally *tally)
{
    cursor_rest(&tally->by);
    cursor_rest(&tally->weight);
    json_decref(tally->values);
    g_array_unref(tally->totals);
    g_hash_table_unref(tally->places);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

static bool find_columns(Tally *tally, const TallyQuery *query, Error *err)
{
    if (!query->by)
        return fail(err, ERROR_SYNTAX, "a tally needs by=COLUMN");
    if (!selection_find(tally->selection, query->by, &tally->by, err) ||
        (query->weight && !selection_find(tally->selection, query->weight, &tally->weight, err)))
        return false;
    if (query->bins && !cursor_is_numeric(&tally->by))
        return fail(err, ERROR_SYNTAX, "bins need numbers, and column \"%s\" has none", query->by);
    if (query->weight && !cursor_is_numeric(&tally->weight))
        return fail(err, ERROR_SYNTAX, "a weight is a number, and column \"%s\" has none", query->weight);
    return true;
}

json_t *tally_rows(Selection *selection, const TallyQuery *query, Error *err)
{
    g_auto(Tally) tally = {
        .selection = selection,
        .values = json_array(),
        .totals = g_array_new(FALSE, TRUE, sizeof(double)),
        .places = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .least = INFINITY,
        .greatest = -INFINITY,
    };

    if (!find_columns(&tally, query, err) ||
        !(query->bins ? fill_bins(&tally, query->bins, err) : visit_rows(&tally, add_to_value, err)))
        return NULL;
    return json_pack("{s:O, s:o, s:o}", "values", tally.values, "totals",
                     json_real_array((double *)tally.totals->data, tally.totals->len), "width",
                     query->bins ? json_real_or_null(tally.width) : json_null());
}
