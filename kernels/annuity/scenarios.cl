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

/* The log of a fund's growth in a period, in two terms. */
typedef struct Move {
    real trend;
    real noise;
} Move;

INLINE Move period_move(const Generator *generator, global const Fund *fund, mask in_second, double rate,
                        real shock)
{
    const double years = 1.0 / generator->periods_per_year;
    const real drift = choose(in_second, fund->follows_rate[1] ? rate : fund->drift[1],
                              fund->follows_rate[0] ? rate : fund->drift[0]);
    const real volatility =
        choose(in_second, fund->volatility[1], fund->volatility[0]) + generator->volatility_shift;
    const Move move = {(drift - volatility * volatility / 2) * years, volatility * sqrt(years) * shock};

    return move;
}

/* Over this part of the period. The same draw serves any part, with the variance of that part. */
INLINE real growth_of(Move move, double part)
{
    return real_exp(move.trend * part + move.noise * sqrt(part));
}

INLINE void record_draw(global double *draws, int row, real value)
{
    if (draws)
        store_lanes(value, draws + row * TILE);
}

/* Gives each fund's move. */
INLINE void draw_period(const Generator *generator, global const Fund *funds, global const double *factor,
                        int period, double rate, Stream *stream, mask *in_second, Move *moves,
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

        moves[fund] = period_move(generator, &funds[fund], *in_second, rate, shock);
        if (draws)
            record_draw(draws, REGIME_DRAWS + fund * FUND_DRAWS + DRAW_GROWTH, growth_of(moves[fund], 1));
    }
}

INLINE void put_row(global STORED **out, real value)
{
    store_lanes(to_stored(value), *out);
    *out += TILE;
}

INLINE int whole_tiles(int scenarios)
{
    return (scenarios + TILE - 1) / TILE * TILE;
}

/* The part of a period that has gone by at a month; above 1 if the month lies after it. */
INLINE double part_of_period(const Generator *generator, int period, int month)
{
    return (double)month / (12 / generator->periods_per_year) - period;
}

/* What a fund gets back of a whole step's fee, in a short step that ends at the month. */
INLINE double fee_refund(const Generator *generator, double fee_factor, int month)
{
    const int step_months = 12 / generator->steps_per_year;

    return pow(fee_factor, (double)(month % step_months) / step_months - 1);
}

/* One work-item makes LANES scenarios. `words`, tiled, is null for Philox. `draws` is null unless one tile is
 * being audited. `fee_factors` is what each fund's fee leaves of a step's growth.
 * jobs/annuity/scenarios/short_steps.h says what `short_ends` is. */
kernel void draw_scenarios(Generator generator, ulong seed, global const Fund *restrict funds,
                           global const double *restrict fee_factors, global const double *restrict factor,
                           global const double *restrict forward_rates, global const int *restrict short_ends,
                           global const uint *restrict words, global STORED *restrict market,
                           global double *restrict draws)
{
    const int column = get_global_id(0) * LANES;
    if (column >= whole_tiles(generator.scenarios))
        return;

    const int periods_per_step = generator.periods_per_year / generator.steps_per_year;
    const int uniforms = generator.steps * periods_per_step * (generator.funds + generator.switching);
    const int draw_rows = REGIME_DRAWS + generator.funds * FUND_DRAWS;
    Stream stream = {words ? words + tiled(column, uniforms) : 0, seed,
                     generator.first_scenario + column + lane_numbers()};
    global STORED *out = market + tiled(column, scenario_rows(generator));
    global STORED *short_out = out + generator.steps * (generator.funds + 1) * TILE;
    mask in_second = 0;
    double rate_sum = 0;

    for (int step = 0; step < generator.steps; step++) {
        real growth[MAX_FUNDS];
        Move moves[MAX_FUNDS];

        for (int fund = 0; fund < generator.funds; fund++)
            growth[fund] = fee_factors[fund];
        for (int period = step * periods_per_step; period < (step + 1) * periods_per_step; period++) {
            const double rate = forward_rates[period] + generator.rate_shift;

            draw_period(&generator, funds, factor, period, rate, &stream, &in_second, moves,
                        draws ? draws + period * draw_rows * TILE + column : 0);
            for (double part; (part = part_of_period(&generator, period, *short_ends)) <= 1; short_ends++) {
                for (int fund = 0; fund < generator.funds; fund++)
                    put_row(&short_out, growth[fund] * growth_of(moves[fund], part) *
                                            fee_refund(&generator, fee_factors[fund], *short_ends));
                put_row(&short_out, real_exp(-(rate_sum + part * rate) / generator.periods_per_year));
            }
            for (int fund = 0; fund < generator.funds; fund++)
                growth[fund] *= growth_of(moves[fund], 1);
            rate_sum += rate;
        }

        for (int fund = 0; fund < generator.funds; fund++)
            put_row(&out, growth[fund]);
        put_row(&out, real_exp(-rate_sum / generator.periods_per_year));
    }
}

/* One work-item compounds one scenario of a file, which is [scenario][period][fund, then any rate]. The
 * last scenario is repeated to fill its tile. Within a period, growth is taken to be steady. */
kernel void compound_scenarios(Generator generator, global const double *restrict fee_factors,
                               global const double *restrict forward_rates,
                               global const int *restrict short_ends, global const double *restrict file,
                               global STORED *restrict market)
{
    const int column = get_global_id(0);
    if (column >= whole_tiles(generator.scenarios))
        return;

    const int periods_per_step = generator.periods_per_year / generator.steps_per_year;
    const int channels = generator.funds + generator.file_has_rate;
    const size_t scenario = min(generator.first_scenario + column, generator.file_scenarios - 1);
    global STORED *out = market + tiled(column, scenario_rows(generator));
    global STORED *short_out = out + generator.steps * (generator.funds + 1) * TILE;
    double rate_sum = 0;

    for (int step = 0; step < generator.steps; step++) {
        double growth[MAX_FUNDS];

        for (int fund = 0; fund < generator.funds; fund++)
            growth[fund] = fee_factors[fund];
        for (int period = step * periods_per_step; period < (step + 1) * periods_per_step; period++) {
            global const double *given =
                file + (scenario * generator.file_periods + period % generator.file_periods) * channels;
            const double rate = generator.file_has_rate ? given[generator.funds] : forward_rates[period];

            for (double part; (part = part_of_period(&generator, period, *short_ends)) <= 1; short_ends++) {
                for (int fund = 0; fund < generator.funds; fund++, short_out += TILE)
                    *short_out = growth[fund] * pow(given[fund], part) *
                                 fee_refund(&generator, fee_factors[fund], *short_ends);
                *short_out = exp(-(rate_sum + part * rate) / generator.periods_per_year);
                short_out += TILE;
            }
            for (int fund = 0; fund < generator.funds; fund++)
                growth[fund] *= given[fund];
            rate_sum += rate;
        }

        for (int fund = 0; fund < generator.funds; fund++, out += TILE)
            *out = growth[fund];
        *out = exp(-rate_sum / generator.periods_per_year);
        out += TILE;
    }
}
