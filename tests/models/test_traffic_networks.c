/* Traffic's network files, as their tools save them. */
#include <string.h>

#include "tests/program/programs.h"

static json_t *on_file(const char *content)
{
    return json_of(
        "{'kind': 'traffic', 'params': {'cars': 30, 'pedestrians': 30, 'ticks': 200, 'links': %s}}",
        dumped(upload(shared_daemon(), content, strlen(content))));
}

/* Without the settings that were chosen, which tell one form from another. */
static json_t *figures_of(const json_t *spec)
{
    json_t *answers = answers_of(spec);

    json_object_del(at(answers, "/summary"), "chosen");
    return answers;
}

static json_t *with(const json_t *spec, const char *setting, const char *value)
{
    return changed(spec, text_of("/params/%s", setting), "'%s'", value);
}

TEST(every_form_of_one_network_gives_one_result)
{
    const json_t *clean = figures_of(on_file("from_node_id,to_node_id,length,free_speed\n"
                                             "1,2,0.5,30\n2,1,0.25,60\n2,3,1,\n"));
    const json_t *metric =
        on_file("\xEF\xBB\xBFRoads\r\nTo Node ID;From Node ID;Length;Free Speed;Name\r\n"
                "2;1;804,672;48,28032;a\r\n;;;;\r\n1;2;402,336;96,56064;b\r\n3;2;1609,344;0;c\r\n");
    const json_t *feet = on_file("from_node_id\tto_node_id\tlength\tfree_speed\n"
                                 "1\t2\t2640\t30\n2\t1\t1320\t60\n2\t3\t5280\t30\n");
    const json_t *tntp =
        on_file("\xEF\xBB\xBF\r\n <NUMBER OF LINKS> 3\r\n<END OF METADATA>\r\n\r\n~ from to ;\r\n"
                "\t1\t2\t900\t0.5\t1\t0.15\t;\r\n 2 1 900 .25 2.5e-1;\r\n2 3 900 1 0 ;");

    assert_json_equal(at(clean, "/series/streets/link_id"), json_of("['1', '2', '3']"));
    assert_json_near(
        figures_of(changed(changed(metric, "/params/length_unit", "'m'"), "/params/speed_unit", "'kph'")),
        clean, 1e-12);
    assert_json_near(figures_of(changed(feet, "/params/length_unit", "'ft'")), clean, 1e-12);
    assert_json_near(figures_of(tntp), clean, 1e-12);
}

TEST(a_two_way_link_is_two_streets_and_ids_stay_text)
{
    const json_t *streets = at(figures_of(on_file("link_id,from_node_id,to_node_id,length,directed\n"
                                                  "007,01,1,1,FALSE\n,1,Ré,1,\n")),
                               "/series/streets");

    assert_json_equal(at(streets, "/link_id"), json_of("['007', '007', '2']"));
    assert_json_equal(at(streets, "/from_node_id"), json_of("['01', '1', '1']"));
    assert_json_equal(at(streets, "/to_node_id"), json_of("['1', '01', 'Ré']"));
}

static void assert_file_refused(const char *content, const char *words, int row)
{
    const json_t *fault = assert_refused(shared_daemon(), on_file(content), "/params/links", words);

    assert_int_equal(json_get_integer(fault, "row"), row);
}

TEST(a_bad_network_is_refused_with_its_row)
{
    assert_file_refused("from_node_id,to_node_id,length\n1,2,1\n2,1,-1\n", "length", 3);
    assert_file_refused("from_node_id,to_node_id,length\n1,,1\n", "to_node_id", 2);
    assert_file_refused("from_node_id,to_node_id,length,directed\n1,2,1,both\n", "directed", 2);
    assert_file_refused("<END OF METADATA>\n1 2 900 1 ;\n", "has no free-flow time", 2);
    assert_file_refused("<END OF METADATA>\n\n1 2 900 1,5 1 ;\n", "with a point for decimals", 3);
    assert_file_refused("<END OF METADATA>\n1 2 900 1 15 ;\n2 1 900 1 1", "cut short", 3);
    assert_file_refused("<END OF METADATA>\n1 2 900 1 1 ; 2 1 900 1 1 ;\n", "give each link a line", 2);
    assert_file_refused("<NUMBER OF LINKS> 2\n1 2 900 1 1 ;\n", "has 1 links, but its <NUMBER OF LINKS> is 2",
                        0);
    assert_file_refused("<END OF METADATA>\n~ nothing\n", "it has no links", 0);
}

static json_t *timed_ring(const char *header, const char *length, const char *time)
{
    return on_file(text_of("<NUMBER OF LINKS> 3\n%s\n1 2 900 %s %s ;\n2 1 900 %s %s ;\n1 3 900 1 inf ;\n",
                           header, length, time, length, time));
}

TEST(a_tntp_file_is_read_in_the_units_of_its_header_unless_others_are_given)
{
    const json_t *clean = figures_of(timed_ring("", "0.5", "1.25"));
    const json_t *forms[] = {
        timed_ring(
            "<ORIGINAL HEADER>~ From To Capacity (veh/h) Length (ft) Free Flow Time (min) B Speed (ft/min) ;",
            "2640", "1.25"),
        timed_ring("~ tail head capacity length(miles) fftt(sec)", "0.5", "75"),
        timed_ring("~ from to capacity length_km free_flow_time [hours]", "0.804672", "0.020833333333333333"),
        timed_ring("~ length\u00A0(km) time\u00A0(s)", "\u00A00.804672", "75"),
        timed_ring("~ Lengths in metres, and times in minutes", "804.672", "1.25"),
        with(with(timed_ring("~ length (yd) time (min)", "2640", "75"), "length_unit", "ft"), "time_unit",
             "s"),
    };

    assert_near(number_at(clean, "/summary/car_mean_mph"), 24, 1e-10);
    assert_near(number_at(clean, "/series/streets/mean_cars/2"), 0, 0);
    assert_near(number_at(clean, "/series/streets/mean_pedestrians/2"), 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_json_near(figures_of(forms[i]), clean, 1e-12);

    const json_t *outcome = run_job(shared_daemon(), forms[0]);
    assert_json_equal(at(outcome, "/summary/chosen"), json_of("{'length_unit': 'ft', 'time_unit': 'min'}"));
    assert_json_equal(answers_of(at(outcome, "/job/spec")), answers_in(outcome));
    assert_contains(RUN_THRONG("run", spec_file(example("traffic/valley")), "--set", "/params/ticks=1").out,
                    "settings that Throng chose\n  length_unit                  km\n");
}

static json_t *twelve_links(const char *length, const char *speed)
{
    g_autoptr(GString) rows = g_string_new("from_node_id,to_node_id,length,free_speed\n");

    for (int node = 0; node < 12; node++)
        g_string_append_printf(rows, "%d,%d,%s,%s\n", node, (node + 1) % 12, length, speed);
    return on_file(rows->str);
}

static const char *warning_of(const json_t *spec)
{
    return text_at(answers_of(spec), "/summary/warnings/0");
}

TEST(units_that_make_impossible_streets_are_refused_or_if_given_warned_of)
{
    Daemon *daemon = shared_daemon();

    assert_refused(daemon, timed_ring("", "2640", "1.25"), "/params/length_unit", "126720 mph");
    assert_refused(daemon, timed_ring("", "0.5", "75"), "/params/length_unit", "time_unit");
    assert_refused(daemon, timed_ring("~ length (yd)", "880", "1.25"), "/params/length_unit", "\"yd\"");
    assert_refused(daemon, twelve_links("264", "25"), "/params/length_unit", "too long for miles");
    assert_refused(daemon, twelve_links("0.0008", "25"), "/params/length_unit", "too short for miles");
    assert_refused(daemon, with(twelve_links("2", "50"), "length_unit", "km"), "/params/speed_unit",
                   "kph or mph");
    assert_refused(daemon, twelve_links("2", "110"), "/params/speed_unit", "too high for mph");
    assert_refused(daemon, on_file("from_node_id,to_node_id,length,Speed Limit\n1,1,1,55\n"), "/params/links",
                   "default_speed_mph");

    assert_contains(warning_of(with(twelve_links("264", "25"), "length_unit", "mi")), "264 miles long");
    assert_contains(warning_of(with(twelve_links("0.2", ""), "length_unit", "m")),
                    "raised to the least length");
    assert_contains(warning_of(with(on_file("u,v,length,speed_kph\n1,1,90,50\n"), "speed_unit", "mph")),
                    "headed as kph");
}

TEST(lanes_under_another_name_are_refused_when_they_matter)
{
    const json_t *spec = on_file("from_node_id,to_node_id,length,Number of Lanes\n1,1,1,3\n");

    assert_refused(shared_daemon(), changed(spec, "/params/congestion", "{}"), "/params/links",
                   "there is no lanes");
    assert_near(number_at(figures_of(spec), "/summary/car_mean_mph"), 30, 1e-10);
}

TEST(the_edges_that_osmnx_saves_are_the_same_links_in_metres)
{
    const json_t *gmns = on_file("from_node_id,to_node_id,length,free_speed,lanes,directed,allowed_uses\n"
                                 "1,2,400,48.28032,2,0,\n2,3,90,20,1,1,ALL\n3,1,60,20,,1,\"WALK\nBIKE\"\n");
    const json_t *expected = figures_of(
        changed(with(with(gmns, "length_unit", "m"), "speed_unit", "kph"), "/params/congestion", "{}"));
    const char *const files[] = {
        "u,v,key,highway,oneway,lanes,length,speed_kph\n1,2,0,primary,False,\"['5', '4']\",400,48.28032\n"
        "2,1,0,primary,False,4;6,400,48.28032\n2,3,0,service,True,,90,20\n3,1,0,\"['steps', "
        "'service']\",True,,60,20\n",
        "u,v,highway,oneway,lanes,length,maxspeed\n1,2,primary,False,4,400,\"['30 mph', '60']\"\n"
        "2,3,service,True,,90,20\n3,1,footway,True,,60,walk\n",
    };

    assert_near(number_at(expected, "/series/streets/mean_cars/3"), 0, 0);
    assert_true(number_at(expected, "/series/streets/mean_pedestrians/3") > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const json_t *figures = figures_of(changed(on_file(files[i]), "/params/congestion", "{}"));

        assert_json_near(at(figures, "/summary"), at(expected, "/summary"), 1e-12);
        assert_json_equal(at(figures, "/series/streets/cars"), at(expected, "/series/streets/cars"));
    }
}

TEST(a_speed_that_names_its_unit_is_read_in_it)
{
    const json_t *osmnx = on_file("u,v,length,maxspeed\n1,1,400,25 mph\n");
    const json_t *specs[] = {osmnx, with(osmnx, "speed_unit", "mph"), with(osmnx, "speed_unit", "kph"),
                             on_file("from_node_id,to_node_id,length,free_speed\n1,1,1,25 mph;30 mph\n")};

    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        const json_t *summary = summary_of(specs[i]);

        assert_near(number_at(summary, "/car_mean_mph"), 25, 1e-10);
        assert_int_equal(json_array_size(at(summary, "/warnings")), 0);
    }
}

TEST(agents_need_a_street_that_admits_them)
{
    const json_t *paths = on_file("from_node_id,to_node_id,length,allowed_uses\n1,1,1,walk\n1,1,1,cars\n");

    assert_refused(shared_daemon(), paths, "/params/cars", "no street is open to cars");
    assert_contains(warning_of(changed(paths, "/params/cars", "0")), "\"cars\", first in row 3");
}

TEST(lengths_are_read_in_the_unit_of_their_header_and_not_assumed_beside_kph)
{
    const json_t *unstated = on_file("from_node_id,to_node_id,length,speed_kph\n1,2,1,50\n2,1,0.5,50\n");
    const json_t *expected = figures_of(with(unstated, "length_unit", "km"));
    const json_t *metres =
        on_file("from_node_id,to_node_id,length_m,Speed (km/h)\n1,2,1000,50\n2,1,500,50\n");
    const json_t *kilometres =
        on_file("from_node_id,to_node_id,Length (km),speed_kph\n1,2,1,50\n2,1,0.5,50\n");

    assert_refused(shared_daemon(), unstated, "/params/length_unit", "speeds are in kph");
    assert_json_near(figures_of(kilometres), expected, 1e-12);
    assert_json_near(figures_of(metres), expected, 1e-12);
    assert_contains(warning_of(with(kilometres, "length_unit", "mi")), "headed as km");
    assert_file_refused("from_node_id,to_node_id,Length [km]\n1,1,1\n", "set length_unit", 1);
}

TEST(a_two_way_street_under_another_header_is_read_or_refused)
{
    const char *ends = "from_node_id,to_node_id,length";

    for (const char *const *rest = LIST("Two Way\n1,2,1,Y\n2,3,1,N\n", "is_one_way\n1,2,1,no\n2,3,1,yes\n",
                                        "Bidirectional\n1,2,1,1\n2,1,1,1\n2,3,1,\n");
         *rest; rest++)
        assert_json_equal(
            at(figures_of(on_file(text_of("%s,%s", ends, *rest))), "/series/streets/to_node_id"),
            json_of("['2', '1', '3']"));
    assert_file_refused(text_of("%s,Direction\n1,2,1,North\n2,3,1,Both\n", ends), "directed", 3);
    assert_file_refused(text_of("%s,ONEWAY\n1,2,1,B\n", ends), "true or false", 2);
}

/* Each street as "from>to", in the order of the results. */
static const char *streets_in(const char *content)
{
    const json_t *streets = at(figures_of(on_file(content)), "/series/streets");
    const char *listed = "";

    for (size_t i = 0; i < json_array_size(at(streets, "/to_node_id")); i++)
        listed = text_of("%s%s%s>%s", listed, i ? " " : "", text_at(streets, "/from_node_id/%zu", i),
                         text_at(streets, "/to_node_id/%zu", i));
    return listed;
}

TEST(a_one_way_street_of_an_undirected_graph_runs_its_own_way)
{
    assert_string_equal(streets_in("u,v,osmid,oneway,length,from,to\n1,2,7,True,90,2,1\n2,3,8,True,90,2,3\n"
                                   "1,3,9,False,90,3,1\n1,2,6,False,90,1,2\n"),
                        "2>1 2>3 1>3 3>1 1>2 2>1");
}

TEST(a_two_way_street_gains_its_way_back_unless_that_is_listed)
{
    const char *header = "from_node_id,to_node_id,length,oneway\n";
    const char *const cases[][2] = {
        {"a,b,1,no\nb,a,3,no\nb,c,1,no\nc,d,1,no\n", "a>b b>a b>a a>b b>c c>b c>d d>c"}, /* a crescent */
        {"a,b,1,no\nb,a,1,no\nb,c,1,no\nc,d,1,no\n", "a>b b>a b>c c>b c>d d>c"},
        {"a,b,1,no\nb,a,1.1,no\nb,c,2,no\nc,b,2.1,no\n", "a>b b>a b>c c>b"},
        {"a,b,1,no\nb,a,3,yes\n", "a>b b>a b>a"},
        {"a,a,1,no\n", "a>a a>a"},
        {"a,a,1,no\na,a,1,no\n", "a>a a>a"},
        {"a,b,1,\nb,c,1,yes\n", "a>b b>a b>c"},
        {"a,b,1,\nb,c,1,\n", "a>b b>c"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(streets_in(text_of("%s%s", header, cases[i][0])), cases[i][1]);
    assert_string_equal(
        streets_in("u,v,length,oneway,highway,junction\n1,2,90,yes,primary,\n2,3,90,,motorway,\n"
                   "3,4,90,,primary,roundabout\n4,1,90,,primary,\n"),
        "1>2 2>3 3>4 4>1 1>4");
    assert_string_equal(streets_in("from_node_id,to_node_id,length,is_directed\na,b,1,0\n"), "a>b b>a");
    assert_file_refused("from_node_id,to_node_id,length,DIR_TRAVEL\na,b,1,F\nb,c,1,B\n", "directed", 3);
    assert_file_refused("from_node_id,to_node_id,length,modes\na,b,1,car\nb,c,1,walk\n", "allowed_uses", 3);
}

TEST(a_street_that_is_flagged_as_reversed_is_turned_round_or_refused)
{
    assert_string_equal(streets_in("u,v,length,highway,oneway\n1,2,90,primary,-1\n2,3,90,primary,\n"),
                        "2>1 2>3 3>2");
    assert_file_refused("from_node_id,to_node_id,length,oneway\na,b,1,0\nb,c,1,-1\n", "true or false", 3);
    assert_file_refused("from_node_id,to_node_id,length,Dir\na,b,1,1\nb,c,1,-1\n", "swap the ends", 3);
}

TEST(an_id_that_was_saved_as_a_number_is_the_same_node_or_refused)
{
    const char *header = "from_node_id,to_node_id,length\n";
    const char *floats = text_of("%s1.0,100000,1\n1e+05,-2,1\n-2.0,1,1\n", header);
    const char *labels = text_of("%s1,1.0,1\n1.0,1.1,1\n1.1,1.10,1\n1.10,1,1\n", header);
    const json_t *placed = changed(on_file(labels), "/params/nodes",
                                   "{'text': 'node_id,x,y\\n1,5,0\\n1.0,6,0\\n1.1,7,0\\n1.10,8,0'}");
    const json_t *mapped = changed(on_file(text_of("%s1,2,1\n", header)), "/params/nodes",
                                   "{'text': 'node_id,x,y\\n1.0,5,0\\n2.0,7,0'}");

    assert_string_equal(streets_in(floats), "1>100000 100000>-2 -2>1");
    assert_string_equal(streets_in(labels), "1>1.0 1.0>1.1 1.1>1.10 1.10>1");
    assert_json_near(at(figures_of(placed), "/series/streets/to_x"), json_of("[6, 7, 8, 5]"), 0);
    assert_file_refused(text_of("%s1,1.5,1\n1.5,1.0,1\n", header), "\"1.0\" in one column and \"1\"", 0);
    assert_near(number_at(figures_of(mapped), "/series/streets/to_x/0"), 7, 0);
    assert_file_refused(text_of("%s1,2,1\n2,1.23457E+11,1\n", header), "has been rounded", 3);
    assert_file_refused(text_of("%s1e+17,2,1\n", header), "has been rounded", 2);
    assert_file_refused(text_of("%s09,10,1\n10,9,1\n", header), "\"09\" in one column and \"9\"", 0);
    assert_json_equal(at(figures_of(on_file("id,from_node_id,to_node_id,length\n0,a,b,1\n1,b,a,1\n")),
                         "/series/streets/link_id"),
                      json_of("['0', '1']"));
}

static double car_mph(const json_t *spec)
{
    return number_at(summary_of(changed(spec, "/params/car_speed_mph", "[70, 70]")), "/car_mean_mph");
}

TEST(the_default_speed_does_not_stand_in_for_one_that_the_file_gives)
{
    const char *ends = "from_node_id,to_node_id,length";

    assert_near(car_mph(on_file(text_of("%s,free_flow_time\n1,1,1,3\n", ends))), 20, 1e-10);
    assert_near(car_mph(on_file(text_of("%s,free_speed,fftt\n1,1,1,,3\n", ends))), 20, 1e-10);
    assert_near(car_mph(on_file(text_of("%s,free_speed,fftt\n1,1,1,,3\n1,1,1,30,?\n", ends))), 30, 1e-10);
    assert_near(car_mph(on_file(text_of("%s,Travel Time (s)\n1,1,1,72\n", ends))), 50, 1e-10);
    assert_refused(shared_daemon(), on_file(text_of("%s,travel_time\n1,1,1,72\n", ends)),
                   "/params/length_unit", "time_unit");
    assert_file_refused(text_of("%s,V0PRT\n1,1,1,50\n", ends), "there is no free_speed", 0);
    assert_near(car_mph(on_file("u,v,length,maxspeed\n1,1,400,none\n")), 70, 1e-10);
    assert_near(car_mph(on_file("u,v,length,maxspeed\n1,1,400,\"['walk', '30']\"\n")), 4, 1e-10);
    assert_near(car_mph(on_file("u,v,length,speed_mph\n1,1,400,\"[np.int64(45), np.int64(20)]\"\n")), 20,
                1e-10);
}

/* A mile is 1.609344 km, and 402.336 m in 45 seconds is 20 mph. */
TEST(a_link_table_may_name_its_own_units)
{
    const char *header = "from_node_id,to_node_id,length,length_unit,free_speed,speed_unit\n";
    const json_t *unknown = on_file(text_of("%s1,1,1,furlong,20,mph\n", header));

    assert_json_near(
        figures_of(
            on_file(text_of("%s1,2,1.609344,Kilometres,80.4672,km/h\n2,1,0.804672,,40.2336,\n", header))),
        figures_of(on_file("from_node_id,to_node_id,length,free_speed\n1,2,1,50\n2,1,0.5,25\n")), 1e-12);
    assert_file_refused(text_of("%s1,2,1,km,50,kph\n2,1,900,m,50,kph\n", header), "one unit", 3);
    assert_refused(shared_daemon(), unknown, "/params/length_unit", "furlong");
    assert_near(car_mph(with(unknown, "length_unit", "mi")), 20, 1e-10);
    assert_near(car_mph(on_file("u,v,osmid,length,travel_time\n1,1,7,402.336,45\n")), 20, 1e-10);
    assert_file_refused("from_node_id,to_node_id,length,travel_time\n1,1,1,00:03:00\n", "default_speed_mph",
                        2);
}

TEST(ends_named_u_and_v_do_not_make_short_lengths_metres)
{
    const json_t *spec = on_file("u,v,length,speed_mph\n1,2,2.5,30\n2,1,2.5,30\n");

    assert_refused(shared_daemon(), spec, "/params/length_unit", "too short for metres");
    assert_near(car_mph(with(spec, "length_unit", "m")), 30, 1e-10);
}

/* A minute of latitude is a nautical mile: 1.852 km, or 1.151 miles. */
TEST(kilometres_are_not_taken_for_miles_where_the_nodes_show_them)
{
    const char *nodes = "{'text': 'node_id,lon,lat\\n1,11.5,48\\n2,11.5,48.016667'}";
    const json_t *metric =
        changed(on_file("from_node_id,to_node_id,length\n1,2,1.852\n"), "/params/nodes", "%s", nodes);
    const json_t *miles =
        changed(on_file("from_node_id,to_node_id,length\n1,2,1.151\n"), "/params/nodes", "%s", nodes);

    assert_refused(shared_daemon(), metric, "/params/length_unit", "kilometres between their nodes");
    assert_near(car_mph(with(metric, "length_unit", "mi")), 30, 1e-10);
    assert_near(car_mph(miles), 30, 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_one_network_gives_one_result),
        cmocka_unit_test(a_two_way_link_is_two_streets_and_ids_stay_text),
        cmocka_unit_test(a_bad_network_is_refused_with_its_row),
        cmocka_unit_test(a_tntp_file_is_read_in_the_units_of_its_header_unless_others_are_given),
        cmocka_unit_test(units_that_make_impossible_streets_are_refused_or_if_given_warned_of),
        cmocka_unit_test(lanes_under_another_name_are_refused_when_they_matter),
        cmocka_unit_test(the_edges_that_osmnx_saves_are_the_same_links_in_metres),
        cmocka_unit_test(a_speed_that_names_its_unit_is_read_in_it),
        cmocka_unit_test(agents_need_a_street_that_admits_them),
        cmocka_unit_test(lengths_are_read_in_the_unit_of_their_header_and_not_assumed_beside_kph),
        cmocka_unit_test(a_two_way_street_under_another_header_is_read_or_refused),
        cmocka_unit_test(a_one_way_street_of_an_undirected_graph_runs_its_own_way),
        cmocka_unit_test(a_two_way_street_gains_its_way_back_unless_that_is_listed),
        cmocka_unit_test(an_id_that_was_saved_as_a_number_is_the_same_node_or_refused),
        cmocka_unit_test(the_default_speed_does_not_stand_in_for_one_that_the_file_gives),
        cmocka_unit_test(a_street_that_is_flagged_as_reversed_is_turned_round_or_refused),
        cmocka_unit_test(a_link_table_may_name_its_own_units),
        cmocka_unit_test(ends_named_u_and_v_do_not_make_short_lengths_metres),
        cmocka_unit_test(kilometres_are_not_taken_for_miles_where_the_nodes_show_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
