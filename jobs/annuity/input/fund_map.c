#include "jobs/annuity/input/fund_map.h"

#include <math.h>

/* Lets thirds pass as 0.3333, as reports round them. */
static const double WEIGHT_TOLERANCE = 1e-3;

/* A column of weights for each of `funds` follows these. */
enum {
    NAME,
    FEE,
    FIRST_WEIGHT
};

static MappedFund read_row(Table *table, int funds)
{
    MappedFund fund = {0};
    bool valid = true;
    double total = 0;

    table_rate(table, FEE, FEE_LIMITS, &fund.fee);
    for (int i = 0; i < funds; i++) {
        valid &= table_number_in(table, FIRST_WEIGHT + i, 0, 1, &fund.weights[i]);
        total += fund.weights[i];
    }
    if (valid && fabs(total - 1) > WEIGHT_TOLERANCE)
        table_refuse(table, TABLE_WHOLE_ROW, "its weights add up to %.6g, not 1", total);

    /* What rounding left out would otherwise be lost again in every period. */
    for (int i = 0; i < funds && total > 0; i++)
        fund.weights[i] /= total;
    return fund;
}

static bool read_table(Draft *draft, const char *const *funds, GArray *map, GPtrArray *names)
{
    const int count = draft->settings->generator.funds;
    TableColumn columns[FIRST_WEIGHT + MAX_FUNDS] = {
        {"fund", .required = true, .aliases = ALIASES("name", "fund name", "fund code", "label")},
        {"fee", .hint = FEE_HINT}};

    if (!draft_check_fund_names(draft, ALIASES("fund", "fee"), "`fund_map`"))
        return false;
    for (int i = 0; i < count; i++)
        columns[FIRST_WEIGHT + i].name = funds[i];

    const TableLayout layout = {
        .columns = columns, .count = FIRST_WEIGHT + count, .max_rows = MAX_HELD_FUNDS, .holds_terms = true};
    g_autoptr(Table) table = draft_open(draft, "fund_map", layout);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (table && table_next(table)) {
        g_ptr_array_add(names, read_fund_name(table, NAME, keys));

        const MappedFund fund = read_row(table, count);
        g_array_append_val(map, fund);
    }
    return table && table_finish(table);
}

bool fund_map_read(Draft *draft)
{
    Generator *generator = &draft->settings->generator;
    g_autofree const char **funds = arrays_get_texts(draft->job, "fund_names");

    if (!draft_has(draft, "fund_map")) {
        generator->held_funds = generator->funds;
        arrays_add_texts(draft->job, "held_names", funds, (size_t)generator->funds);
        return true;
    }

    g_autoptr(GArray) map = g_array_new(FALSE, FALSE, sizeof(MappedFund));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!read_table(draft, funds, map, names))
        return false;
    generator->held_funds = (int)map->len;
    arrays_add_texts(draft->job, "held_names", (const char *const *)names->pdata, names->len);
    draft_take(draft, "fund_map", g_steal_pointer(&map));
    return true;
}
