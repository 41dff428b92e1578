/* The agent models under examples/program show what theory says, and run under Ruby too. */
#include <math.h>

#include "tests/program/programs.h"

/* With no vaccine the share z that is ever infected solves z = 1 - exp(-R z). */
TEST(the_epidemic_reaches_its_final_size)
{
    const json_t *spec = changed(example("program/epidemic"), "/params/inputs/vaccinated_share", "0");
    const double reproduction = 8 * 0.05 * 6;
    double size = 1;

    for (int i = 0; i < 100; i++)
        size = 1 - exp(-reproduction * size);
    assert_near(number_at(outputs_of(spec), "/attack_rate"), size, 0.01);
}

TEST(a_mixed_town_segregates)
{
    const json_t *answers = answers_of(changed(example("program/schelling"), "/params/inputs/side", "60"));

    assert_near(number_at(answers, "/series/rounds/share_alike/0"), 0.5, 0.02);
    assert_true(number_at(answers, "/summary/outputs/share_alike") > 0.7);
    assert_near(number_at(answers, "/summary/outputs/unhappy"), 0, 0);
}

static json_t *flock(int birds, int ticks, double noise)
{
    return changed(example("program/flocking"), "/params/inputs",
                   "{'birds': %d, 'side': 6, 'speed': 0.5, 'noise': %.17g, 'ticks': %d}", birds, noise,
                   ticks);
}

TEST(birds_flock_unless_noise_drowns_them)
{
    assert_true(number_at(outputs_of(flock(400, 100, 0.2)), "/order") > 0.95);
    assert_true(number_at(outputs_of(flock(400, 100, 2 * M_PI)), "/order") < 0.15);
    assert_json_near(answers_of(flock(40, 3, 1)), answers_under_ruby(flock(40, 3, 1)), 1e-12);
}

/* Site percolation on a square lattice has its threshold at 0.5927. */
TEST(a_fire_crosses_only_a_dense_forest)
{
    const json_t *spec = example("program/forest-fire");

    assert_json_equal(at(outputs_of(changed(spec, "/params/inputs/density", "0.54")), "/crossed"),
                      json_false());
    assert_json_equal(at(outputs_of(changed(spec, "/params/inputs/density", "0.65")), "/crossed"),
                      json_true());
}

TEST(the_standard_models_run_as_under_ruby)
{
    const json_t *specs[] = {
        changed(changed(example("program/wolf-sheep"), "/params/inputs/side", "25"), "/params/inputs/ticks",
                "12"),
        changed(example("program/schelling"), "/params/inputs/side", "15"),
        changed(example("program/network-epidemic"), "/params/inputs/days", "25"),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++)
        assert_json_near(answers_of(specs[i]), answers_under_ruby(specs[i]), 1e-12);
}

TEST(exchange_keeps_the_total_and_makes_wealth_exponential)
{
    const json_t *answers = answers_of(changed(example("program/wealth"), "/params/inputs/people", "4000"));

    assert_near(number_at(answers, "/summary/outputs/total"), 4000 * 100, 0);
    assert_near(number_at(answers, "/summary/outputs/gini"), 0.5, 0.03);
    assert_near(number_at(answers, "/series/percentiles/wealth/49"), 100 * log(2), 8);
}

TEST(the_query_groups_its_table)
{
    const json_t *answers = answers_of(example("program/query"));

    assert_json_equal(at(answers, "/series/states"),
                      json_of("{'state': ['Maine', 'New Mexico', 'Oregon'], 'staff': [2, 3, 3],"
                              " 'mean_salary': [76000, 80000, %.17g], 'oldest': [45, 62, 51]}",
                              223000.0 / 3));
    assert_json_equal(answers, answers_under_ruby(example("program/query")));
}

TEST(no_example_has_a_warning)
{
    static const char *const names[] = {"autocallable", "calibration", "epidemic",         "flocking",
                                        "heston",       "query",       "schelling",        "traffic",
                                        "wealth",       "forest-fire", "network-epidemic", "wolf-sheep"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_json_equal(at(summary_of(example(text_of("program/%s", names[i]))), "/warnings"),
                          json_of("[]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_epidemic_reaches_its_final_size),
        cmocka_unit_test(a_mixed_town_segregates),
        cmocka_unit_test(birds_flock_unless_noise_drowns_them),
        cmocka_unit_test(a_fire_crosses_only_a_dense_forest),
        cmocka_unit_test(the_standard_models_run_as_under_ruby),
        cmocka_unit_test(exchange_keeps_the_total_and_makes_wealth_exponential),
        cmocka_unit_test(the_query_groups_its_table),
        cmocka_unit_test(no_example_has_a_warning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
