#include "jobs/annuity/audit/basis_sheets.h"

#include "jobs/annuity/lives.h"

const char *item_cell(Sheet *own, const Sheet *other, const char *column, int index)
{
    return sheet_text(own, "%s!$%s$%d", sheet_name(other), sheet_letters(other, column), row_of_item(index));
}

/* Funds */

static void write_funds(const Audit *audit, Sheet *sheet)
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
    sheet_column(sheet, "rate_loading", NULL, NULL);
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
        sheet_put_number(sheet, "rate_loading", fund->rate_loading);
        sheet_end_row(sheet);
    }
}

const char *drift_in(Sheet *own, const BasisSheets *basis, int fund, const char *regime, const char *rate)
{
    const char *stated =
        sheet_text(own, "CHOOSE(%s,%s,%s)", regime, item_cell(own, basis->funds, "drift_1", fund),
                   item_cell(own, basis->funds, "drift_2", fund));

    return sheet_text(own, "IF(ISNUMBER(%s),%s,%s)", stated, stated, rate);
}

static void write_fund_map(const Audit *audit, Sheet *sheet)
{
    const Model *model = audit->model;

    sheet_column(sheet, "fund", NULL, NULL);
    sheet_column(sheet, "fee", NULL, NULL);
    for (int i = 0; i < model->fund_count; i++)
        sheet_column(sheet, sheet_text(sheet, "weight_%d", i),
                     sheet_text(sheet, "weight: %s", audit->fund_names[i]), NULL);
    sheet_headers(sheet);

    for (int held = 0; held < model->held_count; held++) {
        sheet_put_text(sheet, "fund", audit->held_names[held]);
        sheet_put_number(sheet, "fee", model->map[held].fee);
        for (int i = 0; i < model->fund_count; i++)
            sheet_put_number(sheet, sheet_text(sheet, "weight_%d", i), model->map[held].weights[i]);
        sheet_end_row(sheet);
    }
}

/* Rates */

static void put_response(Sheet *sheet, const char *of, RateResponse response)
{
    sheet_put_number(sheet, sheet_text(sheet, "%s_by_start", of), response.to_start);
    sheet_put_number(sheet, sheet_text(sheet, "%s_by_shock", of), response.to_shock);
    sheet_put_number(sheet, sheet_text(sheet, "%s_by_bridge", of), response.to_bridge);
}

static void write_rates(const Audit *audit, Sheet *sheet)
{
    static const char *const columns[] = {"months",
                                          "deviation_by_start",
                                          "deviation_by_shock",
                                          "deviation_by_bridge",
                                          "integral_by_start",
                                          "integral_by_shock",
                                          "integral_by_bridge"};
    const Rates *rates = ARRAYS_GET(audit->model->job, "rates", Rates);

    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        sheet_column(sheet, columns[i], NULL, NULL);
    sheet_headers(sheet);
    for (int months = 1; months <= 12; months++) {
        sheet_put_number(sheet, "months", months);
        put_response(sheet, "deviation", rates->moves[months].deviation);
        put_response(sheet, "integral", rates->moves[months].integral);
        sheet_end_row(sheet);
    }
}

const char *rate_response(Sheet *own, const BasisSheets *basis, const char *of, int months, const char *start,
                          const char *shock, const char *bridge)
{
    return sheet_text(own, "%s*%s+%s*%s+%s*%s",
                      item_cell(own, basis->rates, sheet_text(own, "%s_by_start", of), months - 1), start,
                      item_cell(own, basis->rates, sheet_text(own, "%s_by_shock", of), months - 1), shock,
                      item_cell(own, basis->rates, sheet_text(own, "%s_by_bridge", of), months - 1), bridge);
}

/* Mortality */

static void write_mortality(const Audit *audit, Sheet *sheet)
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

static int last_year_of(const RateGrid *scale)
{
    return scale->first_column + scale->columns - 1;
}

/* The rates of the years after the table's, and then what they leave through each. */
static void write_scale(const RateGrid *scale, int table_year, Sheet *sheet)
{
    const int last = last_year_of(scale);
    const int first = MIN(table_year + 1, last);

    sheet_column(sheet, "age", NULL, NULL);
    for (int year = first; year <= last; year++)
        sheet_column(sheet, sheet_text(sheet, "in_%d", year), NULL, NULL);
    for (int year = table_year + 1; year <= last; year++)
        sheet_column(sheet, sheet_text(sheet, "through_%d", year), NULL,
                     year == first ? sheet_text(sheet, "1-{in_%d}", year)
                                   : sheet_text(sheet, "{through_%d}*(1-{in_%d})", year - 1, year));
    sheet_headers(sheet);

    for (int age = 0; age < AGES; age++) {
        sheet_put_number(sheet, "age", age);
        for (int year = first; year <= last; year++)
            sheet_put_number(sheet, sheet_text(sheet, "in_%d", year),
                             scale->rate[age][year - scale->first_column]);
        sheet_end_row(sheet);
    }
}

const char *scale_factor(Sheet *own, const Model *model, const BasisSheets *basis, int sex, int age,
                         int years)
{
    const int table_year = model->settings->table_year;
    const int last = last_year_of(grid_named(model->job, SCALE_ARRAYS[sex]));
    const int listed = CLAMP(last - table_year, 0, years);
    const char *through =
        listed ? item_cell(own, basis->scales[sex], sheet_text(own, "through_%d", table_year + listed), age)
               : "1";

    if (listed == years)
        return through;
    return sheet_text(own, "%s*(1-%s)^%d", through,
                      item_cell(own, basis->scales[sex], sheet_text(own, "in_%d", last), age),
                      years - listed);
}

void basis_sheets_write(const Audit *audit, const BasisSheets *basis)
{
    const Model *model = audit->model;

    write_funds(audit, basis->funds);
    write_mortality(audit, basis->mortality);
    if (basis->fund_map)
        write_fund_map(audit, basis->fund_map);
    if (basis->rates)
        write_rates(audit, basis->rates);
    for (int sex = 0; sex < SEXES; sex++) {
        if (basis->scales[sex])
            write_scale(grid_named(model->job, SCALE_ARRAYS[sex]), model->settings->table_year,
                        basis->scales[sex]);
    }
}
