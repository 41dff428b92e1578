#include "jobs/annuity/audit/trace/trace_sheet.h"

#include <math.h>

#include "jobs/annuity/audit/trace/formulas.h"
#include "jobs/annuity/audit/trace/growth.h"
#include "jobs/annuity/audit/trace/life.h"
#include "jobs/annuity/plan_fields.h"
#include "jobs/annuity/riders.h"

/* Inputs */

/* "never" and "none" are text, which a spreadsheet ranks above any number. */
static void input_time(Sheet *sheet, const char *label, int time, const char *endless)
{
    if (endless)
        sheet_input_text(sheet, label, endless);
    else
        sheet_input_number(sheet, label, time);
}

static void write_policy(const Subject *subject)
{
    const Policy *policy = subject->policy;
    const char *no_term = policy->term_months == NO_TERM ? "none" : NULL;
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Policy");
    sheet_input_text(sheet, "id", subject->audit->ids[policy->place]);
    sheet_input_text(sheet, "sex", policy->female ? "F" : "M");
    sheet_input_number(sheet, "count", policy->count);
    sheet_input_number(sheet, "issue_age", policy->issue_age);
    sheet_input_number(sheet, "elapsed_steps", policy->elapsed);
    input_time(sheet, "term_months", policy->term_months, no_term);
    input_time(sheet, "last_step_of_term", policy->term_step, no_term);
    sheet_input_number(sheet, "last_step_months", last_step_months(subject));
    sheet_input_number(sheet, "premium", policy->premium);
    sheet_input_number(sheet, "base_fee", policy->base_fee);
    sheet_input_number(sheet, "rider_fee", policy->rider_fee);
    sheet_input_number(sheet, "rollup_rate", policy->rollup_rate);
    growth_write_holdings(subject);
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
    input_time(sheet, "years_before_withdrawals", cohort->start, cohort->start == NEVER ? "never" : NULL);
    sheet_input_number(sheet, "utilization", cohort->utilization);
    sheet_input_number(sheet, "withdrawal_rate_at_start", cohort->rate);
}

static void write_plan(const Subject *subject)
{
    /* The policy, the cohort and each step show their own. */
    static const char *const superseded[] = {"term_years",      "base_fee",   "rider_fee", "rollup_rate",
                                             "withdrawal_rate", "lapse_rate", NULL};
    const Plan *plan = &subject->model->plans[subject->policy->plan];
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Plan");
    sheet_input_text(sheet, "plan", subject->audit->plan_names[subject->policy->plan]);
    sheet_input_text(sheet, "rider", RIDERS[plan->rider].name);
    sheet_input_text(sheet, "guarantee", GUARANTEE_NAMES[plan->traits.guarantee]);
    sheet_input_flag(sheet, "withdraws", plan->traits.withdraws);
    sheet_input_flag(sheet, "pays_at_maturity", plan->traits.pays_at_maturity);
    sheet_input_flag(sheet, "annuitizes", plan->traits.annuitizes);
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

static void write_basis(const Subject *subject)
{
    const Settings *settings = subject->model->settings;
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Basis");
    sheet_input_number(sheet, "scenario", subject->trace->scenario + 1);
    sheet_input_number(sheet, "steps_per_year", subject->model->steps_per_year);
    sheet_input_number(sheet, "periods_per_year", settings->generator.periods_per_year);
    life_write_inputs(subject);
}

/* Columns */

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
    growth_put_opening_mix(subject);
    sheet_skip_row(sheet);
}

static void put_step_inputs(const Subject *subject, int step)
{
    const Policy *policy = subject->policy;
    const double *lapse_rates = ARRAYS_GET(subject->model->job, "yearly_lapse_rates", double);
    const double *withdrawal_rates = ARRAYS_GET(subject->model->job, "withdrawal_rates", double);
    const int year = (policy->elapsed + step) / subject->model->steps_per_year;
    Sheet *sheet = subject->sheet;

    growth_define_step(subject, step);
    life_define_year(subject, year);
    sheet_put_number(sheet, "yearly_lapse_rate", lapse_rates[policy->plan * AGES + year]);
    sheet_put_number(sheet, "withdrawal_rate_at_age",
                     policy->withdrawal_rate >= 0
                         ? policy->withdrawal_rate
                         : withdrawal_rates[policy->plan * AGES + policy->issue_age + year]);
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

TraceTotals trace_sheet_write(const Audit *audit, size_t index, const BasisSheets *basis,
                              const Sheet *scenario, Sheet *sheet)
{
    const Trace *trace = &audit->traces[index];
    const Subject subject = {audit, audit->model, trace, &audit->model->policies[trace->policy],
                             basis, scenario,     sheet};
    const double *traced = audit_steps(audit, index);

    write_policy(&subject);
    write_cohort(&subject);
    write_plan(&subject);
    write_basis(&subject);
    growth_write_last_step(&subject);
    life_write_annuity(&subject);
    sheet_skip_row(sheet);

    formulas_add(sheet, CALENDAR_FORMULAS);
    life_add_columns(&subject);
    growth_add_columns(&subject);
    formulas_add(sheet, RECURSION_FORMULAS);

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
