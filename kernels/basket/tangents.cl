/* Each instrument's own delta and vega. No other asset's inputs reach an asset's path, so two tangents for
 * each asset serve all the instruments: by ln(spot), and by a shift of all its volatilities. */

INLINE void note_tangents(const Paths *paths, uint index, const real *tangents, real scale)
{
    for (uint tangent = 0; tangent < TANGENTS; tangent++)
        AT(OWN(paths, tangents), index * TANGENTS + tangent) = scale * tangents[tangent];
}

INLINE void note_event_tangents(const Paths *paths, uint event, uint end, uint asset, real *of_x)
{
    const real1 drop = cash_at(paths, end, asset).drop;

    for (uint tangent = 0; drop != 0 && tangent < TANGENTS; tangent++)
        of_x[tangent] *= drop_gain(drop_leverage(paths, event, end, asset), drop);
    note_tangents(paths, event * ASSETS + asset, of_x, pure_spot(paths, event, end, asset));
}

/* Notes the tangents of the asset's spot at each event, and of its bridges. */
INLINE void sweep_tangents(const Paths *paths, uint asset)
{
    const real1 grid_shift = follows_spot(paths, asset);
    real of_x[TANGENTS] = {1, 0};

    note_event_tangents(paths, 0, 0, asset, of_x);
    for (uint step = 0; step < paths->launch.steps; step++) {
        const real1 length = TABLE(paths, StepLength, TABLE_LENGTHS)[step].years;
        const uint event = TABLE(paths, Step, TABLE_STEPS)[step].event;
        const uint bridge = bridge_index(paths, step, asset);
        Place place;
        const Volatility s = recall_volatility(paths, step, asset, &place);
        const real gain = unless_floored(&s, *taped_shock(paths, step, asset) - s.value * length);
        const real of_s[TANGENTS] = {s.slope * (of_x[TANGENT_DELTA] - grid_shift) +
                                         volatility_tangent(paths, step, asset, &place, TANGENT_DELTA),
                                     s.slope * of_x[TANGENT_VEGA] +
                                         volatility_tangent(paths, step, asset, &place, TANGENT_VEGA)};

        if (BRIDGES) {
            note_tangents(paths, bridge + BRIDGE_START, of_x, 1);
            note_tangents(paths, bridge + BRIDGE_PRECISION, of_s,
                          precision_slope(paths, step, asset, s.value));
        }
        of_x[TANGENT_DELTA] += gain * of_s[TANGENT_DELTA];
        of_x[TANGENT_VEGA] += gain * of_s[TANGENT_VEGA];
        if (BRIDGES)
            note_tangents(paths, bridge + BRIDGE_END, of_x, 1);
        if (event != NO_EVENT)
            note_event_tangents(paths, event, step + 1, asset, of_x);
    }
}
