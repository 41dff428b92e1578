/* Makes a block of scenarios, laid out as records.h says, with fund fees taken off.
 *
 * This program always computes in double and stores STORED, so f32 and f64 jobs see the same scenarios. */

#define to_stored WIDE(JOIN(convert_, STORED))

/* A scenario's uniforms, in order: from Philox, or from words that the host drew. */
typedef struct Stream {
    global const uint *given;
    ulong seed;
    uints scenario;
    uint taken;
    Words words;
} Stream;

INLINE real next_uniform(Stream *stream)
{
    const uint i = stream->taken++;

    if (stream->given)
        return word_to_uniform(load_lanes(stream->given + (size_t)i * TILE));
    if (i % 4 == 0)
        stream->words = philox(stream->scenario, i / 4, 0, 0, stream->seed);
    return word_to_uniform(stream->words.word[i % 4]);
}

INLINE mask next_regime(const Generator *generator, int period, mask in_second, real uniform)
{
    const double enter = generator->switch_chance[0];
    const double leave = generator->switch_chance[1];

    if (period == 0)
        return uniform < enter / (enter + leave);
    return (in_second & (uniform >= leave)) | (!in_second & (uniform < enter));
}

INLINE real period_growth(const Generator *generator, global const Fund *fund, mask in_second, double rate,
                          real shock)
{
    const double years = 1.0 / generator->periods_per_year;
    const real drift = choose(in_second, fund->follows_rate[1] ? rate : fund->drift[1],
                              fund->follows_rate[0] ? rate : fund->drift[0]);
    const real volatility =
        choose(in_second, fund->volatility[1], fund->volatility[0]) + generator->volatility_shift;

    return real_exp((drift - volatility * volatility / 2) * years + volatility * sqrt(years) * shock);
}

INLINE void record_draw(global double *draws, int row, real value)
{
    if (draws)
        store_lanes(value, draws + row * TILE);
}

/* Multiplies each fund's growth by that of one more period. */
INLINE void draw_period(const Generator *generator, global const Fund *funds, global const double *factor,
                        int period, double rate, Stream *stream, mask *in_second, real *growth,
                        global double *draws)
{
    real normals[MAX_FUNDS];

    for (int fund = 0; fund < generator->funds; fund++) {
        const real uniform = next_uniform(stream);

        normals[fund] = inverse_normal(uniform);
        record_draw(draws, REGIME_DRAWS + fund * FUND_DRAWS + DRAW_UNIFORM, uniform);
        record_draw(draws, REGIME_DRAWS + fund * FUND_DRAWS + DRAW_NORMAL, normals[fund]);
    }
    if (generator->switching) {
        const real uniform = next_uniform(stream);

        *in_second = next_regime(generator, period, *in_second, uniform);
        record_draw(draws, DRAW_REGIME_UNIFORM, uniform);
    }
    record_draw(draws, DRAW_REGIME, choose(*in_second, 2, 1));

    for (int fund = 0; fund < generator->funds; fund++) {
        real shock = 0;
        for (int other = 0; other <= fund; other++)
            shock += factor[fund * generator->funds + other] * normals[other];

        const real grown = period_growth(generator, &funds[fund], *in_second, rate, shock);
        growth[fund] *= grown;
        record_draw(draws, REGIME_DRAWS + fund * FUND_DRAWS + DRAW_GROWTH, grown);
    }
}

INLINE int whole_tiles(int scenarios)
{
    return (scenarios + TILE - 1) / TILE * TILE;
}

/* One work-item makes LANES scenarios. `words`, tiled, is null for Philox. `draws` is null unless one tile is
 * being audited. `fee_factors` is what each fund's fee leaves of a step's growth. */
kernel void draw_scenarios(Generator generator, ulong seed, global const Fund *restrict funds,
                           global const double *restrict fee_factors, global const double *restrict factor,
                           global const double *restrict forward_rates, global const uint *restrict words,
                           global STORED *restrict market, global double *restrict draws)
{
    const int column = get_global_id(0) * LANES;
    if (column >= whole_tiles(generator.scenarios))
        return;

    const int periods_per_step = generator.periods_per_year / generator.steps_per_year;
    const int uniforms = generator.steps * periods_per_step * (generator.funds + generator.switching);
    const int draw_rows = REGIME_DRAWS + generator.funds * FUND_DRAWS;
    Stream stream = {words ? words + tiled(column, uniforms) : 0, seed,
                     generator.first_scenario + column + lane_numbers()};
    global STORED *out = market + tiled(column, generator.steps * (generator.funds + 1));
    mask in_second = 0;
    double rate_sum = 0;

    for (int step = 0; step < generator.steps; step++) {
        real growth[MAX_FUNDS];

        for (int fund = 0; fund < generator.funds; fund++)
            growth[fund] = fee_factors[fund];
        for (int period = step * periods_per_step; period < (step + 1) * periods_per_step; period++) {
            const double rate = forward_rates[period] + generator.rate_shift;

            draw_period(&generator, funds, factor, period, rate, &stream, &in_second, growth,
                        draws ? draws + period * draw_rows * TILE + column : 0);
            rate_sum += rate;
        }

        for (int fund = 0; fund < generator.funds; fund++, out += TILE)
            store_lanes(to_stored(growth[fund]), out);
        store_lanes(to_stored(real_exp(-rate_sum / generator.periods_per_year)), out);
        out += TILE;
    }
}

/* One work-item compounds one scenario of a file, which is [scenario][period][fund, then any rate]. The
 * last scenario is repeated to fill its tile. */
kernel void compound_scenarios(Generator generator, global const double *restrict fee_factors,
                               global const double *restrict forward_rates,
                               global const double *restrict file, global STORED *restrict market)
{
    const int column = get_global_id(0);
    if (column >= whole_tiles(generator.scenarios))
        return;

    const int periods_per_step = generator.periods_per_year / generator.steps_per_year;
    const int channels = generator.funds + generator.file_has_rate;
    const size_t scenario = min(generator.first_scenario + column, generator.file_scenarios - 1);
    global const double *given = file + scenario * generator.file_periods * channels;
    global STORED *out = market + tiled(column, generator.steps * (generator.funds + 1));
    double rate_sum = 0;

    for (int step = 0; step < generator.steps; step++) {
        const int first = step * periods_per_step;

        for (int fund = 0; fund < generator.funds; fund++, out += TILE) {
            double growth = fee_factors[fund];
            for (int period = first; period < first + periods_per_step; period++)
                growth *= given[period * channels + fund];
            *out = growth;
        }
        for (int period = first; period < first + periods_per_step; period++)
            rate_sum +=
                generator.file_has_rate ? given[period * channels + generator.funds] : forward_rates[period];
        *out = exp(-rate_sum / generator.periods_per_year);
        out += TILE;
    }
}
