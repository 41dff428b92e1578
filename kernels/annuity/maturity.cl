/* What a guarantee pays at the end of its term. */

typedef struct Maturity {
    real claims;
    real annuity_due; /* 0 unless the rider annuitizes */
} Maturity;

/* The value at maturity of 1 a year in advance, while the holder lives and is below max_age. records.h gives
 * the bond prices. A term may end inside a policy year, so a year of income may straddle two. */
INLINE real annuity_due(const Work *work, const Tables *tables, global const Policy *policy, real rate_state)
{
    global const Rates *rates = tables->rates;
    global const double *forces = tables->lives[policy->life].forces;
    const int first_year = policy->term_months / 12 - policy->elapsed / work->steps_per_year;
    const int step_months = 12 / work->steps_per_year;
    const int start =
        (policy->steps - 1) * step_months + (policy->short_months ? policy->short_months : step_months);
    const int payments = work->max_age - policy->issue_age - policy->term_months / 12;
    const double in_next_year = policy->term_months % 12 / 12.0;
    double deaths = 0;
    real value = 0;

#pragma nounroll
    for (int year = 0; year < payments; year++) {
        const int month = start + 12 * year;
        const double interest = rates->curve[month] - rates->curve[start] + rates->convexity[month] -
                                rates->convexity[start] - rates->convexity[12 * year];

        value += real_exp(-(real1)(deaths + interest) - (real1)rates->durations[year] * rate_state);
        deaths +=
            (1 - in_next_year) * forces[first_year + year] + in_next_year * forces[first_year + year + 1];
    }
    return value;
}

/* `worth` is that of a unit of the guarantee. */
INLINE real maturity_exposure(const Payee *payee, int guarantee, real worth)
{
    return payee->last_in_force *
           greater(worth * guarantee_of(&payee->contract, guarantee) - payee->contract.account, 0);
}

/* After the last step, whose discount this is. Any state of rates is in the next row. */
INLINE Maturity mature(const Work *work, const Tables *tables, global const Policy *policy,
                       const Family *family, const Terms *terms, global const real1 *discount)
{
    global const Plan *plan = &tables->plans[policy->plan];
    Maturity maturity = {0};
    real worth = 1;
    real1 claiming = 1 - terms->death_rate;

    if (plan->traits.annuitizes) {
        const real rate_state = work->step_rows > work->funds + 1 ? load_market(discount + TILE) : 0;

        maturity.annuity_due = annuity_due(work, tables, policy, rate_state);
        worth = (real1)plan->income_rate * maturity.annuity_due;
        claiming *= (real1)plan->election_rate;
    }
    for (int i = 0; i < family->payee_count; i++)
        maturity.claims += claiming * maturity_exposure(&family->payees[i], terms->guarantee, worth);
    if (family->started < family->count)
        maturity.claims += claiming * maturity_exposure(family->waiting, terms->guarantee, worth);
    return maturity;
}

INLINE void mature_in_legs(const Work *work, const Tables *tables, global const Policy *policy,
                           Family *family, Terms terms, global const real1 *discount)
{
    for (int i = 0; i < family->legs->count; i++) {
        Leg *leg = &family->legs->leg[i];
        const Tables own = tables_of_leg(tables, work, i);

        terms.death_rate = leg->death_rate;
        family->waiting->last_in_force = family->waiting->contract.in_force * leg->last_persisting[WAITING];
        for (Payee *payee = family->payees; payee < family->payees + family->payee_count; payee++)
            payee->last_in_force = payee->contract.in_force * leg->last_persisting[payee->cohort];
        leg->claims +=
            to_doubles(mature(work, &own, policy, family, &terms, discount).claims * load_market(discount));
    }
}
