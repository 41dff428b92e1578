#include "jobs/annuity/audit/trace/life.h"

#include <math.h>

#include "jobs/annuity/audit/trace/formulas.h"
#include "jobs/annuity/lives.h"

static const RateGrid *select_of(const Subject *subject)
{
    return grid_named(subject->model->job, SELECT_ARRAYS[subject->policy->female]);
}

static void define_by_age(const Subject *subject, const char *name, const char *male, const char *female)
{
    const char *column = subject->policy->female ? female : male;
    const Sheet *mortality = subject->basis->mortality;

    sheet_define(subject->sheet, name, "%s:$%s$%d", item_cell(subject->sheet, mortality, column, 0),
                 sheet_letters(mortality, column), row_of_item(MAX_AGE));
}

/* One more than there are select years, which stands for all later ones. */
static void write_select_rates(const Subject *subject, const RateGrid *select)
{
    Sheet *sheet = subject->sheet;

    sheet_input_number(sheet, "select_years", select->columns);
    sheet_define(sheet, "select_rates", "$B$%d:$B$%d", sheet_row(sheet), sheet_row(sheet) + select->columns);
    for (int year = 0; year <= select->columns; year++) {
        const char *label = sheet_text(sheet, "select_rate_%d", year + 1);
        const double rate = year < select->columns ? select->rate[subject->policy->issue_age][year] : NAN;

        if (isnan(rate))
            sheet_input_text(sheet, label, "ultimate");
        else
            sheet_input_number(sheet, label, rate);
    }
}

void life_write_inputs(const Subject *subject)
{
    const Settings *settings = subject->model->settings;

    sheet_input_number(subject->sheet, "mortality_multiplier", settings->mortality_multiplier);
    sheet_input_number(subject->sheet, "improvement_years", settings->improvement_years);
    define_by_age(subject, "death_rates", "male", "female");
    define_by_age(subject, "improvements", "male_improvement", "female_improvement");
    if (select_of(subject))
        write_select_rates(subject, select_of(subject));
}

#define SELECT_RATE "INDEX([select_rates],MIN({years_since_issue},[select_years])+1)"
#define ULTIMATE_RATE "INDEX([death_rates],{age}+1)"

void life_add_columns(const Subject *subject)
{
    Sheet *sheet = subject->sheet;

    sheet_column(sheet, "table_death_rate", NULL,
                 select_of(subject) ? "IF(ISNUMBER(" SELECT_RATE ")," SELECT_RATE "," ULTIMATE_RATE ")"
                                    : ULTIMATE_RATE);
    sheet_column(sheet, "improvement_factor", NULL,
                 subject->basis->scales[subject->policy->female]
                     ? "[by_scale]"
                     : "(1-INDEX([improvements],{age}+1))"
                       "^([improvement_years]+{years_since_issue}-INT([elapsed_steps]/[steps_per_year]))");
    sheet_column(sheet, "yearly_death_rate", NULL,
                 "MIN(1,[mortality_multiplier]*{table_death_rate}*{improvement_factor})");
}

void life_define_year(const Subject *subject, int year)
{
    const Policy *policy = subject->policy;
    const int years =
        subject->model->settings->improvement_years + year - policy->elapsed / subject->model->steps_per_year;

    if (subject->basis->scales[policy->female])
        sheet_define(subject->sheet, "by_scale", "%s",
                     scale_factor(subject->sheet, subject->model, subject->basis, policy->female,
                                  policy->issue_age + year, years));
}

/* The annuity */

static void put_bond(const Subject *subject, int years)
{
    const Rates *rates = ARRAYS_GET(subject->model->job, "rates", Rates);
    const int start =
        (subject->policy->steps - 1) * 12 / subject->model->steps_per_year + last_step_months(subject);
    const int end = start + 12 * years;

    sheet_put_number(subject->sheet, "forward_discount", exp(rates->curve[start] - rates->curve[end]));
    sheet_put_number(subject->sheet, "convexity",
                     rates->convexity[end] - rates->convexity[start] - rates->convexity[end - start]);
    sheet_put_number(subject->sheet, "duration", rates->durations[years]);
}

void life_write_annuity(const Subject *subject)
{
    const Policy *policy = subject->policy;
    const int first_year = policy->term_months / 12;
    const int payments = subject->model->settings->max_age - policy->issue_age - first_year;
    Sheet *sheet = subject->sheet;

    sheet_define(sheet, "annuity_due", "0");
    if (!subject->model->plans[policy->plan].traits.annuitizes || !policy_reaches_term(policy) ||
        payments == 0)
        return;

    sheet_title(sheet, "Annuity at maturity");
    sheet_input_formula(sheet, "rate_state", "[last_rate_state]");
    sheet_input_formula(sheet, "part_of_policy_year", "MOD([term_months],12)/12");
    formulas_add(sheet, PAYMENT_FORMULAS);
    life_add_columns(subject);
    formulas_add(sheet, ANNUITY_FORMULAS);
    sheet_headers(sheet);
    for (int year = 0; year < payments; year++) {
        sheet_put_number(sheet, "payment", year + 1);
        life_define_year(subject, first_year + year);
        put_bond(subject, year);
        sheet_end_row(sheet);
    }
    sheet_define(sheet, "annuity_due", "$%s$%d", sheet_letters(sheet, "annuity_due"), sheet_row(sheet) - 1);
    sheet_end_table(sheet);
}
