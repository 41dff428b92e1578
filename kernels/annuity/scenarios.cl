/* Makes a block of scenarios, laid out as records.h says, with fund fees taken off.
 *
 * This program always computes in double and stores STORED, so f32 and f64 jobs see the same scenarios.
 * jobs/annuity/scenarios/short_steps.h says what `short_ends` is. `map` is null unless MAPPED. */

#define to_stored WIDE(JOIN(convert_, STORED))
#define HELD_SLOTS (MAPPED ? MAX_HELD_FUNDS : MAX_FUNDS)

/* Interest over the first months of a period. */
typedef struct Accrual {
    real before; /* the rate's integral up to the period */
    real within;
    real state; /* that prices bonds at the end */
} Accrual;

/* The curve's forward rate is taken to be steady within a period. */
INLINE Accrual accrue_on_curve(const Generator *generator, global const Rates *rates, int period, int months)
{
    const int period_months = 12 / generator->periods_per_year;
    const int start = period * period_months;
    const double whole = rates->curve[start + period_months] - rates->curve[start];
    const Accrual accrual = {
        rates->curve[start] + rates->convexity[start],
        whole * months / period_months + (rates->convexity[start + months] - rates->convexity[start]), 0};

    return accrual;
}

/* Steps */

/* A scenario's rows in the block, and the step that is being compounded for them. */
typedef struct Compounder {
    const Generator *generator;
    global const MappedFund *map;
    global STORED *rows;
    global const int *short_ends;
    real *held; /* each held fund's growth in the step's earlier periods */
    int next_short;
} Compounder;

INLINE void begin_at(Compounder *compounder, int column, int step)
{
    const Generator *generator = compounder->generator;

    compounder->rows += tiled(column, scenario_rows(*generator));
    while (compounder->short_ends[compounder->next_short] < step * 12 / generator->steps_per_year)
        compounder->next_short++;
    for (int fund = 0; fund < generator->held_funds; fund++)
        compounder->held[fund] = 1;
}

/* The months of the period that have gone by when its next short step ends; or all, if it has no more. */
INLINE int months_to_next_end(const Compounder *compounder, int period)
{
    const int period_months = 12 / compounder->generator->periods_per_year;

    return min(compounder->short_ends[compounder->next_short] - period * period_months, period_months);
}

INLINE real held_growth(const Compounder *compounder, int held, const real *growth, int months)
{
    if (!MAPPED)
        return growth[held];

    global const MappedFund *fund = &compounder->map[held];
    real sum = 0;
    for (int index = 0; index < compounder->generator->funds; index++)
        sum += fund->weights[index] * growth[index];
    return sum * real_exp((real)(-fund->fee * months / 12));
}

INLINE void put_row(const Compounder *compounder, int step, int row, real value)
{
    store_lanes(to_stored(value), compounder->rows + (step * step_rows(*compounder->generator) + row) * TILE);
}

INLINE void put_interest(const Compounder *compounder, int step, Accrual accrual)
{
    const int funds = compounder->generator->held_funds;

    put_row(compounder, step, funds, real_exp(-accrual.before - accrual.within));
    if (compounder->generator->keeps_rate_state)
        put_row(compounder, step, funds + 1, accrual.state);
}

/* Takes the funds' growth after their fees over the first months of a period, and writes any step that ends
 * then. Returns whether the period is over. */
INLINE bool compound(Compounder *compounder, int period, int months, const real *growth, Accrual accrual)
{
    const Generator *generator = compounder->generator;
    const int period_months = 12 / generator->periods_per_year;
    const int step_months = 12 / generator->steps_per_year;
    const int month = period * period_months + months;
    const bool ends_short = month == compounder->short_ends[compounder->next_short];
    const bool ends_whole = month % step_months == 0;
    const int step = ends_short ? generator->steps + compounder->next_short++ : month / step_months - 1;

    for (int fund = 0; fund < generator->held_funds; fund++) {
        const real grown = compounder->held[fund] * held_growth(compounder, fund, growth, months);

        if (ends_short || ends_whole)
            put_row(compounder, step, fund, grown);
        if (months == period_months)
            compounder->held[fund] = ends_whole ? 1 : grown;
    }
    if (ends_short || ends_whole)
        put_interest(compounder, step, accrual);
    return months == period_months;
}

/* Built-in models */

/* Gives each fund's shock. */
INLINE void draw_period(const Generator *generator, global const double *factor, Stream *stream, real *shocks,
                        global double *draws)
{
    for (int fund = 0; fund < generator->funds; fund++) {
        const real uniform = next_uniform(stream);

        shocks[fund] = inverse_normal(uniform);
        record_draw(draws, SHARED_DRAWS + fund * FUND_DRAWS + DRAW_UNIFORM, uniform);
        record_draw(draws, SHARED_DRAWS + fund * FUND_DRAWS + DRAW_NORMAL, shocks[fund]);
    }
    if (generator->switching)
        record_draw(draws, DRAW_REGIME_UNIFORM, next_uniform(stream));

    /* From the last fund back, each shock takes the place of a normal that no earlier fund needs. */
    for (int fund = generator->funds; fund-- > 0;) {
        real shock = 0;

        for (int other = 0; other <= fund; other++)
            shock += factor[fund * generator->funds + other] * shocks[other];
        shocks[fund] = shock;
    }
}

/* The same draws serve any part of a period, with the variance of that part. */
INLINE Accrual accrue(const Generator *generator, global const Rates *rates, global const double *state,
                      int period, int months)
{
    Accrual accrual = accrue_on_curve(generator, rates, period, months);

    if (generator->stochastic_rates) {
        accrual.before += load_lanes(state + STATE_INTEGRAL * TILE);
        accrual.within += respond(rates->moves[months].integral, state);
        accrual.state = respond(rates->moves[months].deviation, state);
    }
    return accrual;
}

/* Before its fee. `interest` is the rate's integral over these years. */
INLINE real log_growth(const Generator *generator, global const Fund *fund, mask in_second, double years,
                       real interest, real shock)
{
    const real trend = choose(in_second, fund->follows_rate[1] ? interest : (real)(fund->drift[1] * years),
                              fund->follows_rate[0] ? interest : (real)(fund->drift[0] * years));
    const real volatility =
        choose(in_second, fund->volatility[1], fund->volatility[0]) + generator->volatility_shift;

    return trend - volatility * volatility / 2 * years + volatility * sqrt(years) * shock;
}

/* One work-item makes a few steps of LANES scenarios. `states` is null if there are none. */
kernel void draw_scenarios(Generator generator, ulong seed, global const Fund *restrict funds,
                           global const MappedFund *restrict map, global const Rates *restrict rates,
                           global const int *restrict short_ends, global const double *restrict factor,
                           global const uint *restrict words, global const double *restrict states,
                           global STORED *restrict market, global double *restrict all_draws)
{
    const int column = own_column(&generator);
    const int first = own_start(&generator);
    if (first >= generator.steps)
        return;

    const int periods_per_step = generator.periods_per_year / generator.steps_per_year;
    const int end = min(first + DRAWN_TOGETHER, generator.steps) * periods_per_step;
    real held[HELD_SLOTS];
    real shocks[MAX_FUNDS];
    real growth[MAX_FUNDS];
    Compounder compounder = {&generator, map, market, short_ends, held};
    Stream stream;

    open_stream(&stream, &generator, seed, words, column, first * periods_per_step);
    begin_at(&compounder, column, first);
    for (int period = first * periods_per_step; period < end; period++) {
        global const double *state = states + state_at(&generator, column, period);
        global double *draws = period_draws(&generator, all_draws, column, period);
        const real regime = generator.switching ? load_lanes(state + regime_place(&generator)) : 1;

        draw_period(&generator, factor, &stream, shocks, draws);
        record_draw(draws, DRAW_REGIME, regime);
        for (bool is_over = false; !is_over;) {
            const int months = months_to_next_end(&compounder, period);
            const double years = months / 12.0;
            const Accrual accrual = accrue(&generator, rates, state, period, months);

            for (int fund = 0; fund < generator.funds; fund++) {
                const real gross =
                    log_growth(&generator, &funds[fund], regime == 2, years, accrual.within, shocks[fund]);

                growth[fund] = real_exp(gross - funds[fund].fee * years);
                if (draws)
                    record_draw(draws, SHARED_DRAWS + fund * FUND_DRAWS + DRAW_GROWTH, real_exp(gross));
            }
            record_draw(draws, DRAW_RATE, accrual.within / years);
            is_over = compound(&compounder, period, months, growth, accrual);
        }
    }
}

/* Files */

/* One work-item compounds LANES scenarios of a file, which is [scenario][period][fund, then any rate]. The
 * last scenario is repeated to fill its tile. Within a period, growth is taken to be steady. */
kernel void compound_scenarios(Generator generator, global const Fund *restrict funds,
                               global const MappedFund *restrict map, global const Rates *restrict rates,
                               global const int *restrict short_ends, global const double *restrict file,
                               global STORED *restrict market)
{
    const int column = get_global_id(0) * LANES;
    if (column >= whole_tiles(generator.scenarios))
        return;

    const int period_months = 12 / generator.periods_per_year;
    const int channels = generator.funds + generator.file_has_rate;
    const ints scenario = min(generator.first_scenario + column + to_ints(lane_numbers()),
                              (ints)(generator.file_scenarios - 1));
    real held[HELD_SLOTS];
    real growth[MAX_FUNDS];
    Compounder compounder = {&generator, map, market, short_ends, held};
    real integral = 0;

    begin_at(&compounder, column, 0);
    for (int period = 0; period < scenario_periods(generator); period++) {
        const ints given = (scenario * generator.file_periods + period % generator.file_periods) * channels;
        const real rate = generator.file_has_rate ? gather(file, given + generator.funds) : 0;

        for (bool is_over = false; !is_over;) {
            const int months = months_to_next_end(&compounder, period);
            Accrual accrual = accrue_on_curve(&generator, rates, period, months);

            for (int fund = 0; fund < generator.funds; fund++) {
                const real whole = gather(file, given + fund);

                growth[fund] =
                    months == period_months ? whole : real_pow(whole, (double)months / period_months);
                growth[fund] *= real_exp((real)(-funds[fund].fee * months / 12));
            }
            accrual.before += integral;
            accrual.within += rate * (months / 12.0);
            accrual.state = rate;
            is_over = compound(&compounder, period, months, growth, accrual);
        }
        integral += rate * (period_months / 12.0);
    }
}
