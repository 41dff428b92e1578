/* Implied quotes and live trades. */
#include <math.h>

#include "tests/models/basket_oracle.h"
#include "tests/models/basket_specs.h"

#define QUOTES "/params/assets/0/implied_volatility"
#define RATE 0.04
#define DIVIDEND 0.01

static const double expiries[] = {1.0 / 12, 0.25, 0.7, 1.5};
static const double strikes[] = {45, 60, 72, 82, 90, 95, 100, 105, 110, 120, 135, 160, 200};

/* Gatheral and Jacquier's SSVI surface, which has no arbitrage while wings (1 + |skew|) <= 2. */
typedef struct Ssvi {
    double level;
    double skew;
    double wings;
} Ssvi;

static Ssvi random_smile(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Ssvi smile = {.level = g_rand_double_range(random, 0.12, 0.35)};

    smile.skew = g_rand_double_range(random, -0.7, 0.2);
    smile.wings = g_rand_double_range(random, 0.4, 0.9);
    return smile;
}

/* The option that is out of the money. */
static European quote_of(Ssvi smile, double time, double strike)
{
    const double k = log(strike / 100) - (RATE - DIVIDEND) * time;
    const double central = smile.level * smile.level * time;
    const double x = k * smile.wings / sqrt(central * (1 + central));
    const double variance = central / 2 * (1 + smile.skew * x + sqrt(x * x + 2 * smile.skew * x + 1));

    return (European){k > 0 ? 1 : -1, 100, strike, time, RATE, DIVIDEND, sqrt(variance / time)};
}

static json_t *quoted_job(Ssvi smile)
{
    json_t *job =
        BASKET_JOB("'assets': [{'spot': 100, 'dividend': %g, 'implied_volatility': []}], 'rate': %g,"
                   "'instruments': [], 'sampler': 'sobol', 'paths': 65536",
                   DIVIDEND, RATE);

    for (size_t i = 0; i < G_N_ELEMENTS(expiries) * G_N_ELEMENTS(strikes); i++) {
        const European quote =
            quote_of(smile, expiries[i / G_N_ELEMENTS(strikes)], strikes[i % G_N_ELEMENTS(strikes)]);

        json_array_append(at(job, QUOTES), json_of("{'time': %.17g, 'strike': %g, 'volatility': %.17g}",
                                                   quote.maturity, quote.strike, quote.volatility));
    }
    return job;
}

static void add_option(json_t *job, European option)
{
    json_array_append(at(job, "/params/instruments"),
                      json_of("{'payoff': '%s', 'strike': %g, 'maturity': %.17g}",
                              option.side > 0 ? "call" : "put", option.strike, option.maturity));
}

static json_t *run(const json_t *spec)
{
    return run_job(shared_daemon(), spec);
}

static void assert_row(const json_t *outcome, const char *column, const char *errors, guint row,
                       double expected, double slack)
{
    basket_assert_estimate(outcome, text_of("/series/%s/%u", column, row),
                           text_of("/series/%s/%u", errors, row), expected, slack);
}

static void assert_reprices(Ssvi smile)
{
    json_t *job = changed(quoted_job(smile), "/params/instrument_greeks", "true");
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(BlackScholes));

    for (size_t i = 0; i < G_N_ELEMENTS(expiries) * G_N_ELEMENTS(strikes); i++) {
        const European quote =
            quote_of(smile, expiries[i / G_N_ELEMENTS(strikes)], strikes[i % G_N_ELEMENTS(strikes)]);
        const double moneyness = log(quote.strike / 100) - (RATE - DIVIDEND) * quote.maturity;
        const BlackScholes exact = basket_black_scholes(quote);

        if (fabs(moneyness) <= 1.5 * quote.volatility * sqrt(quote.maturity)) {
            add_option(job, quote);
            g_array_append_val(options, exact);
        }
    }

    const json_t *outcome = run(job);
    assert_json_equal(at(outcome, "/summary/warnings"), json_of("[]"));
    assert_true(options->len > 12);
    for (guint m = 0; m < options->len; m++) {
        const BlackScholes exact = g_array_index(options, BlackScholes, m);

        assert_row(outcome, "instruments/price", "instruments/stderr", m, exact.price, 0.001 * exact.vega);
        assert_row(outcome, "instrument_greeks/delta", "instrument_greeks/delta_stderr", m, exact.delta,
                   0.01);
        assert_row(outcome, "instrument_greeks/vega", "instrument_greeks/vega_stderr", m, exact.vega,
                   0.02 * exact.vega);
    }
}

TEST(random_smiles_are_repriced_with_black_scholes_greeks)
{
    for (guint32 seed = 1; seed <= 5; seed++)
        assert_reprices(random_smile(seed));
}

/* Straight lines between the local surface's knots would overprice it. */
TEST(a_strongly_curved_smile_is_repriced)
{
    assert_reprices((Ssvi){0.35, 0, 1.3});
}

TEST(an_option_has_its_vega_at_its_own_quote)
{
    enum {
        OWN = 5 + 2 * G_N_ELEMENTS(strikes) + 4
    };
    const Ssvi smile = {0.2, -0.5, 0.6};
    const European option = quote_of(smile, 0.7, 90);
    const BlackScholes exact = basket_black_scholes(option);
    json_t *job = quoted_job(smile);

    add_option(job, option);

    const json_t *outcome = run(job);
    assert_near(number_at(outcome, "/series/greeks/spot/%d", OWN), 90, 0);
    for (guint row = 5; row < json_array_size(at(outcome, "/series/greeks/value")); row++)
        assert_row(outcome, "greeks/value", "greeks/stderr", row, row == OWN ? exact.vega : 0,
                   0.06 * exact.vega);
    basket_assert_estimate(outcome, "/summary/rho", "/summary/rho_stderr", exact.rho, 0.02 * fabs(exact.rho));
}

/* A random book, with quotes on one asset beside a local surface and a flat volatility on the others. */
static json_t *mixed_job(guint32 seed)
{
    json_t *job =
        changed(basket_random_job(seed), QUOTES, "%s", dumped(at(quoted_job(random_smile(seed)), QUOTES)));

    json_object_del(at(job, "/params/assets/0"), "local_volatility");
    json_object_set(at(job, "/params"), "rate",
                    json_of("[{'time': 0.3, 'rate': 0.035}, {'time': 1, 'rate': 0.042}]"));
    json_object_set(at(job, "/params/assets/0"), "dividend",
                    json_of("[{'time': 0.5, 'rate': 0.012}, {'time': 2, 'rate': 0.01}]"));
    return changed(job, "/params/steps_per_year", "16");
}

TEST(every_greek_through_the_quotes_equals_its_bump)
{
    for (guint32 seed = 1; seed <= 3; seed++) {
        const json_t *job =
            changed(changed(mixed_job(seed), "/params/bump", "'all'"), "/params/bump_size", "1e-8");
        const json_t *outcome = run(seed == 3 ? changed(job, "/params/interpolation", "'linear'") : job);

        assert_json_near(at(outcome, "/series/greeks/bump"), at(outcome, "/series/greeks/value"), 2e-4);
    }
}

TEST(an_instruments_greeks_are_those_of_a_book_of_it_alone)
{
    const json_t *job = changed(mixed_job(7), "/params/instrument_greeks", "true");
    const json_t *greeks = at(run(job), "/series/instrument_greeks");

    for (int m = 0; m < 4; m++) {
        json_t *alone = changed(job, "/params/instrument_greeks", "false");

        for (int other = 0; other < 4; other++)
            json_object_set_new(at(alone, "/params/instruments/%d", other), "quantity",
                                json_real(other == m));

        const json_t *summary = at(run(alone), "/summary");
        for (const char *const *name = LIST("delta", "delta_stderr", "vega", "vega_stderr"); *name; name++) {
            for (int asset = 0; asset < 3; asset++)
                assert_json_near(at(greeks, "/%s/%d", *name, 3 * m + asset),
                                 at(summary, "/%s/%d", *name, asset), 1e-10);
        }
    }
}

static json_t *job_on(const char *quotes)
{
    return BASKET_JOB("'assets': [{'spot': 50, 'implied_volatility': %s}], 'rate': 0.04, 'paths': 2048,"
                      "'instruments': [{'strike': 50, 'maturity': 1}]",
                      quotes);
}

TEST(flat_quotes_give_their_forward_volatilities)
{
    const json_t *outcome =
        run(job_on("[{'time': 0.5, '40': 0.2, '60': 0.2}, {'time': 1, '40': 0.25, '60': 0.25}]"));
    const json_t *shown = at(outcome, "/series/local_volatility");

    assert_true(json_array_size(at(shown, "/time")) > 100);
    for (size_t row = 0; row < json_array_size(at(shown, "/time")); row++) {
        assert_near(number_at(shown, "/volatility/%zu", row),
                    number_at(shown, "/time/%zu", row) < 0.499 ? 0.2 : sqrt(2 * 0.25 * 0.25 - 0.2 * 0.2),
                    1e-9);
    }
}

TEST(the_local_volatility_shown_gives_the_same_prices)
{
    const json_t *job = changed(example("basket/desk"), "/params/paths", "8192");
    const json_t *outcome = run(job);
    const json_t *shown = at(outcome, "/series/local_volatility");
    json_t *again =
        changed(job, "/params/assets/0", "{'spot': 4200, 'dividend': 0.015, 'local_volatility': []}");

    for (size_t row = 0; row < json_array_size(at(shown, "/time")); row++) {
        json_array_append_new(at(again, "/params/assets/0/local_volatility"),
                              json_pack("{s:O, s:O, s:O}", "time", at(shown, "/time/%zu", row), "spot",
                                        at(shown, "/spot/%zu", row), "volatility",
                                        at(shown, "/volatility/%zu", row)));
    }
    assert_json_near(at(run(again), "/series/instruments/price"), at(outcome, "/series/instruments/price"),
                     0.005);
}

static json_t *job_in_units(double unit)
{
    return job_on(
        text_of("[{'time': 1, '%.17g': 0.25, '%.17g': 0.2, '%.17g': 0.19}]", 0.75 * unit, unit, 1.25 * unit));
}

TEST(relative_strikes_become_absolute_once)
{
    const json_t *relative = job_in_units(1);
    const json_t *of_spot = run(changed(relative, "/params/assets/0/strike_basis", "'spot'"));
    const json_t *of_forward = run(changed(relative, "/params/assets/0/strike_basis", "'forward'"));

    assert_json_near(basket_numbers(of_spot), basket_numbers(run(job_in_units(50))), 1e-9);
    assert_json_near(basket_numbers(of_forward), basket_numbers(run(job_in_units(50 * exp(0.04)))), 1e-9);
    assert_refused(shared_daemon(), relative, QUOTES, "strike_basis");
}

TEST(arbitrage_is_refused_naming_the_quotes)
{
    const char *const cases[][2] = {
        {"[{'time': 1, '45': 0.2, '50': 0.3, '55': 0.2}]",
         "at time 1: the quote at strike 50 is too high beside those at 45 and 55"},
        {"[{'time': 1, '50': 0.2, '55': 0.5}]", "the call at strike 55 costs more than that at 50"},
        {"[{'time': 0.5, '40': 0.3, '50': 0.3, '60': 0.3}, {'time': 0.6, '40': 0.3, '50': 0.26, '60': 0.3}]",
         "from the quote at time 0.5 and strike 50 to that at time 0.6 and strike 50"},
        {"[{'time': 1, '50': 0.3}, {'time': 2, '50': 0.2}]", "calendar arbitrage"},
        {"[{'time': 0, '50': 0.3}]", "time must be above 0"},
        {"[{'time': 1, '50': 0}]", "volatility must be above 0"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), job_on(cases[i][0]), QUOTES, cases[i][1]);
}

/* The later smile's spline sags below the earlier one between its quotes. */
TEST(interpolation_that_strays_is_bounded_with_a_warning)
{
    const json_t *job = job_on(
        "[{'time': 0.9, '35': 0.2, '46': 0.2, '60': 0.2}, {'time': 1, '35': 0.3, '46': 0.192, '60': 0.192}]");
    const json_t *outcome = run(changed(changed(job, "/params/bump", "'all'"), "/params/bump_size", "1e-8"));

    assert_contains(text_at(outcome, "/summary/warnings/0"), "asset_0: the local variance had to be bounded");
    assert_true(number_at(outcome, "/summary/bump_error") < 1e-4);
}

TEST(an_option_of_a_week_asks_for_more_steps)
{
    const json_t *job = changed(job_in_units(50), "/params/instruments/0/maturity", "0.02");

    assert_contains(text_at(run(job), "/summary/warnings/0"), "steps_per_year to 500");
    assert_json_equal(at(run(changed(job, "/params/steps_per_year", "500")), "/summary/warnings"),
                      json_of("[]"));
}

TEST(live_trades_have_their_closed_forms)
{
    const json_t *outcome =
        run(BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.3}], 'rate': 0.02, 'instrument_greeks': "
                       "true, 'instruments': ["
                       "{'strike': 100, 'maturity': 0.5, 'past_fixings': [90, 104]},"
                       "{'strike': 106, 'maturity': 0.5, 'barrier': {'type': 'up_in', 'level': 150, 'dates': "
                       "2, 'hit': true}},"
                       "{'strike': 106, 'maturity': 0.5, 'barrier': {'type': 'up_out', 'level': 150, "
                       "'dates': 2, 'hit': true}},"
                       "{'strike': 100, 'maturity': 0.5, 'past_fixings': [101, 105], 'fixings': 0}]"));
    const BlackScholes exact = basket_black_scholes((European){1, 100, 106, 0.5, 0.02, 0, 0.3});
    const double shares[] = {1.0 / 3, 1, 0};

    for (guint m = 0; m < G_N_ELEMENTS(shares); m++) {
        assert_row(outcome, "instruments/price", "instruments/stderr", m, shares[m] * exact.price, 0);
        assert_row(outcome, "instrument_greeks/delta", "instrument_greeks/delta_stderr", m,
                   shares[m] * exact.delta, 0);
        assert_row(outcome, "instrument_greeks/vega", "instrument_greeks/vega_stderr", m,
                   shares[m] * exact.vega, 0);
    }
    assert_near(number_at(outcome, "/series/instruments/price/3"), 3 * exp(-0.01), 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_smiles_are_repriced_with_black_scholes_greeks),
        cmocka_unit_test(a_strongly_curved_smile_is_repriced),
        cmocka_unit_test(an_option_has_its_vega_at_its_own_quote),
        cmocka_unit_test(every_greek_through_the_quotes_equals_its_bump),
        cmocka_unit_test(an_instruments_greeks_are_those_of_a_book_of_it_alone),
        cmocka_unit_test(flat_quotes_give_their_forward_volatilities),
        cmocka_unit_test(the_local_volatility_shown_gives_the_same_prices),
        cmocka_unit_test(relative_strikes_become_absolute_once),
        cmocka_unit_test(arbitrage_is_refused_naming_the_quotes),
        cmocka_unit_test(interpolation_that_strays_is_bounded_with_a_warning),
        cmocka_unit_test(an_option_of_a_week_asks_for_more_steps),
        cmocka_unit_test(live_trades_have_their_closed_forms),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
