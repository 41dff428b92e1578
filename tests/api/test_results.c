/* What a job gives back: its log and its series. */
#include <signal.h>
#include <string.h>

#include "tests/support/samples.h"

/* Its series "path" is longer than one stored chunk. */
static const json_t *long_outcome(void)
{
    static const json_t *outcome;

    if (!outcome)
        outcome = run_job(shared_daemon(), changed(quick_job(), "/params/simulation",
                                                   "{'method': 'agents', 'agents': 100, 'periods': 20000}"));
    return outcome;
}

static Reply get_path(const char *query)
{
    return GET(shared_daemon(), "/v1/jobs/%s/series/path?%s", text_at(long_outcome(), "/job/id"), query);
}

static char **lines_of(Reply reply)
{
    char **lines = kept(g_strsplit(reply.body, "\n", 0));

    expect(200, reply);
    assert_contains(reply.headers, "text/csv");
    return lines;
}

TEST(csv_and_json_hold_the_same_numbers)
{
    const json_t *outputs = at(long_outcome(), "/series/path/output");
    char **lines = lines_of(get_path("format=csv&columns=output,period"));

    assert_int_equal(json_array_size(outputs), 20000);
    assert_int_equal(g_strv_length(lines), 20002);
    assert_string_equal(lines[0], "output,period");
    for (size_t row = 0; row < 20000; row++) {
        char *rest;

        assert_near(g_ascii_strtod(lines[row + 1], &rest), json_number_value(json_array_get(outputs, row)),
                    0);
        assert_near(g_ascii_strtod(rest + 1, NULL), (double)row, 0);
    }
}

TEST(accept_asks_for_csv)
{
    const char *path = text_of("/v1/jobs/%s/series/distribution", text_at(long_outcome(), "/job/id"));
    const Reply reply =
        daemon_call(shared_daemon(), (Call){"GET", path, .headers = LIST("Accept: text/csv")});

    assert_string_equal(lines_of(reply)[0], "income_state,assets,mass");
}

TEST(a_window_may_cross_chunks_and_the_end)
{
    assert_json_equal(at(expect(200, get_path("columns=period&offset=8190&limit=4")), "/columns"),
                      json_of("{'period': [8190, 8191, 8192, 8193]}"));
    assert_json_equal(at(expect(200, get_path("columns=period&offset=19999&limit=4")), "/columns/period"),
                      json_of("[19999]"));
    assert_near(number_at(expect(200, get_path("offset=99999")), "/rows"), 0, 0);
}

static double extreme(const json_t *values, double sign)
{
    double best = json_number_value(json_array_get(values, 0));

    for (size_t i = 0; i < json_array_size(values); i++)
        best = sign * MAX(sign * best, sign * json_number_value(json_array_get(values, i)));
    return best;
}

TEST(thinning_keeps_the_ends_and_the_extremes)
{
    const json_t *whole = at(long_outcome(), "/series/path/consumption");
    const json_t *thin = expect(200, get_path("columns=period,consumption&points=100"));

    assert_in_range(json_array_size(at(thin, "/columns/period")), 50, 100);
    assert_near(extreme(at(thin, "/columns/period"), 1), 19999, 0);
    assert_near(extreme(at(thin, "/columns/consumption"), 1), extreme(whole, 1), 0);
    assert_near(extreme(at(thin, "/columns/consumption"), -1), extreme(whole, -1), 0);
}

static Reply get_panel(const char *suffix, const char *where, const char *query)
{
    const char *escaped =
        kept(g_uri_escape_string(g_strdelimit(kept(g_strdup(where)), "'", '"'), NULL, FALSE));
    static const char *id;

    if (!id) {
        const json_t *spec = json_of("{'kind': 'program', 'params': {'source': 'for i in 0...30000\\n"
                                     " record(:panel, row: i, lane: i %% 3, even: i.even?, side: i < 10 ? "
                                     ":near : :far, half: i / 2.0)\\nend'}}");
        id = submit(shared_daemon(), spec);
        await_end(shared_daemon(), id);
    }
    return GET(shared_daemon(), "/v1/jobs/%s/series/panel%s?where=%s&%s", id, suffix, escaped, query);
}

static void assert_rows(const char *where, const char *query, const char *rows)
{
    assert_json_equal(at(expect(200, get_panel("", where, query)), "/columns/row"), json_of("%s", rows));
}

TEST(where_picks_rows_before_they_are_windowed_or_thinned)
{
    assert_rows("{'side': 'near', 'even': false}", "", "[1, 3, 5, 7, 9]");
    assert_rows("{'lane': 1, 'even': true}", "offset=1364&limit=3", "[8188, 8194, 8200]");
    assert_rows("{'half': 7}", "", "[14]");
    assert_rows("{'lane': null}", "points=5", "[]");
    assert_rows("{'lane': 2}", "offset=10000", "[]");
    assert_rows("{'lane': 0}", "columns=row&points=6", "[0, 14997, 15000, 29997]");
    assert_string_equal(get_panel("", "{'half': 0.5}", "format=csv&columns=row,side").body,
                        "row,side\n1,near\n");

    assert_contains(text_at(expect(400, get_panel("", "{'lane': '1'}", "")), "/detail"), "integer");
    assert_contains(text_at(expect(400, get_panel("", "{'lame': 1}", "")), "/detail"), "lame");
    expect(400, get_panel("", "lane=1", ""));
    expect(400, get_panel("", "{}", "points=5&sample=5"));
}

/* Two rows in three leave a rule the least room, and so give the plainest stripes. */
TEST(a_sample_covers_the_series_without_falling_in_with_its_period)
{
    const json_t *sample = at(expect(200, get_panel("", "{}", "sample=20000")), "/columns");
    const json_t *rows = at(sample, "/row");
    size_t lanes[3] = {0};
    size_t tenths[10] = {0};

    assert_int_equal(json_array_size(rows), 20000);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_int_t row = json_integer_value(json_array_get(rows, i));

        lanes[row % 3]++;
        tenths[row / 3000]++;
    }
    for (int lane = 0; lane < 3; lane++)
        assert_in_range(lanes[lane], 6500, 6830);
    for (int tenth = 0; tenth < 10; tenth++)
        assert_in_range(tenths[tenth], 1900, 2100);
    assert_json_equal(at(expect(200, get_panel("", "{}", "sample=20000")), "/columns"), sample);
}

static void assert_tally(const char *where, const char *query, const char *tally)
{
    assert_json_equal(expect(200, get_panel("/tally", where, query)), json_of("%s", tally));
}

TEST(a_tally_counts_values_or_bins)
{
    assert_tally("{}", "by=side", "{'values': ['near', 'far'], 'totals': [10, 29990], 'width': null}");
    assert_tally("{'side': 'near'}", "by=even&weight=row",
                 "{'values': [true, false], 'totals': [20, 25], 'width': null}");
    assert_tally("{'side': 'near'}", "by=half&bins=3",
                 "{'values': [0, 1.5, 3], 'totals': [3, 3, 4], 'width': 1.5}");
    assert_tally("{'lane': 1}", "by=lane&bins=3", "{'values': [1], 'totals': [10000], 'width': 0}");
    assert_tally("{'lane': 3}", "by=lane&bins=3", "{'values': [], 'totals': [], 'width': 0}");

    expect(400, get_panel("/tally", "{}", ""));
    expect(400, get_panel("/tally", "{}", "by=side&bins=2"));
    expect(400, get_panel("/tally", "{}", "by=row&weight=side"));
}

TEST(a_tally_of_too_many_values_is_refused)
{
    const char *id =
        submit(shared_daemon(), changed(quick_job(), "/params/simulation",
                                        "{'method': 'agents', 'agents': 100, 'periods': 65537}"));

    await_end(shared_daemon(), id);
    assert_contains(
        text_at(expect(422, GET(shared_daemon(), "/v1/jobs/%s/series/path/tally?by=period", id)), "/detail"),
        "bins");
}

TEST(what_is_not_there_is_named)
{
    const char *id = text_at(long_outcome(), "/job/id");

    assert_contains(text_at(expect(400, get_path("columns=prise")), "/detail"), "prise");
    expect(400, get_path("format=xml"));
    expect(404, GET(shared_daemon(), "/v1/jobs/%s/series/paths", id));
    expect(404, GET(shared_daemon(), "/v1/jobs/%s/artifacts/..%%2F..%%2Fthrong.db", id));
    expect(404, GET(shared_daemon(), "/v1/jobs/%%FF%%FE"));
}

TEST(a_log_can_be_followed_to_its_end)
{
    Daemon *daemon = shared_daemon();
    const char *id = submit(daemon, brief_job());
    json_t *seen = json_of("[]");
    const json_t *page = NULL;

    while (!json_get_flag(page, "done")) {
        page = expect(200, GET(daemon, "/v1/jobs/%s/log?wait=300&limit=7&after=%d", id,
                               (int)json_get_integer(page, "next")));
        assert_true(json_array_size(at(page, "/entries")) > 0 || json_get_flag(page, "done"));
        json_array_extend(seen, at(page, "/entries"));
    }
    assert_json_equal(seen, at(outcome_of(daemon, id), "/log"));
    assert_near(number_at(seen, "/9/seq"), 10, 0);

    char **lines = lines_of(GET(daemon, "/v1/jobs/%s/log?format=csv", id));
    assert_string_equal(lines[0], "seq,time,attempt,stage,iteration,residual,points,price,method");
    assert_int_equal(g_strv_length(lines), json_array_size(seen) + 2);
}

TEST(a_log_is_readable_while_its_job_runs)
{
    const char *id = submit(shared_daemon(), endless_job());
    const json_t *page = expect(200, GET(shared_daemon(), "/v1/jobs/%s/log?wait=300", id));

    assert_string_equal(text_at(page, "/entries/0/stage"), "policy");
    assert_false(json_get_flag(page, "done"));
    cancel(shared_daemon(), id);
}

TEST(an_upload_comes_back_whole_under_its_hash)
{
    Daemon *daemon = shared_daemon();
    const size_t size = (3 << 20) + 17;
    uint8_t *bytes = kept(g_malloc(size));

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i * i >> 7);

    const char *id = text_at(upload(daemon, bytes, size), "/file");
    assert_string_equal(id, kept(g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size)));
    assert_string_equal(text_at(upload(daemon, bytes, size), "/file"), id);

    const Reply reply = GET(daemon, "/v1/files/%s", id);
    assert_int_equal(reply.size, size);
    assert_memory_equal(reply.body, bytes, size);
    expect(204, DELETE(daemon, "/v1/files/%s", id));
    expect(404, GET(daemon, "/v1/files/%s", id));
    assert_int_equal(GET(daemon, "/v1/files/%s", text_at(upload(daemon, "", 0), "/file")).status, 200);
}

TEST(the_daemon_stops_cleanly)
{
    assert_int_equal(daemon_stop(shared_daemon(), SIGTERM), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_and_json_hold_the_same_numbers),
        cmocka_unit_test(accept_asks_for_csv),
        cmocka_unit_test(a_window_may_cross_chunks_and_the_end),
        cmocka_unit_test(thinning_keeps_the_ends_and_the_extremes),
        cmocka_unit_test(where_picks_rows_before_they_are_windowed_or_thinned),
        cmocka_unit_test(a_sample_covers_the_series_without_falling_in_with_its_period),
        cmocka_unit_test(a_tally_counts_values_or_bins),
        cmocka_unit_test(a_tally_of_too_many_values_is_refused),
        cmocka_unit_test(what_is_not_there_is_named),
        cmocka_unit_test(a_log_can_be_followed_to_its_end),
        cmocka_unit_test(a_log_is_readable_while_its_job_runs),
        cmocka_unit_test(an_upload_comes_back_whole_under_its_hash),
        cmocka_unit_test(the_daemon_stops_cleanly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
