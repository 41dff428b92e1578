/* Quotes as markets give them: noisy, ragged, stale and mistyped. */
#include <math.h>

#include "tests/models/basket_oracle.h"
#include "tests/models/basket_specs.h"

#define QUOTES "/params/assets/0/implied_volatility"
#define RATE 0.03

static const Ssvi equity = {0.2, -0.7, 1};

static json_t *empty_job(void)
{
    return BASKET_JOB("'assets': [{'spot': 100, 'implied_volatility': []}], 'rate': %g, 'paths': 128,"
                      "'instruments': [{'strike': 100, 'maturity': 0.01}]",
                      RATE);
}

static double strike_at(double time, double k)
{
    return 100 * exp(RATE * time + k);
}

static void add_quote(json_t *job, double time, double k, double volatility)
{
    json_array_append_new(at(job, QUOTES), json_pack("{s:f, s:f, s:f}", "time", time, "strike",
                                                     strike_at(time, k), "volatility", volatility));
}

/* From a day to five years, with noise of 0.2 points and a third of the quotes removed. */
static json_t *noisy_job(GRand *random)
{
    const double expiries[] = {1 / 365.0, 7 / 365.0, 1 / 12.0, 0.25, 0.5, 1, 2, 5};
    Ssvi smile = {.level = g_rand_double_range(random, 0.12, 0.3)};
    json_t *job = empty_job();

    smile.skew = g_rand_double_range(random, -0.8, 0);
    smile.wings = g_rand_double_range(random, 0.4, 1.1);
    for (size_t e = 0; e < G_N_ELEMENTS(expiries); e++) {
        for (int place = -9; place <= 5; place++) {
            const double k = 0.45 * place * smile.level * sqrt(expiries[e]);

            if (g_rand_int_range(random, 0, 3) > 0)
                add_quote(job, expiries[e], k,
                          ssvi_volatility(smile, expiries[e], k) + 0.002 * normal_draw(random));
        }
    }
    json_object_del(at(job, "/params"), "paths");
    return job;
}

/* The option at each near quote, at its fitted volatility. */
static GArray *near_options(const json_t *quotes)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(European));

    for (size_t i = 0; i < json_array_size(at(quotes, "/time")); i++) {
        const double time = number_at(quotes, "/time/%zu", i);
        const double strike = number_at(quotes, "/strike/%zu", i);
        const European option = {strike > strike_at(time, 0) ? 1 : -1, 100, strike, time, RATE, 0,
                                 number_at(quotes, "/fitted/%zu", i)};

        if (json_is_true(at(quotes, "/near/%zu", i)))
            g_array_append_val(options, option);
    }
    return options;
}

static json_t *with_book(const json_t *job, const European *options, guint count)
{
    json_t *book = changed(job, "/params/instruments", "[]");

    for (const European *option = options; option < options + count; option++)
        json_array_append_new(at(book, "/params/instruments"),
                              json_pack("{s:s, s:f, s:f}", "payoff", option->side > 0 ? "call" : "put",
                                        "strike", option->strike, "maturity", option->maturity));
    return changed(book, "/params/instrument_greeks", "true");
}

static void assert_black_scholes(const json_t *outcome, guint m, European option)
{
    const BlackScholes exact = basket_black_scholes(option);

    basket_assert_row(outcome, "instruments/price", m, exact.price, 0.0015 * exact.vega);
    basket_assert_row(outcome, "instrument_greeks/delta", m, exact.delta, 0.01);
    basket_assert_row(outcome, "instrument_greeks/vega", m, exact.vega, 0.05 * exact.vega);
    assert_true(number_at(outcome, "/series/instrument_greeks/delta_stderr/%u", m) < 0.005);
    assert_true(number_at(outcome, "/series/instrument_greeks/vega_stderr/%u", m) < 0.05 * exact.vega);
}

TEST(noisy_ragged_surfaces_give_black_scholes_prices_and_greeks)
{
    /* The first has five years at 30%, which need more than the usual paths. */
    for (guint32 seed = 20; seed < 20 + basket_draws(3); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const json_t *job = changed(noisy_job(random), "/seed", "%u", seed);
        g_autoptr(GArray) options =
            near_options(at(basket_run(changed(job, "/params/paths", "128")), "/series/quotes"));
        const json_t *outcome = basket_run(with_book(job, (European *)options->data, options->len));

        basket_assert_quiet(outcome);
        assert_true(options->len > 40);
        assert_true(number_at(outcome, "/summary/fit/rms/0") < 0.003);
        for (guint m = 0; m < options->len; m++)
            assert_black_scholes(outcome, m, g_array_index(options, European, m));

        const European *lone =
            &g_array_index(options, European, g_rand_int_range(random, 0, (gint32)options->len));
        const json_t *alone = basket_run(changed(with_book(job, lone, 1), "/params/gamma", "true"));
        const double gamma = basket_black_scholes(*lone).gamma;

        assert_black_scholes(alone, 0, *lone);
        basket_assert_estimate(alone, "/summary/gamma/0/0", "/summary/gamma_stderr/0/0", gamma, 0.15 * gamma);
    }
}

static void add_smile(json_t *job, Ssvi smile, double time, int count, double event_variance)
{
    for (int i = 0; i < count; i++) {
        const double k = (5.0 * (i + 0.5) / count - 3) * smile.level * sqrt(time);
        add_quote(job, time, k, sqrt(pow(ssvi_volatility(smile, time, k), 2) + event_variance / time));
    }
}

static json_t *steep_job(void)
{
    json_t *job = empty_job();

    for (const char *const *days = LIST("1", "2", "7", "30", "365", "1825"); *days; days++)
        add_smile(job, (Ssvi){0.15, -0.8, 1.1}, g_ascii_strtod(*days, NULL) / 365, 11, 0);
    return job;
}

TEST(a_days_expiry_leaves_a_long_trade_few_steps_and_its_gamma)
{
    const json_t *job = steep_job();
    g_autoptr(GArray) options = near_options(at(basket_run(job), "/series/quotes"));
    const European *option = &g_array_index(options, European, options->len - 4);
    const json_t *book =
        changed(changed(with_book(job, option, 1), "/params/paths", "131072"), "/params/sampler", "'sobol'");
    const json_t *outcome = basket_run(book);
    const double gamma = basket_black_scholes(*option).gamma;

    assert_near(option->maturity, 5, 0);
    assert_true(number_at(outcome, "/summary/steps") < 200);
    assert_black_scholes(outcome, 0, *option);
    basket_assert_estimate(basket_run(changed(book, "/params/gamma", "true")), "/summary/gamma/0/0",
                           "/summary/gamma_stderr/0/0", gamma, 0.05 * gamma);
}

static void assert_fitted_closely(const json_t *job, double within)
{
    const json_t *outcome = basket_run(job);

    basket_assert_quiet(outcome);
    assert_true(number_at(outcome, "/summary/fit/largest/0") < within);
}

TEST(smooth_quotes_are_met_however_they_lie)
{
    json_t *three = empty_job();
    json_t *lone_before_full = empty_job();
    json_t *pegged = empty_job();
    json_t *scattered = empty_job();

    add_smile(three, (Ssvi){0.1, -0.2, 1.5}, 1, 3, 0);
    add_quote(lone_before_full, 0.9, 0, equity.level);
    add_smile(lone_before_full, equity, 1, 15, 0);
    add_smile(pegged, (Ssvi){0.004, -0.3, 0.8}, 0.5, 7, 0);
    for (int i = 0; i < 140; i++) {
        const double time = 0.2 * exp(0.012 * i);
        const double k = (2.5 * sin(2.4 * i) - 0.5) * equity.level * sqrt(time);

        add_quote(scattered, time, k, ssvi_volatility(equity, time, k));
    }
    assert_fitted_closely(steep_job(), 0.001);
    assert_fitted_closely(three, 0.001);
    assert_fitted_closely(lone_before_full, 0.001);
    assert_fitted_closely(pegged, 0.00002);
    assert_fitted_closely(scattered, 0.001);
}

/* Earnings put more variance in the thirteenth day than in all those before it. */
TEST(a_day_of_high_variance_is_resolved)
{
    json_t *job = empty_job();

    add_smile(job, equity, 12 / 365.0, 9, 0);
    add_smile(job, equity, 13 / 365.0, 9, 0.004);
    add_smile(job, equity, 30 / 365.0, 9, 0.004);

    g_autoptr(GArray) options = near_options(at(basket_run(job), "/series/quotes"));
    const json_t *book = with_book(job, (European *)options->data, options->len);
    const json_t *outcome =
        basket_run(changed(changed(book, "/params/paths", "131072"), "/params/sampler", "'sobol'"));

    assert_true(number_at(outcome, "/summary/fit/largest/0") < 0.001);
    for (guint m = 0; m < options->len; m++)
        assert_black_scholes(outcome, m, g_array_index(options, European, m));
}

enum {
    WING = 1,
    CENTRE = 9
};

/* Two smiles of 15 quotes, with one of the first raised. */
static json_t *job_with_error(int quote, double error)
{
    json_t *job = empty_job();

    add_smile(job, equity, 0.25, 15, 0);
    add_smile(job, equity, 1, 15, 0);
    return changed(job, text_of(QUOTES "/%d/volatility", quote), "%.17g",
                   number_at(job, QUOTES "/%d/volatility", quote) + error);
}

TEST(a_stale_quote_in_the_wing_is_set_aside)
{
    const json_t *clean = at(basket_run(job_with_error(WING, 0)), "/series/quotes");

    for (const char *const *error = LIST("0.05", "-0.04"); *error; error++) {
        const json_t *job = changed(job_with_error(WING, g_ascii_strtod(*error, NULL)),
                                    "/params/instruments/0/maturity", "0.25");
        const json_t *outcome = basket_run(job);

        assert_int_equal(json_array_size(at(outcome, "/summary/warnings")), 1);
        assert_contains(text_at(outcome, "/summary/warnings/0"),
                        text_of("strike %.6g", number_at(clean, "/strike/%d", WING)));
        assert_true(json_is_true(at(outcome, "/series/quotes/set_aside/%d", WING)));
        assert_json_near(at(outcome, "/series/quotes/fitted"), at(clean, "/quoted"), 0.001);
        assert_near(number_at(outcome, "/series/greeks/value/%d", 5 + WING), 0, 0);
        assert_true(number_at(outcome, "/summary/fit/largest/0") < 0.001);
    }
}

TEST(a_mistyped_quote_near_the_money_is_refused_with_its_neighbours)
{
    for (const char *const *error = LIST("0.18", "0.03", "-0.17"); *error; error++) {
        const json_t *job = job_with_error(CENTRE, g_ascii_strtod(*error, NULL));
        const json_t *fault = assert_refused(shared_daemon(), job, QUOTES, "quote_tolerance from 0.01");

        assert_int_equal(number_at(fault, "/row"), CENTRE + 1);
        for (int quote = CENTRE - 1; quote <= CENTRE + 1; quote++)
            assert_contains(text_at(fault, "/detail"),
                            text_of("strike %.6g", number_at(job, QUOTES "/%d/strike", quote)));
    }
}

/* Each could be met within a point, by a local volatility under which the paths miss much of a call's value
 * or, for the last, leave its Greeks to a few of them. */
TEST(a_few_quotes_are_not_met_by_an_absurd_skew)
{
    const char *const surfaces[] = {
        "[{'time': 1, '100': 0.3}, {'time': 2, '100': 0.18}]",
        "[{'time': 0.5, '70': 0.406, '100': 0.339, '136': 0.612}]",
        "[{'time': 2, '46': 0.360, '100': 0.361, '195': 0.513}]",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++)
        assert_refused(shared_daemon(), changed(empty_job(), QUOTES, "%s", surfaces[i]), QUOTES,
                       "a typing error, or a butterfly or calendar arbitrage");

    const json_t *steep = changed(empty_job(), QUOTES,
                                  "[{'time': 0.02, '95.2': 0.396, '105.8': 0.163},"
                                  " {'time': 0.08, '89.3': 0.621, '110.3': 0.164}]");
    assert_contains(text_at(basket_run(steep), "/summary/warnings/0"), "so it was set aside");
}

TEST(a_wider_tolerance_is_honoured_with_a_warning)
{
    const json_t *outcome =
        basket_run(changed(job_with_error(CENTRE, 0.03), "/params/quote_tolerance", "0.05"));

    assert_near(number_at(outcome, "/summary/fit/largest/0"), 0.03, 0.004);
    assert_contains(text_at(outcome, "/summary/warnings/0"), "quote_tolerance lets that miss pass");
}

/* The central pair's mean is 3 points too high, but its bid is only 0.2 above the smile. */
TEST(a_wide_pair_weighs_little_and_is_missed_from_its_edge)
{
    json_t *job = job_with_error(CENTRE, 0.03);
    const double right = number_at(job, QUOTES "/%d/volatility", CENTRE) - 0.03;
    json_t *quote;
    size_t i;

    json_array_foreach (at(job, QUOTES), i, quote) {
        const double mean = json_get_number(quote, "volatility");
        const double half = i == CENTRE ? 0.028 : 0.001;

        json_object_del(quote, "volatility");
        json_object_update(quote, json_of("{'bid': %.17g, 'ask': %.17g}", mean - half, mean + half));
    }

    const json_t *outcome = basket_run(job);
    assert_near(number_at(outcome, "/series/quotes/quoted/%d", CENTRE), right + 0.03, 1e-12);
    assert_near(number_at(outcome, "/series/quotes/fitted/%d", CENTRE), right, 0.0003);
    assert_near(number_at(outcome, "/summary/fit/largest/0"), 0.002, 0.0003);
}

/* The year has a little less total variance than its first quarter. */
TEST(a_calendar_arbitrage_within_the_tolerance_leaves_the_greeks_right)
{
    json_t *job = changed(empty_job(), "/params/paths", "131072");

    add_smile(job, (Ssvi){0.4, -0.3, 0.3}, 0.25, 7, 0);
    add_smile(job, (Ssvi){0.197, -0.3, 0.3}, 1, 7, 0);

    g_autoptr(GArray) options = near_options(at(basket_run(job), "/series/quotes"));
    const json_t *outcome = basket_run(with_book(job, (European *)options->data, options->len));

    basket_assert_quiet(outcome);
    assert_true(number_at(outcome, "/summary/fit/largest/0") < 0.005);
    for (guint m = 0; m < options->len; m++)
        assert_black_scholes(outcome, m, g_array_index(options, European, m));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noisy_ragged_surfaces_give_black_scholes_prices_and_greeks),
        cmocka_unit_test(a_days_expiry_leaves_a_long_trade_few_steps_and_its_gamma),
        cmocka_unit_test(smooth_quotes_are_met_however_they_lie),
        cmocka_unit_test(a_day_of_high_variance_is_resolved),
        cmocka_unit_test(a_stale_quote_in_the_wing_is_set_aside),
        cmocka_unit_test(a_mistyped_quote_near_the_money_is_refused_with_its_neighbours),
        cmocka_unit_test(a_few_quotes_are_not_met_by_an_absurd_skew),
        cmocka_unit_test(a_wider_tolerance_is_honoured_with_a_warning),
        cmocka_unit_test(a_wide_pair_weighs_little_and_is_missed_from_its_edge),
        cmocka_unit_test(a_calendar_arbitrage_within_the_tolerance_leaves_the_greeks_right),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
