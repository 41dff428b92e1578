/* Steps in which no account runs out, which are nearly all. A lane is then either solvent, and pays its
 * withdrawal and fee in full, or spent, and has its withdrawal paid. Each amount is a fixed share of the
 * guarantee, so a step needs about half the operations of take_step(). This is for a CPU, and for neither a
 * balance nor an excess withdrawal. */

/* What each lane's state makes of the terms. */
typedef struct SteadyTerms {
    real withdrawal; /* these four are shares of the guarantee */
    real shortfall;
    real fee;
    real drain; /* all that leaves the account */
    real least_leaving;
    real run_out; /* an account that falls to this has run out in the step */
} SteadyTerms;

/* Cohorts that wait seldom spend their account, so they take steady steps only while every lane is solvent.
 */
INLINE SteadyTerms steady_terms(const Terms *terms, const Withdrawal *withdrawal, real account)
{
    const mask solvent = withdrawal->begun ? account > 0 : (real)1 > 0;
    const Leaving *leaving = &terms->lapse_or_death[withdrawal->begun];
    const real1 usual = withdrawal->begun ? withdrawal->guaranteed : 0;

    return (SteadyTerms){
        .withdrawal = choose(solvent, usual, withdrawal->when_empty),
        .shortfall = choose(solvent, 0, withdrawal->when_empty),
        .fee = choose(solvent, terms->rider_on_guarantee, 0),
        .drain = choose(solvent, usual + terms->rider_on_guarantee, 0),
        .least_leaving = choose(solvent, leaving->floor, leaving->when_spent),
        .run_out = choose(solvent, 0, -1),
    };
}

/* Up to its events. The death base may fall below 0, where it counts as 0. */
INLINE void begin_steady_step(Contract *contract, const Terms *terms, const SteadyTerms *steady,
                              bool withdrawing, real charged, Exposure *exposure)
{
    const real guarantee = guarantee_of(contract, terms->guarantee);

    expose_fees(exposure, terms, charged, steady->fee * guarantee, contract->in_force);
    if (!withdrawing)
        return;
    expose_shortfall(exposure, terms, steady->shortfall * guarantee, contract->in_force);
    if (terms->has_death_base)
        contract->death_base -= steady->withdrawal * guarantee;
}

/* One test in the loop serves both the start of a period and the events. */
INLINE void mark_steady_step(Contract *contract, const Terms *terms, bool withdrawing, Span *span, int step)
{
    const Events events = events_at(span, step);

    count_in_force(span, step, contract->in_force);
    if (events.anniversary | events.ratchets)
        raise_guarantees(contract, terms, events, withdrawing, contract->account > 0);
}

/* A spent account makes the dynamic share minus infinity or NaN, so that the least one holds. */
INLINE void end_steady_step(Contract *contract, const Terms *terms, const SteadyTerms *steady,
                            bool withdrawing, Exposure *exposure)
{
    const Leaving *leaving = &terms->lapse_or_death[withdrawing];
    const real moneyness = guarantee_of(contract, terms->guarantee) / contract->account;
    const real dynamic = leaving->level - leaving->slope * moneyness;
    const real share = lesser(greater(dynamic, steady->least_leaving), leaving->cap);

    expose_death(exposure, terms, greater(contract->death_base - contract->account, 0), contract->in_force);
    expose_to_lapse(exposure, share);
    if (!SHARED_PATHS)
        contract->in_force -= contract->in_force * share;
}

/* Goes from `step` to the first in which an account would run out, or to the span's end, and gives that.
 * Of the last step's detail it sets only `in_force`, and in which lanes `charged` is 0. */
INLINE int take_steady_steps(Contract *contract, const Terms *terms, const Withdrawal *withdrawal, Span *span,
                             int step, Detail *last)
{
    const SteadyTerms steady = steady_terms(terms, withdrawal, contract->account);
    const uint marked = span->events.anniversary | span->events.ratchets | (LEDGER ? span->period_starts : 0);

#pragma nounroll
    for (; step < span->steps; step++) {
        const real charged = contract->account * span->growth[step];
        const real account = charged - steady.drain * guarantee_of(contract, terms->guarantee);

        if (any_lane(account <= steady.run_out))
            break;

        Exposure *exposure = exposure_at(span, step, withdrawal->begun);
        last->in_force = contract->in_force;
        contract->account = account;
        begin_steady_step(contract, terms, &steady, withdrawal->begun, charged, exposure);
        if (marked & 1 << step)
            mark_steady_step(contract, terms, withdrawal->begun, span, step);
        end_steady_step(contract, terms, &steady, withdrawal->begun, exposure);
    }
    contract->death_base = greater(contract->death_base, 0);
    last->charged = contract->account;
    return step;
}
