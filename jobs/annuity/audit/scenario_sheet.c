#include "jobs/annuity/audit/scenario_sheet.h"

#include "jobs/annuity/scenarios/market.h"

typedef struct Writer {
    const Audit *audit;
    const Generator *generator;
    const BasisSheets *basis;
    Sheet *sheet;
} Writer;

/* Columns */

/* Gives a fund's formula for a column. */
typedef const char *(*FundFormula)(const Writer *writer, int fund);

static const char *fund_cell(const Writer *writer, const char *column, int fund)
{
    return item_cell(writer->sheet, writer->basis->funds, column, fund);
}

/* In one row of a sheet, the columns NAME_0 up to NAME_last. */
static const char *row_range(const Writer *writer, const Sheet *other, const char *name, int last, int item)
{
    Sheet *sheet = writer->sheet;

    return sheet_text(sheet, "%s:$%s$%d", item_cell(sheet, other, sheet_text(sheet, "%s_0", name), item),
                      sheet_letters(other, sheet_text(sheet, "%s_%d", name, last)), row_of_item(item));
}

static const char *normal_formula(const Writer *writer, int fund)
{
    return sheet_text(writer->sheet, "_xlfn.NORM.S.INV({uniform_%d})", fund);
}

static const char *shock_formula(const Writer *writer, int fund)
{
    return sheet_text(writer->sheet, "SUMPRODUCT(%s,{normal_0}:{normal_%d})",
                      row_range(writer, writer->basis->funds, "factor", fund, fund), fund);
}

static const char *volatility_formula(const Writer *writer, int fund)
{
    return sheet_text(writer->sheet, "CHOOSE({regime},%s,%s)", fund_cell(writer, "volatility_1", fund),
                      fund_cell(writer, "volatility_2", fund));
}

static const char *drift_formula(const Writer *writer, int fund)
{
    return drift_in(writer->sheet, writer->basis, fund, "{regime}", "{rate}");
}

static const char *growth_formula(const Writer *writer, int fund)
{
    const int per_year = writer->generator->periods_per_year;

    return sheet_text(writer->sheet,
                      "EXP(({drift_%d}-{volatility_%d}^2/2)/%d+{volatility_%d}*{shock_%d}/SQRT(%d))", fund,
                      fund, per_year, fund, fund, per_year);
}

static const char *after_fee_formula(const Writer *writer, int fund)
{
    return sheet_text(writer->sheet, "{growth_%d}*EXP(-%s/%d)", fund, fund_cell(writer, "fee", fund),
                      writer->generator->periods_per_year);
}

static void add_fund_columns(const Writer *writer, const char *name, FundFormula formula)
{
    Sheet *sheet = writer->sheet;

    for (int fund = 0; fund < writer->generator->funds; fund++)
        sheet_column(sheet, sheet_text(sheet, "%s_%d", name, fund),
                     sheet_text(sheet, "%s: %s", name, writer->audit->fund_names[fund]),
                     formula ? formula(writer, fund) : NULL);
}

static void add_regime_columns(const Writer *writer)
{
    Sheet *sheet = writer->sheet;

    if (!writer->generator->switching) {
        sheet_column(sheet, "regime", NULL, "1");
        return;
    }
    sheet_column(sheet, "p12", NULL, NULL);
    sheet_column(sheet, "p21", NULL, NULL);
    sheet_column(sheet, "regime_uniform", NULL, NULL);
    sheet_column(sheet, "regime", NULL,
                 "IF({period}=1,IF({regime_uniform}<{p12}/({p12}+{p21}),2,1),"
                 "IF({regime_uniform}<CHOOSE({regime-},{p12},{p21}),3-{regime-},{regime-}))");
}

static const char *rate_shock_formula(const Writer *writer)
{
    const int last = writer->generator->funds - 1;
    const char *loadings = sheet_text(writer->sheet, "%s:$%s$%d", fund_cell(writer, "rate_loading", 0),
                                      sheet_letters(writer->basis->funds, "rate_loading"), row_of_item(last));
    g_autoptr(GString) formula = g_string_new(NULL);

    for (int fund = 0; fund <= last; fund++)
        g_string_append_printf(formula, "%s*{normal_%d}+", fund_cell(writer, "rate_loading", fund), fund);
    return sheet_text(writer->sheet, "%sSQRT(MAX(1-SUMPRODUCT(%s,%s),0))*_xlfn.NORM.S.INV({rate_uniform})",
                      formula->str, loadings, loadings);
}

static const char *period_response(const Writer *writer, const char *of)
{
    return rate_response(writer->sheet, writer->basis, of, 12 / writer->generator->periods_per_year,
                         "{opening_deviation}", "{rate_shock}", "{bridge}");
}

static void add_short_rate_columns(const Writer *writer)
{
    static const char *const inputs[] = {"forward_rate", "convexity", "rate_uniform", "bridge_uniform"};
    Sheet *sheet = writer->sheet;

    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        sheet_column(sheet, inputs[i], NULL, NULL);
    sheet_column(sheet, "rate_shock", NULL, rate_shock_formula(writer));
    sheet_column(sheet, "bridge", NULL, "_xlfn.NORM.S.INV({bridge_uniform})");
    sheet_column(sheet, "opening_deviation", NULL, "IF({period}=1,0,{deviation-})");
    sheet_column(sheet, "deviation", NULL, period_response(writer, "deviation"));
    sheet_column(sheet, "rate", "rate (continuous)",
                 sheet_text(sheet, "{forward_rate}+({convexity}+%s)*%d", period_response(writer, "integral"),
                            writer->generator->periods_per_year));
}

static void add_drawn_columns(const Writer *writer)
{
    add_regime_columns(writer);
    add_fund_columns(writer, "uniform", NULL);
    add_fund_columns(writer, "normal", normal_formula);
    if (writer->generator->stochastic_rates)
        add_short_rate_columns(writer);
    add_fund_columns(writer, "shock", shock_formula);
    add_fund_columns(writer, "volatility", volatility_formula);
    add_fund_columns(writer, "drift", drift_formula);
    add_fund_columns(writer, "growth", growth_formula);
}

/* Each is before the mapped fund's own fee. */
static void add_mapped_columns(const Writer *writer)
{
    const int last = writer->generator->funds - 1;
    Sheet *sheet = writer->sheet;

    add_fund_columns(writer, "after_fee", after_fee_formula);
    for (int held = 0; held < writer->generator->held_funds; held++)
        sheet_column(sheet, sheet_text(sheet, "mapped_%d", held),
                     sheet_text(sheet, "mapped growth: %s", writer->audit->held_names[held]),
                     sheet_text(sheet, "SUMPRODUCT(%s,{after_fee_0}:{after_fee_%d})",
                                row_range(writer, writer->basis->fund_map, "weight", last, held), last));
}

/* Rows */

static void put_curve(const Writer *writer, int period)
{
    const Rates *rates = ARRAYS_GET(writer->audit->model->job, "rates", Rates);
    const int per_year = writer->generator->periods_per_year;
    const int start = period * 12 / per_year;
    const int end = start + 12 / per_year;
    const bool stochastic = writer->generator->stochastic_rates;

    sheet_put_number(writer->sheet, stochastic ? "forward_rate" : "rate",
                     (rates->curve[end] - rates->curve[start]) * per_year);
    if (stochastic)
        sheet_put_number(writer->sheet, "convexity", rates->convexity[end] - rates->convexity[start]);
}

static void put_draws(const Writer *writer, const double *draws)
{
    const Generator *generator = writer->generator;
    Sheet *sheet = writer->sheet;

    if (generator->switching) {
        sheet_put_number(sheet, "p12", generator->switch_chance[0]);
        sheet_put_number(sheet, "p21", generator->switch_chance[1]);
        sheet_put_number(sheet, "regime_uniform", draws[DRAW_REGIME_UNIFORM]);
    }
    if (generator->stochastic_rates) {
        sheet_put_number(sheet, "rate_uniform", draws[DRAW_RATE_UNIFORM]);
        sheet_put_number(sheet, "bridge_uniform", draws[DRAW_BRIDGE_UNIFORM]);
    }
    for (int fund = 0; fund < generator->funds; fund++)
        sheet_put_number(sheet, sheet_text(sheet, "uniform_%d", fund),
                         draws[SHARED_DRAWS + fund * FUND_DRAWS + DRAW_UNIFORM]);
}

static void put_given(const Writer *writer, int scenario, int period)
{
    const Generator *generator = writer->generator;
    const size_t row = (size_t)scenario * generator->file_periods + period % generator->file_periods;
    const double *given = ARRAYS_GET(writer->audit->model->job, "scenario_file", double) +
                          row * (generator->funds + generator->file_has_rate);

    for (int fund = 0; fund < generator->funds; fund++)
        sheet_put_number(writer->sheet, sheet_text(writer->sheet, "growth_%d", fund), given[fund]);
    if (generator->file_has_rate)
        sheet_put_number(writer->sheet, "rate", given[generator->funds]);
}

void scenario_sheet_write(const Audit *audit, int scenario, const BasisSheets *basis, Sheet *sheet)
{
    const Model *model = audit->model;
    const Writer writer = {audit, &model->settings->generator, basis, sheet};
    const double *draws = model->settings->source == SOURCE_FILE ? NULL : audit_draws(audit, scenario);

    sheet_column(sheet, "period", NULL, NULL);
    if (!writer.generator->stochastic_rates)
        sheet_column(sheet, "rate", "rate (continuous)", NULL);
    if (draws)
        add_drawn_columns(&writer);
    else
        add_fund_columns(&writer, "growth", NULL);
    if (model->map)
        add_mapped_columns(&writer);
    sheet_headers(sheet);

    for (int period = 0; period < model_periods(model); period++) {
        sheet_put_number(sheet, "period", period + 1);
        if (!writer.generator->file_has_rate)
            put_curve(&writer, period);
        if (draws)
            put_draws(&writer, draws + period * market_draw_rows(model));
        else
            put_given(&writer, scenario, period);
        sheet_end_row(sheet);
    }
}
