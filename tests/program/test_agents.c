/* Spaces, grids, claims, births, joins and networks. */
#include "tests/program/programs.h"

#define ANT "class Ant\n  attr_accessor :n\n  def initialize(n)\n    @n = n\n  end\nend\n"

typedef struct World {
    double width;
    double height;
    double reach;
    double spread;
} World;

/* Tori that are narrower than the reach, and worlds so large that their cells are folded. */
static const World worlds[] = {
    {20, 12, 2, 20}, {1, 1, 3, 1},      {4, 30, 2, 30},       {3, 2, 1, 3},
    {9, 9, 0.3, 9},  {1e6, 1e6, 2, 12}, {700, 900, 1.5, 150}, {1e9, 5, 1, 25},
};

static json_t *world_job(World world, int points, bool is_torus, int seed)
{
    const json_t *spec = changed(
        program_from_file("neighbours.rb"), "/params/inputs",
        "{'width': %.17g, 'height': %.17g, 'reach': %.17g, 'spread': %.17g, 'points': %d, 'torus': %s}",
        world.width, world.height, world.reach, world.spread, points, is_torus ? "true" : "false");

    return changed(spec, "/seed", "%d", seed);
}

TEST(searches_find_what_a_look_at_every_member_does)
{
    for (int seed = 0; seed < seed_count(2 * G_N_ELEMENTS(worlds)); seed++) {
        const int points = 300 + 37 * (seed % 11);
        const json_t *outputs =
            outputs_of(world_job(worlds[seed / 2 % G_N_ELEMENTS(worlds)], points, seed % 2, seed));

        assert_true(number_at(outputs, "/pairs") > points);
        check_json_near(at(outputs, "/wrong"), json_of("[0, 0, 0, 0]"), 0, "", "world", seed);
    }
    assert_json_equal(outputs_of(world_job(worlds[0], 0, true, 1)),
                      json_of("{'pairs': 0, 'wrong': [0, 0, 0, 0]}"));
}

/* Ant i stands in the cell of its number's length in bits, so each cell has twice as many as the last. */
TEST(a_crowded_cell_of_a_grid_has_all_its_members)
{
    static const char source[] = ANT
        "ants = Array.pnew(32767) { |i| Ant.new(Math.log2(i + 1.5).floor) }\n"
        "grid = ants.pgrid(100, input(:rows, Integer), :box) { |ant| [5 * ant.n, 0] }\n"
        "output :wrong, (0...20).count { |n| grid.at(5 * n, 0).count { |ant| ant.n == n } != 2**n % 32768 }";

    assert_json_equal(outputs_of(program_job_with(source, "{'rows': 1}")), json_of("{'wrong': 0}"));
    assert_json_equal(outputs_of(program_job_with(source, "{'rows': 9000}")), json_of("{'wrong': 0}"));
}

TEST(everyday_ruby_gives_rubys_answers)
{
    const json_t *spec = program_from_file("everyday.rb");
    const json_t *log = at(run_job(shared_daemon(), spec), "/log");

    assert_json_near(answers_of(spec), answers_under_ruby(spec), 1e-15);
    assert_string_equal(text_at(log, "/1/text"), "1: 7 of [3, 4] second [:second] $a true");
    assert_string_equal(text_at(log, "/2/text"), "braces 1.0");
}

TEST(zip_pairs_the_items_as_they_were_when_it_was_called)
{
    const json_t *outputs =
        outputs_of(program_job("def spread(n)\n  a = [n, 2, 3]\n  b = [4, 5, 6]\n"
                               "  a.zip(b).each { |x, y| a[2] += x + y; b[1] = 50 }\n  a[2]\nend\n"
                               "output :host, spread(1)\noutput :device, (1..2).pmap { |n| spread(n) }\n"
                               "r = 1..3\noutput :range, [1, 1, 1].zip(r).sum { |x, y| r = 7..9; x * y }"));

    assert_json_equal(outputs, json_of("{'host': 24, 'device': [24, 25], 'range': 6}"));
}

/* Ruby's order is Mixed, Both, Add, Double, Base. */
TEST(a_module_that_is_included_twice_keeps_its_order)
{
    const json_t *spec =
        program_job("class Base\n  def v = 1\nend\nmodule Add\n  def v = 10 + super\nend\n"
                    "module Double\n  def v = 2 * super\nend\nmodule Both\n  include Add, Double\nend\n"
                    "class Mixed < Base\n  include Add\n  include Both\nend\noutput :v, Mixed.new.v");

    assert_json_equal(outputs_of(spec), json_of("{'v': 12}"));
}

/* Newborns come to have the rows of the dead, which claims that are kept must not notice. */
TEST(generations_outlive_collections)
{
    const json_t *outputs = outputs_of(program_job(
        ANT "ants = Array.pnew(9000) { |i| Ant.new(i) }\n"
            "first = ants.pclaim { |ant| ants[ant.n] }\n"
            "40.times { ants = ants.pselect { |a| a.n % 3 == 0 }.pmap { |a| Ant.new(a.n + 1) } +\n"
            "  ants.pselect { |a| a.n % 3 != 0 }.pmap { |a| Ant.new(a.n + 1) } }\n"
            "output :sum, ants.psum(&:n)\n"
            "output :known, ants.pcount { |a| first.taken?(a) || !first.prize(a).nil? }"));

    assert_json_equal(outputs, json_of("{'sum': %d, 'known': 0}", 9000 * 8999 / 2 + 40 * 9000));
}

TEST(objects_keep_their_identity_when_their_herd_closes_ranks)
{
    const json_t *spec = program_from_file("movers.rb");
    const json_t *expected = answers_under_ruby(spec);

    assert_json_equal(answers_of(spec), expected);
    assert_json_equal(answers_of(with_switches(spec, ALL_OFF)), expected);
}

TEST(the_collector_finds_no_rubbish_in_a_field_that_a_birth_left_unset)
{
    const json_t *outputs = outputs_of(program_job(
        "class Ant\n  attr_accessor :n, :trail, :mate\n  def initialize(n) = @n = n\nend\n"
        "junk = []\n20.times { junk = Array.pnew(100000) { |i| i * 1000003 + 7 } }\n"
        "ants = Array.pnew(20000) { |i| Ant.new(i) }\nants[0].trail = [1]\nants[0].mate = ants[1]\n"
        "5.times { ants = ants.pmap { |a| Ant.new(a.n + 1) } }\noutput :sum, ants.psum(&:n)"));

    assert_json_equal(outputs, json_of("{'sum': %d}", 20000 * 19999 / 2 + 5 * 20000));
}

TEST(values_that_may_be_nil_keep_their_meaning)
{
    const json_t *outputs = outputs_of(
        program_job("output :joined, ([1, nil] + [0.5, nil]).map { |x| x || 9.0 }\n"
                    "votes = [true, nil, false, true]\noutput :ayes, votes.pcount { |vote| vote }\n"
                    "output :firsts, (0..1).pcount { |i| votes.find { |vote| vote.nil? == (i == 0) } }"));

    assert_json_equal(outputs, json_of("{'joined': [1.0, 9.0, 0.5, 9.0], 'ayes': 2, 'firsts': 1}"));
    assert_refused(shared_daemon(), program_job("a = Array.pnew(2) { nil }\na[0] = 5\nrecord :s, a: a"),
                   "/params/source", "is nil here");
    assert_refused(
        shared_daemon(),
        program_job("a = [1, nil]\nb = [0.5, nil]\noutput :n, (0..1).pcount { |i| x = a[i]; x = b[i]; x }"),
        "/params/source", "only an object may be nil");
}

static json_t *gradient_job(const char *source)
{
    const json_t *spec = program_job_with(text_of("a = input(:a, Float)\n%s", source), "{'a': 2}");

    return changed(spec, "/params/gradient", "{'of': 'o', 'inputs': ['a']}");
}

TEST(a_gradient_follows_a_number_that_may_be_nil)
{
    const json_t *job =
        run_job(shared_daemon(),
                gradient_job("output :o, ([3 * a, nil].first || 0.0) + ({ x: 10 * a, y: nil }[:x] || 0.0)"));

    assert_json_equal(at(job, "/summary/gradient"), json_of("{'a': 13.0}"));
    assert_refused(shared_daemon(),
                   gradient_job("l = [a, nil]\noutput :o, (0..1).pmap { |i| l[i] }[0] || 0.0"),
                   "/params/source", "a gradient cannot follow");
}

TEST(a_gradient_follows_fields_to_their_new_rows)
{
    const json_t *job =
        run_job(shared_daemon(),
                gradient_job(
                    ANT "kept = []\n40000.times { |i| ant = Ant.new(a * i); kept << ant if i % 10000 == 7 }\n"
                        "young = Array.pnew(9) { Ant.new(1.0) }\n"
                        "output :o, kept.sum(&:n) + young.psum(&:n)"));

    assert_json_equal(at(job, "/summary/gradient"), json_of("{'a': %d.0}", 60000 + 4 * 7));
}

/* The ants lie far enough apart for the kernel to scout. 7919 is prime, so each is read once. */
TEST(a_field_that_is_read_far_away_is_read_rightly_or_fails)
{
    static const char source[] =
        ANT "ants = Array.pnew(300000) { |i| Ant.new(i) }\nbad = input(:bad, Integer)\n"
            "ants.peach { |a| a.n = ants[a.n == bad ? 1 << 40 : a.n * 7919 % 300000].n }\n"
            "output :sum, ants.psum(&:n)\noutput :second, ants[1].n";

    assert_json_equal(outputs_of(program_job_with(source, "{'bad': -1}")),
                      json_of("{'sum': 44999850000, 'second': 7919}"));
    assert_job_fails(shared_daemon(), program_job_with(source, "{'bad': 250000}"), "element 250000");
}

TEST(what_cannot_be_placed_or_told_apart_fails)
{
    static const char *const failures[][2] = {
        {"a.pspace(3, 3, 1, :torus) { |x| [x.n, 0] }", "(3.0, 0.0) is outside the space"},
        {"a.pspace(9, 9, 1, :box) { |x| [x.n, 0] }.count_near(1, 1, 1.5)", "the space's reach of 1.0"},
        {"a.pgrid(9, 9, :box) { |x| [x.n, 0] }.at(0, -1)", "(0, -1) is outside the grid"},
        {"a.pjoin(a + a, :n) { }", "occurs twice on the right of pjoin"},
        {"(a + a).peach { }", "is a duplicate"},
        {"young = a.pmap { Ant.new(0) }; (a + young + young).peach { }", "is a duplicate"},
        {"young = a.pmap { Ant.new(0) }; (young + young.pselect { true }).peach { }", "is a duplicate"},
        {"young = a.pmap { Ant.new(0) }; young[1] = a[0]; (a + young).peach { }", "is a duplicate"},
        {"a.pmap { |x| x if x.n != 2 }.pclaim { nil }", "element 2 of pclaim is nil"},
        {"x = { seed: 2**31, rate: 0.5 }[:seed] * 1103515245 % 97", "has lost its last digits"},
        {"x = ([2**53, 0.5].first + 1).to_i", "has lost its last digits"},
        {"x = [1].index(a.size)", "index finds nothing"},
        {"raise \"#{a.size} of #{[1, 2]}\"", "4 of [1, 2]"},
        {"a.peach { |x| raise \"$#{x.n} $b\" if x.n == 3 }", "$3 $b, at element 3"},
    };
    g_autoptr(GString) source =
        g_string_new(ANT "a = Array.pnew(4) { |i| Ant.new(i) }\ncase input(:chosen, Integer)\n");

    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        g_string_append_printf(source, "when %zu then %s\n", i, failures[i][0]);
    g_string_append(source, "end\n");
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        assert_job_fails(shared_daemon(), program_job_with(source->str, text_of("{'chosen': %zu}", i)),
                         failures[i][1]);
}

static json_t *network_job(json_t *table)
{
    json_t *spec = program_job(
        "net = network(:roads)\noneway = network(:roads, :directed)\n"
        "output :ids, net.ids\noutput :neighbors, net.neighbors(1)\noutput :weights, net.weights(1)\n"
        "output :far, oneway.distances(1).map { |d| [d, 99.0].min }");

    json_object_set_new(json_object_get(spec, "params"), "tables", json_pack("{s:o}", "roads", table));
    return spec;
}

static json_t *edge_file(const char *text)
{
    return network_job(json_pack("{s:s}", "text", text));
}

TEST(an_edge_list_is_read_however_it_is_saved)
{
    static const char *const files[] = {
        "a b 2.5\nb c\nc d 0.5\nb a 1.5\nb d 4\n",
        "# roads\n\nfrom,to,km\r\na, b, 2.5\r\nb,c,\r\nc,d,0.5 # short\r\nb,a,1.5\r\nb,d,4",
        "\xEF\xBB\xBFSource;Target;Weight\n\"a\";\"b\";2,5\nb;c;1\nc;d;0,5\nb;a;1,5\nb;d;4\n",
        "Id\tWeight\tTarget\tSource\n1\t2.5\tb\ta\n2\t1\tc\tb\n3\t.5\td\tc\n4\t1.5\ta\tb\n5\t4\td\tb\n",
        "Roads\nof the county as in May\nto,from,km\nb,a,2.5\nc,b,\nd,c,0.5\t# short\na,b,1.5\nd,b,4\n",
        "a b {'weight': 2.5}\nb c {}\nc d {'rgb': '#f00', 'weight': 0.5}\nb a {'weight': 1.5, 'n': 2}\nb d 4",
        ",u,v,km\n0,a,b,2.5\n1,b,c,1\n2,c,d,0.5\n3,b,a,1.5\n4,b,d,4\n",
        "% asym weighted\n% 5 4 4\na b 2.5\nb c\nc d 0.5\nb a 1.5\nb d 4\n",
        "u v length\na b,2.5\nb  c\t1\nc d 5e-1\nb a 1.5\nb d 4\n",
        "a\tb,2.5\nb\tc;1\nc,d;0.5\nb,a\t1.5\nb;d,4\n",
    };
    const json_t *wanted = json_of("{'ids': ['a', 'b', 'c', 'd'], 'neighbors': [0, 2, 3], 'weights': [1.5, "
                                   "1, 4], 'far': [1.5, 0, 1, 1.5]}");

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_json_equal(outputs_of(edge_file(files[i])), wanted);
    assert_json_equal(at(outputs_of(edge_file("10 007\n7 -3\n")), "/ids"), json_of("[10, 7, -3]"));
    assert_json_equal(at(outputs_of(edge_file("New York,Boston\n")), "/ids"),
                      json_of("['New York', 'Boston']"));
    assert_json_equal(at(outputs_of(network_job(json_incref(json_of("[{'from': 5, 'to': 6}]")))), "/ids"),
                      json_of("[5, 6]"));
}

TEST(whole_ids_are_read_as_pandas_numpy_and_r_write_them)
{
    static const char *const files[] = {
        ",u,v\n0,5,12\n1,12,7\n",
        ",0,1\n0,5,12\n1,12,7\n",
        "\"\",\"V1\",\"V2\"\n\"1\",5,12\n\"2\",12,7\n",
        "5,12.0\n12,7.0\n",
        "5.000000e+00 1.200000e+01\n1.200000e+01 7.000000e+00\n",
    };
    const json_t *wanted =
        json_of("{'ids': [5, 12, 7], 'neighbors': [0, 2], 'weights': [1, 1], 'far': [99, 0, 1]}");

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_json_equal(outputs_of(edge_file(files[i])), wanted);
        assert_json_equal(answers_of(edge_file(files[i])), answers_under_ruby(edge_file(files[i])));
    }
}

TEST(a_time_stamp_is_no_weight_and_an_undirected_row_leads_both_ways)
{
    static const char *const cases[][3] = {
        {"source,target,timestamp\n1,2,50\n2,3,60\n", "/weights", "[1, 1]"},
        {"u v time\n1 2 1700000000\n2 3 1700000020\n", "/weights", "[1, 1]"},
        {"u v time\n1 2 50\n2 3 60\n", "/weights", "[50, 60]"},
        {"Source,Target,Type,Weight\n1,2,Undirected,2\n2,3,Directed,3\n4,2,Directed,4\n", "/far",
         "[2, 0, 3, 99]"},
        {"Source,Target,Type\n1,2,Undirected\n3,2,Undirected\n", "/neighbors", "[0, 2]"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_json_equal(at(outputs_of(edge_file(cases[i][0])), "%s", cases[i][1]),
                          json_of("%s", cases[i][2]));
}

TEST(a_faulty_edge_list_is_refused_at_its_row)
{
    static const char *const faults[][2] = {
        {"1 2\n\n2 3 -1\n", "row 3: the weight \"-1\""},
        {"1 2\n3\n", "row 2: is not two ids"},
        {"1,2,3\n2,3,#N/A\n", "row 2: has the failed formula #N/A"},
        {"Java,C#\n", "row 1: has a # in a cell"},
        {"My network\nsource,target\na,b\n", "row 1: may be an edge"},
        {"1 2 3 4\n", "row 1: has 4 cells"},
        {"1;2;1,500\n", "may be 1500 or 1.5"},
        {"lender,borrower\nann,bob\nbob,cy\n", "row 1: may be a header or an edge"},
        {"0,1\nann,bob\nbob,cy\n", "row 1: may be a header or an edge"},
        {"id,u,v\n1,5,6\n2,6,7\n", "row 1: has a first column that may number the edges"},
        {"\"V1\" \"V2\"\n\"1\" 5 6\n", "row 2: has 3 cells, where 2"},
        {"%%MatrixMarket matrix coordinate pattern general\n3 3 2\n2 1\n3 2\n",
         "row 1: begins a Matrix Market"},
        {"source,target\n", "has no edges"},
        {"source,target,type,id\n1,2,x,1\n", "none is called weight"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        assert_refused(shared_daemon(), edge_file(faults[i][0]), "/params/tables/roads", faults[i][1]);
}

TEST(a_programs_own_names_win)
{
    const json_t *spec = program_job("class Bank\n  def pclaim = 5\n  def at(n) = n\nend\ndef network = 2\n"
                                     "output :n, Bank.new.pclaim + Bank.new.at(network)");

    assert_json_equal(outputs_of(spec), json_of("{'n': 7}"));
}

/* More keys than one pass of the sort takes, and more elements than one team. */
TEST(the_kernels_have_no_race)
{
    const json_t *spec =
        program_job(text_of("%s\noutput :groups, (0...600).pgroup(300) { |i| i * 7 %% 300 }.pmap(&:last)\n"
                            "output :tally, (0...600).ptally(2100) { |i| i * i %% 2100 }.max",
                            content_of("jobs/program/selftest", "agents.rb")));

    assert_json_equal(answers_in(run_under_oclgrind(spec)), answers_under_ruby(spec));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_find_what_a_look_at_every_member_does),
        cmocka_unit_test(a_crowded_cell_of_a_grid_has_all_its_members),
        cmocka_unit_test(everyday_ruby_gives_rubys_answers),
        cmocka_unit_test(zip_pairs_the_items_as_they_were_when_it_was_called),
        cmocka_unit_test(a_module_that_is_included_twice_keeps_its_order),
        cmocka_unit_test(generations_outlive_collections),
        cmocka_unit_test(objects_keep_their_identity_when_their_herd_closes_ranks),
        cmocka_unit_test(a_gradient_follows_fields_to_their_new_rows),
        cmocka_unit_test(a_field_that_is_read_far_away_is_read_rightly_or_fails),
        cmocka_unit_test(the_collector_finds_no_rubbish_in_a_field_that_a_birth_left_unset),
        cmocka_unit_test(values_that_may_be_nil_keep_their_meaning),
        cmocka_unit_test(a_gradient_follows_a_number_that_may_be_nil),
        cmocka_unit_test(what_cannot_be_placed_or_told_apart_fails),
        cmocka_unit_test(an_edge_list_is_read_however_it_is_saved),
        cmocka_unit_test(whole_ids_are_read_as_pandas_numpy_and_r_write_them),
        cmocka_unit_test(a_time_stamp_is_no_weight_and_an_undirected_row_leads_both_ways),
        cmocka_unit_test(a_faulty_edge_list_is_refused_at_its_row),
        cmocka_unit_test(a_programs_own_names_win),
        cmocka_unit_test(the_kernels_have_no_race),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
