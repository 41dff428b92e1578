/* A program that goes wrong as it runs fails its own job, and says where and why. */
#include <string.h>

#include "tests/program/programs.h"
#include "tests/support/samples.h"

/* `bad` is 1 in element 37, and 0 in the others, where the statement is harmless. */
typedef struct Mishap {
    const char *statement;
    const char *blamed; /* the text at the fault's column */
    const char *message;
} Mishap;

static const Mishap mishaps[] = {
    {"9_223_372_036_854_775_807 + bad", "+", "Integer overflow in 9223372036854775807 + 1"},
    {"n = bad == 1 ? 2**62 - 1 + 2**62 : 0; n += 1", "n +=", "Integer overflow in 9223372036854775807 + 1"},
    {"(-9_223_372_036_854_775_807 - bad).abs", "abs", "Integer overflow in -9223372036854775808.abs"},
    {"(bad + 1) * 4_611_686_018_427_387_904", "*", "Integer overflow in 2 * 4611686018427387904"},
    {"2**(62 + bad)", "**", "Integer overflow in 2 ** 63"},
    {"1 << 62 + bad", "<<", "Integer overflow in 1 << 63"},
    {"5 / (1 - bad)", "/", "division by zero in 5 / 0"},
    {"5.5 % (1.0 - bad)", "%", "division by zero in 5.5 % 0.0"},
    {"m = 0.5; m = (2**53 + bad)", "m = (", "the Integer 9007199254740993 would lose its last digits"},
    {"[0.5, -2**62 - bad].max", "max", "the Integer -4611686018427387905 would lose its last digits"},
    {"m = bad > 1 ? 0.5 : 10**18 + 64 * bad", "?",
     "the Integer 1000000000000000064 would lose its last digits"},
    {"2**-bad", "**", "negative Integer exponent in 2 ** -1"},
    {"8 >> -bad", ">>", "negative shift of 8 by -1"},
    {"(0.5 - bad)**0.5", "**", "the power -0.5 ** 0.5 is not a real number"},
    {"Math.sqrt(-bad)", "sqrt", "Math.sqrt of the negative number -1.0"},
    {"Math.log(1 - 3 * bad)", "log", "Math.log of the negative number -2.0"},
    {"NINE[8 + bad]", "[", "index 9 outside 0...9"},
    {"NINE[-9 - bad]", "[", "index -10 outside 0...9"},
    {"Array.new(-bad, 0)", "new", "negative array size -1"},
    {"rand(1 - bad)", "rand", "rand bound 0 outside 1...4294967296"},
    {"THINGS[bad].weight", "weight", "weight is called on nil"},
    {"(1.0 / (1 - bad)).round", "round", "cannot round Infinity"},
    {"[0.0 / (1 - bad), 1.0].max", "max", "NaN in max"},
    {"5.clamp(bad, 0)", "clamp", "the bounds of clamp(1, 0) are reversed"},
    {"(bad..0).min", "min", "min of nothing"},
    {"raise \"the tank is $a dry\" if bad == 1", "raise", "the tank is $a dry"},
};

enum {
    FIRST_MISHAP_LINE = 11
};

static json_t *mishap_job(size_t chosen, bool on_device)
{
    g_autoptr(GString) source = g_string_new("class Thing\n  def weight\n    1\n  end\nend\n"
                                             "THINGS = [Thing.new, nil]\nNINE = Array.new(9, 0)\n"
                                             "CHOSEN = input(:chosen, Integer)\n"
                                             "def attempt(bad)\n  case CHOSEN\n");

    for (size_t i = 0; i < G_N_ELEMENTS(mishaps); i++)
        g_string_append_printf(source, "when %2zu then %s\n", i, mishaps[i].statement);
    g_string_append_printf(source, "  end\n  0\nend\n(0...100).%s { |i| attempt(i == 37 ? 1 : 0) }\n",
                           on_device ? "pmap" : "map");
    return program_job_with(source->str, text_of("{'chosen': %zu}", chosen));
}

static const char *assert_mishap(size_t i, bool on_device)
{
    const Mishap *mishap = &mishaps[i];
    const json_t *error =
        at(assert_job_fails(shared_daemon(), mishap_job(i, on_device), mishap->message), "/error");
    const size_t offset = strstr(mishap->statement, mishap->blamed) - mishap->statement;

    assert_int_equal(number_at(error, "/line"), FIRST_MISHAP_LINE + i);
    assert_int_equal(number_at(error, "/column"), 1 + strlen("when 10 then ") + offset);
    assert_contains(text_at(error, "/detail"),
                    text_of("in attempt, called at line %zu", FIRST_MISHAP_LINE + G_N_ELEMENTS(mishaps) + 3));
    return text_at(error, "/detail");
}

TEST(each_fault_of_sequential_code_gives_its_place_and_values)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mishaps); i++)
        assert_mishap(i, false);
}

TEST(each_fault_of_a_section_gives_its_element_too)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mishaps); i++)
        assert_contains(assert_mishap(i, true), "at element 37 of pmap");
}

static json_t *spinning_agent(const char *elements)
{
    return program_job(
        text_of("class Agent\n  attr_accessor :n\n  def initialize(n)\n    @n = n\n  end\nend\n"
                "agents = Array.new(50) { |i| Agent.new(i) }\n"
                "%s.peach(9) { |a, t| a.n += 0 while a.n == 21 && t == 4 }",
                elements));
}

TEST(an_endless_loop_in_a_section_names_its_element_and_tick_and_spares_the_worker)
{
    Daemon *daemon = shared_daemon();
    const double worker = number_at(await_device(daemon, "idle"), "/worker_pid");

    assert_job_fails(daemon, spinning_agent("agents"),
                     "more than 10000000 loop turns in one pass; end the loop, or raise max_iterations, at "
                     "element 21 of peach, tick 4");
    assert_job_fails(daemon, changed(spinning_agent("agents"), "/params/max_iterations", "5"),
                     "more than 5 loop");
    assert_json_equal(outputs_of(program_job("output(:x, 1)")), json_of("{'x': 1}"));
    assert_near(number_at(await_device(daemon, "idle"), "/worker_pid"), worker, 0);
}

TEST(peach_needs_distinct_objects)
{
    assert_job_fails(shared_daemon(), spinning_agent("[agents[1], agents[2], agents[1]]"),
                     "element 2 of peach is a duplicate");
    assert_job_fails(shared_daemon(), spinning_agent("[agents[1], nil]"), "element 1 of peach is nil");
    assert_job_fails(shared_daemon(), spinning_agent("(0..9).pmap { |i| agents[i % 9] }"),
                     "element 9 of peach is a duplicate");
}

TEST(endless_sequential_code_ends_at_its_timeout_or_when_cancelled)
{
    Daemon *daemon = shared_daemon();
    const json_t *endless = program_job("while true do end");

    assert_job_fails(daemon, changed(endless, "/timeout_seconds", "0.2"), "timeout");

    const char *id = submit(daemon, endless);
    await_progress(daemon, id, -1);
    cancel(daemon, id);
    assert_string_equal(text_at(await_end(daemon, id), "/state"), "cancelled");
    await_device(daemon, "idle");
}

/* The host queues some 250 of the dear sections as though they were still cheap. The first job only leaves
 * the kernel in the driver's cache, since a worker is silent while it builds. */
TEST(a_section_that_suddenly_costs_more_is_not_taken_for_a_hang)
{
    static const char source[] = "class Root\n"
                                 "  attr_reader :x\n"
                                 "  def initialize\n"
                                 "    @x = 0.0\n"
                                 "  end\n"
                                 "  def refine(steps)\n"
                                 "    steps.times { @x = Math.sqrt(@x + 6) }\n"
                                 "  end\n"
                                 "end\n"
                                 "roots = Array.new(16) { Root.new }\n"
                                 "dear = input(:steps, Integer)\n"
                                 "for day in 0...2280\n"
                                 "  steps = day < 2040 ? 1 : dear\n"
                                 "  roots.peach { |root| root.refine(steps) }\n"
                                 "end\n"
                                 "output(:root, roots[0].x)\n";

    outputs_of(program_job_with(source, "{'steps': 1}"));

    Daemon *daemon = daemon_start(LIST("--hang-seconds=2"), NULL);
    const json_t *outcome = run_job(daemon, program_job_with(source, "{'steps': 1000000}"));
    assert_near(number_at(outcome, "/summary/outputs/root"), 3, 1e-15);
    daemon_stop(daemon, SIGTERM);
}

/* In one launch it could not be cancelled, and a long one would be taken for a hang. */
TEST(a_long_tally_is_cut_into_launches_even_on_one_core)
{
    Daemon *daemon = daemon_start(NULL, LIST("POCL_MAX_PTHREAD_COUNT=1"));
    const json_t *job = run_job(daemon, program_job("output(:tally, (0...100000).ptally(3) { |i| i % 3 })"));

    assert_json_equal(at(job, "/summary/outputs/tally"), json_of("[33334, 33333, 33333]"));
    assert_true(number_at(job, "/series/kernels/launches/0") > 1);
    daemon_stop(daemon, SIGTERM);
}

/* Without its check, LLVM makes one sum of all the ticks, and 2**63 of them wrap round in a second. With it
 * they take centuries, so this reads the kernel. */
TEST(a_field_that_counts_ticks_is_checked_for_overflow)
{
    const json_t *outcome =
        run_job(shared_daemon(),
                program_job("class Clock\n  attr_accessor :n\n  def initialize\n    @n = 0\n  end\nend\n"
                            "[Clock.new].peach(3) { |clock| clock.n += 1 }"));

    assert_non_null(strstr(text_at(outcome, "/series/kernels/source/0"), "sum_overflows("));
}

TEST(sections_and_results_fail_past_their_limits)
{
    static const char *const failures[][2] = {
        {"Array.new(0, 1).pmin", "pmin of nothing"},
        {"Array.new(0, 1).preduce { |a, b| a }", "preduce of nothing"},
        {"output(:x, [1.0].pmean { |x| x }.mean)", "the output x is not finite"},
        {"[9_223_372_036_854_775_807, 1].psum", "Integer overflow in psum"},
        {"[0, 1, 3].ptally(3) { |x| x }", "key 3 outside 0...3, at element 2 of ptally"},
        {"(0..3_000_000_000).psum", "at most 2147483647 elements"},
        {"Array.new(600_000_000, 0)", "more than its 4 GiB of heap"},
        {"output(:x, [1.0 / 0])", "the output x is not finite"},
        {"output(:x, Array.new(300_000, 0.125))", "the outputs are over 1 MiB"},
        {"record(:s, x: [1], y: [1, 2])", "must be of equal size"},
        {"record(:s, x: Array.new(10_000_001, true))", "more than 10000000 rows"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        assert_int_equal(
            number_at(assert_job_fails(shared_daemon(), program_job(failures[i][0]), failures[i][1]),
                      "/error/line"),
            1);
}

TEST(the_log_outlives_a_failure)
{
    Daemon *daemon = shared_daemon();
    const json_t *job = assert_job_fails(
        daemon, program_job("puts(\"so far\", [2.0, 0.5], :red)\nprogress(:fit, 3, 0.25)\nraise \"no\""),
        "no");
    const json_t *log = at(expect(200, GET(daemon, "/v1/jobs/%s/log", text_at(job, "/id"))), "/entries");
    const char *const lines[] = {"so far", "2.0", "0.5", "red"};

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_string_equal(text_at(log, "/%zu/text", i), lines[i]);
    assert_string_equal(text_at(log, "/4/stage"), "fit");
    assert_near(number_at(log, "/4/residual"), 0.25, 0);
}

/* By its last turn the section is known to be short, and the host goes on without waiting for it. */
TEST(nothing_that_follows_a_faulty_section_is_seen)
{
    static const char *const sequels[] = {
        "puts(\"after\")",   "puts(1 / shares[0])",        "raise \"later\"",
        "while true do end", "shares.ptally(9) { |s| s }", "puts(shares.psum)",
    };
    Daemon *daemon = shared_daemon();

    for (size_t i = 0; i < G_N_ELEMENTS(sequels); i++) {
        const char *source = text_of(
            "shares = [1]\nfor turn in 0..50\n  shares = Array.pnew(4) { |i| 8 / (53 - turn - i) }\nend\n%s",
            sequels[i]);
        const json_t *job = assert_job_fails(daemon, program_job(source), "at element 3 of pnew");

        assert_int_equal(number_at(job, "/error/line"), 3);
        assert_int_equal(
            json_array_size(at(expect(200, GET(daemon, "/v1/jobs/%s/log", text_at(job, "/id"))), "/entries")),
            0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_of_sequential_code_gives_its_place_and_values),
        cmocka_unit_test(each_fault_of_a_section_gives_its_element_too),
        cmocka_unit_test(an_endless_loop_in_a_section_names_its_element_and_tick_and_spares_the_worker),
        cmocka_unit_test(peach_needs_distinct_objects),
        cmocka_unit_test(endless_sequential_code_ends_at_its_timeout_or_when_cancelled),
        cmocka_unit_test(a_section_that_suddenly_costs_more_is_not_taken_for_a_hang),
        cmocka_unit_test(a_long_tally_is_cut_into_launches_even_on_one_core),
        cmocka_unit_test(a_field_that_counts_ticks_is_checked_for_overflow),
        cmocka_unit_test(sections_and_results_fail_past_their_limits),
        cmocka_unit_test(the_log_outlives_a_failure),
        cmocka_unit_test(nothing_that_follows_a_faulty_section_is_seen),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
