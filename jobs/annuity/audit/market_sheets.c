#include "jobs/annuity/audit/market_sheets.h"

#include "jobs/annuity/scenarios/market.h"

void funds_sheet_write(const Audit *audit, Sheet *sheet)
{
    static const char *const columns[] = {"fund",    "fee",          "volatility_1",
                                          "drift_1", "volatility_2", "drift_2"};
    const Model *model = audit->model;
    const double *factor = ARRAYS_GET(model->job, "factor", double);

    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        sheet_column(sheet, columns[i], NULL, NULL);
    for (int i = 0; i < model->fund_count; i++)
        sheet_column(sheet, sheet_text(sheet, "factor_%d", i),
                     sheet_text(sheet, "Cholesky factor: %s", audit->fund_names[i]), NULL);
    sheet_headers(sheet);

    for (int i = 0; i < model->fund_count; i++) {
        const Fund *fund = &model->funds[i];

        sheet_put_text(sheet, "fund", audit->fund_names[i]);
        sheet_put_number(sheet, "fee", fund->fee);
        for (int regime = 0; regime < 2; regime++) {
            const char *drift = sheet_text(sheet, "drift_%d", regime + 1);

            sheet_put_number(sheet, sheet_text(sheet, "volatility_%d", regime + 1), fund->volatility[regime]);
            if (fund->follows_rate[regime])
                sheet_put_text(sheet, drift, "the rate");
            else
                sheet_put_number(sheet, drift, fund->drift[regime]);
        }
        for (int j = 0; j < model->fund_count; j++)
            sheet_put_number(sheet, sheet_text(sheet, "factor_%d", j), factor[i * model->fund_count + j]);
        sheet_end_row(sheet);
    }
}

void mortality_sheet_write(const Audit *audit, Sheet *sheet)
{
    static const char *const columns[] = {"age", "male", "female", "male_improvement", "female_improvement"};
    const Mortality *mortality = ARRAYS_GET(audit->model->job, "mortality", Mortality);

    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        sheet_column(sheet, columns[i], NULL, NULL);
    sheet_headers(sheet);
    for (int age = 0; age < AGES; age++) {
        sheet_put_number(sheet, "age", age);
        for (int sex = 0; sex < SEXES; sex++) {
            sheet_put_number(sheet, columns[1 + sex], mortality->rate[sex][age]);
            sheet_put_number(sheet, columns[1 + SEXES + sex], mortality->improvement[sex][age]);
        }
        sheet_end_row(sheet);
    }
}

/* Scenarios */

/* Gives a fund's formula for a column. */
typedef const char *(*FundFormula)(const Audit *audit, const Sheet *funds, Sheet *sheet, int fund);

static const char *fund_cell(const Sheet *funds, Sheet *sheet, const char *column, int fund)
{
    return sheet_text(sheet, "Funds!$%s$%d", sheet_letters(funds, column), row_of_item(fund));
}

static const char *normal_formula(const Audit *audit G_GNUC_UNUSED, const Sheet *funds G_GNUC_UNUSED,
                                  Sheet *sheet, int fund)
{
    return sheet_text(sheet, "_xlfn.NORM.S.INV({uniform_%d})", fund);
}

static const char *shock_formula(const Audit *audit G_GNUC_UNUSED, const Sheet *funds, Sheet *sheet, int fund)
{
    return sheet_text(sheet, "SUMPRODUCT(%s:$%s$%d,{normal_0}:{normal_%d})",
                      fund_cell(funds, sheet, "factor_0", fund),
                      sheet_letters(funds, sheet_text(sheet, "factor_%d", fund)), row_of_item(fund), fund);
}

static const char *volatility_formula(const Audit *audit G_GNUC_UNUSED, const Sheet *funds, Sheet *sheet,
                                      int fund)
{
    return sheet_text(sheet, "CHOOSE({regime},%s,%s)", fund_cell(funds, sheet, "volatility_1", fund),
                      fund_cell(funds, sheet, "volatility_2", fund));
}

static const char *drift_formula(const Audit *audit G_GNUC_UNUSED, const Sheet *funds, Sheet *sheet, int fund)
{
    const char *stated = sheet_text(sheet, "CHOOSE({regime},%s,%s)", fund_cell(funds, sheet, "drift_1", fund),
                                    fund_cell(funds, sheet, "drift_2", fund));

    return sheet_text(sheet, "IF(ISNUMBER(%s),%s,{rate})", stated, stated);
}

static const char *growth_formula(const Audit *audit, const Sheet *funds G_GNUC_UNUSED, Sheet *sheet,
                                  int fund)
{
    const int per_year = audit->model->settings->generator.periods_per_year;

    return sheet_text(sheet, "EXP(({drift_%d}-{volatility_%d}^2/2)/%d+{volatility_%d}*{shock_%d}/SQRT(%d))",
                      fund, fund, per_year, fund, fund, per_year);
}

static void add_fund_columns(const Audit *audit, const Sheet *funds, Sheet *sheet, const char *name,
                             FundFormula formula)
{
    for (int fund = 0; fund < audit->model->fund_count; fund++)
        sheet_column(sheet, sheet_text(sheet, "%s_%d", name, fund),
                     sheet_text(sheet, "%s: %s", name, audit->fund_names[fund]),
                     formula ? formula(audit, funds, sheet, fund) : NULL);
}

static void add_drawn_columns(const Audit *audit, const Sheet *funds, Sheet *sheet)
{
    if (audit->model->settings->generator.switching) {
        sheet_column(sheet, "p12", NULL, NULL);
        sheet_column(sheet, "p21", NULL, NULL);
        sheet_column(sheet, "regime_uniform", NULL, NULL);
        sheet_column(sheet, "regime", NULL,
                     "IF({period}=1,IF({regime_uniform}<{p12}/({p12}+{p21}),2,1),"
                     "IF({regime_uniform}<CHOOSE({regime-},{p12},{p21}),3-{regime-},{regime-}))");
    } else {
        sheet_column(sheet, "regime", NULL, "1");
    }
    add_fund_columns(audit, funds, sheet, "uniform", NULL);
    add_fund_columns(audit, funds, sheet, "normal", normal_formula);
    add_fund_columns(audit, funds, sheet, "shock", shock_formula);
    add_fund_columns(audit, funds, sheet, "volatility", volatility_formula);
    add_fund_columns(audit, funds, sheet, "drift", drift_formula);
    add_fund_columns(audit, funds, sheet, "growth", growth_formula);
}

static void put_draws(const Model *model, const double *draws, Sheet *sheet)
{
    const Generator *generator = &model->settings->generator;

    if (generator->switching) {
        sheet_put_number(sheet, "p12", generator->switch_chance[0]);
        sheet_put_number(sheet, "p21", generator->switch_chance[1]);
        sheet_put_number(sheet, "regime_uniform", draws[DRAW_REGIME_UNIFORM]);
    }
    for (int fund = 0; fund < model->fund_count; fund++)
        sheet_put_number(sheet, sheet_text(sheet, "uniform_%d", fund),
                         draws[REGIME_DRAWS + fund * FUND_DRAWS + DRAW_UNIFORM]);
}

static void put_given(const Model *model, int scenario, int period, Sheet *sheet)
{
    const Generator *generator = &model->settings->generator;
    const size_t row = (size_t)scenario * generator->file_periods + period % generator->file_periods;
    const double *given =
        ARRAYS_GET(model->job, "scenario_file", double) + row * (generator->funds + generator->file_has_rate);

    for (int fund = 0; fund < model->fund_count; fund++)
        sheet_put_number(sheet, sheet_text(sheet, "growth_%d", fund), given[fund]);
    if (generator->file_has_rate)
        sheet_put_number(sheet, "rate", given[model->fund_count]);
}

void scenario_sheet_write(const Audit *audit, int scenario, const Sheet *funds, Sheet *sheet)
{
    const Model *model = audit->model;
    const double *forward_rates = ARRAYS_GET(model->job, "forward_rates", double);
    const double *draws = model->settings->source == SOURCE_FILE ? NULL : audit_draws(audit, scenario);

    sheet_column(sheet, "period", NULL, NULL);
    sheet_column(sheet, "rate", "rate (continuous)", NULL);
    if (draws)
        add_drawn_columns(audit, funds, sheet);
    else
        add_fund_columns(audit, funds, sheet, "growth", NULL);
    sheet_headers(sheet);

    for (int period = 0; period < model_periods(model); period++) {
        sheet_put_number(sheet, "period", period + 1);
        if (!model->settings->generator.file_has_rate)
            sheet_put_number(sheet, "rate", forward_rates[period]);
        if (draws)
            put_draws(model, draws + period * market_draw_rows(model), sheet);
        else
            put_given(model, scenario, period, sheet);
        sheet_end_row(sheet);
    }
}
