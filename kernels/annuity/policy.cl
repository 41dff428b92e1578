/* A policy on its way through a scenario.
 *
 * Time passes in spans: runs of steps within one policy year and one cash flow period. The cohorts share a
 * span's growth and terms, and each goes through it in registers. */

/* The job's tables. Death rates are [sex][age at valuation][years since], lapse rates [plan][policy year],
 * both for one step. Holdings are [place][fund]. */
typedef struct Tables {
    global const Policy *policies;
    global const double *holdings;
    global const Cohort *cohorts;
    global const Plan *plans;
    global const Fees *fees;
    global const double *death_rates;
    global const double *lapse_rates;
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
        expose(&span->cash, terms, &detail, withdrawal != 0, detail.in_force);
        expose(&span->present, terms, &detail, withdrawal != 0, detail.in_force * discount_at(span, step));
    }
    return detail;
}

/* The usual rider has loops without the excess, and without the death benefit too, which withdrawals use up.
 * Naming those as constants removes their arithmetic. */
INLINE Detail take_leanest_steps(Contract *contract, Terms terms, const Withdrawal *withdrawal, Span *span)
{
    if (terms.rider != RIDER_GMWBL || (withdrawal && withdrawal->excess > 0))
        return take_steps(contract, &terms, withdrawal, span);

    const Withdrawal no_excess = {withdrawal ? withdrawal->guaranteed : 0, 0};
    if (ON_GPU || terms.death_ratchet || any_lane(contract->death_base > 0))
        return take_steps(contract, &terms, withdrawal ? &no_excess : 0, span);
    terms.has_death_base = false;
    return take_steps(contract, &terms, withdrawal ? &no_excess : 0, span);
}

/* Returns the detail of the last step. */
INLINE Detail cross_span(Contract *stored, const Terms *terms, const Withdrawal *withdrawal, Span *span)
{
    Contract contract = *stored;
    const Detail detail = take_leanest_steps(&contract, *terms, withdrawal, span);

    if (span->matures)
        span->at_maturity += detail.in_force * detail.at_maturity;

    /* Only a gmwb pays by its balance. Leaving it be removes all its arithmetic from the other riders. */
    if (terms->rider != RIDER_GMWB && !terms->audited)
        contract.balance = stored->balance;
    *stored = contract;
    return detail;
}

/* Returns the detail of the last cohort, which in an audit is the only one. */
INLINE Detail cross_span_as(int rider, Family *family, Terms terms, Span *span)
{
    Detail detail = {0};

    terms.rider = rider;
    for (int i = 0; rider != RIDER_NONE && i < family->payee_count; i++) {
        const Withdrawal withdrawal = family->payees[i].withdrawal;
        detail = cross_span(&family->payees[i].contract, &terms, &withdrawal, span);
    }
    if (family->started < family->count)
        detail = cross_span(family->waiting, &terms, 0, span);
    return detail;
}

/* Naming the rider as a constant gives each guarantee loops of its own, with no choice in them. A gmab's
 * guarantee is the benefit base, as a gmwbl's is. */
INLINE Detail family_cross_span(Family *family, const Terms *terms, Span *span)
{
    if (terms->rider == RIDER_GMWB)
        return cross_span_as(RIDER_GMWB, family, *terms, span);
    if (terms->rider == RIDER_NONE)
        return cross_span_as(RIDER_NONE, family, *terms, span);
    return cross_span_as(RIDER_GMWBL, family, *terms, span);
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
