/* Random valid programs give Ruby's own answers. `ruby tests/program/generate.rb STYLE SEED` prints one. */
#include "tests/program/programs.h"

/* Only Math, `**` and `randn` may differ, and only by rounding. */
static const double ROUNDING = 1e-11;

static void assert_as_in_ruby(const json_t *answers, const json_t *spec, const char *style, int seed)
{
    check_json_near(answers, answers_under_ruby(spec), ROUNDING, "", style, seed);
}

TEST(sequential_programs_agree_with_ruby)
{
    for (int seed = 1; seed <= seed_count(16); seed++) {
        const json_t *spec = random_program("sequential", seed);

        assert_as_in_ruby(answers_of(with_switches(spec, seed % 2 ? AOS : 0)), spec, "sequential", seed);
    }
}

/* Each build takes seconds, so a seed tries one mixture of switches beside the default, and not all. */
TEST(parallel_programs_agree_with_ruby_whatever_the_switches)
{
    for (int seed = 1; seed <= seed_count(20); seed++) {
        const json_t *spec = random_program("parallel", seed);
        const json_t *answers = answers_of(spec);

        assert_as_in_ruby(answers, spec, "parallel", seed);
        check_json_near(answers_of(with_switches(spec, ALL_OFF - (seed - 1) % ALL_OFF)), answers, 0, "",
                        "switched", seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequential_programs_agree_with_ruby),
        cmocka_unit_test(parallel_programs_agree_with_ruby_whatever_the_switches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
