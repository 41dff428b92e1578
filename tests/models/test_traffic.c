/* Traffic against a plain version and closed forms. */
#include "tests/models/traffic_oracle.h"
#include "tests/program/programs.h"

static void assert_as_plain(const json_t *outcome)
{
    json_t *answers = answers_in(outcome);

    if (number_at(outcome, "/job/spec/params/tick_seconds") == 1)
        assert_json_equal(at(answers, "/summary/warnings"), json_of("[]"));
    json_object_del(at(answers, "/summary"), "warnings");
    json_object_del(at(answers, "/summary"), "chosen");
    assert_json_near(answers, traffic_oracle(at(outcome, "/job/spec")), 1e-11);
}

/* Few links among the nodes, so that there are dead ends, loops, and streets of no length or speed. */
static json_t *random_town(int seed)
{
    static const char *const uses[] = {"auto", "walk, bike", "walk;auto", "bike"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const int cars = seed % 5 == 0 ? 0 : g_rand_int_range(random, 1, 200);
    const int pedestrians = seed % 5 == 1 ? 0 : g_rand_int_range(random, 1, 200);
    json_t *spec =
        json_of("{'kind': 'traffic', 'seed': %d, 'params': {'links': [], 'cars': %d, 'pedestrians': %d,"
                " 'ticks': %d, 'tick_seconds': %d, 'weather': %g, 'record_every': %d}}",
                seed, cars, pedestrians, 20 + 7 * seed, 1 + seed % 4 * 30, 1.0 / (1 + seed % 3), seed);

    for (int i = 0; i <= 2 * (seed - 1); i++) {
        json_t *link = json_of("{'directed': %s}", g_rand_int_range(random, 0, 4) ? "true" : "false");

        json_object_set(link, "from_node_id", json_of("'n%d'", g_rand_int_range(random, 0, seed)));
        json_object_set(link, "to_node_id", json_of("'n%d'", g_rand_int_range(random, 0, seed)));
        json_object_set(link, "length", json_of("%g", g_rand_int_range(random, 0, 9) / 20.0));
        json_object_set(link, "free_speed", json_of("%d", g_rand_int_range(random, 0, 5) * 20));
        json_object_set(link, "lanes", json_of("%d", g_rand_int_range(random, 0, 4)));
        if (i > 0 && seed % 3 != 0)
            json_object_set(link, "allowed_uses",
                            json_of("'%s'", uses[g_rand_int_range(random, 0, G_N_ELEMENTS(uses))]));
        json_array_append(at(spec, "/params/links"), link);
    }
    return seed % 2 ? spec : changed(spec, "/params/congestion", "{'jam_cars_per_lane_mile': %d}", 20 * seed);
}

TEST(random_towns_run_as_the_plain_version_does)
{
    for (int seed = 1; seed <= seed_count(20); seed++)
        assert_as_plain(run_job(shared_daemon(), random_town(seed)));
}

TEST(no_switch_changes_a_bit)
{
    const json_t *spec = changed(traffic_on_grid(4), "/params/ticks", "300");
    const json_t *outcome = run_job(shared_daemon(), spec);

    assert_as_plain(outcome);
    assert_json_equal(answers_of(with_switches(spec, NO_FUSE)), answers_in(outcome));
    assert_json_equal(answers_of(with_switches(spec, ALL_OFF)), answers_in(outcome));
}

TEST(oclgrind_finds_no_race)
{
    const json_t *spec = changed(changed(random_town(4), "/params/cars", "9"), "/params/pedestrians", "12");

    assert_as_plain(
        run_under_oclgrind(changed(changed(spec, "/params/ticks", "3"), "/params/tick_seconds", "90")));
}

static json_t *ring(const char *params)
{
    json_t *spec = json_of("{'kind': 'traffic', 'params': {'cars': 101, 'pedestrians': 10, 'ticks': 360,"
                           " 'tick_seconds': 10, 'pedestrian_speed_mph': [3, 3], 'links':"
                           " [{'from_node_id': 1, 'to_node_id': 1, 'length': 0.5, 'lanes': 2}]}}");

    json_object_update(at(spec, "/params"), json_of("%s", params));
    return at(run_job(shared_daemon(), spec), "/summary");
}

TEST(speeds_on_a_ring_follow_the_weather_and_the_density)
{
    const json_t *snow = ring("{'weather': 'snow'}");

    assert_near(number_at(snow, "/car_mean_mph"), 30 * 0.6, 1e-10);
    assert_near(number_at(snow, "/pedestrian_mean_mph"), 3 * 0.6, 1e-10);
    assert_near(number_at(ring("{'weather': 'rain'}"), "/car_mean_mph"), 30 * 0.8, 1e-10);
    assert_near(number_at(ring("{'pedestrians': 0}"), "/crossings"), 101 * 60, 0);
    assert_near(number_at(ring("{'congestion': {}}"), "/car_mean_mph"), 30 * (1 - 100.0 / 200), 1e-10);
    assert_near(number_at(ring("{'congestion': {}, 'cars': 300}"), "/car_mean_mph"), 30 * 0.1, 1e-10);
}

TEST(a_long_run_in_f32_warns_of_no_less_than_its_error)
{
    const json_t *spec =
        json_of("{'kind': 'traffic', 'precision': 'f32', 'params': {'cars': 1, 'pedestrians': 0,"
                " 'ticks': 1e6, 'links': [{'from_node_id': 1, 'to_node_id': 1, 'length': 0.5}]}}");
    const json_t *summary = at(run_job(shared_daemon(), spec), "/summary");

    assert_contains(text_at(summary, "/warnings/0"), "off by 2.98%");
    assert_near(number_at(summary, "/car_mean_mph"), 30, 30 * 0.0298);
}

static json_t *town_for_two_hours(double tick_seconds)
{
    json_t *spec = example("traffic/town");

    json_object_del(at(spec, "/params"), "congestion");
    json_object_update(at(spec, "/params"), json_of("{'pedestrians': 0, 'tick_seconds': %g, 'ticks': %.0f}",
                                                    tick_seconds, 7200 / tick_seconds));
    return summary_of(spec);
}

TEST(a_long_tick_warns_of_about_its_error_and_offers_one_that_does_not)
{
    const double mph = number_at(town_for_two_hours(0.25), "/car_mean_mph");
    const json_t *coarse = town_for_two_hours(30);
    const json_t *offered = town_for_two_hours(11);

    assert_contains(text_at(coarse, "/warnings/0"), "roughly 3% too fast. Set `tick_seconds` to 11 or less");
    assert_near(number_at(coarse, "/car_mean_mph") / mph, 1.03, 0.01);
    assert_json_equal(at(offered, "/warnings"), json_of("[]"));
    assert_near(number_at(offered, "/car_mean_mph") / mph, 1, 0.02);
}

TEST(samples_are_logged_with_the_share_of_ticks_left)
{
    const json_t *spec = changed(changed(random_town(3), "/params/ticks", "10"), "/params/record_every", "4");
    const json_t *outcome = run_job(shared_daemon(), spec);

    assert_json_equal(at(outcome, "/series/ticks/tick"), json_of("[4, 8, 10]"));
    assert_string_equal(text_at(outcome, "/log/0/stage"), "ticks");
    assert_near(number_at(outcome, "/log/0/residual"), 0.6, 1e-15);
    assert_near(number_at(outcome, "/log/2/residual"), 0, 0);
}

TEST(impossible_settings_are_refused)
{
    Daemon *daemon = shared_daemon();
    const json_t *spec = random_town(1);

    assert_refused(daemon, changed(spec, "/params/cars", "0"), "/params/cars", "1 to 10000000");
    assert_refused(daemon, changed(spec, "/params/car_speed_mph", "[80, 40]"), "/params/car_speed_mph",
                   "lower");
    assert_refused(daemon, changed(spec, "/params/ticks", "2e6"), "/params/record_every", "1000000 samples");
}

TEST(the_examples_run_and_the_printed_source_is_ruby)
{
    const json_t *town = answers_of(changed(example("traffic/town"), "/params/ticks", "60"));
    const json_t *valley = answers_of(changed(example("traffic/valley"), "/params/ticks", "60"));
    const json_t *source = changed(example("program/traffic"), "/params/inputs/ticks", "5");

    assert_json_equal(at(town, "/summary/warnings"), json_of("[]"));
    assert_json_equal(at(valley, "/summary/warnings"), json_of("[]"));
    assert_near(number_at(town, "/summary/nodes"), 20, 0);
    assert_near(number_at(valley, "/summary/streets"), 9, 0);
    assert_json_near(answers_of(source), answers_under_ruby(source), 1e-14);
}

static json_t *mapped_street(const char *nodes)
{
    return json_of(
        "{'kind': 'traffic', 'params': {'cars': 1, 'pedestrians': 0, 'ticks': 1, 'nodes': {'text': '%s'},"
        " 'links': [{'from_node_id': 'a', 'to_node_id': 'b', 'length': 0.5, 'directed': false}]}}",
        nodes);
}

TEST(nodes_place_each_street_and_show_whether_they_are_degrees)
{
    const json_t *plane = answers_of(mapped_street("node_id,x_coord,y_coord\\nb,0.3,0.4\\nz,9,9\\na,0,0"));
    const json_t *globe = answers_of(mapped_street("osmid,y,x\\na,52.5,13.4\\nb,52.507,13.4"));

    assert_json_equal(at(plane, "/series/streets/from_x"), json_of("[0, 0.3]"));
    assert_json_equal(at(plane, "/series/streets/to_y"), json_of("[0.4, 0]"));
    assert_json_equal(at(plane, "/summary/in_degrees"), json_false());
    assert_json_equal(at(globe, "/series/streets/from_y"), json_of("[52.5, 52.507]"));
    assert_json_equal(at(globe, "/summary/in_degrees"), json_true());
    assert_refused(shared_daemon(), mapped_street("id,x,y\\na,0,0"), "/params/nodes", "no row for node b");
    assert_refused(shared_daemon(), mapped_street("id,x,y\\na,0,0\\nb,1,1\\na,2,2"), "/params/nodes",
                   "earlier row");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_towns_run_as_the_plain_version_does),
        cmocka_unit_test(no_switch_changes_a_bit),
        cmocka_unit_test(oclgrind_finds_no_race),
        cmocka_unit_test(speeds_on_a_ring_follow_the_weather_and_the_density),
        cmocka_unit_test(a_long_run_in_f32_warns_of_no_less_than_its_error),
        cmocka_unit_test(a_long_tick_warns_of_about_its_error_and_offers_one_that_does_not),
        cmocka_unit_test(samples_are_logged_with_the_share_of_ticks_left),
        cmocka_unit_test(nodes_place_each_street_and_show_whether_they_are_degrees),
        cmocka_unit_test(impossible_settings_are_refused),
        cmocka_unit_test(the_examples_run_and_the_printed_source_is_ruby),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
