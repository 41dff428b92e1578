/* What `basket` takes and what it refuses. */
#include <math.h>

#include "tests/models/basket_specs.h"

#define QUOTES "/params/assets/0/implied_volatility"
#define SURFACE "/params/assets/0/local_volatility"

static json_t *pair_job(void)
{
    return BASKET_JOB("'assets': [{'name': 'A', 'spot': 100, 'volatility': 0.2}, {'name': 'B', 'spot': 90, "
                      "'volatility': 0.3}],"
                      "'correlation': 0.5, 'instruments': [{'strike': 100, 'maturity': 1}], 'paths': 256");
}

static json_t *surface_job(const char *text)
{
    return basket_with_text(
        BASKET_JOB(
            "'assets': [{'spot': 100}], 'instruments': [{'strike': 100, 'maturity': 1}], 'paths': 256"),
        SURFACE, text);
}

static json_t *numbers_of(const json_t *spec)
{
    return basket_numbers(run_job(shared_daemon(), spec));
}

TEST(surfaces_read_alike_in_every_form)
{
    const char *const forms[] = {
        "Volatility,Spot,Time,Source\n0.22,120.5,1,x\n0.25,80,0.5,x\n0.235,80,1,x\n0.2,120.5,6M,x\n",
        "\xEF\xBB\xBF,120.5,80\r\n1Y,22%,23.5%\r\n6m,20%,25%\r\n",
        "Local volatility\n\nLaufzeit;80;120,5\n0,5;0,25;0,2\n1;0,235;0,22\n\n",
        "Expiry,Forward,80,120.5,Remarks\n6M,101,0.25,0.2,\n1Y,102,0.235,0.22,checked\n",
        "Underlying,SPX,\nSpot,100,\n,,\nExpiry,80,120.5\n6M,0.25,0.2\n1Y,0.235,0.22\n",
        ",Tenor,Expiry date,80,120.5\n,6M,2026-12-31,0.25,0.2\n,1Y,2027-06-30,0.235,0.22\n",
        "80\t120.5\tExpiry \\ Spot\n0.25\t0.2\t0.5\n0.235\t0.22\t12M\n",
    };
    const json_t *clean = numbers_of(
        changed(surface_job(""), SURFACE,
                "[{'time': 0.5, '80': 0.25, '120.5': 0.2}, {'time': 1, '80': 0.235, '120.5': 0.22}]"));

    assert_json_equal(at(clean, "/series/greeks/time"),
                      json_of("[null, null, null, null, null, 0.5, 0.5, 1, 1]"));
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_json_near(numbers_of(surface_job(forms[i])), clean, 1e-12);
}

TEST(faults_in_a_surface_name_their_place)
{
    const char *const cases[][2] = {
        {"time,spot,volatility\n0,80,0.2\n0,120,0.2\n1,80,0.2\n",
         "row 3: has the spot 120, which is missing at time 1"},
        {"time,spot,volatility\n0,120,0.2\n1,80,0.2\n1,120,0.2\n",
         "row 3: has the spot 80, which is missing at time 0"},
        {"time,spot,volatility\n0,80,0.2\n1,80,0.2\n1,120,0.2\n",
         "row 4: has the spot 120, which is missing at time 0"},
        {"t,80,120\n0,0.2,0.2\n1,,0.2\n", "row 3, column \"80\": has no volatility"},
        {"t,80,120\n1Y,0.2,0.2\n1,0.2,0.2\n", "row 3: repeats the node of row 2"},
        {"t,80,80.0\n1,0.2,0.2\n", "repeats the spot 80"},
        {"t,80,120\n1,20,25\n", "write a percentage with its % sign"},
        {"t,80,120\nsoon,0.2,0.2\n", "\"soon\" is not a time"},
        {"t,80,12O\n1,0.2,0.2\n", "column \"12O\": is not a spot"},
        {"time,80,12O\n1,0.2,0.2\n", "column \"12O\": is not a spot"},
        {"time,80,ATM,120\n1,0.2,0.2,0.2\n", "column \"ATM\": is not a spot"},
        {"time,80,,120\n1,0.2,0.2,0.2\n", "row 2: cell 3 has a value, but no spot"},
        {"Term (months),80,120\n3,0.2,0.2\n", "a bare number is in years"},
        {"t,0.8,1.2\n1,0.2,0.2\n", "outside the surface's spots"},
        {"spot,1M,1Y\n80,0.2,0.2\n120,0.2,0.2\n", "has its times down a column"},
        {"time,strike,volatility\n1,100,0.2\n", "there is no column \"spot\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), surface_job(cases[i][0]), SURFACE, cases[i][1]);
}

static json_t *quotes_job(const char *text)
{
    return basket_with_text(
        BASKET_JOB("'assets': [{'spot': 50}], 'instruments': [{'strike': 50, 'maturity': 1}], 'paths': 256"),
        QUOTES, text);
}

TEST(ragged_quotes_read_alike_in_every_form)
{
    const char *const forms[] = {
        "Expiry,40,45,50,60\n6M,,24%,21%,\n9M,,,,\n1Y,26%,,21.5%,19%\n",
        "Strike,Tenor,IV\n60,1Y,0.19\n45,6M,0.24\n55,6M,\n50,6M,0.21\n40,1Y,0.26\n50,1Y,0.215\n",
        "time,strike,bid,ask\n0.5,45,0.24,0.24\n0.5,50,0.21,0.21\n1,40,0.26,0.26\n1,50,0.215,0.215\n1,60,0."
        "19,0.19\n",
        "time,strike,bid,ask,volatility\n0.5,45,1.2,1.3,0.24\n0.5,50,2.9,3,0.21\n1,40,1.1,1.3,0.26\n1,50,4.2,"
        "4.4,0.215\n"
        "1,60,0.8,1,0.19\n",
    };
    const json_t *clean = numbers_of(
        quotes_job("time,strike,volatility\n0.5,45,0.24\n0.5,50,0.21\n1,40,0.26\n1,50,0.215\n1,60,0.19\n"));

    assert_json_equal(at(clean, "/series/quotes/strike"), json_of("[45, 50, 40, 50, 60]"));
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_json_near(numbers_of(quotes_job(forms[i])), clean, 1e-9);
}

TEST(faults_in_quotes_name_their_cause)
{
    const char *const cases[][2] = {
        {"time,strike,volatility\n0,50,0.3\n", "time must be above 0"},
        {"time,50\n1,0\n", "leave a missing quote blank"},
        {"time,50,60\n1,,\n", "has no quotes"},
        {"time,strike,bid\n1,50,0.2\n", "both a bid and an ask"},
        {"time,strike,bid,ask\n1,50,0.22,0.2\n", "is above the ask"},
        {"time,strike,bid,ask\n1,50,19,21\n", "write a percentage with its % sign"},
        {"time,strike,volatility,bid,ask\n1,50,0.2,3.9,4.1\n1,70,,0.1,0.2\n",
         "row 3: has only a bid and an ask"},
        {"time,strike,volatility\n1,50,0.2\n1Y,50,0.21\n", "repeats the node of row 2"},
        {"time,0.8,1,1.2\n1,0.2,0.2,0.2\n", "strike_basis"},
        {"time,60,100,140\n1,0.2,0.2,0.2\n", "strike_basis"},
    };
    GString *many = g_string_new("time,strike,volatility\n");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), quotes_job(cases[i][0]), QUOTES, cases[i][1]);
    for (int i = 0; i <= 5000; i++)
        g_string_append_printf(many, "1,%g,0.2\n", 25 + 0.01 * i);
    assert_refused(shared_daemon(), quotes_job(kept(g_string_free(many, FALSE))), QUOTES,
                   "more than 5000 quotes");
}

TEST(a_quote_with_one_side_is_left_out_with_a_warning)
{
    const json_t *outcome = basket_run(quotes_job("time,strike,bid,ask\n1,55,0.19,0.21\n1,60,,0.3\n"));

    assert_json_equal(at(outcome, "/series/quotes/strike"), json_of("[55]"));
    assert_contains(text_at(outcome, "/summary/warnings/0"), "a bid or an ask but not both");
    assert_json_equal(at(outcome, "/job/tables/0/defaulted_columns"), json_of("[]"));
}

TEST(a_correlation_table_is_matched_by_name)
{
    const char *table = "Sector,b,Name,A\nBanks,50%,A,1\nOil,1,B,0.5\n";

    assert_json_equal(numbers_of(basket_with_text(pair_job(), "/params/correlation", table)),
                      numbers_of(pair_job()));
}

TEST(what_is_not_a_correlation_is_refused)
{
    const char *const cases[][2] = {
        {"[[1, 0.5], [0.4, 1]]", "symmetric"},
        {"[[1, 0.5], [0.5, 0.9]]", "B with itself"},
        {"[[1, 1.5], [1.5, 1]]", "from -1 to 1"},
        {"[[1, 0.5]]", "must have 2 rows"},
        {"[{'name': 'A', 'A': 1, 'B': 0.5}]", "no row for asset B"},
        {"[{'name': 'A', 'A': 1, 'B': 0.5}, {'name': 'C', 'A': 0.5, 'B': 1}]", "no asset named \"C\""},
    };
    json_t *three = changed(pair_job(), "/params/correlation", "-0.6");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(shared_daemon(), changed(pair_job(), "/params/correlation", "%s", cases[i][0]),
                       "/params/correlation", cases[i][1]);
    }
    json_array_append(at(three, "/params/assets"), json_of("{'name': 'C', 'spot': 1, 'volatility': 0}"));
    assert_refused(shared_daemon(), three, "/params/correlation",
                   "semi-definite: the correlations of asset C");
    json_object_del(at(three, "/params"), "correlation");
    assert_refused(shared_daemon(), three, "/params/correlation", "is required");
}

TEST(a_bad_field_is_refused_at_its_pointer)
{
    const char *const cases[][3] = {
        {"/params/assets/1/name", "'A'", "already the name of asset 0"},
        {"/params/assets/0/volatility", "[{'time': 1, '100': 0.2}]",
         "local_volatility or as implied_volatility"},
        {"/params/assets/0/local_volatility", "[{'time': 1, '100': 0.2}]", "together with volatility"},
        {"/params/assets/0/strike_basis", "'spot'", "only to implied_volatility"},
        {"/params/assets/1/dividend", "[{'time': 1, 'rate': 0}, {'time': '1Y', 'rate': 0}]",
         "repeats the time 1"},
        {"/params/rate", "[{'time': 0, 'rate': 0.01}]", "above 0"},
        {"/params/instruments/0/weights", "[1]", "one number for each asset"},
        {"/params/instruments/0/weights", "[0, 0]", "not all be 0"},
        {"/params/instruments/0/fixings", "[0.5, 0.25]", "must increase"},
        {"/params/instruments/0/fixings", "[0.5, 2]", "after the maturity"},
        {"/params/instruments/0/fixings", "0", "past_fixings"},
        {"/params/instruments/0/smoothing", "1", "only to digitals"},
        {"/params/steps_per_year", "10001", "the most is 10000"},
        {"/params/steps_per_year", "1e300", "the most is 10000"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), changed(pair_job(), cases[i][0], "%s", cases[i][1]), cases[i][0],
                       cases[i][2]);
}

TEST(settings_that_do_not_go_together_are_refused)
{
    const char *const cases[][3] = {
        {"'objective': 'square', 'adjoint': 'early'", "/params/adjoint", "needs the objective"},
        {"'adjoint': 'plain', 'paths': 1e6, 'steps_per_year': 34", "/params/adjoint", "the most is 1 GiB"},
        {"'adjoint': 'checkpoint', 'paths': 1e8", "/params/adjoint", "the most is 1 GiB"},
        {"'gamma': true, 'objective': 'square'", "/params/gamma", "needs the objective"},
        {"'gamma': true, 'adjoint': 'none'", "/params/gamma", "needs an adjoint"},
        {"'instrument_greeks': true, 'adjoint': 'none'", "/params/instrument_greeks", "needs an adjoint"},
        {"'bump': 'all', 'adjoint': 'none'", "/params/bump", "needs an adjoint"},
        {"'objective': 'least_squares'", "/params/instruments/0/target", "is required"},
        {"'instruments': [{'strike': 1, 'maturity': 1, 'barrier': {'type': 'up_in', 'level': 9, 'dates': "
         "1}}]",
         "/params/instruments/0/barrier", "at 95, is already above the level, 9; set hit"},
        {"'instruments': [{'strike': 95, 'maturity': 1, 'fixings': 150000}, {'strike': 95, 'maturity': 1.1, "
         "'fixings': 99991}]",
         "/params/instruments", "the most is 200000"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *spec = pair_job();

        json_object_update(at(spec, "/params"), json_of("{%s}", cases[i][0]));
        assert_refused(shared_daemon(), spec, cases[i][1], cases[i][2]);
    }
}

TEST(a_resolved_spec_runs_again_unchanged)
{
    for (const char *const *name = LIST("basket/exotics", "basket/desk"); *name; name++) {
        const json_t *first = run_job(shared_daemon(), changed(example(*name), "/params/paths", "256"));
        const json_t *second = run_job(shared_daemon(), at(first, "/job/spec"));

        assert_json_equal(at(second, "/job/spec"), at(first, "/job/spec"));
        assert_json_equal(basket_numbers(second), basket_numbers(first));
    }
}

/* With no volatility and no rate, a call is worth what it is in the money. */
static json_t *still_job(double spot, const char *instruments)
{
    return BASKET_JOB("'assets': [{'spot': %g, 'volatility': 0}], 'instruments': [%s], 'paths': 128", spot,
                      instruments);
}

static double price_of(const json_t *job)
{
    return number_at(basket_run(job), "/summary/price");
}

TEST(a_far_level_that_looks_like_a_percentage_is_refused_until_it_is_confirmed)
{
    const char *strike = "/params/instruments/0/strike";
    const json_t *fraction = still_job(4000, "{'strike': 1.05, 'maturity': 1}");
    const json_t *barrier = still_job(
        4000, "{'strike': 4000, 'maturity': 1, 'barrier': {'type': 'down_in', 'level': 70, 'dates': 4}}");
    const json_t *strip =
        basket_run(still_job(4000, "{'strike': 100, 'maturity': 1}, {'strike': 3900, 'maturity': 1}"));

    assert_refused(shared_daemon(), fraction, strike, "105% of that, give 4200");
    assert_refused(shared_daemon(), changed(fraction, strike, "100"), strike, "give 4000");
    assert_refused(shared_daemon(), still_job(8, "{'strike': 90, 'maturity': 1}"), strike, "give 7.2");
    assert_refused(shared_daemon(), barrier, "/params/instruments/0/barrier/level", "give 2800");
    assert_near(price_of(changed(fraction, "/params/far_levels", "true")), 3998.95, 1e-9);
    assert_near(price_of(changed(fraction, strike, "0.01")), 3999.99, 1e-9);
    assert_near(price_of(still_job(300, "{'strike': 100, 'maturity': 1}")), 200, 1e-9);
    assert_near(number_at(strip, "/summary/price"), 4000, 1e-9);
    assert_non_null(strstr(text_at(strip, "/summary/warnings/0"), "not a percentage"));
}

TEST(a_maturity_that_could_be_days_is_refused_until_something_shows_years)
{
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 7}, {'strike': 90, 'maturity': 30}");
    const char *maturity = "/params/instruments/1/maturity";

    assert_refused(shared_daemon(), job, maturity, "30D, 30M or 30Y");
    assert_near(price_of(changed(job, maturity, "'30Y'")), 20, 1e-9);
    assert_near(price_of(changed(job, maturity, "20")), 20, 1e-9);
    assert_near(price_of(changed(job, "/params/instruments/0/maturity", "0.5")), 20, 1e-9);
    assert_near(price_of(changed(job, "/params/rate", "[{'time': 1, 'rate': 0}, {'time': 20, 'rate': 0}]")),
                20, 1e-9);
}

TEST(bare_days_and_percentages_are_refused_until_they_are_written_out)
{
    const char *const clear[] = {"Expiry,50\n1Y,0.2\n12Y,0.2\n", "Years,50\n1,0.2\n12,0.2\n",
                                 "Expiry,50\n1,0.2\n5,0.2\n", "Expiry,50\n1,250%\n"};

    assert_refused(shared_daemon(), quotes_job("Expiry,50\n30,0.2\n90,0.25\n"), QUOTES, "such as 90D");
    assert_refused(shared_daemon(), quotes_job("Expiry,50\n1,0.2\n12,0.25\n"), QUOTES, "months or days");
    assert_refused(shared_daemon(), surface_job("Time,80,120\n0,0.2,0.2\n90,0.2,0.2\n"), SURFACE,
                   "such as 90D");
    assert_refused(shared_daemon(), quotes_job("Expiry,50\n1,3.5\n"), QUOTES, "as 3.5% or as 350%");
    for (size_t i = 0; i < G_N_ELEMENTS(clear); i++)
        assert_near(number_at(basket_run(quotes_job(clear[i])), "/series/quotes/time/0"), 1, 0);
}

TEST(a_large_rate_or_yield_needs_its_percent_sign)
{
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 1}");
    const char *const assets[][2] = {{"100,0,$0.10", "amount of money"},
                                     {"100,0.20 €,0", "amount of money"},
                                     {"100,0,0.8", "\"0.8%\""},
                                     {"100,3.5,0", "\"3.5%\""}};

    assert_refused(shared_daemon(), changed(job, "/params/rate", "0.9"), "/params/rate", "\"90%\"");
    assert_refused(shared_daemon(), changed(job, "/params/assets/0/dividend", "0.8"),
                   "/params/assets/0/dividend", "\"80%\"");
    assert_refused(shared_daemon(), basket_with_text(job, "/params/rate", "time,rate\n1,0.5\n2,0.75"),
                   "/params/rate", "\"0.5%\"");
    assert_refused(shared_daemon(), basket_with_text(job, "/params/rate", "time,rate\n1,0.97\n2,0.94"),
                   "/params/rate", "discount factors");
    assert_refused(shared_daemon(), quotes_job("Expiry,Strike,Bid,Ask\n1,50,$0.20,$0.22"), QUOTES,
                   "amount of money");
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        assert_refused(
            shared_daemon(),
            basket_with_text(job, "/params/assets", text_of("spot,vol,dividend\n%s", assets[i][0])),
            "/params/assets", assets[i][1]);

    job = basket_with_text(changed(job, "/params/rate", "'45%%'"), "/params/assets",
                           "spot,vol,dividend\n100,0,25%");
    assert_near(price_of(job), 100 * exp(-0.25) - 90 * exp(-0.45), 1e-9);
}

static json_t *with_trades(const json_t *job, const char *rows)
{
    return basket_with_text(job, "/params/instruments", text_of("strike,maturity\n%s", rows));
}

static json_t *volatile_job(double spot, double volatility)
{
    return changed(still_job(spot, "{'strike': 100, 'maturity': 0}"), "/params/assets/0/volatility", "%g",
                   volatility);
}

TEST(a_files_round_strike_out_of_the_volatilitys_reach_may_be_a_percentage)
{
    const char *trades = "/params/instruments";
    const json_t *far = volatile_job(300, 0.25);
    const json_t *strip = basket_run(with_trades(far, "100,0\n280,0"));

    assert_refused(shared_daemon(), with_trades(far, "100,0"), trades, "give 300");
    assert_refused(shared_daemon(), with_trades(volatile_job(40, 0.25), "100,0"), trades, "give 40,");
    assert_refused(shared_daemon(), with_trades(volatile_job(3, 0.25), "1.05,1"), trades, "give 3.15");
    assert_near(price_of(far), 200, 1e-9);
    assert_near(price_of(changed(with_trades(far, "100,0"), "/params/far_levels", "true")), 200, 1e-9);
    assert_near(price_of(with_trades(far, "98,0")), 202, 1e-9);
    assert_near(price_of(with_trades(volatile_job(300, 0.7), "100,0")), 200, 1e-9);
    assert_near(price_of(with_trades(volatile_job(190, 0.1), "100,0")), 90, 1e-9);
    assert_near(number_at(strip, "/summary/price"), 220, 1e-9);
    basket_assert_quiet(strip);
}

TEST(a_small_bare_rate_is_refused_where_only_a_percentage_makes_sense)
{
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 1}");

    assert_refused(shared_daemon(), changed(job, "/params/rate", "-0.1"), "/params/rate", "\"-0.1%\"");
    for (const char *const *curve = LIST("time,rate\n1,0.02\n5,0.15", "time,rate\n1,0.15\n5,0.4%"); *curve;
         curve++)
        assert_refused(shared_daemon(), basket_with_text(job, "/params/rate", *curve), "/params/rate",
                       "\"0.15%\"");
    for (const char *const *curve =
             LIST("time,rate\n1,0.1\n5,0.15", "time,rate\n1,0.1\n5,4%", "time,rate\n1,10%\n5,-10%");
         *curve; curve++)
        assert_near(price_of(basket_with_text(job, "/params/rate", *curve)), 100 - 90 * exp(-0.1), 1e-9);
    assert_near(price_of(changed(job, "/params/assets/0/dividend", "-0.1")), 100 * exp(0.1) - 90, 1e-9);
}

TEST(a_lone_count_of_months_is_refused_where_the_jobs_other_times_show_it)
{
    const char *maturity = "/params/instruments/0/maturity";
    const char *dividends = "/params/assets/0/cash_dividends";
    const json_t *six = still_job(100, "{'strike': 90, 'maturity': 6}");
    const json_t *on_short_curve = basket_with_text(six, "/params/rate", "time,rate\n3M,0\n2Y,0");
    const json_t *year = changed(six, maturity, "1");

    assert_refused(shared_daemon(), with_trades(on_short_curve, "90,6"), "/params/instruments", "6M or 6Y");
    assert_refused(shared_daemon(), with_trades(six, "90,6\n90,3M"), "/params/instruments", "6M or 6Y");
    assert_refused(shared_daemon(), basket_with_text(year, dividends, "time,amount\n6,2"), dividends,
                   "6M or 6Y");
    assert_refused(shared_daemon(), quotes_job("Expiry,50\n6,0.2"), QUOTES, "6M or 6Y");
    assert_near(price_of(on_short_curve), 10, 1e-9);
    assert_near(price_of(with_trades(six, "90,6")), 10, 1e-9);
    assert_near(price_of(with_trades(on_short_curve, "90,6\n90,0.5")), 20, 1e-9);
    assert_near(price_of(with_trades(on_short_curve, "90,6Y")), 10, 1e-9);
    assert_near(price_of(with_trades(basket_with_text(six, "/params/rate", "time,rate\n3M,0\n5Y,0"), "90,6")),
                10, 1e-9);
    assert_near(price_of(basket_with_text(year, dividends, "time,amount\n6Y,2")), 10, 1e-9);
}

TEST(a_curve_may_have_a_desks_headers)
{
    const json_t *job =
        changed(still_job(100, "{'strike': 90, 'maturity': 1}"), "/params/valuation_date", "'2026-03-31'");

    for (const char *const *curve =
             LIST("Tenor,Rate\n6M,1%\n1Y,4%", "Date,Zero Rate\n2026-09-30,1%\n31/03/2027,4%",
                  "Ticker,Tenor,Rate\nUSOSFR1,1Y,4%\nUSOSFR2,2Y,5%", "index,time,rate\n0,1,4%\n1,2,5%",
                  "Years,Rate\n1,4%\n3,5%\n6,5%", "Term,Rate\n1,4%\n3,5%\n5,5%\n30,5%");
         *curve; curve++)
        assert_near(price_of(basket_with_text(job, "/params/rate", *curve)), 100 - 90 * exp(-0.04), 1e-9);
}

TEST(a_curve_that_says_it_is_of_other_rates_is_refused)
{
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 1}");
    const json_t *annual = basket_with_text(job, "/params/rate", "Tenor,Rate,Compounding\n1Y,4%,Annual");

    assert_refused(shared_daemon(), annual, "/params/rate", "compounded continuously");
    assert_refused(shared_daemon(), basket_with_text(job, "/params/rate", "Tenor,Rate,Rate Type\n1Y,4%,Par"),
                   "/params/rate", "zero rates");
    assert_near(price_of(changed(annual, "/params/ignore_columns", "['Compounding']")), 100 - 90 * exp(-0.04),
                1e-9);
    assert_near(price_of(basket_with_text(job, "/params/rate",
                                          "Tenor,Type,Zero Rate,Compounding\n1Y,Par Swap,4%,Continuous")),
                100 - 90 * exp(-0.04), 1e-9);
}

TEST(a_split_or_a_cancelled_dividend_is_not_paid_as_cash)
{
    const char *dividends = "/params/assets/0/cash_dividends";
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 1}");

    assert_refused(shared_daemon(),
                   basket_with_text(job, dividends, "time,amount,Type\n3M,1,Regular\n6M,2,Stock Split"),
                   dividends, "in cash");
    assert_refused(shared_daemon(), basket_with_text(job, dividends, "time,amount,Status\n3M,1,CANCELLED"),
                   dividends, "in cash");
    assert_near(
        price_of(basket_with_text(
            job, dividends, "time,amount,Type\n-0.5,2,Stock Split\n0.25,0,Omitted\n0.5,3,Special Cash")),
        7, 1e-9);
}

TEST(assets_in_two_currencies_are_refused)
{
    const json_t *job = changed(still_job(100, "{'strike': 90, 'maturity': 1}"), "/params/correlation", "0");

    assert_refused(shared_daemon(),
                   basket_with_text(job, "/params/assets", "name,spot,vol,Ccy\nA,100,0,USD\nB,90,0,EUR"),
                   "/params/assets", "each currency");
    assert_near(
        price_of(basket_with_text(job, "/params/assets", "name,spot,vol,Ccy\nA,100,0,USD\nB,90,0,USD")), 5,
        1e-9);
}

/* At a rate of 4%, a fixing in six months is 100 exp(0.02). */
TEST(one_tenor_is_a_date_only_where_it_cannot_be_an_interval)
{
    const json_t *job = changed(still_job(100, "{'strike': 90, 'maturity': 1}"), "/params/rate", "0.04");
    const char *fixings = "/params/instruments/0/fixings";
    const double price = exp(-0.04) * (100 * exp(0.02) - 90);

    assert_refused(shared_daemon(), changed(job, fixings, "'6M'"), fixings, "an interval or one time");
    assert_near(price_of(changed(job, fixings, "['6M']")), price, 1e-9);
    assert_near(price_of(changed(job, fixings, "'6M;'")), price, 1e-9);
    assert_near(price_of(basket_with_text(job, "/params/instruments", "strike,maturity,fixings\n90,1Y,6M;")),
                price, 1e-9);
    assert_near(price_of(basket_with_text(job, "/params/instruments", "strike,maturity,fixings\n90,1Y,12M")),
                100 - 90 * exp(-0.04), 1e-9);
}

TEST(a_past_fixing_may_be_far_from_the_spot_if_it_is_near_the_strike_or_confirmed)
{
    const json_t *crashed =
        still_job(10, "{'payoff': 'put', 'strike': 200, 'maturity': 1, 'past_fixings': [190]}");
    const json_t *risen = still_job(100, "{'strike': 50, 'maturity': 1, 'past_fixings': [8]}");

    assert_near(price_of(crashed), 100, 1e-9);
    assert_refused(shared_daemon(), risen, "/params/instruments/0/past_fixings", "far_levels");
    assert_near(price_of(changed(risen, "/params/far_levels", "true")), 4, 1e-9);
}

TEST(times_that_count_months_or_days_are_refused_in_every_table)
{
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 1}");
    const char *const cases[][2] = {{"/params/rate", "time,rate\n1,1%\n3,1%\n6,1%\n12,1%"},
                                    {"/params/assets/0/dividend", "time,rate\n7,1%\n30,1%\n91,1%"},
                                    {"/params/assets/0/cash_dividends", "time,amount\n3,1\n9,1"},
                                    {"/params/instruments", "strike,maturity\n90,3\n90,12"}};

    assert_refused(shared_daemon(), quotes_job("Expiry,50\n1,0.2\n3,0.2\n6,0.2"), QUOTES, "6M or 6Y");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(shared_daemon(), basket_with_text(job, cases[i][0], cases[i][1]), cases[i][0],
                       "months");
}

TEST(market_data_of_several_tickers_is_not_taken_for_one)
{
    const json_t *quotes = quotes_job("Ticker,Expiry,Strike,IV\nA,6M,50,20%\nB,1Y,50,20%");
    const json_t *job = still_job(100, "{'strike': 90, 'maturity': 1}");
    const char *dividends = "/params/assets/0/cash_dividends";
    const json_t *paying = basket_with_text(job, dividends, "Symbol,time,amount\nA,3M,1\nB,6M,2");

    assert_refused(shared_daemon(), quotes, QUOTES, "\"B\" here and \"A\" in row 2");
    assert_refused(shared_daemon(), surface_job("Ticker,Expiry,80,120\nA,6M,0.2,0.2\nB,1Y,0.3,0.3"), SURFACE,
                   "one asset");
    assert_refused(shared_daemon(),
                   basket_with_text(job, "/params/rate", "Ccy,time,rate\nEUR,1,2%\nUSD,2,4%"), "/params/rate",
                   "one currency");
    assert_refused(shared_daemon(), paying, dividends, "one asset");
    assert_near(price_of(changed(paying, "/params/ignore_columns", "['Symbol']")), 7, 1e-9);
    assert_near(
        number_at(basket_run(quotes_job("Ticker,Symbol,Expiry,Strike,IV\nA,A260930C00050000,6M,50,20%\n"
                                        ",A270331P00050000,1Y,50,20%")),
                  "/series/quotes/fitted/1"),
        0.2, 1e-3);
}

TEST(a_start_date_asks_for_the_valuation_date)
{
    const json_t *job =
        basket_with_text(still_job(100, "{'strike': 90, 'maturity': 1}"), "/params/instruments",
                         "strike,maturity,Start Date\n90,0.76,2025-01-02");

    assert_refused(shared_daemon(), job, "/params/instruments", "set valuation_date");
    assert_near(price_of(changed(job, "/params/valuation_date", "'2026-03-31'")), 10, 1e-9);
}

TEST(a_performance_as_the_strike_of_a_worst_of_names_the_weights)
{
    assert_refused(shared_daemon(),
                   changed(pair_job(), "/params/instruments/0",
                           "{'underlying': 'worst_of', 'payoff': 'put', 'strike': 1, 'maturity': 1}"),
                   "/params/instruments/0/strike", "set `weights`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_read_alike_in_every_form),
        cmocka_unit_test(faults_in_a_surface_name_their_place),
        cmocka_unit_test(ragged_quotes_read_alike_in_every_form),
        cmocka_unit_test(faults_in_quotes_name_their_cause),
        cmocka_unit_test(a_quote_with_one_side_is_left_out_with_a_warning),
        cmocka_unit_test(a_correlation_table_is_matched_by_name),
        cmocka_unit_test(what_is_not_a_correlation_is_refused),
        cmocka_unit_test(a_bad_field_is_refused_at_its_pointer),
        cmocka_unit_test(settings_that_do_not_go_together_are_refused),
        cmocka_unit_test(a_resolved_spec_runs_again_unchanged),
        cmocka_unit_test(a_far_level_that_looks_like_a_percentage_is_refused_until_it_is_confirmed),
        cmocka_unit_test(a_maturity_that_could_be_days_is_refused_until_something_shows_years),
        cmocka_unit_test(bare_days_and_percentages_are_refused_until_they_are_written_out),
        cmocka_unit_test(a_large_rate_or_yield_needs_its_percent_sign),
        cmocka_unit_test(a_files_round_strike_out_of_the_volatilitys_reach_may_be_a_percentage),
        cmocka_unit_test(a_small_bare_rate_is_refused_where_only_a_percentage_makes_sense),
        cmocka_unit_test(a_lone_count_of_months_is_refused_where_the_jobs_other_times_show_it),
        cmocka_unit_test(a_curve_may_have_a_desks_headers),
        cmocka_unit_test(a_curve_that_says_it_is_of_other_rates_is_refused),
        cmocka_unit_test(a_split_or_a_cancelled_dividend_is_not_paid_as_cash),
        cmocka_unit_test(assets_in_two_currencies_are_refused),
        cmocka_unit_test(one_tenor_is_a_date_only_where_it_cannot_be_an_interval),
        cmocka_unit_test(a_past_fixing_may_be_far_from_the_spot_if_it_is_near_the_strike_or_confirmed),
        cmocka_unit_test(times_that_count_months_or_days_are_refused_in_every_table),
        cmocka_unit_test(market_data_of_several_tickers_is_not_taken_for_one),
        cmocka_unit_test(a_start_date_asks_for_the_valuation_date),
        cmocka_unit_test(a_performance_as_the_strike_of_a_worst_of_names_the_weights),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
