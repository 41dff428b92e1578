/* A policy's fund mix, which gives all its cohorts one growth. */

/* FUND_SLOTS is at least the number of funds. Loops over a few slots unroll, and keep the mix in registers.
 */
#if FUND_SLOTS <= 4
#define UNROLL_FUNDS _Pragma("unroll")
#define FUNDS_END(funds) FUND_SLOTS
#else
#define UNROLL_FUNDS
#define FUNDS_END(funds) (funds)
#endif

typedef struct Mix {
    real *held; /* by fund, in proportion to its value */
    real total;
    bool fixed;
} Mix;

/* Returns the account. An empty one counts as all in the first fund. */
INLINE real open_mix(Mix *mix, Bundle bundle, const Work *work, global const double *holdings, bool rebalance)
{
    real account = 0;

    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(work->funds); fund++) {
        mix->held[fund] = fund < work->funds ? to_real(bundle_holding(bundle, work, holdings, fund)) : 0;
        account += mix->held[fund];
    }
    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(work->funds); fund++)
        mix->held[fund] = choose(account > 0, mix->held[fund] / account, fund == 0 ? 1 : 0);
    mix->total = 1;
    mix->fixed = rebalance || work->funds == 1;
    return account;
}

/* Gives the mix's value after the step whose row of the market this is. A spare slot holds nothing, and reads
 * the discount. */
INLINE real step_mix(Mix *mix, int funds, global const real1 *market, bool fixed)
{
    real total = 0;

    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(funds); fund++) {
        const real growth = load_market(market + min(fund, funds) * TILE);
        const real before = mix->held[fund];

        if (fixed) {
            total = fund == 0 ? before * growth : total + before * growth;
        } else {
            mix->held[fund] = before * growth;
            total = fund == 0 ? mix->held[fund] : total + mix->held[fund];
        }
    }
    return total;
}

/* Writes the account's growth after its charge in each step of a span, whose first row of the market this is.
 */
INLINE void grow_mix(Mix *mix, int funds, global const real1 *market, int steps, real1 charge, real *growth)
{
    const int stride = (funds + 1) * TILE;

#pragma nounroll
    for (int step = 0; mix->fixed && step < steps; step++, market += stride) {
        const real gross = step_mix(mix, funds, market, true);

        growth[step] = gross - gross * charge;
    }
#pragma nounroll
    for (int step = 0; !mix->fixed && step < steps; step++, market += stride) {
        const real total = step_mix(mix, funds, market, false);

        growth[step] = (total - total * charge) / mix->total;
        mix->total = total;
    }
}

/* Once a year is often enough to keep a float in range. */
INLINE void rescale_mix(Mix *mix, int funds)
{
    if (mix->fixed)
        return;

    const real scale = 1 / mix->total;
    UNROLL_FUNDS
    for (int fund = 0; fund < FUNDS_END(funds); fund++)
        mix->held[fund] *= scale;
    mix->total *= scale;
}
