/* The parts of what an instrument pays, given the spots at every event, and their adjoints.
 *
 * A sharp level has a slope of 0 on almost every path. Its true derivative is the size of the jump times the
 * density of paths at the level, so each path near the level gets a share of that density as its slope, while
 * its value stays sharp. The size of the jump is what the rest of the same path would pay. */

typedef struct Instrument {
    uint number;
    global const Contract *contract; /* A copy of either would take a GPU's registers. */
    global const Terms *terms;
    global const real1 *weights;
} Instrument;

/* A value, and its derivative by the one thing that it was made from. */
typedef struct Sloped {
    real value;
    real slope;
} Sloped;

INLINE Instrument instrument_at(const Paths *paths, uint number)
{
    const Instrument instrument = {number, TABLE(paths, Contract, TABLE_CONTRACTS) + number,
                                   TABLE(paths, Terms, TABLE_TERMS) + number,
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
    global const real *spots = &AT(OWN(paths, spots), event * ASSETS);
    const uint only = instrument->contract->asset;

    *picked = 0;
    if (instrument->contract->is_single) {
        *picked = only;
        return instrument->weights[only] * AT(spots, only);
    }
    if (instrument->contract->underlying == UNDERLYING_BASKET) {
        real sum = 0;
        for (uint asset = 0; asset < ASSETS; asset++)
            sum += instrument->weights[asset] * AT(spots, asset);
        return sum;
    }

    const real1 side = instrument->contract->underlying == UNDERLYING_BEST ? 1 : -1;
    real best = -INFINITY;
    UNROLL_FEW_ASSETS
    for (uint asset = 0; asset < ASSETS; asset++) {
        if ((asset < 32 ? instrument->contract->members[0] : instrument->contract->members[1]) >>
                (asset % 32) &
            1) {
            const real part = side * instrument->weights[asset] * AT(spots, asset);

            *picked = choose_bits(part > best, asset, *picked);
            best = greater(part, best);
        }
    }
    return side * best;
}

/* A desk's overhedge: the step function, spread over a width. */
INLINE Sloped ramp(real distance, real1 steepness)
{
    const real line = distance * steepness + REAL(0.5);
    const Sloped step = {bounded(line, 0, 1), only_where((line > 0) & (line < 1), steepness)};

    return step;
}

/* A density kernel that reaches a width each way. It is of fourth order, 105 / 64 (1 - x^2)^2 (1 - 3 x^2), so
 * the density's curvature leaves no bias. */
INLINE real density_at(real distance, real steepness)
{
    const real x = distance * steepness;
    const real inside = only_where(x * x < 1, 1 - x * x);

    return REAL(105.0 / 64) * steepness * DENSITY_SHAPE(inside);
}

/* The sharp step function, with that as its slope. */
INLINE Sloped jump(real distance, real1 steepness)
{
    return (Sloped){only_where(distance > 0, 1), density_at(distance, steepness)};
}

/* The step function at one level, on a path that has been moved onto another of that steepness. Where the two
 * are the same level, each takes half of the jump. */
INLINE real step_beside(real distance, real1 steepness)
{
    return ramp(distance, 1024 * steepness).value;
}

/* How far A is in the money. */
INLINE real money_of(const Paths *paths, const Instrument *instrument)
{
    const Terms terms = *instrument->terms;
    real sum = 0;
    mask picked;

    for (uint k = 0; k < instrument->contract->fixings; k++)
        sum += underlying_at(paths, instrument, event_of(paths, instrument->contract->first_fixing + k),
                             &picked);
    return terms.side * (terms.share * sum + terms.offset);
}

/* The payoff before any barrier, with its slope in the money. */
INLINE Sloped plain_payoff(const Instrument *instrument, real money)
{
    const Terms terms = *instrument->terms;
    const mask is_out = money + terms.decided <= 0;
    const Sloped option = {choose(is_out, 0, money), choose(is_out, 0, 1)};

    if (!instrument->contract->is_digital)
        return option;
    if (instrument->contract->has_ramp)
        return ramp(money, terms.steepness);
    return (Sloped){option.slope, jump(money, terms.steepness).slope};
}

INLINE BarrierDate date_at(const Paths *paths, const Instrument *instrument, uint date)
{
    return TABLE(paths, BarrierDate, TABLE_DATES)[instrument->contract->first_date + date];
}

/* How far U is on the barrier's safe side on a date. */
INLINE real margin_on(const Paths *paths, const Instrument *instrument, uint date)
{
    const uint event = event_of(paths, instrument->contract->first_date + date);
    mask picked;

    return instrument->terms->safe_side *
           (underlying_at(paths, instrument, event, &picked) - instrument->terms->level);
}

/* One date's factor of the survival, with its slope in the margin. */
INLINE Sloped survival_factor(const Instrument *instrument, real margin, real1 steepness)
{
    return instrument->contract->barrier_has_ramp ? ramp(margin, steepness) : jump(margin, steepness);
}

/* The product of the dates' factors, kept so that any one of them can be taken out again. */
typedef struct Survival {
    real product;  /* of those above 0 */
    real breaches; /* how many are 0 */
    real rebates;  /* that a knock-out has paid, valued at its maturity */
} Survival;

INLINE real survival_so_far(Survival survival)
{
    return only_where(survival.breaches == 0, survival.product);
}

/* What is paid for a hit at a step's end, valued at the maturity. */
INLINE real1 hit_rebate(const Paths *paths, const Instrument *instrument, uint end)
{
    return REBATES && !instrument->contract->knocks_in
               ? instrument->terms->rebate * TABLE(paths, real1, TABLE_DISCOUNTS)[end]
               : 0;
}

/* What is paid for none. */
INLINE real1 maturity_rebate(const Instrument *instrument)
{
    return REBATES && instrument->contract->knocks_in ? instrument->terms->rebate : 0;
}

INLINE bool pays_on_hit(const Instrument *instrument)
{
    return REBATES && !instrument->contract->knocks_in && instrument->terms->rebate != 0;
}

INLINE uint end_of_date(const Paths *paths, const Instrument *instrument, uint date)
{
    return TABLE(paths, uint, TABLE_EVENT_ENDS)[event_of(paths, instrument->contract->first_date + date)];
}

/* Gives the discount factor its adjoint from the seeded chance of a hit at that end. */
INLINE void pull_rebate(const Paths *paths, const Instrument *instrument, uint end, real chance,
                        global real *sums)
{
    if (pays_on_hit(instrument))
        AT(sums, paths->launch.slots.discounts + end) += chance * hit_rebate(paths, instrument, end);
}

INLINE void survive_dates(const Paths *paths, const Instrument *instrument, Survival *survival)
{
    for (uint date = 0; date < instrument->contract->dates; date++) {
        const real margin = margin_on(paths, instrument, date);
        const real before = survival_so_far(*survival);

        if (instrument->contract->barrier_has_ramp) {
            const real factor = ramp(margin, date_at(paths, instrument, date).steepness).value;

            survival->product *= choose(factor > 0, factor, 1);
            survival->breaches += choose(factor > 0, 0, 1);
        } else {
            survival->breaches += choose(margin > 0, 0, 1);
        }
        if (pays_on_hit(instrument))
            survival->rebates += (before - survival_so_far(*survival)) *
                                 hit_rebate(paths, instrument, end_of_date(paths, instrument, date));
    }
}

INLINE mask survives_without(Survival survival, real factor)
{
    return survival.breaches == choose(factor > 0, 0, 1);
}

INLINE real survival_without(Survival survival, real factor)
{
    return only_where(survives_without(survival, factor), survival.product / choose(factor > 0, factor, 1));
}

/* The survival that goes with a digital's jump, where its fixing is a barrier date too: U is then at the
 * strike. */
INLINE real survival_at_strike(const Paths *paths, const Instrument *instrument, Survival survival,
                               real money)
{
    const Terms terms = *instrument->terms;
    const real1 steepness = date_at(paths, instrument, instrument->contract->fixing_date).steepness;
    const real margin = margin_on(paths, instrument, instrument->contract->fixing_date);
    const real moved = margin - terms.safe_side * terms.side * money / terms.share;

    return survival_without(survival, survival_factor(instrument, margin, steepness).value) *
           (instrument->contract->barrier_has_ramp ? ramp(moved, steepness).value
                                                   : step_beside(moved, steepness));
}

/* The payoff that goes with a barrier's jump. Where the date is a fixing too, U is then at the level. */
INLINE real payoff_at_level(const Instrument *instrument, BarrierDate date, real money, real margin)
{
    const Terms terms = *instrument->terms;
    const real moved = money - terms.side * terms.safe_side * date.share * margin;

    if (instrument->contract->is_digital && !instrument->contract->has_ramp && date.share != 0)
        return step_beside(moved, date.steepness / date.share);
    return plain_payoff(instrument, moved).value;
}

/* Passes the adjoint of a spot or a bridge's value, per unit of the seed, to the sweep back and to the
 * instrument's own Greeks. */
INLINE void pull_value(const Paths *paths, uint instrument, uint asset, uint index, real adjoint, real1 seed)
{
    const uint pair = instrument * ASSETS + asset;

    AT(OWN(paths, spot_adjoints), index) += seed * adjoint;
    for (uint tangent = 0; paths->launch.tangents && tangent < TANGENTS; tangent++)
        AT(OWN(paths, sums), paths->launch.slots.tangents + pair * TANGENTS + tangent) +=
            adjoint * AT(OWN(paths, tangents), index * TANGENTS + tangent);
}

/* Passes U's adjoint at an event, per unit of the seed, to the weights and spots. */
INLINE void pull_underlying(const Paths *paths, const Instrument *instrument, uint event, real adjoint,
                            real1 seed, global real *sums)
{
    const Slots slots = paths->launch.slots;
    const bool is_basket = instrument->contract->underlying == UNDERLYING_BASKET;
    mask picked = 0;

    if (!is_basket)
        underlying_at(paths, instrument, event, &picked);
#pragma nounroll
    for (uint asset = 0; asset < ASSETS; asset++) {
        const real part = is_basket ? adjoint : only_where(picked == (mask1)asset, adjoint);
        const uint spot = event * ASSETS + asset;

        AT(sums, slots.weights + instrument->number * ASSETS + asset) +=
            seed * part * AT(OWN(paths, spots), spot);
        pull_value(paths, instrument->number, asset, spot, part * instrument->weights[asset], seed);
    }
}

/* A knock-out's rebates, going back through its dates. */
typedef struct Rebates {
    Survival before; /* the date in hand */
    real later;      /* what a path is paid if it survives that date */
} Rebates;

/* Takes a date's factor out, and gives the rebates' derivative by it. */
INLINE real rebates_back(const Paths *paths, const Instrument *instrument, uint date, real factor, real1 seed,
                         global real *sums, Rebates *rebates)
{
    const uint end = end_of_date(paths, instrument, date);
    const real1 rebate = hit_rebate(paths, instrument, end);
    const real gain = rebates->later - rebate;

    if (instrument->contract->barrier_has_ramp)
        rebates->before.product /= choose(factor > 0, factor, 1);
    rebates->before.breaches -= choose(factor > 0, 0, 1);
    rebates->later = rebate + factor * gain;

    const real alive = survival_so_far(rebates->before);
    pull_rebate(paths, instrument, end, seed * paths->counts * alive * (1 - factor), sums);
    return alive * gain;
}

/* Gives the lanes that got an adjoint. */
INLINE mask pull_barrier(const Paths *paths, const Instrument *instrument, Survival survival, real money,
                         real1 seed, global real *sums)
{
    const real1 sign = instrument->contract->knocks_in ? -1 : 1;
    const mask may_survive = survival.breaches <= 1; /* but for one date */
    Rebates rebates = {survival};
    mask pulled = 0;

    for (uint k = instrument->contract->dates; k-- > 0;) {
        const BarrierDate date = date_at(paths, instrument, k);
        const real margin = margin_on(paths, instrument, k);

        if (!pays_on_hit(instrument) && !any_lane(may_survive & (margin * date.steepness < 1)))
            continue;

        const Sloped factor = survival_factor(instrument, margin, date.steepness);
        const real by_rebates = pays_on_hit(instrument)
                                    ? rebates_back(paths, instrument, k, factor.value, seed, sums, &rebates)
                                    : 0;

        if (any_lane((factor.slope != 0) & (survives_without(survival, factor.value) | (by_rebates != 0)))) {
            const real at_stake =
                sign * payoff_at_level(instrument, date, money, margin) + maturity_rebate(instrument);
            const real by_underlying = paths->counts * instrument->terms->safe_side * factor.slope *
                                       (survival_without(survival, factor.value) * at_stake + by_rebates);

            AT(sums, paths->launch.slots.levels + instrument->number) -= seed * by_underlying;
            pull_underlying(paths, instrument, event_of(paths, instrument->contract->first_date + k),
                            by_underlying, seed, sums);
            pulled |= by_underlying != 0;
        }
    }
    return pulled;
}
