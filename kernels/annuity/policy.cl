/* A policy on its way through a scenario.
 *
 * Time passes in spans: runs of steps within one policy year and one cash flow period. The cohorts share a
 * span's growth and terms, and each goes through it in registers. */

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

typedef struct Span {
    int steps;
    Events events;
    real *growth;                 /* by step */
    global const real1 *discount; /* of the first step; the next is `stride` further on */
    int stride;
    Exposure cash;
    Exposure present;
} Span;

INLINE real discount_at(const Span *span, int step)
{
    return load_market(span->discount + (size_t)step * span->stride);
}

/* Returns the detail of the last step. */
INLINE Detail take_steps(Contract *contract, const Terms *terms, const Withdrawal *withdrawal, Span *span)
{
    Detail detail = {0};

#pragma nounroll
    for (int step = 0; step < span->steps; step++) {
        const Events events = {span->events.anniversary >> step & 1, span->events.ratchets >> step & 1};

        detail = take_step(contract, terms, events, span->growth[step], withdrawal);
        expose(&span->cash, terms, &detail, detail.in_force);
        expose(&span->present, terms, &detail, detail.in_force * discount_at(span, step));
    }
    return detail;
}

/* The usual guarantee has loops without the excess, and without the death benefit too, which withdrawals use
 * up. Naming those as constants removes their arithmetic. */
INLINE Detail take_leanest_steps(Contract *contract, Terms terms, Withdrawal withdrawal, Span *span)
{
    if (terms.guarantee != GUARANTEE_BASE || (withdrawal.begun && withdrawal.excess > 0))
        return take_steps(contract, &terms, &withdrawal, span);

    withdrawal.excess = 0;
    if (ON_GPU || terms.death_ratchet || any_lane(contract->death_base > 0))
        return take_steps(contract, &terms, &withdrawal, span);
    terms.has_death_base = false;
    return take_steps(contract, &terms, &withdrawal, span);
}

/* Returns the detail of the last step. */
INLINE Detail cross_span(Payee *payee, bool begun, const Terms *terms, Span *span)
{
    Contract contract = payee->contract;
    Withdrawal withdrawal = payee->withdrawal;

    withdrawal.begun = begun;
    const Detail detail = take_leanest_steps(&contract, *terms, withdrawal, span);
    payee->last_in_force = detail.in_force;

    /* Leaving the balance be removes all its arithmetic where it is not the guarantee. */
    if (terms->guarantee != GUARANTEE_BALANCE && !terms->audited)
        contract.balance = payee->contract.balance;
    payee->contract = contract;
    return detail;
}

/* Returns the detail of the last cohort, which in an audit is the only one. */
INLINE Detail cross_span_as(int guarantee, Family *family, Terms terms, Span *span)
{
    Detail detail = {0};

    terms.guarantee = guarantee;
    for (int i = 0; guarantee != GUARANTEE_DEATH_BASE && i < family->payee_count; i++)
        detail = cross_span(&family->payees[i], true, &terms, span);
    if (family->started < family->count) {
        detail = cross_span(family->waiting, false, &terms, span);
        lock_forced_share(family->waiting, &terms, detail.charged);
    }
    return detail;
}

/* Naming the guarantee as a constant gives each one loops of its own, with no choice in them. */
INLINE Detail family_cross_span(Family *family, const Terms *terms, Span *span)
{
    switch ((enum Guarantee)terms->guarantee) {
    case GUARANTEE_BASE:
        return cross_span_as(GUARANTEE_BASE, family, *terms, span);
    case GUARANTEE_BALANCE:
        return cross_span_as(GUARANTEE_BALANCE, family, *terms, span);
    case GUARANTEE_DEATH_BASE:
        return cross_span_as(GUARANTEE_DEATH_BASE, family, *terms, span);
    }
}

INLINE void pay_pensions(Family *family, const Terms *terms, Span *span)
{
    for (int step = 0; step < span->steps; step++) {
#if LEDGER
        span->cash.shortfall += family->pensions;
        span->present.shortfall += family->pensions * discount_at(span, step);
#else
        span->present.claims += (1 - terms->death_rate) * family->pensions * discount_at(span, step);
#endif
        family->pensions -= family->pensions * terms->death_rate;
        family->pensioners -= family->pensioners * terms->death_rate;
    }
}
