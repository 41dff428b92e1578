/* A built-in instrument's payoff, from its average, its barrier and its rebate. */

/* The share of its payoff that an instrument pays. */
INLINE real share_paid(const Paths *paths, const Instrument *instrument, real survival)
{
    return paths->counts * (instrument->contract->knocks_in ? 1 - survival : survival);
}

INLINE void pull_average(const Paths *paths, const Instrument *instrument, real adjoint, real1 seed,
                         global real *sums)
{
    AT(sums, paths->launch.slots.offsets + instrument->number) += seed * adjoint;
    for (uint k = 0; k < instrument->contract->fixings; k++)
        pull_underlying(paths, instrument, event_of(paths, instrument->contract->first_fixing + k),
                        adjoint * instrument->terms->share, seed, sums);
}

/* The payoff, valued at its maturity. Given a sweep's `sums`, also adds its adjoint to them and to the
 * spots', and the lanes that have one to *pulled. */
INLINE real settle(const Paths *paths, uint number, real1 seed, global real *sums, mask *pulled)
{
    const Instrument instrument = instrument_at(paths, number);
    global const Contract *contract = instrument.contract;
    const real money = money_of(paths, &instrument);
    const Sloped payoff = plain_payoff(&instrument, money);
    Survival survival = {instrument.terms->alive, 0, REBATES ? instrument.terms->due : 0};

    if (BRIDGES && contract->is_continuous) {
        if (instrument.terms->rebate == 0 &&
            contract->dates == 0) /* A lane with nothing at stake may as well have hit. */
            survival.product = only_where((payoff.value != 0) | (payoff.slope != 0), 1);
        survive_bridges(paths, &instrument, &survival);
    }
    survive_dates(paths, &instrument, &survival);

    const real survived = survival_so_far(survival);
    const real rebates = paths->counts * (survival.rebates + survived * maturity_rebate(&instrument));
    const real paid = share_paid(paths, &instrument, survived) * payoff.value;
    if (sums) {
        const real with_slope = contract->fixing_date == NO_DATE
                                    ? survived
                                    : survival_at_strike(paths, &instrument, survival, money);
        const real by_average =
            share_paid(paths, &instrument, with_slope) * instrument.terms->side * payoff.slope;

        pull_average(paths, &instrument, by_average, seed, sums);
        *pulled |= (by_average != 0) | pull_barrier(paths, &instrument, survival, money, seed, sums);
        if (BRIDGES && contract->is_continuous)
            *pulled |= pull_bridges(paths, &instrument,
                                    rebates + (contract->knocks_in ? -survived : survived) * payoff.value,
                                    seed, sums);
        if (REBATES) /* The host discounts all of a price from the maturity. */
            AT(sums, paths->launch.slots.discounts + contract->maturity) -=
                seed * paths->counts * survival.rebates;
    }
    return REBATES ? paid + rebates : paid;
}
