/* The log-Euler scheme forwards, and its derivatives along the tape. With s the volatility at x, h the
 * step's length and w its correlated Brownian shock,
 *
 *     x += drift + s (w - s h / 2),   whose derivative by s is w - s h. */

/* With no sweep back, every step uses the first one's room. */
INLINE global Reading *taped_reading(const Paths *paths, uint step, uint asset)
{
    return (global Reading *)OWN(paths, readings) + move_index(paths->launch.sweeps ? step : 0, asset);
}

INLINE bool follows_spot(const Paths *paths, uint asset)
{
    return TABLE(paths, Start, TABLE_STARTS)[asset].sticky != 0;
}

INLINE void correlate(const Paths *paths, Increments increments, real *shocks)
{
    global const real1 *factor = TABLE(paths, real1, TABLE_FACTOR);

    UNROLL_ASSETS
    for (uint i = 0; i < ASSETS; i++) {
        real shock = factor[i * ASSETS] * increments.of_asset[0];

        UNROLL_ASSETS
        for (uint j = 1; j < ROW_END(i); j++) {
            if (j <= i)
                shock += factor[i * ASSETS + j] * increments.of_asset[j];
        }
        shocks[i] = increments.scale * shock;
    }
}

INLINE real1 opening_spot(const Paths *paths, uint asset)
{
    return TABLE(paths, Start, TABLE_STARTS)[asset].spot;
}

INLINE void note_spot(const Paths *paths, uint event, uint end, uint asset, real growth)
{
    const real pure = opening_spot(paths, asset) * growth;

    AT(OWN(paths, spots), event * ASSETS + asset) = CASH ? pure + cash_at(paths, end, asset).escrow : pure;
}

/* The part of the spot that is simulated. */
INLINE real pure_spot(const Paths *paths, uint event, uint end, uint asset)
{
    return AT(OWN(paths, spots), event * ASSETS + asset) - cash_at(paths, end, asset).escrow;
}

/* Pays any dividend, and notes the spot. Gives x after that. */
INLINE real reach_event(const Paths *paths, uint event, uint end, uint asset, real x)
{
    const real1 drop = cash_at(paths, end, asset).drop;
    real growth = real_exp(x);

    if (drop != 0) {
        growth = greater(growth - drop / opening_spot(paths, asset), LEAST_GROWTH);
        x = real_log(growth);
    }
    note_spot(paths, event, end, asset, growth);
    return x;
}

/* The derivative of x after a drop by the drop's negative. */
INLINE real drop_leverage(const Paths *paths, uint event, uint end, uint asset)
{
    const real after = pure_spot(paths, event, end, asset);

    return only_where(after > 2 * LEAST_GROWTH * opening_spot(paths, asset), 1 / after);
}

/* And by x before it. */
INLINE real drop_gain(real leverage, real1 drop)
{
    return only_where(leverage > 0, 1 + drop * leverage);
}

INLINE void note_bridge(const Paths *paths, uint step, uint asset, real start, real end, real half_variance)
{
    global real *bridge = &AT(OWN(paths, spots), bridge_index(paths, step, asset));

    AT(bridge, BRIDGE_START) = start;
    AT(bridge, BRIDGE_END) = end;
    AT(bridge, BRIDGE_PRECISION) = 1 / greater(half_variance, REAL(1e-24));
}

/* The derivative of a step's precision by its volatility. */
INLINE real precision_slope(const Paths *paths, uint step, uint asset, real s)
{
    return only_where(s > 0,
                      -2 * AT(OWN(paths, spots), bridge_index(paths, step, asset) + BRIDGE_PRECISION) / s);
}

/* Gives x after a step. */
INLINE real advance(const Paths *paths, uint step, uint asset, real x, Reading reading, real shock)
{
    const real1 half_length = TABLE(paths, StepLength, TABLE_LENGTHS)[step].years / 2;
    const real1 drift = move_at(paths, step, asset)->drift;
    const real s = volatility_of(paths, asset, reading);
    const real next = (x + drift) + s * (shock - s * half_length);

    if (BRIDGES)
        note_bridge(paths, step, asset, x, next, s * s * half_length);
    return next;
}

/* Notes the spots if the step ends at an event. */
INLINE void end_step(const Paths *paths, uint step, real *x)
{
    const uint event = TABLE(paths, Step, TABLE_STEPS)[step].event;

#pragma nounroll
    for (uint asset = 0; event != NO_EVENT && asset < ASSETS; asset++)
        x[asset] = reach_event(paths, event, step + 1, asset, x[asset]);
}

INLINE Reading reading_at(const Paths *paths, uint step, uint asset, const Place *place)
{
    return TAPES_READINGS ? *taped_reading(paths, step, asset) : read_cells(paths, step, asset, place);
}

/* Takes STAGED_ASSETS through a step. */
INLINE void advance_assets(const Paths *paths, uint step, uint first, real *x, const real *shocks,
                           bool taping)
{
    Place places[STAGED_ASSETS];

#pragma nounroll
    for (uint i = 0; i < STAGED_ASSETS; i++) {
        const real mark = find_place(paths, step, first + i, x[i], &places[i]);

        if (POWERS && taping)
            *taped_mark(paths, step, first + i) = mark;
    }
#pragma nounroll
    for (uint i = 0; TAPES_READINGS && i < STAGED_ASSETS; i++)
        *taped_reading(paths, step, first + i) = read_cells(paths, step, first + i, &places[i]);
#pragma nounroll
    for (uint i = 0; i < STAGED_ASSETS; i++) {
        x[i] =
            advance(paths, step, first + i, x[i], reading_at(paths, step, first + i, &places[i]), shocks[i]);
        if (taping)
            *taped_shock(paths, step, first + i) = shocks[i];
    }
}

/* Notes the spots at every event. */
INLINE void sweep_forward(const Paths *paths, bool taping)
{
    real normals[DRAWN_STEPS * ASSETS];
    real x[ASSETS];

    if (paths->launch.sobol)
        build_bridge(paths);
    for (uint asset = 0; asset < ASSETS; asset++)
        x[asset] = 0;

    for (uint step = 0; step < paths->launch.steps; step++) {
        real shocks[ASSETS];

        correlate(paths, draw_increments(paths, step, normals), shocks);
#pragma nounroll
        for (uint first = 0; first < ASSETS; first += STAGED_ASSETS)
            advance_assets(paths, step, first, x + first, shocks + first, taping);
        end_step(paths, step, x);
    }
}

/* The same from a tape that an earlier pass kept. */
INLINE void recall_spots(const Paths *paths)
{
    real x[ASSETS];

    for (uint asset = 0; asset < ASSETS; asset++)
        x[asset] = 0;

    for (uint step = 0; step < paths->launch.steps; step++) {
#pragma nounroll
        for (uint asset = 0; asset < ASSETS; asset++) {
            Place place;

            recall_place(paths, step, asset, *taped_mark(paths, step, asset), &place);

            const Reading reading = read_cells(paths, step, asset, &place);
            x[asset] = advance(paths, step, asset, x[asset], reading, *taped_shock(paths, step, asset));
            if (TAPES_READINGS)
                *taped_reading(paths, step, asset) = reading;
        }
        end_step(paths, step, x);
    }
}

INLINE Volatility recall_volatility(const Paths *paths, uint step, uint asset, Place *place)
{
    recall_place(paths, step, asset, *taped_mark(paths, step, asset), place);
    return volatility_at(paths, step, asset, place, reading_at(paths, step, asset, place));
}

/* Leaves it clear for the next sweep. */
INLINE real take_value_adjoint(const Paths *paths, uint index)
{
    const real adjoint = AT(OWN(paths, spot_adjoints), index);

    AT(OWN(paths, spot_adjoints), index) = 0;
    return adjoint;
}

/* What an event adds to the adjoint of x, given that from later steps. */
INLINE real take_event_adjoint(const Paths *paths, uint event, uint end, uint asset, real later,
                               global real *sums)
{
    const real by_spot = take_value_adjoint(paths, event * ASSETS + asset);
    const real added = by_spot * pure_spot(paths, event, end, asset);
    const real1 drop = cash_at(paths, end, asset).drop;

    if (!CASH)
        return added;

    const real leverage = drop_leverage(paths, event, end, asset);
    *cash_sum(paths, sums, end, asset, CASH_ESCROW) += by_spot;
    *cash_sum(paths, sums, end, asset, CASH_DROP) -= (later + added) * leverage;
    return drop == 0 ? added : (later + added) * drop_gain(leverage, drop) - later;
}

INLINE real take_bridge_adjoint(const Paths *paths, uint step, uint asset, uint value)
{
    return take_value_adjoint(paths, bridge_index(paths, step, asset) + value);
}

/* There is a sum for each pair of assets, so each is read and written once for several steps. */
#define PRODUCT_STEPS 3

/* The host turns these products into the adjoint of the Cholesky factor. */
INLINE void add_shock_products(const Paths *paths, uint first_step,
                               real shock_adjoints[ASSETS][PRODUCT_STEPS], global real *sums)
{
    global const real *shocks[PRODUCT_STEPS];

#pragma unroll
    for (uint k = 0; k < PRODUCT_STEPS; k++)
        shocks[k] = taped_shock(paths, min(first_step + k, paths->launch.steps - 1), 0);

#pragma nounroll
    for (uint i = 0; i < ASSETS; i++) {
#pragma nounroll
        for (size_t j = 0; j <= i; j++, sums += WIDTH) {
            real sum = shock_adjoints[i][0] * AT(shocks[0], 2 * j);

#pragma unroll
            for (uint k = 1; k < PRODUCT_STEPS; k++)
                sum += shock_adjoints[i][k] * AT(shocks[k], 2 * j);
            add_folded(sums, sum);
        }
    }
}

INLINE void add_to_both(real *first, real *second, real added)
{
    *first += added;
    *second += added;
}

/* The adjoint of a step's volatility. */
INLINE real volatility_adjoint(const Paths *paths, uint step, uint asset, const Volatility *s, real by_move)
{
    if (BRIDGES)
        by_move += take_bridge_adjoint(paths, step, asset, BRIDGE_PRECISION) *
                   precision_slope(paths, step, asset, s->value);
    return unless_floored(s, by_move);
}

/* Carries the spots' adjoints back to time 0. Only the lanes that were `pulled` have any.
 *
 * `adjoint` is that of x. `carried` is what a move of the spot or the forward sees when the volatility's grid
 * moves with it, so that the volatility does not respond. */
INLINE void sweep_back(const Paths *paths, uint sweep, mask pulled, global real *sums)
{
    const Slots slots = paths->launch.slots;
    const LaneList lanes = lanes_where(pulled);
    real adjoint[ASSETS];
    real carried[ASSETS];
    real shock_adjoints[ASSETS][PRODUCT_STEPS] = {0};

    for (uint asset = 0; asset < ASSETS; asset++)
        adjoint[asset] = carried[asset] = 0;

    for (uint step = paths->launch.steps; step-- > 0;) {
        const real1 length = TABLE(paths, StepLength, TABLE_LENGTHS)[step].years;
        const Step now = TABLE(paths, Step, TABLE_STEPS)[step];
        real s_adjoints[STAGED_ASSETS];

        for (uint asset = 0; now.event != NO_EVENT && asset < ASSETS; asset++)
            add_to_both(&adjoint[asset], &carried[asset],
                        take_event_adjoint(paths, now.event, step + 1, asset, adjoint[asset], sums));
        for (uint asset = 0; BRIDGES && asset < ASSETS; asset++)
            add_to_both(&adjoint[asset], &carried[asset],
                        take_bridge_adjoint(paths, step, asset, BRIDGE_END));

            /* Last asset first, so that the tape is read as one falling stream. */
#pragma nounroll
        for (long asset = ASSETS - 1; asset >= 0; asset--) {
            Place place;
            const Volatility s = recall_volatility(paths, step, asset, &place);
            const real shock = *taped_shock(paths, step, asset);
            const real a = adjoint[asset];
            const real s_adjoint = volatility_adjoint(paths, step, asset, &s, a * (shock - s.value * length));

            add_folded(&AT(sums, slots.drifts + move_index(now.period, asset)),
                       length * (follows_forward(paths, asset) ? carried : adjoint)[asset]);
            shock_adjoints[asset][step % PRODUCT_STEPS] = a * s.value;
            adjoint[asset] = POWERS ? a + s_adjoint * s.slope : a;
            if (BRIDGES)
                add_to_both(&adjoint[asset], &carried[asset],
                            take_bridge_adjoint(paths, step, asset, BRIDGE_START));
            s_adjoints[STAGED_ASSETS > 1 ? asset : 0] = s_adjoint;
            if (STAGED_ASSETS == 1)
                pull_volatilities(paths, sweep, step, asset, &lanes, s_adjoints);
        }
        if (ASSETS > 1 && step % PRODUCT_STEPS == 0)
            add_shock_products(paths, step, shock_adjoints, &AT(sums, slots.shocks));
        if (STAGED_ASSETS > 1)
            pull_volatilities(paths, sweep, step, 0, &lanes, s_adjoints);
    }

    for (uint asset = 0; asset < ASSETS; asset++) {
        AT(sums, slots.spots + asset) += take_event_adjoint(paths, 0, 0, asset, 0, sums) +
                                         (follows_spot(paths, asset) ? carried[asset] : adjoint[asset]);
    }
}
