/* The job's tables, as one leg has them. Lapse rates are for one step, [plan][policy year]. Withdrawal rates
 * are yearly, [plan][age]. Holdings are [place][fund]. */
typedef struct Tables {
    global const Policy *policies;
    global const double *holdings;
    global const double *fund_scales;
    global const Cohort *cohorts;
    global const Plan *plans;
    global const FeeTrial *trials;
    global const Life *lives;
    global const double *lapse_rates;
    global const double *withdrawal_rates;
    global const Rates *rates;
} Tables;

/* Legs that share their paths have lives and lapse rates one after another. */
INLINE Tables tables_of_leg(const Tables *tables, const Work *work, int leg)
{
    Tables own = *tables;

    own.lives += leg * work->lives;
    own.lapse_rates += leg * work->plans * AGES;
    return own;
}

/* Of a step, so many policy years after the valuation's. */
INLINE double death_rate_in(const Tables *tables, global const Policy *policy, int years)
{
    return tables->lives[policy->life].death_rates[years];
}

INLINE double lapse_rate_in(const Tables *tables, global const Policy *policy, int year)
{
    return tables->lapse_rates[policy->plan * AGES + year];
}

/* For one who begins to withdraw in that policy year. */
INLINE double withdrawal_rate_in(const Tables *tables, global const Policy *policy, int year)
{
    return policy->withdrawal_rate >= 0
               ? policy->withdrawal_rate
               : tables->withdrawal_rates[policy->plan * AGES + policy->issue_age + year];
}
