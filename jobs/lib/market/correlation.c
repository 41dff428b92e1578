#include "jobs/lib/market/correlation.h"

#include <math.h>
#include <string.h>

#include "jobs/lib/table/table.h"

#define ROUNDING 1e-12

static void fill_uniformly(double correlation, size_t n, double *matrix)
{
    for (size_t i = 0; i < n * n; i++)
        matrix[i] = i / n == i % n ? 1 : correlation;
}

static bool read_rows(const json_t *rows, const char *pointer, Correlated things, double *matrix, Error *err)
{
    const size_t n = things.count;

    if (json_array_size(rows) != n)
        return refuse(err, pointer, "must have %zu rows, one for each %s, got %zu", n, things.noun,
                      json_array_size(rows));
    for (size_t i = 0; i < n; i++) {
        const json_t *row = json_array_get(rows, i);

        if (json_array_size(row) != n)
            return refuse(err, pointer, "the row of %s must have %zu numbers, got %zu", things.names[i], n,
                          json_array_size(row));
        for (size_t j = 0; j < n; j++) {
            if (!json_is_number(json_array_get(row, j)))
                return refuse(err, pointer, "the entry of %s and %s must be a number", things.names[i],
                              things.names[j]);
            matrix[i * n + j] = json_number_value(json_array_get(row, j));
        }
    }
    return true;
}

/* A name's place, or `count` if it has none. An exact match wins over one that ignores case and spacing. */
static size_t place_of(const char *name, Correlated things)
{
    g_autofree char *key = table_name_key(name);
    size_t place = things.count;

    for (size_t i = 0; i < things.count; i++) {
        g_autofree char *candidate = table_name_key(things.names[i]);

        if (strcmp(name, things.names[i]) == 0)
            return i;
        if (strcmp(key, candidate) == 0)
            place = i;
    }
    return place;
}

/* The column that names the rows: of those that are no one's own, the first to start with a name. */
static size_t find_names(const Table *table, Correlated things)
{
    for (size_t column = things.count; column < table_width(table); column++) {
        if (place_of(table_peek(table, column), things) < things.count)
            return column;
    }
    return things.count;
}

static void read_named_row(Table *table, size_t names, Correlated things, bool *seen, double *matrix)
{
    const char *name = "";

    if (!table_text(table, names, &name))
        return;

    const size_t row = place_of(name, things);
    if (row == things.count) {
        table_refuse(table, names, "there is no %s named \"%.40s\"", things.noun, name);
    } else if (seen[row]) {
        table_refuse(table, names, "repeats the row of %.40s", name);
    } else {
        seen[row] = true;
        for (size_t column = 0; column < things.count; column++)
            table_number_in(table, column, -1 - ROUNDING, 1 + ROUNDING, &matrix[row * things.count + column]);
    }
}

static bool read_table(Spec *spec, const json_t *value, const char *pointer, Correlated things,
                       double *matrix, Error *err)
{
    g_autofree TableColumn *columns = g_new(TableColumn, things.count);
    g_autofree bool *seen = g_new0(bool, things.count);
    const TableLayout layout = {.columns = columns, .count = things.count, .max_rows = MAX_FAULTS};
    size_t names = 0;

    for (size_t i = 0; i < things.count; i++)
        columns[i] = (TableColumn){.name = things.names[i], .required = true};
    g_autoptr(Table) table = table_open(spec, value, pointer, &layout, err);
    if (!table)
        return false;
    if (table_width(table) == things.count)
        return refuse(err, pointer, "needs a column that names each row's %s", things.noun);

    while (table_next(table)) {
        names = names ? names : find_names(table, things);
        read_named_row(table, names, things, seen, matrix);
    }
    for (size_t i = 0; i < things.count; i++) {
        if (!seen[i])
            table_refuse_at(table, 0, TABLE_WHOLE_ROW, "has no row for %s %s", things.noun, things.names[i]);
    }
    return table_finish(table);
}

static bool read_matrix(Spec *spec, const json_t *value, const char *pointer, Correlated things,
                        double *matrix, Error *err)
{
    if (!value || json_is_number(value)) {
        fill_uniformly(json_number_value(value), things.count, matrix);
        return true;
    }
    if (json_is_array(json_array_get(value, 0)))
        return read_rows(value, pointer, things, matrix, err);
    return read_table(spec, value, pointer, things, matrix, err);
}

static bool check_entries(const double *matrix, const char *pointer, Correlated things, Error *err)
{
    const size_t n = things.count;
    const size_t faults = error_count(err);

    for (size_t i = 0; i < n; i++) {
        const char *name = things.names[i];

        if (fabs(matrix[i * n + i] - 1) > ROUNDING)
            refuse(err, pointer, "the correlation of %s with itself must be 1, got %.15g", name,
                   matrix[i * n + i]);
        for (size_t j = i + 1; j < n; j++) {
            const double upper = matrix[i * n + j];
            const double lower = matrix[j * n + i];

            if (fabs(upper - lower) > ROUNDING)
                refuse(err, pointer,
                       "must be symmetric, but %s and %s have %.15g one way and %.15g the other", name,
                       things.names[j], upper, lower);
            else if (fabs(upper) > 1)
                refuse(err, pointer, "the correlation of %s and %s must be from -1 to 1, got %.15g", name,
                       things.names[j], upper);
        }
    }
    return error_count(err) == faults;
}

static bool check_factor(const double *matrix, const char *pointer, Correlated things, double *factor,
                         Error *err)
{
    const Factoring outcome = cholesky_factor(matrix, things.count, factor);
    const char *name = things.names[outcome.stuck_row];

    if (!outcome.semidefinite)
        return refuse(err, pointer,
                      "is not positive %s: the correlations of %s %s cannot hold together with those of the "
                      "%ss before it",
                      things.full_rank ? "definite" : "semi-definite", things.noun, name, things.noun);
    if (things.full_rank && outcome.rank < things.count)
        return refuse(err, pointer,
                      "is not positive definite: %s %s is wholly determined by the %ss before it",
                      things.noun, name, things.noun);
    return true;
}

bool correlation_read(Spec *spec, const json_t *value, const char *pointer, Correlated things, double *matrix,
                      double *factor, Error *err)
{
    return read_matrix(spec, value, pointer, things, matrix, err) &&
           check_entries(matrix, pointer, things, err) && check_factor(matrix, pointer, things, factor, err);
}
