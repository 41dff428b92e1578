/* Smooth implied quotes: their prices and Greeks. */
#include <math.h>

#include "tests/models/basket_oracle.h"
#include "tests/models/basket_specs.h"

#define QUOTES "/params/assets/0/implied_volatility"
#define RATE 0.04
#define DIVIDEND 0.01

static const double expiries[] = {1.0 / 12, 0.25, 0.7, 1.5};
static const double strikes[] = {45, 60, 72, 82, 90, 95, 100, 105, 110, 120, 135, 160, 200};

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

    return (European){k > 0 ? 1 : -1, 100, strike, time, RATE, DIVIDEND, ssvi_volatility(smile, time, k)};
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

/* Each near quote's option is in the book. */
static json_t *book_of_quotes(Ssvi smile, double within, GArray *options)
{
    json_t *job = changed(quoted_job(smile), "/params/instrument_greeks", "true");

    for (size_t i = 0; i < G_N_ELEMENTS(expiries) * G_N_ELEMENTS(strikes); i++) {
        const European quote =
            quote_of(smile, expiries[i / G_N_ELEMENTS(strikes)], strikes[i % G_N_ELEMENTS(strikes)]);
        const double moneyness = log(quote.strike / 100) - (RATE - DIVIDEND) * quote.maturity;
        const BlackScholes exact = basket_black_scholes(quote);

        if (fabs(moneyness) <= within * quote.volatility * sqrt(quote.maturity)) {
            add_option(job, quote);
            g_array_append_val(options, exact);
        }
    }
    assert_true(options->len > 12);
    return job;
}

static void assert_reprices(Ssvi smile)
{
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(BlackScholes));
    const json_t *outcome = basket_run(book_of_quotes(smile, 2, options));

    basket_assert_quiet(outcome);
    assert_true(number_at(outcome, "/summary/fit/largest/0") < 0.001);
    for (guint m = 0; m < options->len; m++) {
        const BlackScholes exact = g_array_index(options, BlackScholes, m);

        basket_assert_row(outcome, "instruments/price", m, exact.price, 0.001 * exact.vega);
        basket_assert_row(outcome, "instrument_greeks/delta", m, exact.delta, 0.005);
        basket_assert_row(outcome, "instrument_greeks/vega", m, exact.vega, 0.02 * exact.vega);
    }
}

TEST(random_smiles_are_repriced_with_black_scholes_greeks)
{
    for (guint32 seed = 1; seed <= basket_draws(3); seed++)
        assert_reprices(random_smile(seed));
}

/* Straight lines between the local surface's knots would overprice it. */
TEST(a_strongly_curved_smile_is_repriced)
{
    assert_reprices((Ssvi){0.35, 0, 1.3});
}

/* The first expiry is 21 steps away, which uncorrected would miss it by a point. */
TEST(steps_that_are_given_are_kept_and_corrected_for)
{
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(BlackScholes));
    const json_t *job = book_of_quotes((Ssvi){0.2, -0.75, 1.1}, 1.5, options);
    const json_t *outcome = basket_run(changed(job, "/params/steps_per_year", "250"));

    assert_int_equal(number_at(outcome, "/summary/steps"), 21 + 42 + 113 + 200);
    assert_contains(text_at(outcome, "/summary/warnings/0"), "end at time 0.08333: their Greeks by up to");
    for (guint m = 0; m < options->len; m++) {
        const BlackScholes exact = g_array_index(options, BlackScholes, m);
        basket_assert_row(outcome, "instruments/price", m, exact.price, 0.001 * exact.vega);
    }
}

/* The smile goes with the spot, so the option slides along it. */
static double price_on_moving_smile(Ssvi smile, European option, double spot)
{
    option.volatility = quote_of(smile, option.maturity, option.strike * 100 / spot).volatility;
    option.spot = spot;
    return basket_black_scholes(option).price;
}

TEST(sticky_moneyness_carries_the_smile_with_the_spot)
{
    const Ssvi smile = {0.2, -0.7, 0.9};
    const European option = quote_of(smile, 0.7, 95);
    const double up = price_on_moving_smile(smile, option, 101);
    const double down = price_on_moving_smile(smile, option, 99);
    const double gamma = up + down - 2 * basket_black_scholes(option).price;
    json_t *job =
        changed(changed(quoted_job(smile), "/params/sticky", "'moneyness'"), "/params/gamma", "true");

    add_option(job, option);

    const json_t *outcome = basket_run(job);
    assert_true((up - down) / 2 > basket_black_scholes(option).delta + 0.05);
    basket_assert_estimate(outcome, "/summary/delta/0", "/summary/delta_stderr/0", (up - down) / 2, 0.003);
    basket_assert_estimate(outcome, "/summary/gamma/0/0", "/summary/gamma_stderr/0/0", gamma, 0.03 * gamma);
}

/* A fit is smooth, so the two quotes each side of the option's own share its vega. */
TEST(an_option_has_its_vega_about_its_own_quote)
{
    enum {
        OWN = 5 + 2 * G_N_ELEMENTS(strikes) + 4
    };
    const Ssvi smile = {0.2, -0.5, 0.6};
    const European option = quote_of(smile, 0.7, 90);
    const BlackScholes exact = basket_black_scholes(option);
    json_t *job = quoted_job(smile);
    double about = 0;

    add_option(job, option);

    const json_t *outcome = basket_run(job);
    assert_near(number_at(outcome, "/series/greeks/spot/%d", OWN), 90, 0);
    for (int row = 5; row < (int)json_array_size(at(outcome, "/series/greeks/value")); row++) {
        if (abs(row - OWN) <= 2)
            about += number_at(outcome, "/series/greeks/value/%d", row);
        else
            basket_assert_row(outcome, "greeks/value", (size_t)row, 0, 0.1 * exact.vega);
    }
    assert_near(about, exact.vega, 0.1 * exact.vega);
    basket_assert_estimate(outcome, "/summary/rho", "/summary/rho_stderr", exact.rho, 0.02 * fabs(exact.rho));
}

/* A random book, with noisy quotes on one asset beside a local surface and a flat volatility on the others.
 * Misses bring the fit's second derivatives into its Greeks. */
static json_t *mixed_job(guint32 seed)
{
    json_t *quotes = at(quoted_job(random_smile(seed)), QUOTES);
    json_t *quote;
    size_t i;

    json_array_foreach (quotes, i, quote)
        json_object_set_new(quote, "volatility",
                            json_real(json_get_number(quote, "volatility") + 0.003 * sin(2.4 * (double)i)));

    json_t *job = changed(basket_random_job(seed), QUOTES, "%s", dumped(quotes));
    json_object_del(at(job, "/params/assets/0"), "local_volatility");
    json_object_set(at(job, "/params"), "rate",
                    json_of("[{'time': 0.3, 'rate': 0.035}, {'time': 1, 'rate': 0.042}]"));
    json_object_set(at(job, "/params/assets/0"), "dividend",
                    json_of("[{'time': 0.5, 'rate': 0.012}, {'time': 2, 'rate': 0.01}]"));
    json_object_set(at(job, "/params"), "sticky", json_of(seed % 2 ? "'strike'" : "'moneyness'"));
    return changed(job, "/params/steps_per_year", "16");
}

TEST(every_greek_through_the_fit_equals_its_bump)
{
    for (guint32 seed = 1; seed <= basket_draws(3); seed++) {
        const json_t *job =
            changed(changed(mixed_job(seed), "/params/bump", "'all'"), "/params/bump_size", "1e-8");
        const json_t *outcome =
            basket_run(seed == 3 ? changed(changed(job, "/params/interpolation", "'linear'"),
                                           "/params/objective", "'least_squares'")
                                 : job);

        assert_true(number_at(outcome, "/summary/fit/rms/0") > 0.0003);
        assert_true(json_is_null(at(outcome, "/summary/fit/rms/1")));
        assert_json_near(at(outcome, "/series/greeks/bump"), at(outcome, "/series/greeks/value"), 5e-4);
    }
}

/* A new job also chooses the fit's weights, knots and correction anew, which a Greek holds fixed. */
TEST(a_quotes_vega_is_what_a_job_with_that_quote_moved_gives)
{
    const json_t *job = changed(example("basket/desk"), "/params/instruments",
                                "[{'strike': 4100, 'maturity': 0.8, 'fixings': 4}]");
    const json_t *quotes = at(basket_run(changed(job, "/params/paths", "128")), "/series/quotes");
    json_t *mids = changed(changed(job, "/params/paths", "16384"), QUOTES, "[]");

    for (size_t i = 0; i < json_array_size(at(quotes, "/time")); i++)
        json_array_append_new(at(mids, QUOTES),
                              json_pack("{s:O, s:O, s:O}", "time", at(quotes, "/time/%zu", i), "strike",
                                        at(quotes, "/strike/%zu", i), "volatility",
                                        at(quotes, "/quoted/%zu", i)));

    const json_t *outcome = basket_run(mids);
    const size_t first = (size_t)number_at(outcome, "/summary/inputs") - json_array_size(at(mids, QUOTES));
    for (size_t i = 26; i < 44; i += 4) {
        const json_t *moved = changed(mids, text_of(QUOTES "/%zu/volatility", i), "%.17g",
                                      number_at(quotes, "/quoted/%zu", i) + 1e-5);
        const double rise =
            number_at(basket_run(moved), "/summary/price") - number_at(outcome, "/summary/price");

        assert_near(number_at(outcome, "/series/greeks/value/%zu", first + i), rise / 1e-5,
                    0.004 * number_at(outcome, "/summary/vega/0"));
    }
}

static void assert_greeks_as_if_alone(guint32 seed)
{
    const json_t *job = changed(basket_made_sharp(mixed_job(seed)), "/params/instrument_greeks", "true");
    const json_t *greeks = at(basket_run(job), "/series/instrument_greeks");

    for (int m = 0; m < 4; m++) {
        json_t *alone = changed(job, "/params/instrument_greeks", "false");

        for (int other = 0; other < 4; other++)
            json_object_set_new(at(alone, "/params/instruments/%d", other), "quantity",
                                json_real(other == m));

        const json_t *summary = at(basket_run(alone), "/summary");
        for (const char *const *name = LIST("delta", "delta_stderr", "vega", "vega_stderr"); *name; name++) {
            for (int asset = 0; asset < 3; asset++)
                assert_json_near(at(greeks, "/%s/%d", *name, 3 * m + asset),
                                 at(summary, "/%s/%d", *name, asset), 1e-10);
        }
    }
}

TEST(an_instruments_greeks_are_those_of_a_book_of_it_alone)
{
    assert_greeks_as_if_alone(7);
    assert_greeks_as_if_alone(8);
}

static json_t *job_on(const char *quotes)
{
    return BASKET_JOB("'assets': [{'spot': 50, 'implied_volatility': %s}], 'rate': 0.04, 'paths': 2048,"
                      "'instruments': [{'strike': 50, 'maturity': 1}]",
                      quotes);
}

/* Past the last expiry the implied volatility stays as it is. */
TEST(flat_quotes_give_their_forward_volatilities)
{
    const json_t *job = job_on("[{'time': 0.5, '40': 0.2, '60': 0.2}, {'time': 1, '40': 0.25, '60': 0.25}]");
    const json_t *outcome = basket_run(changed(job, "/params/instruments/0/maturity", "2"));
    const json_t *shown = at(outcome, "/series/local_volatility");
    const double expected[] = {0.2, sqrt(2 * 0.25 * 0.25 - 0.2 * 0.2), 0.25, 0.25};

    assert_true(json_array_size(at(shown, "/time")) > 100);
    for (size_t row = 0; row < json_array_size(at(shown, "/time")); row++)
        assert_near(number_at(shown, "/volatility/%zu", row),
                    expected[(int)(2 * number_at(shown, "/time/%zu", row))], 5e-4);
    assert_contains(text_at(outcome, "/summary/warnings/0"),
                    "end at time 1, and its last smile is carried on to time 2");
}

TEST(the_local_volatility_shown_gives_the_same_prices)
{
    const json_t *job =
        changed(changed(example("basket/desk"), "/params/paths", "8192"), "/params/steps_per_year", "100");
    const json_t *outcome = basket_run(job);
    const json_t *shown = at(outcome, "/series/local_volatility");
    json_t *again =
        changed(job, "/params/assets/0", "{'spot': 4200, 'dividend': 0.015, 'local_volatility': []}");

    for (size_t row = 0; row < json_array_size(at(shown, "/time")); row++) {
        json_array_append_new(at(again, "/params/assets/0/local_volatility"),
                              json_pack("{s:O, s:O, s:O}", "time", at(shown, "/time/%zu", row), "spot",
                                        at(shown, "/spot/%zu", row), "volatility",
                                        at(shown, "/volatility/%zu", row)));
    }
    assert_json_near(at(basket_run(again), "/series/instruments/price"),
                     at(outcome, "/series/instruments/price"), 0.005);
}

static json_t *job_in_units(double unit)
{
    return job_on(
        text_of("[{'time': 1, '%.17g': 0.25, '%.17g': 0.2, '%.17g': 0.19}]", 0.75 * unit, unit, 1.25 * unit));
}

TEST(relative_strikes_become_absolute_once)
{
    const json_t *relative = job_in_units(1);
    const json_t *of_spot = basket_run(changed(relative, "/params/assets/0/strike_basis", "'spot'"));
    const json_t *of_forward = basket_run(changed(relative, "/params/assets/0/strike_basis", "'forward'"));

    assert_json_near(basket_numbers(of_spot), basket_numbers(basket_run(job_in_units(50))), 1e-9);
    assert_json_near(basket_numbers(of_forward), basket_numbers(basket_run(job_in_units(50 * exp(0.04)))),
                     1e-9);
    assert_refused(shared_daemon(), relative, QUOTES, "strike_basis");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_smiles_are_repriced_with_black_scholes_greeks),
        cmocka_unit_test(a_strongly_curved_smile_is_repriced),
        cmocka_unit_test(steps_that_are_given_are_kept_and_corrected_for),
        cmocka_unit_test(sticky_moneyness_carries_the_smile_with_the_spot),
        cmocka_unit_test(an_option_has_its_vega_about_its_own_quote),
        cmocka_unit_test(every_greek_through_the_fit_equals_its_bump),
        cmocka_unit_test(a_quotes_vega_is_what_a_job_with_that_quote_moved_gives),
        cmocka_unit_test(an_instruments_greeks_are_those_of_a_book_of_it_alone),
        cmocka_unit_test(flat_quotes_give_their_forward_volatilities),
        cmocka_unit_test(the_local_volatility_shown_gives_the_same_prices),
        cmocka_unit_test(relative_strikes_become_absolute_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
