/* Continuous barriers. Within a step the scheme's path is a Brownian bridge in ln S. It stays clear of a
 * level that lies a from its start and b from its end with the chance
 *
 *     1 - exp(-a b q),   where q = 2 / (s^2 h).
 *
 * That falls to 0 with a or b, so it has no jump to smooth. */

/* Past this exponent the chance is 1. */
#define CLEAR_EXPONENT 37

/* The level at a step's start or end, as the part of the spot that is simulated meets it. */
typedef struct Level {
    real1 pure;
    real1 x;
} Level;

typedef struct Crossing {
    Level levels[2];
    real gaps[2];
    real precision;
    real hit; /* the chance, or 0 in a lane that is sure to have hit */
    real factor;
} Crossing;

INLINE Level level_beside(const Paths *paths, const Instrument *instrument, real1 escrow)
{
    const real1 spot = TABLE(paths, Start, TABLE_STARTS)[instrument->contract->asset].spot;
    const real1 pure = fmax(instrument->terms->spot_level - escrow, LEAST_GROWTH * spot);

    return (Level){pure, CASH && escrow != 0 ? log(pure / spot) : instrument->terms->x_level};
}

/* False if no lane that is alive comes near the level. */
INLINE bool find_crossing(const Paths *paths, const Instrument *instrument, uint step, real alive,
                          Crossing *crossing)
{
    const uint asset = instrument->contract->asset;
    global const real *bridge = &AT(OWN(paths, spots), bridge_index(paths, step, asset));
    const Cash end = cash_at(paths, step + 1, asset);

    crossing->levels[0] = level_beside(paths, instrument, cash_at(paths, step, asset).escrow);
    crossing->levels[1] = level_beside(paths, instrument, end.escrow + end.released);
    crossing->precision = AT(bridge, BRIDGE_PRECISION);
#pragma unroll
    for (uint i = 0; i < 2; i++)
        crossing->gaps[i] = greater(instrument->terms->x_side * (AT(bridge, i) - crossing->levels[i].x), 0);

    const real exponent = crossing->gaps[0] * crossing->gaps[1] * crossing->precision;
    if (!any_lane((exponent < CLEAR_EXPONENT) & (alive > 0)))
        return false;

    const real hit = only_where(exponent < CLEAR_EXPONENT, real_exp(-lesser(exponent, CLEAR_EXPONENT)));
    crossing->hit = only_where(exponent > 0, hit);
    crossing->factor = only_where(exponent > 0, 1 - hit);
    return true;
}

/* A rebate that falls due within a step is paid half at each end. */
INLINE real1 step_rebate(const Paths *paths, const Instrument *instrument, uint step)
{
    return (hit_rebate(paths, instrument, step) + hit_rebate(paths, instrument, step + 1)) / 2;
}

INLINE void survive_bridges(const Paths *paths, const Instrument *instrument, Survival *survival)
{
    for (uint step = 0; step < instrument->contract->maturity; step++) {
        Crossing crossing;

        if (find_crossing(paths, instrument, step, survival->product, &crossing)) {
            survival->rebates +=
                survival->product * (1 - crossing.factor) * step_rebate(paths, instrument, step);
            survival->product *= crossing.factor;
        }
    }
}

/* Takes the adjoint of the exponent, per unit of the seed. Gives that of the level, in the spot's units. */
INLINE real pull_crossing(const Paths *paths, const Instrument *instrument, uint step,
                          const Crossing *crossing, real adjoint, real1 seed, global real *sums)
{
    const uint asset = instrument->contract->asset;
    const uint first = bridge_index(paths, step, asset);
    real by_level = 0;

    pull_value(paths, instrument->number, asset, first + BRIDGE_PRECISION,
               adjoint * crossing->gaps[0] * crossing->gaps[1], seed);
#pragma unroll
    for (uint i = 0; i < 2; i++) {
        const real by_x = adjoint * instrument->terms->x_side * crossing->gaps[1 - i] * crossing->precision;
        const real by_escrow = by_x * (1 / crossing->levels[i].pure);

        pull_value(paths, instrument->number, asset, first + i, by_x, seed);
        by_level -= by_escrow;
        if (CASH)
            *cash_sum(paths, sums, step + i, asset, CASH_ESCROW) += seed * by_escrow;
        if (CASH && i == 1)
            *cash_sum(paths, sums, step + 1, asset, CASH_RELEASED) += seed * by_escrow;
    }
    return by_level;
}

/* `worth` is all that the path is paid through its survival, rebates included. What it has not been paid by a
 * step's end is in proportion to that step's factor. Gives the lanes that got an adjoint. */
INLINE mask pull_bridges(const Paths *paths, const Instrument *instrument, real worth, real1 seed,
                         global real *sums)
{
    const Slots slots = paths->launch.slots;
    const real1 weight = instrument->weights[instrument->contract->asset];
    real alive = pays_on_hit(instrument) ? paths->counts : only_where(worth != 0, paths->counts);
    real by_level = 0;
    mask pulled = 0;

    for (uint step = 0; step < instrument->contract->maturity; step++) {
        Crossing crossing;

        if (!find_crossing(paths, instrument, step, alive, &crossing))
            continue;

        const real due = alive * step_rebate(paths, instrument, step);
        const real lost = alive * (1 - crossing.factor);
        worth -= due * (1 - crossing.factor);

        const mask goes_on = (alive > 0) & (crossing.factor > 0);
        const real adjoint = only_where(goes_on, crossing.hit * (worth / crossing.factor - due));
        by_level += pull_crossing(paths, instrument, step, &crossing, adjoint, seed, sums);
        pull_rebate(paths, instrument, step, seed * lost / 2, sums);
        pull_rebate(paths, instrument, step + 1, seed * lost / 2, sums);
        pulled |= adjoint != 0;
        alive *= crossing.factor;
    }
    AT(sums, slots.levels + instrument->number) += seed / weight * by_level;
    AT(sums, slots.weights + instrument->number * ASSETS + instrument->contract->asset) -=
        seed / weight * instrument->terms->spot_level * by_level;
    return pulled;
}
