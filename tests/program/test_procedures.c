/* Sections that are too large to expand, and so call their methods. */
#include <signal.h>
#include <string.h>

#include "tests/program/programs.h"

/* Each class trades with any other, which asks two more for a rate. */
static json_t *traders(int classes)
{
    g_autoptr(GString) source =
        g_string_new("class Trader\n attr_reader :cash\n def initialize\n @cash = 1.0\n end\nend\n"
                     "market = []\n");

    for (int k = 1; k <= classes; k++)
        g_string_append_printf(
            source,
            "class Trader%d < Trader\n"
            " def trade(other, market); @cash += other.quote(self, market) / %d; end\n"
            " def quote(buyer, market); market[rand(market.size)].rate(buyer) - buyer.rate(self); end\n"
            " def rate(other); other.cash / %d + rand; end\n"
            "end\n"
            "2.times { market << Trader%d.new }\n",
            k, k, k, k);
    g_string_append(source, "market.peach(3) { |trader| trader.trade(market[rand(market.size)], market) }\n"
                            "output(:cash, market.map(&:cash))");
    return program_job(source->str);
}

static const char *kernel_of(const json_t *outcome)
{
    return text_at(outcome, "/series/kernels/source/0");
}

TEST(a_kernel_grows_with_its_source_when_classes_call_one_another)
{
    const json_t *fewer = run_job(shared_daemon(), traders(5));
    const json_t *more = run_job(shared_daemon(), traders(10));

    assert_json_equal(answers_in(more), answers_under_ruby(traders(10)));
    assert_true(strlen(kernel_of(more)) < 2.5 * strlen(kernel_of(fewer)));
}

TEST(a_build_is_never_taken_for_a_hang)
{
    Daemon *daemon = daemon_start(LIST("--hang-seconds=1"), LIST("POCL_KERNEL_CACHE=0"));

    assert_near(number_at(run_job(daemon, traders(20)), "/job/stats/retries"), 0, 0);
    daemon_stop(daemon, SIGTERM);
}

/* `either` gives a Sheep at one call and a Wolf at another, so one procedure cannot serve both. */
TEST(procedures_keep_the_types_and_answers_of_expanded_calls)
{
    const json_t *spec = with_procedures(program_from_file("procedures.rb"));
    const json_t *outcome = run_job(shared_daemon(), spec);

    assert_contains(kernel_of(outcome), "_fill(state, live)");
    assert_json_equal(answers_in(outcome), answers_under_ruby(spec));
    assert_json_equal(answers_in(run_under_oclgrind(spec)), answers_in(outcome));

    const json_t *failed = assert_job_fails(shared_daemon(), changed(spec, "/params/inputs", "{'limit': 9}"),
                                            "too many, at element 10 of peach, tick 0 (in checked)");
    g_auto(GStrv) lines = g_strsplit(text_at(spec, "/params/source"), "\n", 0);
    assert_contains(lines[(int)number_at(failed, "/error/line") - 1], "raise");
}

TEST(a_large_section_is_refused_for_what_a_small_one_is)
{
    static const char *const faults[][2] = {
        {"def f(n)\n g(n)\nend\ndef g(n)\n f(n)\nend\n(1..2).pmap do |n|\n f(n)\nend", "calls itself"},
        {"def f(n)\n x = 1 if n > 1\n x\nend\n(1..2).pmap do |n|\n f(n)\nend", "x may be unset"},
        {"def f(n)\n rand\nend\n(1..2).psum do |n|\n f(n)\nend", "takes no random numbers"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        assert_refused(shared_daemon(), with_procedures(program_job(faults[i][0])), "/params/source",
                       faults[i][1]);
}

TEST(random_programs_agree_with_ruby_through_procedures)
{
    for (int seed = 1; seed <= seed_count(1); seed++) {
        const json_t *spec = with_procedures(random_program("parallel", seed));
        const json_t *outcome = run_job(shared_daemon(), with_switches(spec, seed % (ALL_OFF + 1)));

        assert_contains(kernel_of(outcome), "_step(state, live)");
        check_json_near(answers_in(outcome), answers_under_ruby(spec), 1e-11, "", "parallel", seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_grows_with_its_source_when_classes_call_one_another),
        cmocka_unit_test(a_build_is_never_taken_for_a_hang),
        cmocka_unit_test(procedures_keep_the_types_and_answers_of_expanded_calls),
        cmocka_unit_test(a_large_section_is_refused_for_what_a_small_one_is),
        cmocka_unit_test(random_programs_agree_with_ruby_through_procedures),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
