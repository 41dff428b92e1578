/* A policy on its way through a scenario.
 *
 * Time passes in spans: runs of steps within one policy year and one cash flow period. The cohorts share a
 * span's growth and terms, and each goes through it in registers. */

/* The job's tables. Death rates are [sex][age at valuation][years since], lapse rates [plan][policy year],
 * both for one step. Withdrawal rates are yearly, [plan][age]. Holdings are [place][fund]. */
typedef struct Tables {
    global const Policy *policies;
    global const double *holdings;
    global const Cohort *cohorts;
    global const Plan *plans;
    global const Fees *fees;
    global const double *death_rates;
    global const double *lapse_rates;
    global const double *withdrawal_rates;
} Tables;

/* The policy's death rates, by policy year. */
INLINE global const double *death_rates_of(const Tables *tables, global const Policy *policy, int years_done)
{
    return tables->death_rates + (policy->female * AGES + policy->issue_age + years_done) * AGES - years_done;
}

typedef struct Span {
    int steps;
    Events events;
    bool matures;
    real *growth;                 /* by step */
    global const real1 *discount; /* of the first step; the next is `stride` further on */
    int stride;
    Exposure cash;
    Exposure present;
    real at_maturity; /* what the guarantees would pay in the last step, if the term ends there */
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
    if (span->matures)
        span->at_maturity += detail.in_force * detail.at_maturity;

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

INLINE real maturity_claims(const Span *span, const Terms *terms)
{
    return (1 - terms->death_rate) * span->at_maturity;
}

INLINE void pay_pensions(Family *family, const Terms *terms, Span *span)
{
    for (int step = 0; step < span->steps; step++) {
        span->cash.shortfall += family->pensions;
        span->present.shortfall += family->pensions * discount_at(span, step);
        family->pensions -= family->pensions * terms->death_rate;
        family->pensioners -= family->pensioners * terms->death_rate;
    }
}
