/* What an instrument pays, given the spots at every event, and the adjoint of that. */

typedef struct Instrument {
    uint number;
    Contract contract;
    Terms terms;
    global const real1 *weights;
} Instrument;

/* A value, and its derivative by the one thing that it was made from. */
typedef struct Sloped {
    real value;
    real slope;
} Sloped;

INLINE Instrument instrument_at(const Paths *paths, uint number)
{
    const Instrument instrument = {number, TABLE(paths, Contract, TABLE_CONTRACTS)[number],
                                   TABLE(paths, Terms, TABLE_TERMS)[number],
                                   TABLE(paths, real1, TABLE_WEIGHTS) + number * ASSETS};
    return instrument;
}

INLINE uint event_of(const Paths *paths, uint observation)
{
    return TABLE(paths, uint, TABLE_OBSERVATIONS)[observation];
}

/* U at an event. For a best-of or worst-of, *picked is the asset that gave it. */
INLINE real underlying_at(const Paths *paths, const Instrument *instrument, uint event, mask *picked)
{
    global const real *spots = &AT(paths->spots, event * ASSETS);

    *picked = 0;
    if (instrument->contract.underlying == UNDERLYING_BASKET) {
        real sum = 0;
        for (uint asset = 0; asset < ASSETS; asset++)
            sum += instrument->weights[asset] * AT(spots, asset);
        return sum;
    }

    global const uint *members = TABLE(paths, Contract, TABLE_CONTRACTS)[instrument->number].members;
    const real1 side = instrument->contract.underlying == UNDERLYING_BEST ? 1 : -1;
    real best = -INFINITY;
#pragma nounroll
    for (uint asset = 0; asset < ASSETS; asset++) {
        if (members[asset / 32] >> (asset % 32) & 1) {
            const real part = side * instrument->weights[asset] * AT(spots, asset);

            *picked = choose_bits(part > best, asset, *picked);
            best = greater(part, best);
        }
    }
    return side * best;
}

/* The step function, smoothed unless the steepness is 0. */
INLINE Sloped ramp(real distance, real1 steepness)
{
    const real line = steepness == 0 ? only_where(distance > 0, 1) : distance * steepness + REAL(0.5);
    const Sloped step = {bounded(line, 0, 1), only_where((line > 0) & (line < 1), steepness)};

    return step;
}

/* The payoff before any barrier, with its slope in A. */
INLINE Sloped plain_payoff(const Paths *paths, const Instrument *instrument)
{
    const Terms terms = instrument->terms;
    real sum = 0;
    mask picked;

    for (uint k = 0; k < instrument->contract.fixings; k++)
        sum +=
            underlying_at(paths, instrument, event_of(paths, instrument->contract.first_fixing + k), &picked);

    const real money = terms.side * (terms.share * sum + terms.offset);
    Sloped payoff = {greater(0, money), only_where(money > 0, 1)};
    if (instrument->contract.is_digital)
        payoff = ramp(money, terms.steepness);
    payoff.slope *= terms.side;
    return payoff;
}

/* One date's factor of the survival, with its slope in U. */
INLINE Sloped survival_factor(const Paths *paths, const Instrument *instrument, uint event)
{
    const Terms terms = instrument->terms;
    mask picked;
    const real margin = terms.safe_side * (underlying_at(paths, instrument, event, &picked) - terms.level);
    Sloped factor = ramp(margin, terms.barrier_steepness);

    factor.slope *= terms.safe_side;
    return factor;
}

INLINE real survival_of(const Paths *paths, const Instrument *instrument)
{
    real survival = instrument->terms.alive;

    for (uint k = 0; k < instrument->contract.dates; k++)
        survival *=
            survival_factor(paths, instrument, event_of(paths, instrument->contract.first_date + k)).value;
    return survival;
}

/* Passes U's adjoint at an event, per unit of the seed, to the weights and spots. */
INLINE void pull_underlying(const Paths *paths, const Instrument *instrument, uint event, real adjoint,
                            real1 seed, global real *sums)
{
    const Slots slots = paths->launch.slots;
    const bool is_basket = instrument->contract.underlying == UNDERLYING_BASKET;
    mask picked = 0;

    if (!is_basket)
        underlying_at(paths, instrument, event, &picked);
#pragma nounroll
    for (uint asset = 0; asset < ASSETS; asset++) {
        const real part = is_basket ? adjoint : only_where(picked == (mask1)asset, adjoint);
        const real by_spot = part * instrument->weights[asset];
        const uint spot = event * ASSETS + asset;
        const uint pair = instrument->number * ASSETS + asset;

        AT(sums, slots.weights + pair) += seed * part * AT(paths->spots, spot);
        AT(paths->spot_adjoints, spot) += seed * by_spot;
        for (uint tangent = 0; paths->launch.tangents && tangent < TANGENTS; tangent++)
            AT(paths->sums, slots.tangents + pair * TANGENTS + tangent) +=
                by_spot * AT(paths->tangents, spot * TANGENTS + tangent);
    }
}

/* `adjoint` is that of ln(survival). A factor has a slope only where it is above 0, so only those divide. */
INLINE void pull_barrier(const Paths *paths, const Instrument *instrument, real adjoint, real1 seed,
                         global real *sums)
{
    for (uint k = 0; k < instrument->contract.dates; k++) {
        const uint event = event_of(paths, instrument->contract.first_date + k);
        const Sloped factor = survival_factor(paths, instrument, event);

        if (any_lane(factor.slope != 0)) {
            const real by_underlying = adjoint * factor.slope / choose(factor.slope != 0, factor.value, 1);

            AT(sums, paths->launch.slots.levels + instrument->number) -= seed * by_underlying;
            pull_underlying(paths, instrument, event, by_underlying, seed, sums);
        }
    }
}

/* The undiscounted payoff. Given a sweep's `sums`, also adds its adjoint to them and to the spots'. */
INLINE real settle(const Paths *paths, uint number, real1 seed, global real *sums)
{
    const Instrument instrument = instrument_at(paths, number);
    const Contract contract = instrument.contract;
    const Sloped payoff = plain_payoff(paths, &instrument);
    const real survival = survival_of(paths, &instrument);
    const real share = paths->counts * (contract.knocks_in ? 1 - survival : survival);

    if (sums) {
        const real by_average = share * payoff.slope;
        const real by_survival = paths->counts * (contract.knocks_in ? -payoff.value : payoff.value);

        AT(sums, paths->launch.slots.offsets + number) += seed * by_average;
        for (uint k = 0; k < contract.fixings; k++)
            pull_underlying(paths, &instrument, event_of(paths, contract.first_fixing + k),
                            by_average * instrument.terms.share, seed, sums);
        pull_barrier(paths, &instrument, by_survival * survival, seed, sums);
    }
    return share * payoff.value;
}
