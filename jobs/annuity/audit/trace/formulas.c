#include "jobs/annuity/audit/trace/formulas.h"

#include <stddef.h>

const Formula CALENDAR_FORMULAS[] = {
    {"step", "{step-}+1"},
    {"steps_since_issue", "[elapsed_steps]+{step}"},
    {"years_since_issue", "INT(({steps_since_issue}-1)/[steps_per_year])"},
    {"age", "[issue_age]+{years_since_issue}"},
    {"ends_term", "{steps_since_issue}=[last_step_of_term]"},
    {"months_since_issue", "IF(12*{steps_since_issue}/[steps_per_year]>[term_months],[term_months],"
                           "12*{steps_since_issue}/[steps_per_year])"},
    {"anniversary", "{months_since_issue}=12*({years_since_issue}+1)"},
    {"step_years", "IF({ends_term},[last_step_months]/12,1/[steps_per_year])"},
    {"paid_when_empty", "AND([withdraws],{account-}=0,{age}>=[income_age])"},
    {"withdrawing", "OR({years_since_issue}>=[years_before_withdrawals],{paid_when_empty})"},
    {"withdrawal_rate_at_age", NULL},
    {"locked_rate", "IF({withdrawing-},{locked_rate-},IF({years_since_issue}>=[years_before_withdrawals],"
                    "[withdrawal_rate_at_start],{withdrawal_rate_at_age}))"},
    {"utilization", "IF({paid_when_empty},1,[utilization])"},
    {"in_force", "{closing_in_force-}"},
    {0},
};

const Formula RECURSION_FORMULAS[] = {
    /* The beginning of the period. */
    {"charge", "{account-}*{growth}*(1-EXP(-[charge_rate]*{step_years}))"},
    {"account_bop", "{account-}*{growth}-{charge}"},
    {"base_fee", "IF([charge_rate]=0,0,{charge}*[base_fee]/[charge_rate])"},
    {"allowance", "IF({withdrawing},{locked_rate}*{benefit_base-}/[steps_per_year],0)"},
    {"guaranteed_share", "IF({age}>=[income_age],MIN({utilization},1),0)"},
    {"withdrawal", "IF([guarantee]=\"balance\",MIN({guaranteed_share}*{allowance},{balance-}),{guaranteed_"
                   "share}*{allowance})"},
    {"shortfall", "MAX({withdrawal}-{account_bop},0)"},
    {"excess", "MIN(({utilization}-{guaranteed_share})*{allowance},MAX({account_bop}-{withdrawal},0))"},
    {"kept_after_excess", "IF({excess}>0,1-{excess}/({account_bop}-{withdrawal}),1)"},
    {"account_mop", "MAX({account_bop}-{withdrawal},0)*{kept_after_excess}"},
    {"benefit_base_mop", "{benefit_base-}*{kept_after_excess}"},
    {"balance_mop", "MAX({balance-}-{withdrawal},0)*{kept_after_excess}"},
    {"death_base_mop", "MAX({death_base-}-{withdrawal},0)*{kept_after_excess}"},

    /* The middle. */
    {"guarantee_mop", "IF([guarantee]=\"balance\",{balance_mop},IF([guarantee]=\"death_base\",{death_base_"
                      "mop},{benefit_base_mop}))"},
    {"fee_on_guarantee",
     "IF([fee_basis]=\"guarantee\",MIN([rider_fee]*{guarantee_mop}*{step_years},{account_mop}),0)"},
    {"rider_fee", "{charge}-{base_fee}+{fee_on_guarantee}"},
    {"account", "{account_mop}-{fee_on_guarantee}"},
    {"deferring", "AND({anniversary},NOT({withdrawing}),{age}<[stop_age])"},
    {"rollup", "IF(AND({deferring},{years_since_issue}<[rollup_years]),"
               "[rollup_rate]*IF([rollup_type]=\"simple\",[premium],{benefit_base_mop}),0)"},
    {"credit", "IF(AND({deferring},{years_since_issue}+1=[credit_year]),[credit_multiple]*[premium],0)"},
    {"ratchets", "IF(AND([ratchet_months]>0,{age}<[stop_age]),"
                 "MOD({months_since_issue},[ratchet_months])<{months_since_issue}-12*({steps_since_issue}-1)/"
                 "[steps_per_year],0)"},
    {"benefit_base", "MAX({benefit_base_mop}+{rollup},{credit},IF({ratchets},{account},0))"},
    {"balance", "{balance_mop}+({benefit_base}-{benefit_base_mop})"},
    {"death_base",
     "IF(AND({anniversary},{age}<[stop_age],[death_benefit]),"
     "MAX({death_base_mop}*(1+[death_rollup_rate]),IF([death_ratchet],{account},0)),{death_base_mop})"},

    /* The end. */
    {"guarantee",
     "IF([guarantee]=\"balance\",{balance},IF([guarantee]=\"death_base\",{death_base},{benefit_base}))"},
    {"death_rate", "1-(1-{yearly_death_rate})^{step_years}"},
    {"withdrawal_claims", "{in_force}*(1-{death_rate})*{shortfall}"},
    {"death_claims", "{in_force}*{death_rate}*MAX({death_base}-{account},0)"},
    {"annuity_due", "IF({ends_term},[annuity_due],0)"},
    {"at_maturity",
     "IF([annuitizes],[election_rate]*MAX({benefit_base}*[income_rate]*{annuity_due}-{account},0),"
     "MAX({guarantee}-{account},0))"},
    {"maturity_claims",
     "IF(AND([pays_at_maturity],{ends_term}),{in_force}*(1-{death_rate})*{at_maturity},0)"},
    {"fees", "{in_force}*{rider_fee}"},
    {"base_fees", "{in_force}*{base_fee}"},
    {"yearly_lapse_rate", NULL},
    {"lapse_rate",
     "IF({account}>0,MIN(1,(1-(1-{yearly_lapse_rate})^{step_years})"
     "*IF({withdrawing},[withdrawal_lapse_factor],1)"
     "*MIN([lapse_cap],MAX([lapse_floor],1-[lapse_slope]*({guarantee}/{account}-[lapse_trigger])))),0)"},
    {"closing_in_force", "{in_force}*(1-{death_rate})*(1-{lapse_rate})"},
    {"discount", "{discount-}*EXP(-[rates]/[periods_per_year])"},
    {"pv_net", "{discount}*({withdrawal_claims}+{death_claims}+{maturity_claims}-{fees})"},
    {0},
};

const Formula PAYMENT_FORMULAS[] = {
    {"payment", NULL},
    {"years_since_issue", "INT([term_months]/12)+{payment}-1"},
    {"age", "[issue_age]+{years_since_issue}"},
    {0},
};

const Formula ANNUITY_FORMULAS[] = {
    {"survival", "IF({payment}=1,1,{survival-}*(1-{yearly_death_rate-})^(1-[part_of_policy_year])"
                 "*IF([part_of_policy_year]>0,(1-{yearly_death_rate})^[part_of_policy_year],1))"},
    {"forward_discount", NULL},
    {"convexity", NULL},
    {"duration", NULL},
    {"bond_price", "{forward_discount}*EXP(-{convexity}-{duration}*[rate_state])"},
    {"annuity_due", "IF({payment}=1,0,{annuity_due-})+{survival}*{bond_price}"},
    {0},
};

const Formula OPENING_FORMULAS[] = {
    {"step", "0"},
    {"withdrawing", "0"},
    {"locked_rate", "0"},
    {"account", "[opening_account]"},
    {"benefit_base", "[opening_benefit_base]"},
    {"balance", "[opening_balance]"},
    {"death_base", "[opening_death_base]"},
    {"closing_in_force", "[count]*[weight]"},
    {"discount", "1"},
    {0},
};

void formulas_add(Sheet *sheet, const Formula *formulas)
{
    for (const Formula *formula = formulas; formula->column; formula++)
        sheet_column(sheet, formula->column, NULL, formula->text);
}
