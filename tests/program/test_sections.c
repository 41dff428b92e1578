/* Parallel sections: what an element sees, the order of reductions, the switches, and other devices. */
#include <math.h>

#include "tests/program/programs.h"

static json_t *every_section(int count)
{
    return changed(program_from_file("sections.rb"), "/params/inputs", "{'count': %d}", count);
}

TEST(an_element_sees_its_own_writes_and_the_others_as_the_pass_began)
{
    const json_t *cells = at(answers_of(every_section(4)), "/series/cells");

    assert_json_equal(at(cells, "/value"), json_of("[200, 201, 202, 203]"));
    assert_json_equal(at(cells, "/seen_self"), json_of("[200, 201, 202, 203]"));
    assert_json_equal(at(cells, "/seen_left"), json_of("[103, 100, 101, 102]"));
}

/* ((1, 2), (3, 4)) and ((5, 6), 7) give 54 and 433. */
TEST(a_reduction_pairs_neighbours_and_carries_the_odd_one_up)
{
    assert_json_equal(at(outputs_of(every_section(4)), "/pairing"), json_of("107"));
}

TEST(sections_agree_with_ruby_around_the_sizes_of_lanes_and_blocks)
{
    const int counts[] = {2, 7, 8, 17, 513, 2500};

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        assert_json_near(answers_of(every_section(counts[i])), answers_under_ruby(every_section(counts[i])),
                         1e-13);
}

TEST(no_shortcut_changes_rubys_answers)
{
    const json_t *spec = program_from_file("shortcuts.rb");
    const json_t *ours = at(answers_of(spec), "/summary/outputs");
    const json_t *rubys = at(answers_under_ruby(spec), "/summary/outputs");

    assert_json_near(ours, rubys, 0);
    for (const char *const *name = LIST("/quotients", "/remainders", "/rounded"); *name; name++)
        assert_true(json_equal(at(ours, "%s", *name), at(rubys, "%s", *name)));
}

TEST(no_switch_changes_a_bit)
{
    assert_json_equal(answers_of(with_switches(every_section(1000), ALL_OFF)),
                      answers_of(every_section(1000)));
}

TEST(oclgrind_finds_no_race_and_gives_the_same_answers)
{
    assert_json_near(answers_in(run_under_oclgrind(every_section(21))), answers_of(every_section(21)), 1e-13);
}

static double pairwise_sum(double *values, size_t count)
{
    for (; count > 1; count = (count + 1) / 2) {
        for (size_t i = 0; i < count; i += 2)
            values[i / 2] = i + 1 < count ? values[i] + values[i + 1] : values[i];
    }
    return values[0];
}

/* Longer than the window that the device reduces at once. */
TEST(a_long_sum_has_the_bits_of_the_pairwise_order)
{
    const int count = 700001;
    g_autofree double *terms = g_new(double, count);
    const json_t *outputs = outputs_of(program_job_with("N = input(:n, Integer)\n"
                                                        "output(:sum, (1..N).psum { |k| 1.0 / k })\n"
                                                        "output(:tally, (1..N).ptally(3) { |k| k % 3 })\n",
                                                        text_of("{'n': %d}", count)));

    for (int k = 1; k <= count; k++)
        terms[k - 1] = 1.0 / k;
    assert_near(number_at(outputs, "/sum"), pairwise_sum(terms, count), 0);
    assert_json_equal(at(outputs, "/tally"), json_of("[233333, 233334, 233334]"));
}

/* One step of Newton's method on the lesser tail gives the error. A seed gives the same words to any program.
 */
TEST(randn_is_the_quantile_of_rand_to_1e_14_in_the_centre_and_the_tails)
{
    static const char source[] = "draws = Array.pnew(20_000) { x = 0.0; 5.times { x = %s }; x }\n"
                                 "record(:draws, fifth: draws, first: Array.pnew(20_000) { %s })";
    const json_t *uniforms = at(answers_of(program_job(text_of(source, "rand", "rand"))), "/series/draws");
    const json_t *normals = at(answers_of(program_job(text_of(source, "randn", "randn"))), "/series/draws");
    const char *column;
    const json_t *values;
    int far = 0;

    json_object_foreach ((json_t *)normals, column, values) {
        for (size_t i = 0; i < json_array_size(values); i++) {
            const double p = json_number_value(json_array_get(json_object_get(uniforms, column), i));
            const double z = json_number_value(json_array_get(values, i));
            const double miss = p < 0.5 ? normal_cdf(z) - p : normal_cdf(-z) - (1 - p);

            assert_near(miss / (exp(-z * z / 2) / sqrt(2 * M_PI)), 0, 1e-14);
            far += fabs(z) > 3.6;
        }
    }
    assert_true(far >= 5);
}

TEST(empty_sections_give_nothing)
{
    const json_t *spec = program_job("none = Array.new(0, 1)\n"
                                     "output(:sum, none.psum)\n"
                                     "output(:groups, none.pgroup(2) { |x| x })\n"
                                     "output(:draws, [0, 2].map { |n| Array.pnew(n) { rand } })");
    const json_t *answers = answers_of(spec);

    assert_json_equal(answers, answers_under_ruby(spec));
    assert_json_equal(at(answers, "/summary/outputs/groups"), json_of("[[], []]"));
}

static json_t *watched(const char *watcher)
{
    return program_job(
        text_of("xs = Array.pnew(20) { rand }\n%s\noutput(:next, Array.pnew(3) { rand })", watcher));
}

TEST(a_map_takes_a_pass_only_if_one_of_its_elements_draws)
{
    const json_t *unwatched = outputs_of(watched(""));
    const json_t *one_pass_later = outputs_of(watched("xs.pmap { rand }"));

    assert_false(json_equal(unwatched, one_pass_later));
    assert_json_equal(outputs_of(watched("xs.pmap { |x| x }.pmean { |x| x > 2 ? rand : x }\n"
                                         "Array.pnew(0) { rand }")),
                      unwatched);
    assert_json_equal(outputs_of(watched("(0...20).pmap { |i| i == 19 ? rand : 0.5 }.pmap { |x| 2 * x }")),
                      one_pass_later);
}

/* A later map's pass depends on whether an earlier one drew. */
TEST(chains_of_maps_that_may_draw_agree_with_ruby_fused_or_not)
{
    const json_t *spec =
        program_job("chains = [0, 1, 9].map do |n|\n"
                    "  (0...9).pmap { |i| i < n ? rand : 0.5 }.pmap { |x| x + 1 }.pmap { |x| x + rand }\n"
                    "         .pmap { |x| n == 1 ? x * rand : x }\n"
                    "end\n"
                    "output(:chains, chains)");

    assert_json_equal(answers_of(spec), answers_under_ruby(spec));
    assert_json_equal(answers_of(with_switches(spec, NO_FUSE)), answers_of(spec));
}

static json_t *counters(int ticks)
{
    return program_job_with("class Counter\n  attr_accessor :n\n  def initialize\n    @n = 0\n  end\nend\n"
                            "counters = Array.new(9) { Counter.new }\n"
                            "counters.peach(input(:ticks, Integer)) { |counter, t| counter.n += t }\n"
                            "output(:n, counters[8].n)",
                            text_of("{'ticks': %d}", ticks));
}

TEST(independent_ticks_share_launches_unless_fuse_is_off)
{
    const json_t *fused = run_job(shared_daemon(), counters(2000));
    const json_t *apart = run_job(shared_daemon(), with_switches(counters(2000), NO_FUSE));

    assert_near(number_at(fused, "/summary/outputs/n"), 1999 * 1000, 0);
    assert_json_equal(answers_in(apart), answers_in(fused));
    assert_true(number_at(apart, "/series/kernels/launches/0") >= 2000);
    assert_true(number_at(fused, "/series/kernels/launches/0") < 1000);
    assert_near(number_at(fused, "/series/kernels/line/0"), 8, 0);
    assert_contains(text_at(fused, "/series/kernels/source/0"), "kernel void peach_1(");
}

TEST(new_inputs_build_nothing)
{
    run_job(shared_daemon(), counters(3));
    assert_near(number_at(run_job(shared_daemon(), counters(4)), "/job/stats/programs_built"), 0, 0);
}

/* The host never looks at them, so only their own launches tell the device where they are. */
TEST(a_section_reads_the_tally_and_the_array_made_just_before_it)
{
    const json_t *spec = program_job("sums = (1..4).map do |round|\n"
                                     "  tally = (0...3000).ptally(round + 2) { |i| i * i % (round + 2) }\n"
                                     "  shares = Array.pnew(50) { |i| tally[i % tally.size] + round }\n"
                                     "  (0...50).psum { |i| shares[49 - i] * i }\n"
                                     "end\n"
                                     "output(:sums, sums)");

    assert_json_equal(answers_of(spec), answers_under_ruby(spec));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_element_sees_its_own_writes_and_the_others_as_the_pass_began),
        cmocka_unit_test(a_reduction_pairs_neighbours_and_carries_the_odd_one_up),
        cmocka_unit_test(sections_agree_with_ruby_around_the_sizes_of_lanes_and_blocks),
        cmocka_unit_test(no_shortcut_changes_rubys_answers),
        cmocka_unit_test(no_switch_changes_a_bit),
        cmocka_unit_test(oclgrind_finds_no_race_and_gives_the_same_answers),
        cmocka_unit_test(a_long_sum_has_the_bits_of_the_pairwise_order),
        cmocka_unit_test(randn_is_the_quantile_of_rand_to_1e_14_in_the_centre_and_the_tails),
        cmocka_unit_test(empty_sections_give_nothing),
        cmocka_unit_test(a_map_takes_a_pass_only_if_one_of_its_elements_draws),
        cmocka_unit_test(chains_of_maps_that_may_draw_agree_with_ruby_fused_or_not),
        cmocka_unit_test(independent_ticks_share_launches_unless_fuse_is_off),
        cmocka_unit_test(new_inputs_build_nothing),
        cmocka_unit_test(a_section_reads_the_tally_and_the_array_made_just_before_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
