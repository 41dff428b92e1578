/* Dates, books as tables, continuous barriers, rebates and cash dividends. */
#include <math.h>

#include "tests/models/basket_contracts.h"
#include "tests/models/basket_specs.h"

static json_t *job_of(European o)
{
    return BASKET_JOB("'assets': [{'spot': %.17g, 'volatility': %.17g, 'dividend': %g}], 'rate': %.17g,"
                      "'instruments': [{'payoff': '%s', 'strike': %.17g, 'maturity': %.17g}]",
                      o.spot, o.volatility, o.dividend, o.rate, o.side > 0 ? "call" : "put", o.strike,
                      o.maturity);
}

static double slope_by(Continuous *barrier, double *input)
{
    const double step = 1e-3 * *input;

    *input += step;

    const double up = basket_continuous_price(*barrier);
    *input -= 2 * step;

    const double down = basket_continuous_price(*barrier);
    *input += step;
    return (up - down) / (2 * step);
}

TEST(random_continuous_barriers_match_the_method_of_images)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (guint32 i = 0; i < basket_draws(8); i++) {
        Continuous b = {{i & 4 ? 1 : -1, 100, g_rand_double_range(random, 90, 110),
                         g_rand_double_range(random, 0.1, 1.5), g_rand_double_range(random, 0.01, 0.06), 0.02,
                         g_rand_double_range(random, 0.1, 0.4)},
                        i & 1 ? 1 : -1,
                        i & 2,
                        .rebate = g_rand_double_range(random, 1, 5)};

        b.level = 100 * exp(-b.safe_side * b.option.volatility * sqrt(b.option.maturity) *
                            g_rand_double_range(random, 0.1, 1.5));

        const json_t *outcome =
            basket_run(changed(job_of(b.option), "/params/instruments/0/barrier",
                               "{'type': '%s_%s', 'level': %.17g, 'dates': 'continuous', 'rebate': %.17g}",
                               i & 1 ? "down" : "up", i & 2 ? "in" : "out", b.level, b.rebate));
        basket_assert_row(outcome, "instruments/price", 0, basket_continuous_price(b), 1e-3);
        basket_assert_row(outcome, "greeks/value", 0, slope_by(&b, &b.option.spot), 1e-4);
        basket_assert_row(outcome, "greeks/value", 1, slope_by(&b, &b.option.rate), 0.01);
        basket_assert_row(outcome, "greeks/value", 4, slope_by(&b, &b.level), 1e-4);
        basket_assert_row(outcome, "greeks/value", 6, slope_by(&b, &b.option.volatility), 0.01);
    }
}

TEST(a_rebate_is_owed_for_a_hit_today_but_not_for_one_before)
{
    const json_t *job = changed(job_of((European){1, 100, 90, 1, 0.05, 0, 0.2}), "/params/instruments",
                                "[{'strike': 90, 'maturity': 1, 'barrier': {'type': 'up_out', 'level': 95, "
                                "'dates': 'continuous', 'rebate': 3, 'hit': false}},"
                                " {'strike': 90, 'maturity': 1, 'barrier': {'type': 'up_out', 'level': 95, "
                                "'dates': 'continuous', 'rebate': 3, 'hit': true}},"
                                " {'strike': 1e6, 'maturity': 1, 'barrier': {'type': 'up_in', 'level': 95, "
                                "'dates': 2, 'rebate': 3, 'hit': true}},"
                                " {'strike': 90, 'maturity': 1, 'barrier': {'type': 'up_in', 'level': 1e6, "
                                "'dates': 'continuous', 'rebate': 3}}]");
    const json_t *outcome = basket_run(changed(job, "/params/paths", "128"));

    assert_json_near(at(outcome, "/series/instruments/price"), json_of("[3, 0, 0, %.17g]", 3 * exp(-0.05)),
                     1e-12);
    assert_near(number_at(outcome, "/summary/rho"), -3 * exp(-0.05), 1e-12);
}

/* The largest takes the spot to 0 on a fifth of the paths. */
TEST(a_cash_dividend_lowers_the_spot_to_no_less_than_zero)
{
    for (int i = 0; i < 3; i++) {
        const European option = {i == 1 ? 1 : -1, 100, 60 + 15 * i, 1, 0.04, 0.01, 0.35};
        const double amount = 80 - 37 * i;
        const json_t *outcome = basket_run(changed(
            job_of(option), "/params/assets/0/cash_dividends",
            "[{'time': 3, 'amount': 9}, {'time': '6M', 'amount': %g}, {'time': 0, 'amount': 9}]", amount));

        basket_assert_row(outcome, "instruments/price", 0, basket_price_across_dividend(option, 0.5, amount),
                          1e-4);
        basket_assert_row(outcome, "greeks/value", 6,
                          basket_price_across_dividend(option, 0.5, amount + 0.5) -
                              basket_price_across_dividend(option, 0.5, amount - 0.5),
                          1e-3);
        assert_json_equal(at(outcome, "/series/greeks/time"),
                          json_of("[null, null, null, null, null, null, 0.5, 3]"));
    }
}

static json_t *smile_of(Ssvi smile)
{
    json_t *rows = kept_json(json_array());

    for (int quarter = 1; quarter <= 4; quarter *= 2) {
        for (int step = -3; step <= 2; step++) {
            const double k = 0.07 * step * sqrt(quarter);

            json_array_append(rows, json_of("{'time': %g, 'strike': %.17g, 'volatility': %.17g}",
                                            quarter / 4.0, exp(k), ssvi_volatility(smile, quarter / 4.0, k)));
        }
    }
    return rows;
}

/* The first asset has quotes, and dividends both before and after their end. Barriers of every sort are on
 * it. */
static json_t *quoted_book(guint32 seed)
{
    json_t *job = changed(basket_random_job(seed), "/params/interpolation", "'linear'");
    json_t *asset = at(job, "/params/assets/0");

    json_object_del(asset, "local_volatility");
    json_object_set(asset, "implied_volatility", smile_of((Ssvi){0.25, -0.5, 0.8}));
    json_object_update(
        asset,
        json_of("{'name': 'X', 'strike_basis': 'forward', 'cash_dividends': [{'time': 0.3, 'amount': 2},"
                "{'time': 0.75, 'amount': 3}, {'time': 1.05, 'amount': 1.5}]}"));
    json_object_set(at(job, "/params/assets/2"), "cash_dividends", json_of("[{'time': 0.45, 'amount': 4}]"));
    json_array_extend(
        at(job, "/params/instruments"),
        json_of("[{'asset': 'X', 'strike': 95, 'maturity': 1.09, 'barrier': {'type': '%s', 'level': 85, "
                "'dates': 'continuous', 'rebate': 2}},"
                " {'payoff': 'put', 'weights': [0, 0, -2], 'strike': -190, 'maturity': 0.8,"
                "  'barrier': {'type': 'down_out', 'level': -250, 'dates': 'continuous', 'rebate': 4}}]",
                seed % 2 ? "down_out" : "down_in"));
    return changed(job, "/params/sticky", seed % 3 ? "'strike'" : "'moneyness'");
}

TEST(greeks_across_dividends_and_continuous_barriers_match_their_bumps)
{
    for (guint32 seed = 2; seed <= 1 + basket_draws(2); seed++) {
        const json_t *job =
            changed(changed(quoted_book(seed), "/params/bump", "'all'"), "/params/bump_size", "1e-7");
        const json_t *outcome = basket_run(changed(job, "/params/instrument_greeks", "true"));
        const json_t *own = at(outcome, "/series/instrument_greeks");
        double sums[2][3] = {{0}};

        assert_near(number_at(outcome, "/summary/bump_error"), 0, 2e-4);
        for (size_t row = 0; row < json_array_size(at(own, "/delta")); row++) {
            const double quantity = number_at(outcome, "/job/spec/params/instruments/%zu/quantity", row / 3);

            sums[0][row % 3] += quantity * number_at(own, "/delta/%zu", row);
            sums[1][row % 3] += quantity * number_at(own, "/vega/%zu", row);
        }
        assert_json_near(at(outcome, "/summary/delta"), kept_json(json_real_array(sums[0], 3)), 1e-8);
        assert_json_near(at(outcome, "/summary/vega"), kept_json(json_real_array(sums[1], 3)), 1e-8);
    }
}

TEST(quotes_are_repriced_on_the_forward_net_of_dividends)
{
    const Ssvi smile = {0.25, -0.5, 0.8};
    json_t *job = changed(changed(quoted_book(1), "/params/rate", "0.03"), "/params/assets/0/dividend", "0");
    json_t *instruments = at(job, "/params/instruments");
    double expected[6];

    json_object_del(at(job, "/params"), "steps_per_year");
    json_array_clear(instruments);
    for (int m = 0; m < 6; m++) {
        const double time = m < 3 ? 0.5 : 1;
        const double spot = 100 - 2 * exp(-0.03 * 0.3) - (m < 3 ? 0 : 3 * exp(-0.03 * 0.75));
        const double k = 0.14 * (m % 3 - 1) * sqrt(4 * time);
        const European put = {-1,   spot, spot * exp(0.03 * time + k),    time,
                              0.03, 0,    ssvi_volatility(smile, time, k)};

        json_array_append(
            instruments,
            json_of("{'payoff': 'put', 'asset': 'X', 'strike': %.17g, 'maturity': %g}", put.strike, time));
        expected[m] = basket_black_scholes(put).price;
    }
    json_array_append(instruments,
                      at(quoted_book(1), "/params/instruments/5")); /* It keeps the kernel the same. */
    json_object_update(at(job, "/params"),
                       json_of("{'paths': 32768, 'sampler': 'sobol', 'adjoint': 'none'}"));
    json_object_set(at(job, "/params/assets/2"), "local_volatility", json_of("[{'time': 1, '104': 0.2}]"));

    const json_t *outcome = basket_run(job);
    for (size_t m = 0; m < G_N_ELEMENTS(expected); m++)
        basket_assert_row(outcome, "instruments/price", m, expected[m], 0.02);
    assert_json_near(at(outcome, "/series/quotes/fitted"), at(outcome, "/series/quotes/quoted"), 1e-3);
    assert_near(number_at(outcome, "/series/quotes/quoted/3"), ssvi_volatility(smile, 0.25, 0), 1e-15);
}

/* The steps that a European option needs leave this one 3% too dear. */
TEST(a_continuous_barrier_on_a_skew_gets_the_steps_that_it_needs)
{
    json_t *job = changed(example("basket/desk"), "/params/instruments",
                          "[{'payoff': 'put', 'strike': 4200, 'maturity': 1, 'barrier': {'type': 'down_out', "
                          "'level': 3200, 'dates': 'continuous'}}]");

    json_object_update(at(job, "/params"),
                       json_of("{'adjoint': 'none', 'instrument_greeks': false, 'paths': 131072}"));

    const json_t *fine = basket_run(changed(job, "/params/steps_per_year", "2000"));
    basket_assert_row(basket_run(job), "instruments/price", 0, number_at(fine, "/summary/price"),
                      0.005 * number_at(fine, "/summary/price"));
    assert_contains(
        dumped(at(basket_run(changed(job, "/params/steps_per_year", "100")), "/summary/warnings")),
        "only 100 steps");
}

/* The dividend takes every path through the level at the last moment. */
TEST(a_dividend_at_the_maturity_can_hit_a_continuous_barrier)
{
    json_t *job = changed(
        quoted_book(1), "/params/assets/1",
        "{'name': 'Y', 'spot': 95, 'volatility': 0.01, 'cash_dividends': [{'time': 1, 'amount': 40}]}");

    job = changed(changed(job, "/params/rate", "0"), "/params/instruments",
                  "[{'asset': 'Y', 'strike': 0, 'maturity': 1, 'barrier': {'type': 'down_out', 'level': 80, "
                  "'dates': 'continuous', 'rebate': 2}}]");
    assert_near(number_at(basket_run(job), "/summary/price"), 2, 1e-12);
}

static const char header[] = "name,asset,weights,payoff,strike,maturity,fixings,past_fixings,barrier_type,"
                             "barrier_level,barrier_dates\n";

/* 2026-09-18 is a Friday. */
static json_t *dated_job(const char *rows)
{
    const json_t *job =
        BASKET_JOB("'valuation_date': '2026-09-18', 'correlation': 0.3, 'paths': 256,"
                   "'rate': [{'time': '2026-10-18', 'rate': 0.02}, {'time': '1Y', 'rate': 0.04}]");

    job = basket_with_text(job, "/params/assets", "Ticker;Spot;Vol\nA;100;20%\nB;50,5;30%\nC;70;25%\n");
    return basket_with_text(job, "/params/instruments", text_of("%s%s", header, rows));
}

TEST(a_file_of_dated_trades_is_the_same_book_in_years)
{
    const double day = 1 / 365.0;
    const json_t *dated = dated_job("a,B,,Put,50,6M,3,,,,\n"
                                    "b,,1;-2;0.5,call,30,30/09/2026,2026-09-21; 2026-09-30,31.5;29,,,\n"
                                    "c,A,,call,99,2026-09-28,,,Up-and-Out,104,daily\n");
    const json_t *plain = BASKET_JOB("'correlation': 0.3, 'paths': 256, 'rate': [{'time': %.17g, 'rate': "
                                     "0.02}, {'time': 1, 'rate': 0.04}],"
                                     "'assets': [{'name': 'A', 'spot': 100, 'volatility': 0.2}, {'name': "
                                     "'B', 'spot': 50.5, 'volatility': 0.3},"
                                     " {'name': 'C', 'spot': 70, 'volatility': 0.25}],"
                                     "'instruments': [{'name': 'a', 'weights': [0, 1, 0], 'payoff': 'put', "
                                     "'strike': 50, 'maturity': 0.5, 'fixings': 3},"
                                     " {'name': 'b', 'weights': '1;-2;0.5', 'strike': 30, 'maturity': %.17g, "
                                     "'fixings': [%.17g, '12D'], 'past_fixings': [31.5, 29]},"
                                     " {'name': 'c', 'weights': [1, 0, 0], 'strike': 99, 'maturity': '10D', "
                                     "'barrier_type': 'up_out', 'barrier_level': 104,"
                                     "  'barrier_dates': ['3D', '4D', '5D', '6D', '1W', '10D']}]",
                                     30 * day, 12 * day, 3 * day);

    assert_json_near(basket_numbers(basket_run(dated)), basket_numbers(basket_run(plain)), 1e-12);
}

TEST(daily_without_a_calendar_is_252_times_a_year)
{
    const json_t *job =
        changed(changed(job_of((European){1, 100, 100, 0.25, 0, 0, 0.2}), "/params/paths", "128"),
                "/params/instruments/0/barrier", "{'type': 'up_out', 'level': 110, 'dates': 'daily'}");

    assert_json_near(basket_numbers(basket_run(job)),
                     basket_numbers(basket_run(changed(job, "/params/instruments/0/barrier/dates", "63"))),
                     1e-9);
}

TEST(a_fault_in_a_file_names_its_row_and_column)
{
    static const char *const cases[][3] = {
        {"b,Z,,call,1,1,,,,,", "asset", "not the name of an asset"},
        {"a,A,,call,1,1,,,,,", "name", "already the name of row 2"},
        {"b,A,,cal,1,1,,,,,", "payoff", "call"},
        {"b,A,,script,1,1,,,,,", "payoff", "cannot be scripts"},
        {"b,A,,call,,1,,,,,", "strike", "needs a value"},
        {"b,A,,call,1,2026-09-17,,,,,", "maturity", "before the valuation_date"},
        {"b,A,,call,1,2027-02-30,,,,,", "maturity", "not a time"},
        {"b,,1;2,call,1,1,,,,,", "weights", "one number for each asset"},
        {"b,,1;x;2,call,1,1,,,,,", "weights", "not a number"},
        {"b,A,,call,1,1,2026-09-01;2026-10-01,,,,", "fixings", "past_fixings"},
        {"b,A,,call,1,1,46400,,,,", "fixings", "a count or a spreadsheet's date"},
        {"b,A,,call,1,1,,,up_out,,daily", "barrier_level", "is required"},
        {"b,A,,call,1,1,,,up_out,90,daily", "barrier_level", "set hit"},
        {"b,A,,call,1,1,,,up_out,120,2026-09-01;2026-10-01", "barrier_dates", "set hit"},
        {"b,A,,call,105%,1,,,,,", "strike", "is a percentage"},
        {"b,A,,put,100,1,,,down_in,70%,daily", "barrier_level", "is a percentage"},
        {"b,A,,call,100,1,1,99%;101%,,,", "past_fixings", "is a percentage"},
        {"b,A,,call,100,1,1,\"99,101\",,,", "past_fixings", "semicolons"},
        {"b,A,,call,100,1,,99;101,,,", "fixings", "write 0 if no fixing is left"},
        {"b,A,,call,100,1,1,0,,,", "past_fixings", "nothing if there are none"},
        {"b,A,,call,100,1,9,3,,,", "past_fixings", "has 3, but the underlying is 100"},
        {"b,A,,call,100,1,9,0.99;1.01,,,", "past_fixings", "has 0.99"},
        {"b,,0.01;0;0,call,1,1,9,99;101,,,", "past_fixings", "has 99"},
        {"b,A,,call,100,1,1M,,,,", "fixings", "the count of dates, 12"},
        {"b,A,,call,100,1,,,up_out,120,1d", "barrier_dates", "an interval or one time"},
        {"b,,1;1;1,call,1,1,,,up_out,120,continuous", "barrier_dates", "only on one asset"},
        {"b,,,call,100,1,,,,,", "asset", "is blank"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const json_t *fault =
            assert_refused(shared_daemon(), dated_job(text_of("a,A,,call,1,1,,,,,\n\n%s\n", cases[i][0])),
                           "/params/instruments", cases[i][2]);

        assert_int_equal(number_at(fault, "/row"), 4);
        assert_string_equal(text_at(fault, "/column"), cases[i][1]);
    }
}

TEST(a_column_that_may_be_a_term_is_never_dropped_unasked)
{
    const json_t *job = basket_with_text(dated_job(""), "/params/instruments",
                                         "asset,strike,maturity,Notional\nA,0,0,5000\n");

    assert_refused(shared_daemon(), job, "/params/instruments", "quantity");
    assert_near(
        number_at(basket_run(changed(job, "/params/ignore_columns", "['Notional']")), "/summary/price"), 100,
        1e-12);
}

TEST(a_term_under_any_header_is_never_dropped_unasked)
{
    static const char *const cases[][3] = {
        {"Side", "Sell", "negative quantity"},
        {"L/S", "short", "negative quantity"},
        {"Right", "P", "payoff"},
        {"Style", "American", "no such option"},
        {"Status", "Knocked-out", "barrier_hit"},
        {"Direction", "Written", "negative quantity"},
        {"Seite", "Geschrieben", "negative quantity"},
        {"Description", "SAP Dec26 120 Put", "payoff"},
        {"Description", "Down-and-Out call", "barrier_type"},
        {"Contract", "SAP261218P00120000", "payoff"},
        {"Side", "Put", "column payoff"},
        {"Style", "A", "no such option"},
        {"Start Date", "2026-09-30", "starts after"},
        {"Effective", "6M", "starts after"},
        {"Termination Date", "2026-09-18", "has ended"},
        {"KO", "5000", "is not read"},
        {"Nominal", "250000", "is not read"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const json_t *job =
            basket_with_text(dated_job(""), "/params/instruments",
                             text_of("asset,strike,maturity,%s\nA,0,0,%s\n", cases[i][0], cases[i][1]));

        assert_refused(shared_daemon(), job, "/params/instruments", cases[i][2]);
        job = changed(job, "/params/ignore_columns", "['%s']", cases[i][0]);
        assert_near(number_at(basket_run(job), "/summary/price"), 100, 1e-12);
    }
}

TEST(a_book_has_one_currency)
{
    const char *rows = "asset,strike,maturity,Ccy\nA,0,0,EUR\nA,0,0,";
    const json_t *mixed = basket_with_text(dated_job(""), "/params/instruments", text_of("%sUSD", rows));
    const json_t *alike = basket_with_text(dated_job(""), "/params/instruments", text_of("%seur", rows));

    assert_refused(shared_daemon(), mixed, "/params/instruments", "one currency");
    assert_near(number_at(basket_run(alike), "/summary/price"), 200, 1e-12);
}

TEST(a_percentage_is_a_level_only_of_a_performance)
{
    assert_near(number_at(basket_run(dated_job("a,,0.0125;0;0,call,105%,0,,,,,\n")), "/summary/price"), 0.2,
                1e-12);
    assert_refused(
        shared_daemon(),
        basket_with_text(dated_job("a,A,,call,100,1,,,,,\n"), "/params/assets",
                         "name,spot,vol,cash_dividends_time,cash_dividends_amount\nA,100,20%,6M,2%\n"),
        "/params/assets", "is a percentage");
}

TEST(a_date_needs_a_valuation_date)
{
    const json_t *job = job_of((European){1, 100, 100, 1, 0, 0, 0.2});

    assert_refused(shared_daemon(), changed(job, "/params/instruments/0/maturity", "'2027-01-15'"),
                   "/params/instruments/0/maturity", "valuation_date");
    assert_refused(shared_daemon(), changed(job, "/params/valuation_date", "'15/01/2027'"),
                   "/params/valuation_date", "YYYY-MM-DD");
}

TEST(a_book_may_have_ten_thousand_trades)
{
    g_autoptr(GString) rows = g_string_new(NULL);

    for (int m = 0; m < 10000; m++)
        g_string_append_printf(rows, "t%d,A,,put,%d,0,,,,,\n", m, 100 + m);
    assert_near(
        number_at(basket_run(changed(dated_job(rows->str), "/params/adjoint", "'none'")), "/summary/price"),
        9999 * 5000, 1e-6);
    assert_refused(shared_daemon(), dated_job(text_of("%sone_more,A,,put,1,0,,,,,\n", rows->str)),
                   "/params/instruments", "10000");
}

static json_t *book_of(const char *file)
{
    return basket_with_text(dated_job(""), "/params/instruments", file);
}

TEST(columns_that_agree_with_a_trade_are_left_alone)
{
    const json_t *outcome =
        basket_run(book_of("Trade,asset,payoff,strike,maturity,Side,Style,Start Date,Issuer,As Of\n"
                           "A 120 Put,A,put,120,0,Buy,E,02/10/2026,American Express,2026-09-18\n"
                           "P2,A,call,90,0,long,European,01/31/2026,,2026-09-18\n"));

    assert_near(number_at(outcome, "/summary/price"), 30, 1e-12);
    basket_assert_quiet(outcome);
}

static json_t *trade_with(const char *column, const char *cell)
{
    return book_of(text_of("%s,asset,strike,maturity\n%s,A,90,0", column, cell));
}

TEST(a_trade_named_as_something_else_is_not_priced_as_a_plain_call)
{
    static const char *const names[][2] = {
        {"A 120 Put", "no payoff is a call"},    {"A_120_P", "no payoff is a call"},
        {"A P120", "no payoff is a call"},       {"A 120P Dec26", "no payoff is a call"},
        {"A down-and-out call", "barrier_type"}, {"A Asian call", "fixings"},
        {"A American call", "no such option"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_refused(shared_daemon(), trade_with("Trade", names[i][0]), "/params/instruments", names[i][1]);
    assert_refused(shared_daemon(), book_of("Trade,asset,payoff,strike,maturity\nA_120_P,A,,120,0"),
                   "/params/instruments", "no payoff is a call");
}

static json_t *described(const char *payoff, const char *column, const char *cell)
{
    return book_of(text_of("asset,payoff,strike,maturity,%s\nA,%s,90,0,%s", column, payoff, cell));
}

TEST(a_description_may_not_contradict_its_trade)
{
    static const char *const contradictions[][3] = {
        {"call", "Description", "A Dec26 90 Put"},
        {"call", "Trade", "A_90_P"},
        {"put", "Description", "A 90 Call"},
        {"Digital Put", "Contract", "A261218C00090000"},
        {"call", "C/P", "P"},
        {"put", "Right", "C"},
        {"call", "Product", "Digital call"},
    };
    static const char *const agreements[][2] = {
        {"Strategy", "Put/call parity"},
        {"Settlement", "P"},
        {"Trade", "T12P"},
        {"Issuer", "Putnam"},
        {"Description", "Western Digital 90 call"},
        {"Right", "C"},
        {"Strategy", "Put spread collar"},
        {"Trade", "Hedge of short put"},
        {"Comment", "Put on by JS"},
    };
    const char *barrier = "Trade,asset,strike,maturity,barrier_type,barrier_level,barrier_dates\n";

    for (size_t i = 0; i < G_N_ELEMENTS(contradictions); i++)
        assert_refused(shared_daemon(),
                       described(contradictions[i][0], contradictions[i][1], contradictions[i][2]),
                       "/params/instruments", "contradicts the trade's payoff");
    for (size_t i = 0; i < G_N_ELEMENTS(agreements); i++)
        assert_near(
            number_at(basket_run(described("call", agreements[i][0], agreements[i][1])), "/summary/price"),
            10, 1e-12);
    for (const char *const *note = LIST("Bought before the earnings call", "Long vs the Dec calls"); *note;
         note++)
        assert_near(number_at(basket_run(described("put", "Comment", *note)), "/summary/price"), 0, 1e-12);
    for (const char *const *name = LIST("Down-and-in call", "knock-in", "Up-and-out"); *name; name++)
        assert_refused(shared_daemon(), book_of(text_of("%s%s,A,90,1,Down-and-Out,50,1", barrier, *name)),
                       "/params/instruments", "contradicts the trade's barrier_type");
}

TEST(a_term_is_not_counted_from_today_when_its_trade_began_before)
{
    const char *columns = "asset,strike,maturity,Start Date\n";
    const json_t *plain = basket_run(book_of("asset,strike,maturity\nA,90,1Y"));

    for (const char *const *term = LIST("1Y", "18 m", "2", "0.5"); *term; term++)
        assert_refused(shared_daemon(), book_of(text_of("%sA,90,%s,2026-03-18", columns, *term)),
                       "/params/instruments", "give it as a date");
    assert_refused(shared_daemon(), book_of("asset,strike,maturity,Trade Date\nA,90,1Y,2026-03-18"),
                   "/params/instruments", "give it as a date");
    for (const char *const *row = LIST("A,90,1Y,2026-09-18", "A,90,2027-09-18,2026-03-18"); *row; row++)
        assert_json_equal(at(basket_run(book_of(text_of("%s%s", columns, *row))), "/summary/price"),
                          at(plain, "/summary/price"));
}

TEST(codes_that_only_resemble_a_term_are_left_alone)
{
    static const char *const cells[][2] = {
        {"Trade", "T12P3"},      {"ISIN", "DE000A1P2345"}, {"Trade", "American Express call"},
        {"Exercise Time", "AM"}, {"Symbol", "KO"},         {"Direction", "+"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        assert_near(number_at(basket_run(trade_with(cells[i][0], cells[i][1])), "/summary/price"), 10, 1e-12);
}

TEST(blanks_among_other_payoffs_or_quantities_and_stale_files_are_named)
{
    const json_t *outcome = basket_run(book_of("asset,payoff,strike,maturity,Qty,As Of Date\n"
                                               "A,put,120,0,10,2026-06-30\nA,,90,0,,2026-06-30"));

    assert_near(number_at(outcome, "/summary/price"), 210, 1e-12);
    assert_contains(text_at(outcome, "/summary/warnings/0"), "2026-06-30, which is not the valuation_date");
    assert_contains(text_at(outcome, "/summary/warnings/1"),
                    "no payoff for 1 of its 2 trades, first in row 3");
    assert_contains(text_at(outcome, "/summary/warnings/2"), "no quantity");
    basket_assert_quiet(basket_run(book_of("asset,payoff,strike,maturity,Qty\nA,call,90,0,1\nA,,90,0,")));
}

TEST(the_underlying_may_be_an_assets_name)
{
    const char *rows = "Underlying,strike,maturity\nB,50,0\nBest of,90,0\n";

    assert_near(number_at(basket_run(book_of(rows)), "/summary/price"), 10.5, 1e-12);
    assert_refused(shared_daemon(), book_of(text_of("%s,50,0", rows)), "/params/instruments",
                   "row 4, column \"Underlying\": is blank");
    assert_refused(shared_daemon(), book_of(text_of("%sZ,50,0", rows)), "/params/instruments",
                   "row 4, column \"Underlying\": \"Z\" is not the name of an asset");
    assert_refused(shared_daemon(), book_of("Ticker,Underlying,strike,maturity\nA,B,50,0"),
                   "/params/instruments", "must be one of");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_continuous_barriers_match_the_method_of_images),
        cmocka_unit_test(a_rebate_is_owed_for_a_hit_today_but_not_for_one_before),
        cmocka_unit_test(a_cash_dividend_lowers_the_spot_to_no_less_than_zero),
        cmocka_unit_test(greeks_across_dividends_and_continuous_barriers_match_their_bumps),
        cmocka_unit_test(quotes_are_repriced_on_the_forward_net_of_dividends),
        cmocka_unit_test(a_continuous_barrier_on_a_skew_gets_the_steps_that_it_needs),
        cmocka_unit_test(a_dividend_at_the_maturity_can_hit_a_continuous_barrier),
        cmocka_unit_test(a_file_of_dated_trades_is_the_same_book_in_years),
        cmocka_unit_test(daily_without_a_calendar_is_252_times_a_year),
        cmocka_unit_test(a_fault_in_a_file_names_its_row_and_column),
        cmocka_unit_test(a_column_that_may_be_a_term_is_never_dropped_unasked),
        cmocka_unit_test(a_term_under_any_header_is_never_dropped_unasked),
        cmocka_unit_test(a_book_has_one_currency),
        cmocka_unit_test(a_percentage_is_a_level_only_of_a_performance),
        cmocka_unit_test(a_date_needs_a_valuation_date),
        cmocka_unit_test(a_book_may_have_ten_thousand_trades),
        cmocka_unit_test(columns_that_agree_with_a_trade_are_left_alone),
        cmocka_unit_test(a_trade_named_as_something_else_is_not_priced_as_a_plain_call),
        cmocka_unit_test(a_description_may_not_contradict_its_trade),
        cmocka_unit_test(a_term_is_not_counted_from_today_when_its_trade_began_before),
        cmocka_unit_test(codes_that_only_resemble_a_term_are_left_alone),
        cmocka_unit_test(blanks_among_other_payoffs_or_quantities_and_stale_files_are_named),
        cmocka_unit_test(the_underlying_may_be_an_assets_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
