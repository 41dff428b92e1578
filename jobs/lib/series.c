#include "jobs/lib/series.h"

struct Series {
    const char *name;
    size_t rows;
    GArray *columns;
    GPtrArray *memory;
};

static void *own(Series *series, void *memory)
{
    g_ptr_array_add(series->memory, memory);
    return memory;
}

Series *series_begin(const char *name, size_t rows)
{
    Series *series = g_new(Series, 1);

    *series = (Series){name, rows, g_array_new(FALSE, FALSE, sizeof(Column)),
                       g_ptr_array_new_with_free_func(g_free)};
    return series;
}

static void *add_column(Series *series, const char *name, ColumnType type, size_t size, bool nullable)
{
    void *values = own(series, g_malloc0_n(series->rows, size));
    const Column column = {own(series, g_strdup(name)), type, values,
                           nullable ? own(series, g_new(bool, series->rows)) : NULL};

    g_array_append_val(series->columns, column);
    return values;
}

double *series_reals(Series *series, const char *name)
{
    return add_column(series, name, COLUMN_REAL, sizeof(double), false);
}

double *series_reals_or_null(Series *series, const char *name)
{
    return add_column(series, name, COLUMN_REAL, sizeof(double), true);
}

int64_t *series_integers(Series *series, const char *name)
{
    return add_column(series, name, COLUMN_INTEGER, sizeof(int64_t), false);
}

const char **series_texts(Series *series, const char *name)
{
    return add_column(series, name, COLUMN_TEXT, sizeof(char *), false);
}

Estimates series_estimates(Series *series, const char *name)
{
    g_autofree char *twin = g_strconcat(name, "_stderr", NULL);
    double *values = series_reals(series, name);

    return (Estimates){values, series_reals_or_null(series, twin)};
}

void series_free(Series *series)
{
    g_array_unref(series->columns);
    g_ptr_array_unref(series->memory);
    g_free(series);
}

bool series_end(Series *series, Sink *out, Error *err)
{
    const Column *columns = (const Column *)series->columns->data;

    for (guint i = 0; i < series->columns->len; i++) {
        for (size_t row = 0; columns[i].missing && row < series->rows; row++)
            ((bool *)columns[i].missing)[row] = isnan(((const double *)columns[i].values)[row]);
    }

    const bool sent = sink_series(out, series->name, columns, series->columns->len, series->rows, err);
    series_free(series);
    return sent;
}
