#include "jobs/annuity/input/funds.h"

#include "base/json.h"
#include "jobs/lib/market/correlation.h"
#include "jobs/lib/remarks.h"

enum {
    NAME,
    FEE,
    VOLATILITY,
    DRIFT,
    VOLATILITY_2,
    DRIFT_2
};

static const TableColumn COLUMNS[] = {
    {.name = "name", .required = true, .aliases = ALIASES("fund", "fund name")},
    {.name = "fee", .hint = FEE_HINT},
    {.name = "volatility", .aliases = ALIASES("vol"), .hint = "vol|volatility|sigma|stdev|sd"},
    {.name = "drift", .hint = "mu|mean|return"},
    {.name = "volatility_2", .aliases = ALIASES("vol 2")},
    {.name = "drift_2"},
};

static const Fund DEFAULT_FUND = {.volatility = {0.2, 0.2}, .follows_rate = {true, true}};

static Fund read_fund(Table *table)
{
    Fund fund = DEFAULT_FUND;

    table_rate(table, FEE, FEE_LIMITS, &fund.fee);
    table_fraction(table, VOLATILITY, 0, 2, &fund.volatility[0]);
    table_fraction(table, DRIFT, -1, 1, &fund.drift[0]);
    fund.volatility[1] = fund.volatility[0];
    fund.drift[1] = fund.drift[0];
    table_fraction(table, VOLATILITY_2, 0, 2, &fund.volatility[1]);
    table_fraction(table, DRIFT_2, -1, 1, &fund.drift[1]);
    fund.follows_rate[0] = table_blank(table, DRIFT);
    fund.follows_rate[1] = fund.follows_rate[0] && table_blank(table, DRIFT_2);
    return fund;
}

static bool read_table(Draft *draft, Fund funds[MAX_FUNDS], GPtrArray *names)
{
    const TableLayout layout = {
        .columns = COLUMNS, .count = G_N_ELEMENTS(COLUMNS), .max_rows = MAX_FUNDS, .holds_terms = true};
    g_autoptr(Table) table = draft_open(draft, "funds", layout);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    while (table && table_next(table)) {
        g_ptr_array_add(names, read_fund_name(table, NAME, keys));
        funds[names->len - 1] = read_fund(table);
    }
    return table && table_finish(table);
}

static void check_regimes(Draft *draft, const Fund *funds, size_t count)
{
    const bool switching = draft->settings->generator.switching;
    bool differ = false;

    for (const Fund *fund = funds; fund < funds + count; fund++)
        differ |= fund->volatility[0] != fund->volatility[1] || fund->drift[0] != fund->drift[1] ||
                  fund->follows_rate[0] != fund->follows_rate[1];
    if (switching && !differ)
        remarks_warn(draft->job,
                     "`scenarios.model` is regime_switching, but the two regimes are alike, so the "
                     "funds are lognormal. Give them a `volatility_2` or a `drift_2`.");
    if (!switching && differ && draft->settings->source != SOURCE_FILE)
        remarks_warn(draft->job,
                     "The funds' `volatility_2` and `drift_2` are not used. Set `scenarios.model` to "
                     "regime_switching to use them.");
}

bool funds_read(Draft *draft)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    Fund funds[MAX_FUNDS] = {DEFAULT_FUND};

    if (!draft_has(draft, "funds"))
        g_ptr_array_add(list, g_strdup("equity"));
    else if (!read_table(draft, funds, list))
        return false;

    const size_t count = list->len;
    draft->settings->generator.funds = (int)count;
    ARRAYS_COPY(draft->job, "funds", funds, count);
    arrays_add_texts(draft->job, "fund_names", (const char *const *)list->pdata, count);

    check_regimes(draft, funds, count);
    if (count > 1 && draft->settings->source != SOURCE_FILE && !draft_has(draft, "correlation"))
        return refuse(
            draft->err, "/params/correlation",
            "is required, since there are %zu funds; give their correlation, which is 0 only if they "
            "move independently",
            count);

    g_autofree const char **names = arrays_get_texts(draft->job, "fund_names");
    const Correlated things = {.noun = "fund", .names = names, .count = count, .full_rank = true};
    double matrix[MAX_FUNDS * MAX_FUNDS];
    return correlation_read(draft->spec, json_object_get(draft->spec->params, "correlation"),
                            "/params/correlation", things, matrix,
                            ARRAYS_ADD(draft->job, "factor", double, count *count), draft->err);
}
