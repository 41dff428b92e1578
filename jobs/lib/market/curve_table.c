#include "jobs/lib/market/curve_table.h"

#include <math.h>

#include "base/json.h"
#include "jobs/lib/market/market_table.h"
#include "jobs/lib/market/tenor.h"

enum {
    TIME,
    RATE
};

/* No market's zero rates lie ten points apart while all are below 20%. */
#define MOST_BARE_SPREAD 0.1
/* Of a bare rate to those that have a % sign. It is midway between its two readings. */
#define MOST_BARE_RATIO 10

static const char *const time_aliases[] = {"tenor", "term",          "maturity",    "expiry", "years",
                                           "date",  "maturity_date", "expiry_date", NULL};
static const char *const rate_aliases[] = {"zero_rate", "spot_rate", NULL};
static const TableColumn columns[] = {{.name = "time", .required = true, .aliases = time_aliases},
                                      {.name = "rate", .required = true, .aliases = rate_aliases}};

static void insert_node(Table *table, GArray *nodes, CurveNode node)
{
    guint place = nodes->len;

    while (place > 0 && g_array_index(nodes, CurveNode, place - 1).time > node.time)
        place--;
    if (place > 0 && g_array_index(nodes, CurveNode, place - 1).time == node.time)
        table_refuse(table, TIME, "repeats the time %.15g", node.time);
    else
        g_array_insert_val(nodes, place, node);
}

/* A curve of discount factors begins near 1. */
static bool could_be_discount_factor(const Table *table)
{
    const double number = number_reading(table_peek(table, RATE));

    return number >= 0.9 && number <= 1;
}

/* What a curve's rates show of whether its bare ones, each plausible alone, are percentages. */
typedef struct Scale {
    double least_bare;
    double most_bare;
    double largest_bare; /* in size, as the next is */
    double largest_percentage;
    size_t row; /* of the largest bare one */
} Scale;

static void note_scale(Scale *scale, const Table *table, double rate)
{
    if (table_has_percent_sign(table, RATE)) {
        scale->largest_percentage = fmax(scale->largest_percentage, fabs(rate));
    } else if (rate != 0) {
        scale->least_bare = fmin(scale->least_bare, rate);
        scale->most_bare = fmax(scale->most_bare, rate);
        if (fabs(rate) > fabs(scale->largest_bare)) {
            scale->largest_bare = rate;
            scale->row = table_row(table);
        }
    }
}

static void check_scale(const Scale *scale, Table *table, RateLimits limits)
{
    const bool dwarfs_percentages = scale->largest_percentage > 0 &&
                                    fabs(scale->largest_bare) > MOST_BARE_RATIO * scale->largest_percentage;
    const bool is_too_steep = limits.is_interest && scale->most_bare - scale->least_bare > MOST_BARE_SPREAD;

    if (dwarfs_percentages || is_too_steep) {
        g_autofree char *advice = rate_readings(scale->largest_bare);

        table_refuse_at(table, scale->row, RATE,
                        "is far from the curve's other rates; %s; write the others likewise", advice);
    }
}

#define IF_OTHER_RATES(how) \
    "the curve is taken to be of zero rates, compounded " how ", so convert it to those"

static const UnreadRule annual_rules[] = {
    {.header = "compounding",
     .harmless = "^(|1|compounded)$|^(ann|year|eff|naca)",
     .advice = IF_OTHER_RATES("yearly")},
    {.advice = NULL},
};
static const UnreadRule continuous_rules[] = {
    {.header = "compounding",
     .harmless = "^(|cc?)$|^(cont|nacc|exp)",
     .advice = IF_OTHER_RATES("continuously")},
    {.advice = NULL},
};
static const UnreadRule type_rules[] = {
    {.header = "type$",
     .cell = "^(par|forward|fwd)\\b",
     .advice = "the curve is taken to be of zero rates, so convert it to those"},
    {.advice = NULL},
};

static void read_nodes(Table *table, RateLimits limits, guint32 today, bool is_annual, GArray *nodes)
{
    /* Beside rates that are headed as zero rates, a type is that of the instrument which they came from. */
    const bool is_headed =
        g_regex_match_simple("zero|spot", table_header(table, RATE), G_REGEX_RAW | G_REGEX_CASELESS, 0);
    g_autoptr(GArray) types = table_watch(table, type_rules);
    g_autoptr(GArray) compounding = table_watch(table, is_annual ? annual_rules : continuous_rules);
    TimeUnit unit = time_unit_of(table, TIME);
    Scale scale = {.least_bare = INFINITY, .most_bare = -INFINITY};

    while (table_next(table)) {
        CurveNode node = {0};

        if (!table_rate(table, RATE, limits, &node.rate) && nodes->len == 0 &&
            could_be_discount_factor(table))
            table_refuse(table, RATE, "if these are discount factors, give -ln(factor) / time for each");
        if (today == NO_DAY ? table_time(table, TIME, MAX_YEARS, &node.time)
                            : table_dated_time(table, TIME, today, 0, MAX_YEARS, &node.time))
            insert_node(table, nodes, node);
        time_unit_note_cell(&unit, table, TIME, node.time);
        note_scale(&scale, table, node.rate);
        table_apply_rules(table);
        table_apply_watches(table, compounding);
        if (!is_headed)
            table_apply_watches(table, types);
    }
    time_unit_check(&unit, 0, table);
    check_scale(&scale, table, limits);
}

GArray *curve_read_within(Spec *spec, const json_t *value, const char *pointer, RateLimits limits, Error *err)
{
    return curve_read_dated(spec, value, pointer, limits, NO_DAY, err);
}

GArray *curve_read_dated(Spec *spec, const json_t *value, const char *pointer, RateLimits limits,
                         guint32 today, Error *err)
{
    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_CURVE_NODES};
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(CurveNode));
    CurveNode node = {.time = 1};

    if (json_is_number(value) || json_is_string(value)) {
        if (!rate_read(value, pointer, limits, &node.rate, err))
            return NULL;
        g_array_append_val(nodes, node);
        return g_steal_pointer(&nodes);
    }

    g_autoptr(Table) table = market_table_open(spec, value, pointer, layout, err);
    if (!table)
        return NULL;
    read_nodes(table, limits, today, json_text_is(spec->params, "compounding", "annual"), nodes);
    if (nodes->len > 0 && g_array_index(nodes, CurveNode, 0).time == 0 &&
        g_array_remove_index(nodes, 0)->len == 0)
        table_refuse_at(table, 0, TIME, "needs a time above 0");
    return table_finish(table) ? g_steal_pointer(&nodes) : NULL;
}
