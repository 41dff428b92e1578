/* The funds, their correlation, the interest rates, and the Greeks that move them. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/annuity/input/draft.h"
#include "jobs/market/correlation.h"
#include "jobs/market/curve_table.h"

enum {
    NAME,
    FEE,
    VOLATILITY,
    DRIFT,
    VOLATILITY_2,
    DRIFT_2
};

static const TableColumn COLUMNS[] = {
    {.name = "name", .required = true}, {.name = "fee"},    {.name = "volatility"}, {.name = "drift"},
    {.name = "volatility_2"},           {.name = "drift_2"}};

static const Fund DEFAULT_FUND = {.volatility = {0.2, 0.2}, .follows_rate = {true, true}};

static Fund read_fund(Table *table)
{
    Fund fund = DEFAULT_FUND;

    table_number_in(table, FEE, 0, 1, &fund.fee);
    table_number_in(table, VOLATILITY, 0, 2, &fund.volatility[0]);
    table_number_in(table, DRIFT, -1, 1, &fund.drift[0]);
    fund.volatility[1] = fund.volatility[0];
    fund.drift[1] = fund.drift[0];
    table_number_in(table, VOLATILITY_2, 0, 2, &fund.volatility[1]);
    table_number_in(table, DRIFT_2, -1, 1, &fund.drift[1]);
    fund.follows_rate[0] = table_blank(table, DRIFT);
    fund.follows_rate[1] = fund.follows_rate[0] && table_blank(table, DRIFT_2);
    return fund;
}

/* Names become headers, so two may not differ only as headers may. */
static bool read_table(Draft *draft, Fund funds[MAX_FUNDS], GPtrArray *names)
{
    const TableLayout layout = {.columns = COLUMNS, .count = G_N_ELEMENTS(COLUMNS), .max_rows = MAX_FUNDS};
    g_autoptr(Table) table = draft_open(draft, "funds", &layout);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    while (table && table_next(table)) {
        const char *name = "";

        if (table_text(table, NAME, &name) && !g_hash_table_add(keys, table_name_key(name)))
            table_refuse(table, NAME, "\"%.80s\" is the name of an earlier fund", name);
        funds[names->len] = read_fund(table);
        g_ptr_array_add(names, g_strdup(name));
    }
    return table && table_finish(table);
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

    double *fee_factors = ARRAYS_ADD(draft->job, "fee_factors", double, count);
    for (size_t i = 0; i < count; i++)
        fee_factors[i] = exp(-funds[i].fee / draft->steps_per_year);

    g_autofree const char **names = arrays_get_texts(draft->job, "fund_names");
    const Correlated things = {.noun = "fund", .names = names, .count = count, .full_rank = true};
    double matrix[MAX_FUNDS * MAX_FUNDS];
    return correlation_read(draft->spec, json_object_get(draft->spec->params, "correlation"),
                            "/params/correlation", things, matrix,
                            ARRAYS_ADD(draft->job, "factor", double, count *count), draft->err);
}

bool interest_read(Draft *draft)
{
    const json_t *value = json_object_get(draft->spec->params, "rate");
    g_autoptr(GArray) nodes = curve_read(draft->spec, value, "/params/rate", -0.1, 1, draft->err);

    if (!nodes)
        return false;
    for (guint i = 0; i < nodes->len; i++) {
        CurveNode *node = &g_array_index(nodes, CurveNode, i);
        node->rate = draft_continuous(draft, node->rate);
    }

    const Curve curve = {(const CurveNode *)nodes->data, nodes->len};
    const double per_year = draft->settings->generator.periods_per_year;
    const int periods = draft->settings->years * draft->settings->generator.periods_per_year;
    double *rates = ARRAYS_ADD(draft->job, "forward_rates", double, periods);

    for (int i = 0; i < periods; i++)
        rates[i] =
            (curve_integral(curve, (i + 1) / per_year) - curve_integral(curve, i / per_year)) * per_year;
    return true;
}

static bool bump_named(const char *name, const char *const *fund_names, Bump *bump)
{
    const int fund = g_str_has_prefix(name, "delta_") ? name_index(fund_names, name + strlen("delta_")) : -1;

    if (strcmp(name, "rho") == 0) {
        bump->rate = 0.0001;
    } else if (strcmp(name, "vega") == 0) {
        bump->volatility = 0.01;
    } else {
        bump->funds = fund < 0 ? UINT32_MAX : 1U << fund;
        bump->fund_share = 0.01;
        return fund >= 0 || strcmp(name, "delta") == 0;
    }
    return true;
}

bool greeks_read(Draft *draft)
{
    const json_t *list = json_object_get(draft->spec->params, "greeks");
    const size_t count = json_array_size(list);
    const size_t faults = error_count(draft->err);
    g_autofree const char **fund_names = arrays_get_texts(draft->job, "fund_names");
    g_autofree char *known = g_strjoinv(", delta_", (char **)fund_names);
    g_autofree const char **names = g_new0(const char *, count + 1);
    Bump *bumps = ARRAYS_ADD(draft->job, "bumps", Bump, count);

    for (size_t i = 0; i < count; i++) {
        g_autofree char *pointer = g_strdup_printf("/params/greeks/%zu", i);

        names[i] = json_string_value(json_array_get(list, i));
        if (!bump_named(names[i], fund_names, &bumps[i]))
            refuse(draft->err, pointer, "\"%.80s\" is not one of rho, vega, delta, delta_%s", names[i],
                   known);
        else if (!bumps[i].funds && draft->settings->source == SOURCE_FILE)
            refuse(draft->err, pointer, "%s needs built-in scenarios, since a file's cannot be moved",
                   names[i]);
        else if (g_str_has_suffix(names[i], "_stderr"))
            refuse(draft->err, pointer, "would be taken for a standard error; rename the fund");
    }
    arrays_add_texts(draft->job, "greek_names", names, count);
    return error_count(draft->err) == faults;
}
