#include "jobs/basket/input/surface_table.h"

#include <math.h>

#include "jobs/lib/market/market_table.h"
#include "jobs/lib/market/tenor.h"
#include "jobs/lib/table/rate.h"

enum {
    MAX_SURFACE_YEARS = 100,
    MAX_ROWS = MAX_AXIS * MAX_AXIS
};

#define LEAST_QUOTE 0.0001

/* The long form's columns. Only quotes have the last two. */
enum {
    TIME,
    SPOT,
    VOLATILITY,
    BID,
    ASK,
    LONG_COLUMNS
};

typedef struct Reader {
    Table *table;
    bool implied;
    const char *axis; /* "spot" or "strike" */
    guint32 today;
    GArray *nodes;
    TimeUnit unit;
    bool header_has_other_unit; /* as "Term (months)" has */
    bool scale_is_clear;        /* some volatility has a % sign, or can only be a fraction */
    size_t one_sided;
    size_t paired_row;  /* the last whose volatility is the mean of its bid and ask */
    size_t outside_row; /* the last whose volatility is not between them */
} Reader;

static void read_time_header(Reader *reader, size_t column)
{
    reader->unit = time_unit_of(reader->table, column);
    reader->header_has_other_unit = g_regex_match_simple(
        "days|weeks|months|\\b(day|week|month)\\b", table_header(reader->table, column), G_REGEX_CASELESS, 0);
}

static bool read_time(Reader *reader, size_t column, double *time)
{
    if (reader->header_has_other_unit && !isnan(number_reading(table_peek(reader->table, column))))
        return table_refuse(
            reader->table, column,
            "a bare number is in years, and the header says otherwise; write a tenor such as 30D "
            "or 6M");
    if (!table_dated_time(reader->table, column, reader->today, 0, MAX_SURFACE_YEARS, time))
        return false;
    time_unit_note_cell(&reader->unit, reader->table, column, *time);
    return *time > 0 || !reader->implied ||
           table_refuse(reader->table, column, "a quote's time must be above 0");
}

static bool read_volatility(const Reader *reader, size_t column, double *volatility)
{
    if (!table_fraction(reader->table, column, 0, INFINITY, volatility))
        return false;
    return !(*volatility > MAX_VOLATILITY) ||
           table_refuse(reader->table, column,
                        "must be at most %d, got %.15g; write a percentage with its %% sign", MAX_VOLATILITY,
                        *volatility);
}

static void add_node(Reader *reader, size_t column, SurfaceNode node)
{
    reader->scale_is_clear |=
        node.volatility <= MOST_BARE_VOLATILITY || table_has_percent_sign(reader->table, column);
    if (node.volatility < LEAST_QUOTE && reader->implied)
        table_refuse(reader->table, column,
                     "an implied volatility must be at least %g; leave a missing quote blank", LEAST_QUOTE);
    else
        g_array_append_val(reader->nodes, node);
}

/* A blank is a hole in a grid, but only a strike without a quote. */
static void read_node(Reader *reader, size_t column, double time, double spot)
{
    SurfaceNode node = {time, spot, NAN, .row = table_row(reader->table)};

    if (!read_volatility(reader, column, &node.volatility))
        return;
    if (!isnan(node.volatility))
        add_node(reader, column, node);
    else if (!reader->implied)
        table_refuse(reader->table, column, "has no volatility; a surface must be a full grid");
}

static void read_pair(Reader *reader, double time, double strike)
{
    double bid = NAN;
    double ask = NAN;

    if (!read_volatility(reader, BID, &bid) || !read_volatility(reader, ASK, &ask))
        return;
    if (isnan(bid) || isnan(ask)) {
        reader->one_sided += isnan(bid) != isnan(ask);
    } else if (bid > ask) {
        table_refuse(reader->table, BID, "is above the ask, %.15g", ask);
    } else {
        reader->paired_row = table_row(reader->table);
        add_node(reader, ASK,
                 (SurfaceNode){time, strike, (bid + ask) / 2, (ask - bid) / 2, .row = reader->paired_row});
    }
}

/* Beside a volatility, a bid and an ask are as often prices. They are then not read, but they show what the
 * same columns hold in rows without one. */
static void compare_with_pair(Reader *reader)
{
    const Readings volatility = number_readings(table_peek(reader->table, VOLATILITY));
    const Readings bid = number_readings(table_peek(reader->table, BID));
    const Readings ask = number_readings(table_peek(reader->table, ASK));

    for (Convention mark = DECIMAL_POINT; mark <= DECIMAL_COMMA; mark++) {
        if (volatility.valid[mark] && bid.valid[mark] && ask.valid[mark] &&
            (volatility.value[mark] < bid.value[mark] || volatility.value[mark] > ask.value[mark]))
            reader->outside_row = table_row(reader->table);
    }
}

static void read_long_form(Reader *reader)
{
    Table *table = reader->table;

    read_time_header(reader, TIME);
    while (table_next(table)) {
        double time = 0;
        double spot = 0;

        table_apply_rules(table);
        if (!read_time(reader, TIME, &time) || !table_number(table, SPOT, &spot))
            continue;
        if (spot <= 0)
            table_refuse(table, SPOT, "must be above 0");
        else if (reader->implied && table_blank(table, VOLATILITY))
            read_pair(reader, time, spot);
        else
            read_node(reader, VOLATILITY, time, spot);
        if (reader->implied)
            compare_with_pair(reader);
    }
    if (reader->paired_row > 0 && reader->outside_row > 0)
        table_refuse_at(
            table, reader->paired_row, TABLE_WHOLE_ROW,
            "has only a bid and an ask, but in row %zu those do not enclose the volatility, so they may be "
            "prices; give this row a volatility, or remove it",
            reader->outside_row);
}

/* The columns of a matrix. */
typedef struct Matrix {
    size_t times;
    size_t count;
    size_t *columns;
    double *spots;
} Matrix;

static bool add_spot_column(const Reader *reader, Matrix *matrix, size_t column, double spot)
{
    if (spot <= 0)
        return table_refuse_at(reader->table, 0, column, "a %s must be above 0", reader->axis);
    if (matrix->count == MAX_AXIS && !reader->implied)
        return table_refuse_at(reader->table, 0, TABLE_WHOLE_ROW, "has more than %d %ss", MAX_AXIS,
                               reader->axis);
    for (size_t i = 0; i < matrix->count; i++) {
        if (matrix->spots[i] == spot)
            return table_refuse_at(reader->table, 0, column, "repeats the %s %.15g", reader->axis, spot);
    }
    matrix->columns[matrix->count] = column;
    matrix->spots[matrix->count++] = spot;
    return true;
}

static bool names_times(const char *header)
{
    g_autofree char *key = table_name_key(header);

    return g_regex_match_simple("^(time|expir|maturit|tenor|term)(?!.*date)", key, 0, 0);
}

/* Beside a column that says that it has the times, one such as "Remarks" is ignored. A header with a digit
 * may be a mistyped spot, and "ATM" a spot left out, so those never are. */
static bool is_aside(const Reader *reader, size_t column)
{
    const char *header = table_header(reader->table, column);

    if (names_times(header) ||
        g_regex_match_simple("\\p{N}|^(atmf?|nan|inf|n/a|#.*)$", header, G_REGEX_CASELESS, 0))
        return false;
    for (size_t other = 0; other < table_width(reader->table); other++) {
        if (names_times(table_header(reader->table, other)))
            return true;
    }
    return false;
}

static bool set_time_column(const Reader *reader, Matrix *matrix, size_t column)
{
    const char *header = table_header(reader->table, column);
    double years;

    if (tenor_parse(header, &years))
        return table_refuse_at(
            reader->table, 0, column,
            "is a time, but a matrix has its times down a column and its %ss across the top", reader->axis);
    if (matrix->times != TABLE_WHOLE_ROW)
        return table_refuse_at(
            reader->table, 0, column,
            "is not a %s, and nor is \"%.40s\"; give the columns time, %s and volatility, or "
            "a matrix with one column of times and a %s above each of the others",
            reader->axis, table_header(reader->table, matrix->times), reader->axis, reader->axis);
    matrix->times = column;
    return true;
}

static bool bind_matrix(const Reader *reader, Matrix *matrix)
{
    for (size_t column = 0; column < table_width(reader->table); column++) {
        double spot;
        const bool bound = table_header_number(reader->table, column, &spot)
                               ? add_spot_column(reader, matrix, column, spot)
                               : is_aside(reader, column) || set_time_column(reader, matrix, column);
        if (!bound)
            return false;
    }
    if (matrix->times == TABLE_WHOLE_ROW || matrix->count == 0)
        return table_refuse_at(reader->table, 0, TABLE_WHOLE_ROW,
                               "needs the columns time, %s and volatility; or, as a matrix, a column of "
                               "times and a column for each %s",
                               reader->axis, reader->axis);
    return true;
}

/* An empty column is a margin, but values with no header may be those of a spot left out. */
static void check_margins(const Reader *reader, const Matrix *matrix)
{
    Table *table = reader->table;

    for (size_t column = 0; column < table_width(table); column++) {
        if (column != matrix->times && !*table_header(table, column) && !table_blank(table, column))
            table_refuse(table, TABLE_WHOLE_ROW, "cell %zu has a value, but no %s above it", column + 1,
                         reader->axis);
    }
}

static void read_matrix(Reader *reader)
{
    g_autofree size_t *columns = g_new(size_t, table_width(reader->table));
    g_autofree double *spots = g_new(double, table_width(reader->table));
    Matrix matrix = {TABLE_WHOLE_ROW, 0, columns, spots};

    if (!bind_matrix(reader, &matrix))
        return;
    read_time_header(reader, matrix.times);
    while (reader->nodes->len <= MAX_ROWS && table_next(reader->table)) {
        double time = 0;

        table_apply_rules(reader->table);
        check_margins(reader, &matrix);
        if (!read_time(reader, matrix.times, &time))
            continue;
        for (size_t i = 0; i < matrix.count; i++)
            read_node(reader, matrix.columns[i], time, matrix.spots[i]);
    }
}

static int by_time_then_spot(const void *a, const void *b)
{
    const SurfaceNode *left = a;
    const SurfaceNode *right = b;

    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->spot > right->spot) - (left->spot < right->spot);
}

static bool refuse_hole(const Reader *reader, const SurfaceNode *present, double time)
{
    return table_refuse_at(reader->table, present->row, TABLE_WHOLE_ROW,
                           "has the %s %.15g, which is missing at time %.15g; a surface must be a full grid",
                           reader->axis, present->spot, time);
}

static bool check_repeats(const Reader *reader)
{
    const SurfaceNode *nodes = (SurfaceNode *)reader->nodes->data;

    for (uint i = 1; i < reader->nodes->len; i++) {
        if (by_time_then_spot(&nodes[i - 1], &nodes[i]) == 0)
            return table_refuse_at(reader->table, nodes[i].row, TABLE_WHOLE_ROW,
                                   "repeats the node of row %zu, at time %.15g and %s %.15g",
                                   nodes[i - 1].row, nodes[i].time, reader->axis, nodes[i].spot);
    }
    return true;
}

/* Each time must have the spots of the first. */
static bool check_grid(const Reader *reader, uint *spots)
{
    const SurfaceNode *nodes = (SurfaceNode *)reader->nodes->data;
    const uint count = reader->nodes->len;
    uint width = 1;

    while (width < count && nodes[width].time == nodes[0].time)
        width++;
    for (uint start = width; start < count; start += width) {
        for (uint i = 0; i <= width; i++) {
            const bool has_more = start + i < count && nodes[start + i].time == nodes[start].time;

            if (has_more && (i == width || nodes[start + i].spot < nodes[i].spot))
                return refuse_hole(reader, &nodes[start + i], nodes[0].time);
            if (i < width && (!has_more || nodes[start + i].spot > nodes[i].spot))
                return refuse_hole(reader, &nodes[i], nodes[start].time);
        }
    }

    *spots = width;
    if (width > MAX_AXIS || count / width > MAX_AXIS)
        return table_refuse_at(reader->table, 0, TABLE_WHOLE_ROW,
                               "has %u times and %u %ss; the most is %d of each", count / width, width,
                               reader->axis, MAX_AXIS);
    return true;
}

static bool check_scale(const Reader *reader)
{
    if (reader->scale_is_clear || reader->nodes->len == 0)
        return true;

    const SurfaceNode *first = &g_array_index(reader->nodes, SurfaceNode, 0);
    return table_refuse_at(
        reader->table, first->row, TABLE_WHOLE_ROW,
        "every volatility is above %g, so they may be percentages; write this one as %g%% or as "
        "%g%%, and the others likewise",
        MOST_BARE_VOLATILITY, first->volatility, 100 * first->volatility);
}

static bool check_quote_count(const Reader *reader)
{
    if (reader->nodes->len > MAX_QUOTES)
        return table_refuse_at(reader->table, 0, TABLE_WHOLE_ROW, "has more than %d quotes", MAX_QUOTES);
    return reader->nodes->len > 0 ||
           table_refuse_at(reader->table, 0, TABLE_WHOLE_ROW,
                           "has no quotes; give each a volatility, or both a bid and an ask");
}

static const char *const time_aliases[] = {"expiry",      "maturity",      "tenor", "term",
                                           "expiry_date", "maturity_date", NULL};
static const char *const quote_aliases[] = {"vol", "iv", "implied_vol", "implied_volatility", NULL};

/* A matrix may have a bid beside it, or "Vol" in its corner, but then it has no column of strikes. */
static bool is_long_form(Spec *spec, const json_t *value, const char *pointer)
{
    static const TableColumn columns[] = {{.name = "volatility"},
                                          {.name = "strike"},
                                          {.name = "vol", .aliases = quote_aliases + 1},
                                          {.name = "bid"},
                                          {.name = "ask"}};
    const TableLayout layout = {.columns = columns, .count = G_N_ELEMENTS(columns)};
    g_auto(Error) met_again_later = {0};
    g_autoptr(Table) table = table_open(spec, value, pointer, &layout, &met_again_later);

    return !table || table_has(table, 0) ||
           (table_has(table, 1) && (table_has(table, 2) || table_has(table, 3) || table_has(table, 4)));
}

/* `spots` is NULL for quotes. */
static GArray *read_surface(const Draft *draft, const json_t *value, const char *pointer, uint *spots,
                            size_t *one_sided)
{
    const bool implied = spots == NULL;
    const char *axis = implied ? "strike" : "spot";
    const TableColumn columns[LONG_COLUMNS] = {{.name = "time", .required = true, .aliases = time_aliases},
                                               {.name = axis, .required = true},
                                               {.name = "volatility",
                                                .required = !implied,
                                                .aliases = implied ? quote_aliases : NULL,
                                                .has_stand_in = true},
                                               {.name = "bid", .has_stand_in = true},
                                               {.name = "ask", .has_stand_in = true}};
    const TableLayout long_form = {
        .columns = columns, .count = implied ? LONG_COLUMNS : BID, .max_rows = MAX_ROWS};
    const TableLayout matrix = {.max_rows = implied ? MAX_QUOTES : MAX_AXIS};
    const bool is_long = is_long_form(draft->spec, value, pointer);
    g_autoptr(Table) table =
        market_table_open(draft->spec, value, pointer, is_long ? long_form : matrix, draft->err);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(SurfaceNode));
    Reader reader = {table, implied, axis, draft->today, .nodes = nodes};

    if (!table)
        return NULL;
    if (is_long)
        read_long_form(&reader);
    else
        read_matrix(&reader);
    time_unit_check(&reader.unit, draft_longest_maturity(draft), table);
    if (!table_finish(table))
        return NULL;

    g_array_sort(nodes, by_time_then_spot);
    *one_sided = reader.one_sided;
    if (!check_repeats(&reader) || !check_scale(&reader))
        return NULL;
    return (implied ? check_quote_count(&reader) : check_grid(&reader, spots)) ? g_steal_pointer(&nodes)
                                                                               : NULL;
}

GArray *basket_read_grid(const Draft *draft, const json_t *value, const char *pointer, uint *spots)
{
    size_t none;

    return read_surface(draft, value, pointer, spots, &none);
}

GArray *basket_read_quotes(const Draft *draft, const json_t *value, const char *pointer, size_t *one_sided)
{
    return read_surface(draft, value, pointer, NULL, one_sided);
}
