/* A policy's cohorts on their way through a span. */

INLINE Detail take_exposed_step(Contract *contract, const Terms *terms, const Withdrawal *withdrawal,
                                Span *span, int step)
{
    const Detail detail = take_step(contract, terms, events_at(span, step), span->growth[step], withdrawal);

    expose_step(span, terms, step, withdrawal->begun, &detail);
    return detail;
}

/* Returns the detail of the last step. */
INLINE Detail take_steps(Contract *contract, const Terms *terms, const Withdrawal *withdrawal, Span *span)
{
    Detail detail = {0};

#pragma nounroll
    for (int step = 0; step < span->steps; step++)
        detail = take_exposed_step(contract, terms, withdrawal, span, step);
    return detail;
}

/* Withdrawals use the death benefit up. Naming that as a constant removes its arithmetic. */
INLINE int take_leanest_steady_steps(Contract *contract, Terms terms, const Withdrawal *withdrawal,
                                     Span *span, int step, Detail *last)
{
    if (terms.guarantee == GUARANTEE_DEATH_BASE || terms.death_ratchet || any_lane(contract->death_base > 0))
        return take_steady_steps(contract, &terms, withdrawal, span, step, last);
    terms.has_death_base = false;
    return take_steady_steps(contract, &terms, withdrawal, span, step, last);
}

/* An audit shows every part of a step, and a GPU's neighbouring items would differ on which steps are steady.
 */
INLINE Detail take_leanest_steps(Contract *contract, const Terms *terms, Withdrawal withdrawal, Span *span)
{
    Detail last = {0};

    if (terms->guarantee == GUARANTEE_BALANCE || (withdrawal.begun && withdrawal.excess > 0))
        return take_steps(contract, terms, &withdrawal, span);

    withdrawal.excess = 0;
    if (ON_GPU || terms->audited)
        return take_steps(contract, terms, &withdrawal, span);
    for (int step = 0; step < span->steps; step++) {
        if (withdrawal.begun || all_lanes(contract->account > 0))
            step = take_leanest_steady_steps(contract, *terms, &withdrawal, span, step, &last);
        if (step < span->steps)
            last = take_exposed_step(contract, terms, &withdrawal, span, step);
    }
    return last;
}

/* Returns the detail of the last step. */
INLINE Detail cross_span(Payee *payee, bool begun, const Terms *terms, Span *span)
{
    Contract contract = payee->contract;
    Withdrawal withdrawal = payee->withdrawal;

    withdrawal.begun = begun;
    if (ON_GPU) /* There only a span's first step can start a period. */
        count_in_force(span, 0, contract.in_force);

    const Detail detail = take_leanest_steps(&contract, terms, withdrawal, span);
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
    if (family->started < family->count) {
        detail = cross_span(family->waiting, false, &terms, span);
        lock_forced_share(family->waiting, &terms, detail.charged);
        follow_in_legs(family->legs, WAITING, detail.in_force, span);
    }
    for (int i = 0; guarantee != GUARANTEE_DEATH_BASE && i < family->payee_count; i++) {
        detail = cross_span(&family->payees[i], true, &terms, span);
        follow_in_legs(family->legs, family->payees[i].cohort, detail.in_force, span);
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

/* Only a CPU grants any. */
INLINE void pay_pensions(Family *family, const Terms *terms, Span *span)
{
    real1 dead = 0; /* the share of those at the span's start */

    if (SHARED_PATHS) {
        pay_in_legs(family->legs, span);
        return;
    }
    for (int step = 0; step < span->steps; step++) {
        count_in_force(span, step, family->pensioners - dead * family->pensioners);
        expose_shortfall(&span->by_step->exposures[step], terms, family->pensions, 1 - dead);
        dead = dead * (1 - terms->death_rate) + terms->death_rate;
    }
    family->pensions -= dead * family->pensions;
    family->pensioners -= dead * family->pensioners;
}
