/* One trace's sheet: its inputs, then the recursion of docs/annuity.md in formulas, a row a step. The
 * formulas follow the manual and not the kernels, so that they check them. */
#include "jobs/annuity/audit/workbook.h"
#include "jobs/annuity/plan_fields.h"

typedef struct Formula {
    const char *column;
    const char *text;
} Formula;

static const Formula CALENDAR[] = {
    {"step", "{step-}+1"},
    {"steps_since_issue", "[elapsed_steps]+{step}"},
    {"years_since_issue", "INT(({steps_since_issue}-1)/[steps_per_year])"},
    {"age", "[issue_age]+{years_since_issue}"},
    {"anniversary", "MOD({steps_since_issue},[steps_per_year])=0"},
    {"withdrawing", "{years_since_issue}>=[years_before_withdrawals]"},
    {"in_force", "{closing_in_force-}"},
};

static const Formula RECURSION[] = {
    /* The beginning of the period. */
    {"charge", "{account-}*{growth}*(1-EXP(-[charge_rate]/[steps_per_year]))"},
    {"account_bop", "{account-}*{growth}-{charge}"},
    {"base_fee", "IF([charge_rate]=0,0,{charge}*[base_fee]/[charge_rate])"},
    {"allowance", "IF({withdrawing},[locked_withdrawal_rate]*{benefit_base-}/[steps_per_year],0)"},
    {"guaranteed_share", "IF({age}>=[income_age],MIN([utilization],1),0)"},
    {"withdrawal",
     "IF([rider]=\"gmwb\",MIN({guaranteed_share}*{allowance},{balance-}),{guaranteed_share}*{allowance})"},
    {"shortfall", "MAX({withdrawal}-{account_bop},0)"},
    {"excess", "MIN(([utilization]-{guaranteed_share})*{allowance},MAX({account_bop}-{withdrawal},0))"},
    {"kept_after_excess", "IF({excess}>0,1-{excess}/({account_bop}-{withdrawal}),1)"},
    {"account_mop", "MAX({account_bop}-{withdrawal},0)*{kept_after_excess}"},
    {"benefit_base_mop", "{benefit_base-}*{kept_after_excess}"},
    {"balance_mop", "MAX({balance-}-{withdrawal},0)*{kept_after_excess}"},
    {"death_base_mop", "MAX({death_base-}-{withdrawal},0)*{kept_after_excess}"},

    /* The middle. */
    {"guarantee_mop",
     "IF([rider]=\"gmwb\",{balance_mop},IF([rider]=\"none\",{death_base_mop},{benefit_base_mop}))"},
    {"fee_on_guarantee",
     "IF([fee_basis]=\"guarantee\",MIN([rider_fee]*{guarantee_mop}/[steps_per_year],{account_mop}),0)"},
    {"rider_fee", "{charge}-{base_fee}+{fee_on_guarantee}"},
    {"account", "{account_mop}-{fee_on_guarantee}"},
    {"deferring", "AND({anniversary},NOT({withdrawing}),{age}<[stop_age])"},
    {"rollup", "IF(AND({deferring},{years_since_issue}<[rollup_years]),"
               "[rollup_rate]*IF([rollup_type]=\"simple\",[premium],{benefit_base_mop}),0)"},
    {"credit", "IF(AND({deferring},{years_since_issue}+1=[credit_year]),[credit_multiple]*[premium],0)"},
    {"ratchets", "IF(AND([ratchet_months]>0,{age}<[stop_age]),"
                 "MOD(12*{steps_since_issue}/[steps_per_year],[ratchet_months])<12/[steps_per_year],FALSE)"},
    {"benefit_base", "MAX({benefit_base_mop}+{rollup},{credit},IF({ratchets},{account},0))"},
    {"balance", "{balance_mop}+({benefit_base}-{benefit_base_mop})"},
    {"death_base",
     "IF(AND({anniversary},{age}<[stop_age],[death_benefit]),"
     "MAX({death_base_mop}*(1+[death_rollup_rate]),IF([death_ratchet],{account},0)),{death_base_mop})"},

    /* The end. */
    {"guarantee", "IF([rider]=\"gmwb\",{balance},IF([rider]=\"none\",{death_base},{benefit_base}))"},
    {"yearly_death_rate",
     "MIN(1,[mortality_multiplier]*INDEX([death_rates],{age}+1)*(1-INDEX([improvements],{age}+1))"
     "^([improvement_years]+{years_since_issue}-INT([elapsed_steps]/[steps_per_year])))"},
    {"death_rate", "1-(1-{yearly_death_rate})^(1/[steps_per_year])"},
    {"withdrawal_claims", "{in_force}*(1-{death_rate})*{shortfall}"},
    {"death_claims", "{in_force}*{death_rate}*MAX({death_base}-{account},0)"},
    {"maturity_claims",
     "IF(AND(OR([rider]=\"gmwb\",[rider]=\"gmab\"),{steps_since_issue}/[steps_per_year]=[term_years]),"
     "{in_force}*(1-{death_rate})*MAX({guarantee}-{account},0),0)"},
    {"fees", "{in_force}*{rider_fee}"},
    {"base_fees", "{in_force}*{base_fee}"},
    {"yearly_lapse_rate", NULL},
    {"lapse_rate",
     "IF({account}>0,MIN(1,(1-(1-{yearly_lapse_rate})^(1/[steps_per_year]))"
     "*IF({withdrawing},[withdrawal_lapse_factor],1)"
     "*MIN([lapse_cap],MAX([lapse_floor],1-[lapse_slope]*({guarantee}/{account}-[lapse_trigger])))),0)"},
    {"closing_in_force", "{in_force}*(1-{death_rate})*(1-{lapse_rate})"},
    {"discount", "{discount-}*EXP(-SUM([rates])/[periods_per_year])"},
    {"pv_net", "{discount}*({withdrawal_claims}+{death_claims}+{maturity_claims}-{fees})"},
};

static const Formula OPENING[] = {
    {"step", "0"},
    {"account", "[opening_account]"},
    {"benefit_base", "[opening_benefit_base]"},
    {"balance", "[opening_balance]"},
    {"death_base", "[opening_death_base]"},
    {"closing_in_force", "[count]*[weight]"},
    {"discount", "1"},
};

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
    sheet_input_number(sheet, "locked_withdrawal_rate", cohort->rate);
}

static void write_plan(const Subject *subject)
{
    /* The policy, the cohort and each step show their own. */
    static const char *const superseded[] = {"term_years", "withdrawal_rate", "lapse_rate", NULL};
    const Plan *plan = &subject->model->plans[subject->policy->plan];
    Sheet *sheet = subject->sheet;

    sheet_title(sheet, "Plan");
    sheet_input_text(sheet, "plan", subject->audit->plan_names[subject->policy->plan]);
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

static void add_formulas(Sheet *sheet, const Formula *formulas, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sheet_column(sheet, formulas[i].column, NULL, formulas[i].text);
}

static void add_growth_columns(const Subject *subject)
{
    const int last = subject->model->fund_count - 1;
    const char *fee = sheet_letters(subject->sources.funds, "fee");
    Sheet *sheet = subject->sheet;

    for (int fund = 0; fund <= last; fund++)
        sheet_column(sheet, sheet_text(sheet, "growth_%d", fund),
                     sheet_text(sheet, "growth: %s", subject->audit->fund_names[fund]),
                     sheet_text(sheet, "PRODUCT([growth_%d])*EXP(-Funds!$%s$%d/[steps_per_year])", fund, fee,
                                row_of_item(fund)));
    sheet_column(sheet, "growth", NULL,
                 sheet_text(sheet, "SUMPRODUCT({mix_0-}:{mix_%d-},{growth_0}:{growth_%d})", last, last));
    for (int fund = 0; fund <= last; fund++)
        sheet_column(sheet, sheet_text(sheet, "mix_%d", fund),
                     sheet_text(sheet, "closing mix: %s", subject->audit->fund_names[fund]),
                     sheet_text(sheet, "{mix_%d-}*IF([rebalance],1,{growth_%d}/{growth})", fund, fund));
}

static void add_comparisons(Sheet *sheet, const char *device_columns[TRACE_COLUMNS])
{
    for (int i = 0; i < TRACE_COLUMNS; i++) {
        device_columns[i] = sheet_text(sheet, "device_%s", trace_column_name(i));
        sheet_column(sheet, device_columns[i], NULL, NULL);
    }
    for (int i = 0; i < TRACE_COLUMNS; i++)
        sheet_column(sheet, sheet_text(sheet, "difference_%s", trace_column_name(i)), NULL,
                     sheet_text(sheet, "{%s}-{%s}", trace_column_name(i), device_columns[i]));
}

/* Rows */

static void write_opening(const Subject *subject)
{
    Sheet *sheet = subject->sheet;

    for (size_t i = 0; i < G_N_ELEMENTS(OPENING); i++)
        sheet_put_formula(sheet, OPENING[i].column, OPENING[i].text);
    for (int fund = 0; fund < subject->model->fund_count; fund++)
        sheet_put_formula(
            sheet, sheet_text(sheet, "mix_%d", fund),
            sheet_text(sheet, "IF([opening_account]>0,[holding_%d]/[opening_account],%d)", fund, fund == 0));
    sheet_skip_row(sheet);
}

/* Defines the name as the step's periods of a column of the scenario's sheet. */
static void define_periods(const Subject *subject, const char *name, const char *column, int step)
{
    const int each = subject->model->settings->generator.periods_per_year / subject->model->steps_per_year;
    const char *letters = sheet_letters(subject->sources.scenario, column);

    sheet_define(subject->sheet, name, "Scenario%d!%s%d:%s%d", subject->trace->scenario + 1, letters,
                 row_of_item(step * each), letters, row_of_item((step + 1) * each - 1));
}

static void put_step_inputs(const Subject *subject, int step)
{
    const Policy *policy = subject->policy;
    const double *lapse_rates = ARRAYS_GET(subject->model->job, "yearly_lapse_rates", double);
    const int year = (policy->elapsed + step) / subject->model->steps_per_year;

    for (int fund = 0; fund < subject->model->fund_count; fund++) {
        const char *name = sheet_text(subject->sheet, "growth_%d", fund);
        define_periods(subject, name, name, step);
    }
    define_periods(subject, "rates", "rate", step);
    sheet_put_number(subject->sheet, "yearly_lapse_rate", lapse_rates[policy->plan * AGES + year]);
}

int trace_sheet_write(const Audit *audit, size_t index, Sources sources, Sheet *sheet)
{
    const Trace *trace = &audit->traces[index];
    const Subject subject = {audit,   audit->model, trace, &audit->model->policies[trace->policy],
                             sources, sheet};
    const double *traced = audit_steps(audit, index);
    const char *device_columns[TRACE_COLUMNS];

    write_policy(&subject);
    write_cohort(&subject);
    write_plan(&subject);
    write_basis(&subject);
    sheet_skip_row(sheet);

    add_formulas(sheet, CALENDAR, G_N_ELEMENTS(CALENDAR));
    add_growth_columns(&subject);
    add_formulas(sheet, RECURSION, G_N_ELEMENTS(RECURSION));
    add_comparisons(sheet, device_columns);
    sheet_headers(sheet);
    write_opening(&subject);

    const int first_row = sheet_row(sheet);
    for (int step = 0; step < subject.policy->steps; step++) {
        put_step_inputs(&subject, step);
        for (int i = 0; i < TRACE_COLUMNS; i++)
            sheet_put_number(sheet, device_columns[i], traced[step * TRACE_COLUMNS + i]);
        sheet_end_row(sheet);
    }
    return first_row;
}
