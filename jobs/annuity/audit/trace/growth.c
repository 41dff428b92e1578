#include "jobs/annuity/audit/trace/growth.h"

#include "jobs/annuity/audit/scenario_sheet.h"

/* The funds that a sheet shows. A fund map may be long, so of its funds only those held are. */
typedef struct Shown {
    int count;
    int funds[MAX_HELD_FUNDS];
} Shown;

static const double *holdings_of(const Subject *subject)
{
    return ARRAYS_GET(subject->model->job, "holdings", double) +
           (size_t)subject->policy->place * subject->model->held_count;
}

static Shown shown_funds(const Subject *subject)
{
    const double *holdings = holdings_of(subject);
    Shown shown = {0};

    for (int fund = 0; fund < subject->model->held_count; fund++) {
        if (!subject->model->map || holdings[fund] > 0)
            shown.funds[shown.count++] = fund;
    }
    shown.count = MAX(shown.count, 1); /* An empty account counts as all in the first fund. */
    return shown;
}

void growth_write_holdings(const Subject *subject)
{
    const Shown shown = shown_funds(subject);
    Sheet *sheet = subject->sheet;
    const int first_row = sheet_row(sheet);

    for (int i = 0; i < shown.count; i++) {
        sheet_define(sheet, sheet_text(sheet, "holding_%d", i), "$B$%d", sheet_row(sheet));
        sheet_input_number(sheet, sheet_text(sheet, "fund_%s", subject->audit->held_names[shown.funds[i]]),
                           holdings_of(subject)[shown.funds[i]]);
    }
    sheet_input_formula(sheet, "opening_account",
                        sheet_text(sheet, "SUM(B%d:B%d)", first_row, sheet_row(sheet) - 1));
}

void growth_add_columns(const Subject *subject)
{
    const Shown shown = shown_funds(subject);
    const Sheet *fees = subject->model->map ? subject->basis->fund_map : subject->basis->funds;
    const char *const *names = subject->audit->held_names;
    const int last = shown.count - 1;
    Sheet *sheet = subject->sheet;

    for (int i = 0; i <= last; i++)
        sheet_column(sheet, sheet_text(sheet, "growth_%d", i),
                     sheet_text(sheet, "growth: %s", names[shown.funds[i]]),
                     sheet_text(sheet, "[growth_%d]*EXP(-%s*{step_years})", i,
                                item_cell(sheet, fees, "fee", shown.funds[i])));
    sheet_column(sheet, "growth", NULL,
                 sheet_text(sheet, "SUMPRODUCT({mix_0-}:{mix_%d-},{growth_0}:{growth_%d})", last, last));
    for (int i = 0; i <= last; i++)
        sheet_column(sheet, sheet_text(sheet, "mix_%d", i),
                     sheet_text(sheet, "closing mix: %s", names[shown.funds[i]]),
                     sheet_text(sheet, "{mix_%d-}*IF([rebalance],1,{growth_%d}/{growth})", i, i));
}

void growth_put_opening_mix(const Subject *subject)
{
    const Shown shown = shown_funds(subject);
    Sheet *sheet = subject->sheet;

    for (int i = 0; i < shown.count; i++)
        sheet_put_formula(
            sheet, sheet_text(sheet, "mix_%d", i),
            sheet_text(sheet, "IF([opening_account]>0,[holding_%d]/[opening_account],%d)", i, i == 0));
}

/* Steps */

/* The periods of the scenario's sheet that a step covers: some whole ones, and perhaps months of the next. */
typedef struct Periods {
    int first;
    int whole;
    int months;
} Periods;

static Periods periods_of(const Subject *subject, int step)
{
    const int step_months = 12 / subject->model->steps_per_year;
    const int period_months = 12 / subject->model->settings->generator.periods_per_year;
    const int months = step == subject->policy->steps - 1 ? last_step_months(subject) : step_months;

    return (Periods){step * step_months / period_months, months / period_months, months % period_months};
}

static const char *period_cell(const Subject *subject, const char *column, int period)
{
    return item_cell(subject->sheet, subject->scenario, column, period);
}

static const char *fund_period_cell(const Subject *subject, const char *column, int fund, int period)
{
    return period_cell(subject, sheet_text(subject->sheet, "%s_%d", column, fund), period);
}

/* Defines the name as the function of a column's whole periods, and of the cell for any part of one. */
static void define_over(const Subject *subject, const char *name, const char *function, const char *column,
                        Periods periods, const char *part_name)
{
    const char *part = periods.months ? sheet_definition(subject->sheet, part_name) : "";

    if (periods.whole == 0) {
        sheet_define(subject->sheet, name, "%s", part);
        return;
    }
    sheet_define(subject->sheet, name, "%s(%s:$%s$%d%s%s)", function,
                 period_cell(subject, column, periods.first), sheet_letters(subject->scenario, column),
                 row_of_item(periods.first + periods.whole - 1), periods.months ? "," : "", part);
}

void growth_define_step(const Subject *subject, int step)
{
    const Shown shown = shown_funds(subject);
    const Periods periods = periods_of(subject, step);
    const char *column = subject->model->map ? "mapped" : "growth";
    Sheet *sheet = subject->sheet;

    for (int i = 0; i < shown.count; i++)
        define_over(subject, sheet_text(sheet, "growth_%d", i), "PRODUCT",
                    sheet_text(sheet, "%s_%d", column, shown.funds[i]), periods,
                    sheet_text(sheet, "part_%s_%d", column, shown.funds[i]));
    define_over(subject, "rates", "SUM", "rate", periods, "part_rate_in_periods");
}

/* Part of a period */

static const char *part_response(const Subject *subject, const char *of, int period, int months)
{
    return rate_response(subject->sheet, subject->basis, of, months,
                         period_cell(subject, "opening_deviation", period),
                         period_cell(subject, "rate_shock", period), period_cell(subject, "bridge", period));
}

static void write_part_rate(const Subject *subject, int period, int months)
{
    const Generator *generator = &subject->model->settings->generator;
    const double *convexity = ARRAYS_GET(subject->model->job, "rates", Rates)->convexity +
                              period * 12 / generator->periods_per_year;
    Sheet *sheet = subject->sheet;

    if (generator->stochastic_rates) {
        sheet_input_number(sheet, "part_convexity", convexity[months] - convexity[0]);
        sheet_input_formula(sheet, "part_rate",
                            sheet_text(sheet, "%s+([part_convexity]+%s)/[part_years]",
                                       period_cell(subject, "forward_rate", period),
                                       part_response(subject, "integral", period, months)));
    } else {
        sheet_input_formula(sheet, "part_rate", period_cell(subject, "rate", period));
    }
    sheet_input_formula(sheet, "part_rate_in_periods", "[part_rate]*[part_years]*[periods_per_year]");
}

static const char *part_growth(const Subject *subject, int fund, int period)
{
    Sheet *sheet = subject->sheet;

    if (subject->model->settings->source == SOURCE_FILE)
        return sheet_text(sheet, "%s^([part_years]*[periods_per_year])",
                          fund_period_cell(subject, "growth", fund, period));

    const char *drift =
        drift_in(sheet, subject->basis, fund, period_cell(subject, "regime", period), "[part_rate]");
    const char *volatility = fund_period_cell(subject, "volatility", fund, period);
    return sheet_text(sheet, "EXP((%s-%s^2/2)*[part_years]+%s*%s*SQRT([part_years]))", drift, volatility,
                      volatility, fund_period_cell(subject, "shock", fund, period));
}

/* Its label has the fund's name, which could not serve in a formula. */
static void input_for_fund(Sheet *sheet, const char *name, int fund, const char *fund_name,
                           const char *formula)
{
    sheet_define(sheet, sheet_text(sheet, "%s_%d", name, fund), "$B$%d", sheet_row(sheet));
    sheet_input_formula(sheet, sheet_text(sheet, "%s: %s", name, fund_name), formula);
}

static void write_part_mapped(const Subject *subject, int held)
{
    g_autoptr(GString) sum = g_string_new(NULL);
    Sheet *sheet = subject->sheet;

    for (int fund = 0; fund < subject->model->fund_count; fund++)
        g_string_append_printf(
            sum, "%s%s*[part_growth_%d]*EXP(-%s*[part_years])", fund ? "+" : "",
            item_cell(sheet, subject->basis->fund_map, sheet_text(sheet, "weight_%d", fund), held), fund,
            item_cell(sheet, subject->basis->funds, "fee", fund));
    input_for_fund(sheet, "part_mapped", held, subject->audit->held_names[held], sum->str);
}

static void write_part(const Subject *subject, int period, int months)
{
    const Shown shown = shown_funds(subject);
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "The part of a period that ends the term");
    sheet_input_formula(sheet, "part_years", sheet_text(sheet, "%d/12", months));
    write_part_rate(subject, period, months);
    for (int fund = 0; fund < subject->model->fund_count; fund++)
        input_for_fund(sheet, "part_growth", fund, subject->audit->fund_names[fund],
                       part_growth(subject, fund, period));
    for (int i = 0; subject->model->map && i < shown.count; i++)
        write_part_mapped(subject, shown.funds[i]);
}

/* That prices bonds, as records.h says. */
static const char *closing_rate_state(const Subject *subject, Periods periods)
{
    const Generator *generator = &subject->model->settings->generator;
    const int period = periods.first + periods.whole - (periods.months == 0);

    if (generator->file_has_rate)
        return period_cell(subject, "rate", period);
    if (!generator->stochastic_rates)
        return "0";
    return periods.months ? part_response(subject, "deviation", period, periods.months)
                          : period_cell(subject, "deviation", period);
}

void growth_write_last_step(const Subject *subject)
{
    const Periods periods = periods_of(subject, subject->policy->steps - 1);

    if (periods.months > 0)
        write_part(subject, periods.first + periods.whole, periods.months);
    sheet_define(subject->sheet, "last_rate_state", "%s", closing_rate_state(subject, periods));
}
