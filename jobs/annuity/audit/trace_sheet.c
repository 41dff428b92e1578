#include "jobs/annuity/audit/trace_sheet.h"

#include <math.h>

#include "jobs/annuity/audit/market_sheets.h"
#include "jobs/annuity/audit/trace_formulas.h"
#include "jobs/annuity/plan_fields.h"
#include "jobs/annuity/riders.h"

typedef struct Subject {
    const Audit *audit;
    const Model *model;
    const Trace *trace;
    const Policy *policy;
    Sources sources;
    Sheet *sheet;
} Subject;

/* Inputs */

/* "never" and "none" are text, which a spreadsheet ranks above any number. */
static void input_years(Sheet *sheet, const char *label, int years, const char *endless)
{
    if (years == NEVER)
        sheet_input_text(sheet, label, endless);
    else
        sheet_input_number(sheet, label, years);
}

static int last_step_months(const Subject *subject)
{
    return subject->policy->short_months ? subject->policy->short_months
                                         : 12 / subject->model->steps_per_year;
}

static void write_policy(const Subject *subject)
{
    const Policy *policy = subject->policy;
    const int funds = subject->model->fund_count;
    const double *holdings =
        ARRAYS_GET(subject->model->job, "holdings", double) + (size_t)policy->place * funds;
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Policy");
    sheet_input_text(sheet, "id", subject->audit->ids[policy->place]);
    sheet_input_text(sheet, "sex", policy->female ? "F" : "M");
    sheet_input_number(sheet, "count", policy->count);
    sheet_input_number(sheet, "issue_age", policy->issue_age);
    sheet_input_number(sheet, "elapsed_steps", policy->elapsed);
    input_years(sheet, "term_years", policy->term_years, "none");
    sheet_input_number(sheet, "last_step_months", last_step_months(subject));
    sheet_input_number(sheet, "premium", policy->premium);

    const int first_fund_row = sheet_row(sheet);
    for (int fund = 0; fund < funds; fund++) {
        sheet_define(sheet, sheet_text(sheet, "holding_%d", fund), "$B$%d", sheet_row(sheet));
        sheet_input_number(sheet, sheet_text(sheet, "fund_%s", subject->audit->fund_names[fund]),
                           holdings[fund]);
    }
    sheet_input_formula(sheet, "opening_account",
                        sheet_text(sheet, "SUM(B%d:B%d)", first_fund_row, sheet_row(sheet) - 1));
    sheet_input_number(sheet, "opening_benefit_base", policy->benefit_base);
    sheet_input_number(sheet, "opening_balance", policy->balance);
    sheet_input_number(sheet, "opening_death_base", policy->death_base);
}

static void write_cohort(const Subject *subject)
{
    const Cohort *cohort = &subject->model->cohorts[subject->trace->cohort];
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Cohort");
    sheet_input_number(sheet, "cohort", cohort->number);
    sheet_input_number(sheet, "weight", cohort->weight);
    input_years(sheet, "years_before_withdrawals", cohort->start, "never");
    sheet_input_number(sheet, "utilization", cohort->utilization);
    sheet_input_number(sheet, "withdrawal_rate_at_start", cohort->rate);
}

static void write_plan(const Subject *subject)
{
    /* The policy, the cohort and each step show their own. */
    static const char *const superseded[] = {"term_years", "withdrawal_rate", "lapse_rate", NULL};
    const Plan *plan = &subject->model->plans[subject->policy->plan];
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Plan");
    sheet_input_text(sheet, "plan", subject->audit->plan_names[subject->policy->plan]);
    sheet_input_text(sheet, "rider", RIDERS[plan->rider].name);
    sheet_input_text(sheet, "guarantee", GUARANTEE_NAMES[plan->traits.guarantee]);
    sheet_input_flag(sheet, "withdraws", plan->traits.withdraws);
    sheet_input_flag(sheet, "pays_at_maturity", plan->traits.pays_at_maturity);
    for (const PlanField *field = PLAN_FIELDS; field < PLAN_FIELDS + PLAN_FIELD_COUNT; field++) {
        const void *value = (const char *)plan + field->offset;

        if (name_index(superseded, field->name) >= 0)
            continue;
        if (field->type == FIELD_CHOICE)
            sheet_input_text(sheet, field->name, field->choices[*(const int *)value]);
        else if (field->type == FIELD_FLAG)
            sheet_input_flag(sheet, field->name, *(const int *)value);
        else
            sheet_input_number(sheet, field->name,
                               field->type == FIELD_WHOLE ? *(const int *)value : *(const double *)value);
    }
    sheet_input_formula(sheet, "charge_rate", "[base_fee]+IF([fee_basis]=\"account\",[rider_fee],0)");
}

static void define_by_age(const Subject *subject, const char *name, const char *male, const char *female)
{
    const char *letters = sheet_letters(subject->sources.mortality, subject->policy->female ? female : male);

    sheet_define(subject->sheet, name, "Mortality!$%s$%d:$%s$%d", letters, row_of_item(0), letters,
                 row_of_item(MAX_AGE));
}

static void write_basis(const Subject *subject)
{
    const Settings *settings = subject->model->settings;
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Basis");
    sheet_input_number(sheet, "scenario", subject->trace->scenario + 1);
    sheet_input_number(sheet, "steps_per_year", subject->model->steps_per_year);
    sheet_input_number(sheet, "periods_per_year", settings->generator.periods_per_year);
    sheet_input_number(sheet, "mortality_multiplier", settings->mortality_multiplier);
    sheet_input_number(sheet, "improvement_years", settings->improvement_years);
    define_by_age(subject, "death_rates", "male", "female");
    define_by_age(subject, "improvements", "male_improvement", "female_improvement");
}

/* Columns */

static void add_formulas(Sheet *sheet, const Formula *formulas)
{
    for (const Formula *formula = formulas; formula->column; formula++)
        sheet_column(sheet, formula->column, NULL, formula->text);
}

static void add_growth_columns(const Subject *subject)
{
    const int last = subject->model->fund_count - 1;
    const char *fee = sheet_letters(subject->sources.funds, "fee");
    Sheet *sheet = subject->sheet;

    for (int fund = 0; fund <= last; fund++)
        sheet_column(
            sheet, sheet_text(sheet, "growth_%d", fund),
            sheet_text(sheet, "growth: %s", subject->audit->fund_names[fund]),
            sheet_text(sheet, "[growth_%d]*EXP(-Funds!$%s$%d*{step_years})", fund, fee, row_of_item(fund)));
    sheet_column(sheet, "growth", NULL,
                 sheet_text(sheet, "SUMPRODUCT({mix_0-}:{mix_%d-},{growth_0}:{growth_%d})", last, last));
    for (int fund = 0; fund <= last; fund++)
        sheet_column(sheet, sheet_text(sheet, "mix_%d", fund),
                     sheet_text(sheet, "closing mix: %s", subject->audit->fund_names[fund]),
                     sheet_text(sheet, "{mix_%d-}*IF([rebalance],1,{growth_%d}/{growth})", fund, fund));
}

/* The names of the columns that compare the device with the formulas. */
typedef struct Comparisons {
    const char *device[TRACE_COLUMNS];
    const char *difference[TRACE_COLUMNS];
} Comparisons;

static Comparisons add_comparisons(Sheet *sheet)
{
    Comparisons names;

    for (int i = 0; i < TRACE_COLUMNS; i++) {
        names.device[i] = sheet_text(sheet, "device_%s", trace_column_name(i));
        sheet_column(sheet, names.device[i], NULL, NULL);
    }
    for (int i = 0; i < TRACE_COLUMNS; i++) {
        names.difference[i] = sheet_text(sheet, "difference_%s", trace_column_name(i));
        sheet_column(sheet, names.difference[i], NULL,
                     sheet_text(sheet, "{%s}-{%s}", trace_column_name(i), names.device[i]));
    }
    return names;
}

/* Rows */

static void write_opening(const Subject *subject)
{
    Sheet *sheet = subject->sheet;

    for (const Formula *formula = OPENING_FORMULAS; formula->column; formula++)
        sheet_put_formula(sheet, formula->column, formula->text);
    for (int fund = 0; fund < subject->model->fund_count; fund++)
        sheet_put_formula(
            sheet, sheet_text(sheet, "mix_%d", fund),
            sheet_text(sheet, "IF([opening_account]>0,[holding_%d]/[opening_account],%d)", fund, fund == 0));
    sheet_skip_row(sheet);
}

/* The periods of the scenario's sheet that a step covers: some whole ones, and perhaps part of the next. */
typedef struct Periods {
    int first;
    int whole;
    const char *part; /* such as "(5/12)", or NULL */
} Periods;

static Periods periods_of(const Subject *subject, int step)
{
    const int step_months = 12 / subject->model->steps_per_year;
    const int period_months = 12 / subject->model->settings->generator.periods_per_year;
    const int months = step == subject->policy->steps - 1 ? last_step_months(subject) : step_months;
    const int rest = months % period_months;

    return (Periods){step * step_months / period_months, months / period_months,
                     rest ? sheet_text(subject->sheet, "(%d/%d)", rest, period_months) : NULL};
}

static const char *period_cell(const Subject *subject, const char *column, int period)
{
    return sheet_text(subject->sheet, "Scenario%d!%s%d", subject->trace->scenario + 1,
                      sheet_letters(subject->sources.scenario, column), row_of_item(period));
}

/* Defines the name as the function of a column's whole periods, and of `part`, which may be NULL. */
static void define_over(const Subject *subject, const char *name, const char *function, const char *column,
                        Periods periods, const char *part)
{
    if (periods.whole == 0) {
        sheet_define(subject->sheet, name, "%s", part);
        return;
    }
    sheet_define(subject->sheet, name, "%s(%s:%s%d%s%s)", function,
                 period_cell(subject, column, periods.first),
                 sheet_letters(subject->sources.scenario, column),
                 row_of_item(periods.first + periods.whole - 1), part ? "," : "", part ? part : "");
}

static const char *growth_in_part(const Subject *subject, int fund, Periods periods)
{
    Sheet *sheet = subject->sheet;
    const int period = periods.first + periods.whole;

    if (subject->model->settings->source == SOURCE_FILE)
        return sheet_text(sheet, "%s^%s", period_cell(subject, sheet_text(sheet, "growth_%d", fund), period),
                          periods.part);

    const char *drift = period_cell(subject, sheet_text(sheet, "drift_%d", fund), period);
    const char *volatility = period_cell(subject, sheet_text(sheet, "volatility_%d", fund), period);
    const char *shock = period_cell(subject, sheet_text(sheet, "shock_%d", fund), period);
    const char *years =
        sheet_text(sheet, "%s/%d", periods.part, subject->model->settings->generator.periods_per_year);
    return sheet_text(sheet, "EXP((%s-%s^2/2)*%s+%s*%s*SQRT(%s))", drift, volatility, years, volatility,
                      shock, years);
}

static void put_step_inputs(const Subject *subject, int step)
{
    const Policy *policy = subject->policy;
    const double *lapse_rates = ARRAYS_GET(subject->model->job, "yearly_lapse_rates", double);
    const double *withdrawal_rates = ARRAYS_GET(subject->model->job, "withdrawal_rates", double);
    const int year = (policy->elapsed + step) / subject->model->steps_per_year;
    const Periods periods = periods_of(subject, step);
    Sheet *sheet = subject->sheet;

    for (int fund = 0; fund < subject->model->fund_count; fund++) {
        const char *name = sheet_text(sheet, "growth_%d", fund);

        define_over(subject, name, "PRODUCT", name, periods,
                    periods.part ? growth_in_part(subject, fund, periods) : NULL);
    }

    const char *last_rate = period_cell(subject, "rate", periods.first + periods.whole);
    define_over(subject, "rates", "SUM", "rate", periods,
                periods.part ? sheet_text(sheet, "%s*%s", last_rate, periods.part) : NULL);
    sheet_put_number(sheet, "yearly_lapse_rate", lapse_rates[policy->plan * AGES + year]);
    sheet_put_number(sheet, "withdrawal_rate_at_age",
                     withdrawal_rates[policy->plan * AGES + policy->issue_age + year]);
}

static void write_step(const Subject *subject, const Comparisons *names, const double *traced,
                       TraceTotals *totals)
{
    Sheet *sheet = subject->sheet;

    for (int i = 0; i < TRACE_COLUMNS; i++)
        sheet_put_number(sheet, names->device[i], traced[i]);
    sheet_end_row(sheet);

    totals->pv_net += sheet_number_above(sheet, "pv_net");
    for (int i = 0; i < TRACE_COLUMNS; i++) {
        const double difference = sheet_number_above(sheet, names->difference[i]);
        totals->largest_difference =
            fmax(totals->largest_difference, fabs(difference) / (1 + fabs(traced[i])));
    }
}

TraceTotals trace_sheet_write(const Audit *audit, size_t index, Sources sources, Sheet *sheet)
{
    const Trace *trace = &audit->traces[index];
    const Subject subject = {audit,   audit->model, trace, &audit->model->policies[trace->policy],
                             sources, sheet};
    const double *traced = audit_steps(audit, index);

    write_policy(&subject);
    write_cohort(&subject);
    write_plan(&subject);
    write_basis(&subject);
    sheet_skip_row(sheet);

    add_formulas(sheet, CALENDAR_FORMULAS);
    add_growth_columns(&subject);
    add_formulas(sheet, RECURSION_FORMULAS);

    const Comparisons names = add_comparisons(sheet);
    sheet_headers(sheet);
    write_opening(&subject);

    TraceTotals totals = {.first_row = sheet_row(sheet)};
    for (int step = 0; step < subject.policy->steps; step++) {
        put_step_inputs(&subject, step);
        write_step(&subject, &names, traced + step * TRACE_COLUMNS, &totals);
    }
    return totals;
}
