/* The draws of built-in scenarios, and the states that run through their periods: the regime and the short
 * rate.
 *
 * Only the walk from one state to the next must take a scenario's periods in order, and it does a few
 * operations for each. All that is costly is done before and after it, by scenario and period. States are
 * tiled, with the rows that records.h gives. */

/* A scenario's uniforms, in order: from Philox, or from words that the host drew. */
typedef struct Stream {
    global const uint *given;
    ulong seed;
    uints scenario;
    uint taken;
    Words words;
} Stream;

INLINE int whole_tiles(int scenarios)
{
    return (scenarios + TILE - 1) / TILE * TILE;
}

/* A work-item has LANES scenarios from this one of the block, and DRAWN_TOGETHER steps or periods. */
INLINE int own_column(const Generator *generator)
{
    return get_global_id(0) * LANES % whole_tiles(generator->scenarios);
}

INLINE int own_start(const Generator *generator)
{
    return get_global_id(0) * LANES / whole_tiles(generator->scenarios) * DRAWN_TOGETHER;
}

/* From a period that is a multiple of DRAWN_TOGETHER. `words`, tiled, is null for Philox. */
INLINE void open_stream(Stream *stream, const Generator *generator, ulong seed, global const uint *words,
                        int column, int period)
{
    const int per_period = generator->funds + generator->switching;

    stream->given = words ? words + tiled(column, scenario_periods(*generator) * per_period) : 0;
    stream->seed = seed;
    stream->scenario = generator->first_scenario + column + lane_numbers();
    stream->taken = period * per_period;
}

INLINE real next_uniform(Stream *stream)
{
    const uint i = stream->taken++;

    if (stream->given)
        return word_to_uniform(load_lanes(stream->given + (size_t)i * TILE));
    if (i % 4 == 0)
        stream->words = philox(stream->scenario, i / 4, 0, 0, stream->seed);
    return word_to_uniform(stream->words.word[i % 4]);
}

/* A period's part of the record of draws, which is null unless one tile is being audited. */
INLINE global double *period_draws(const Generator *generator, global double *draws, int column, int period)
{
    return draws ? draws + period * (SHARED_DRAWS + generator->funds * FUND_DRAWS) * TILE + column : 0;
}

INLINE void record_draw(global double *draws, int row, real value)
{
    if (draws)
        store_lanes(value, draws + row * TILE);
}

/* States */

INLINE size_t state_at(const Generator *generator, int column, int period)
{
    const int rows = state_rows(*generator);

    return tiled(column, scenario_periods(*generator) * rows) + period * rows * TILE;
}

INLINE int regime_place(const Generator *generator)
{
    return (state_rows(*generator) - 1) * TILE;
}

INLINE mask next_regime(const Generator *generator, int period, mask in_second, real uniform)
{
    const double enter = generator->switch_chance[0];
    const double leave = generator->switch_chance[1];

    if (period == 0)
        return uniform < enter / (enter + leave);
    return (in_second & (uniform >= leave)) | (!in_second & (uniform < enter));
}

INLINE real respond(RateResponse response, global const double *state)
{
    return response.to_start * load_lanes(state + STATE_DEVIATION * TILE) +
           response.to_shock * load_lanes(state + STATE_SHOCK * TILE) +
           response.to_bridge * load_lanes(state + STATE_BRIDGE * TILE);
}

/* The rate has a counter of its own, so that the funds keep their draws. `from_funds` is their part of its
 * shock. */
INLINE void draw_rate(const Stream *stream, global const Rates *rates, int period, real from_funds,
                      global double *state, global double *draws)
{
    const Words words = philox(stream->scenario, period, 1, 0, stream->seed);
    const real own = word_to_uniform(words.word[0]);
    const real bridge = word_to_uniform(words.word[1]);

    store_lanes(from_funds + rates->own_loading * inverse_normal(own), state + STATE_SHOCK * TILE);
    store_lanes(inverse_normal(bridge), state + STATE_BRIDGE * TILE);
    record_draw(draws, DRAW_RATE_UNIFORM, own);
    record_draw(draws, DRAW_BRIDGE_UNIFORM, bridge);
}

/* One work-item draws what moves the states of LANES scenarios in a few periods. It leaves the regime's
 * uniform in the regime's place. */
kernel void draw_states(Generator generator, ulong seed, global const Fund *restrict funds,
                        global const Rates *restrict rates, global const uint *restrict words,
                        global double *restrict states, global double *restrict draws)
{
    const int column = own_column(&generator);
    const int first = own_start(&generator);
    Stream stream;

    open_stream(&stream, &generator, seed, words, column, first);
    for (int period = first; period < min(first + DRAWN_TOGETHER, scenario_periods(generator)); period++) {
        global double *state = states + state_at(&generator, column, period);
        real from_funds = 0;

        for (int fund = 0; fund < generator.funds; fund++) {
            const real uniform = next_uniform(&stream);

            if (funds[fund].rate_loading != 0)
                from_funds += funds[fund].rate_loading * inverse_normal(uniform);
        }
        if (generator.switching)
            store_lanes(next_uniform(&stream), state + regime_place(&generator));
        if (generator.stochastic_rates)
            draw_rate(&stream, rates, period, from_funds, state,
                      period_draws(&generator, draws, column, period));
    }
}

/* One work-item walks LANES scenarios through all their periods. */
kernel void walk_states(Generator generator, global const Rates *restrict rates,
                        global double *restrict states)
{
    const int column = get_global_id(0) * LANES;
    if (column >= whole_tiles(generator.scenarios))
        return;

    const RateMove move = rates->moves[12 / generator.periods_per_year];
    const int periods = scenario_periods(generator);
    global double *state = states + state_at(&generator, column, 0);
    mask in_second = 0;
    real deviation = 0;
    real integral = 0;

    for (int period = 0; period < periods; period++, state += state_rows(generator) * TILE) {
        if (generator.switching) {
            global double *regime = state + regime_place(&generator);

            in_second = next_regime(&generator, period, in_second, load_lanes(regime));
            store_lanes(choose(in_second, 2, 1), regime);
        }
        if (generator.stochastic_rates) {
            store_lanes(deviation, state + STATE_DEVIATION * TILE);
            store_lanes(integral, state + STATE_INTEGRAL * TILE);
            integral += respond(move.integral, state);
            deviation = respond(move.deviation, state);
        }
    }
}
