/* A policy's fund mix, which gives all its cohorts one growth. */

/* FUND_SLOTS is at least the number of funds. A few have a slot each, so that their loops unroll and the mix
 * stays in registers. Of many, only those that the policy holds take one. */
#if FUND_SLOTS <= 4
#define UNROLL_SLOTS _Pragma("unroll")
#define SLOTS_END(mix) FUND_SLOTS
#define FUND_IN(mix, slot) min(slot, (mix)->slots) /* A spare slot holds nothing, and reads the discount. */
#else
#define UNROLL_SLOTS
#define SLOTS_END(mix) (mix)->slots
#define FUND_IN(mix, slot) (mix)->funds[slot]
#endif

typedef struct Mix {
    COLD real *held; /* by slot, in proportion to its value */
    uchar *funds;
    int slots;
    COLD real total;
    bool fixed;
} Mix;

/* `scales` has the factor on each fund's value. */
INLINE void fill_slots(Mix *mix, Bundle bundle, const Work *work, global const double *holdings,
                       global const double *scales)
{
#if FUND_SLOTS <= 4
    mix->slots = work->funds;
#pragma unroll
    for (int fund = 0; fund < FUND_SLOTS; fund++)
        mix->held[fund] =
            fund < work->funds ? to_real(bundle_holding(bundle, work, holdings, fund) * scales[fund]) : 0;
#else
    for (int fund = 0; fund < work->funds; fund++) {
        const real held = to_real(bundle_holding(bundle, work, holdings, fund) * scales[fund]);

        if (fund == 0 || any_lane(held > 0)) {
            mix->funds[mix->slots] = fund;
            mix->held[mix->slots++] = held;
        }
    }
#endif
}

/* Turns the slots' values into shares, and returns the account. An empty one counts as all in the first fund.
 */
INLINE real open_mix(Mix *mix, bool rebalance)
{
    real account = 0;

    UNROLL_SLOTS
    for (int slot = 0; slot < SLOTS_END(mix); slot++)
        account += mix->held[slot];
    UNROLL_SLOTS
    for (int slot = 0; slot < SLOTS_END(mix); slot++)
        mix->held[slot] = choose(account > 0, mix->held[slot] / account, slot == 0 ? 1 : 0);
    mix->total = 1;
    mix->fixed = rebalance || mix->slots == 1;
    return account;
}

/* Gives the mix's value after the step whose row of the market this is. */
INLINE real step_mix(Mix *mix, global const real1 *market, bool fixed)
{
    real total = 0;

    UNROLL_SLOTS
    for (int slot = 0; slot < SLOTS_END(mix); slot++) {
        const real growth = load_market(market + FUND_IN(mix, slot) * TILE);
        const real before = mix->held[slot];

        if (fixed) {
            total = slot == 0 ? before * growth : total + before * growth;
        } else {
            mix->held[slot] = before * growth;
            total = slot == 0 ? mix->held[slot] : total + mix->held[slot];
        }
    }
    return total;
}

/* Writes the account's growth after its charge in each step of a span, whose first row of the market this is.
 */
INLINE void grow_mix(Mix *mix, global const real1 *market, int stride, int steps, real1 charge, real *growth)
{
#pragma nounroll
    for (int step = 0; mix->fixed && step < steps; step++, market += stride) {
        const real gross = step_mix(mix, market, true);

        growth[step] = gross - gross * charge;
    }
#pragma nounroll
    for (int step = 0; !mix->fixed && step < steps; step++, market += stride) {
        const real total = step_mix(mix, market, false);

        growth[step] = (total - total * charge) / mix->total;
        mix->total = total;
    }
}

/* Once a year is often enough to keep a float in range. */
INLINE void rescale_mix(Mix *mix)
{
    if (mix->fixed)
        return;

    const real scale = 1 / mix->total;
    UNROLL_SLOTS
    for (int slot = 0; slot < SLOTS_END(mix); slot++)
        mix->held[slot] *= scale;
    mix->total *= scale;
}
