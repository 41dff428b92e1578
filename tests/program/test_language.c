/* The language means what Ruby means, on the host and on the device. */
#include "tests/program/programs.h"

/* `one` is 1, but the compiler cannot know it, and so folds nothing. */
typedef struct Fact {
    const char *expression;
    const char *value;
} Fact;

static const Fact integer_facts[] = {
    {"-7 * one / 2", "-4"},
    {"7 * one / -2", "-4"},
    {"-7 * one % 3", "2"},
    {"7 * one % -3", "-2"},
    {"-2**(one + 1)", "-4"},
    {"2**3**(one + 1)", "512"},
    {"(-3 * one)**39", "-4052555153018976267"},
    {"(9_223_372_036_854_775_806 + one) / 10", "922337203685477580"},
    {"(-9_007_199_254_740_993 * one) % 1000", "7"},
    {"(-2**62 * one - 2**62) % (2**62 - 1 + 2**62)", "9223372036854775806"},
    {"(2**62 - one + 2**62) % (-2**62 - 2**62)", "-1"},
    {"(-2**62 * one - 2**62) % -1 + -one % (-2**62 - 2**62)", "-1"},
    {"[one > 0 ? 10**18 + 128 : 0.5, -2**62 * one - 2**62, 1 - 2**53 * one].count { |x| x.abs > 10**18 }",
     "2"},
    {"one + 2 * 3 << 1 & 12 | 1", "13"},
    {"-one << 63", "-9223372036854775808"},
    {"-5 * one >> 70", "-1"},
    {"6 * one ^ 3", "5"},
    {"(2.5 * one).round + 10 * (-2.5 * one).round", "-27"},
    {"(0.49999999999999994 * one).round", "0"},
    {"(-1.5 * one).floor * 100 + (-1.5 * one).ceil * 10 + (-1.5 * one).to_i", "-211"},
    {"(-4 * one).abs.clamp(5, 9)", "5"},
    {"[10, 20, 30][-one]", "30"},
    {"(one..4).sum + (one...4).size * 100 + (5..one).size", "310"},
    {"[3, -3, 2, -2].min_by { |x| x.abs * one }", "2"},
    {"(one..9).count(&:even?)", "4"},
    {"[20, one, 3].inject(:-) * 100 + [one, 6, 4].reduce(:|)", "1607"},
    {"9_007_199_254_740_993 * one > 9_007_199_254_740_992.0 ? 1 : 0", "1"},
    {"one == 1.0 && !(0.0 / (one - 1) < 1) ? 1 : 0", "1"},
    {"one == 1 || 1 / (one - 1) == 0 ? 1 : 0", "1"},
    {"case one + 1 when 0, 1 then 10 when 2.0 then 20 else 30 end", "20"},
    {"(a = one) + (a = 5) * a", "26"},
};

static const Fact float_facts[] = {
    {"-7.5 * one % 2", "0.5"},
    {"7.5 * one % -2", "-0.5"},
    {"1e9 * one % 7", "6"},
    {"(0.1 * one + 0.2 - 0.3) * 2**54", "1"},
    {"((1 + one * 2.0**-30) * (1 - one * 2.0**-30) - 1) * 1e30", "0"}, /* not so if it were fused */
    {"((1..10).sum { 0.1 * one } - 1) * 1e30", "0"},
    {"[1e100, 1.0 * one, -1e100, 0.25].sum", "1.25"},
    {"1 / [1.0, Float::INFINITY * one, 1.0].sum", "0"},
    {"7 / (2.0 * one)", "3.5"},
    {"[1.0 / (one - 1), 2e300].min", "2e300"},
    {"(-2.0 * one)**3", "-8"},
    {"(9.0 * one)**-0.5", "0.3333333333333333"},
    {"Math.sqrt(2 * one)", "1.4142135623730951"},
    {"Math.exp(one)", "2.718281828459045"},
    {"Math.log(10 * one)", "2.302585092994046"},
    {"Math.sin(Math::PI / 6 * one)", "0.5"},
    {"Math.cos(Math::PI / 3 * one)", "0.5"},
    {"Math.sin(1e22 * one)", "-0.8522008497671888"},
    {"Math.tanh(Math.log(3 * one))", "0.8"},
    {"Math.atan2(one, -one)", "2.356194490192345"},
    {"Math.atan2(-[0, -0.5 * one].max, -1)", "3.141592653589793"}, /* the Integer 0 has no sign */
    {"Math.atan2([0, -0.5 * one].max * -2, -1)", "3.141592653589793"},
    {"Math.atan2(-(0.0 * one), -1)", "-3.141592653589793"},
    {"Math.erf(one)", "0.8427007929497149"},
    {"Math.erfc(2 * one)", "0.004677734981047266"},
    {"Math.exp(-Float::INFINITY * one)", "0"},
};

static void assert_facts(const Fact *facts, size_t count, double tolerance)
{
    g_autoptr(GString) source = g_string_new("def fact(k, one)\n  case k\n");
    json_t *values = kept_json(json_array());

    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(source, "  when %zu then %s\n", i, facts[i].expression);
        json_array_append(values, json_of("%s", facts[i].value));
    }
    g_string_append_printf(source,
                           "  else raise \"no such fact\"\n  end\nend\nONES = Array.new(%zu, 1)\n"
                           "output(:host, (0...ONES.size).map { |k| fact(k, ONES[k]) })\n"
                           "output(:device, (0...ONES.size).pmap { |k| fact(k, ONES[k]) })\n",
                           count);

    const json_t *outputs = outputs_of(program_job(source->str));
    const json_t *ruby = at(answers_under_ruby(program_job(source->str)), "/summary/outputs/host");
    assert_json_near(ruby, values, tolerance);
    assert_json_near(at(outputs, "/host"), values, tolerance);
    assert_json_near(at(outputs, "/device"), values, tolerance);
    if (tolerance == 0) /* Past 2^53, doubles cannot tell Integers apart. */
        assert_true(json_equal(at(outputs, "/host"), values) && json_equal(at(outputs, "/device"), values));
}

TEST(integers_are_rubys)
{
    assert_facts(integer_facts, G_N_ELEMENTS(integer_facts), 0);
}

TEST(floats_are_rubys)
{
    assert_facts(float_facts, G_N_ELEMENTS(float_facts), 1e-15);
}

TEST(classes_scopes_and_control_flow_are_rubys)
{
    const json_t *spec = program_from_file("tour.rb");
    const json_t *answers = answers_of(spec);

    assert_json_equal(answers, answers_under_ruby(spec));
    assert_json_equal(at(answers, "/summary/outputs/areas"), json_of("[6, 16, 32]"));
    assert_json_equal(at(answers, "/summary/outputs/collatz"), json_of("111"));
}

TEST(the_first_draws_of_seed_1_are_the_documented_ones)
{
    const json_t *outputs = outputs_of(program_job("output(:draws, Array.new(3) { rand(1000) })"));

    assert_json_equal(at(outputs, "/draws"), json_of("[890, 894, 585]"));
}

/* Random123's known answer for a counter and a key of zeros. */
TEST(seed_0_gives_philoxs_published_words)
{
    const json_t *spec = program_job("output(:words, Array.new(4) { (rand * 4294967296).floor })");

    assert_json_equal(at(outputs_of(changed(spec, "/seed", "0")), "/words"),
                      json_of("[%u, %u, %u, %u]", 0x6627E8D5U, 0xE169C58DU, 0xBC57AC4CU, 0x9B00DBD8U));
}

TEST(f32_rounds_every_float_on_the_host_and_on_the_device)
{
    const json_t *spec = program_job("def third(i)\n  (i + 0.1) / 3\nend\n"
                                     "output(:host, (0..2).map { |i| third(i) })\n"
                                     "output(:device, (0..2).pmap { |i| third(i) })");
    const json_t *outputs = outputs_of(changed(spec, "/precision", "'f32'"));

    for (int i = 0; i < 3; i++) {
        assert_near(number_at(outputs, "/host/%d", i), ((float)i + 0.1F) / 3, 0);
        assert_near(number_at(outputs, "/device/%d", i), ((float)i + 0.1F) / 3, 0);
    }
}

TEST(in_f32_a_widened_integer_still_equals_itself)
{
    const json_t *spec = program_job("FAR = 999_999_999\nways = Array.new(3, FAR)\nways[0] = 0.5\n"
                                     "output :unreached, ways.count { |way| way == FAR }\n"
                                     "output :reached, ways.count { |way| way < FAR }");

    assert_json_equal(outputs_of(changed(spec, "/precision", "'f32'")),
                      json_of("{'unreached': 2, 'reached': 1}"));
}

/* 6 GiB of arrays pass through a heap of 4 GiB, while a chain of objects is kept throughout. */
TEST(garbage_is_collected_and_what_is_reachable_is_kept)
{
    assert_json_equal(outputs_of(program_from_file("garbage.rb")), json_of("{'sum': %d}", 767 * 768 / 2));
}

TEST(a_method_may_end_in_a_loop_that_only_return_leaves)
{
    const json_t *spec = program_job("def small\n"
                                     "  while true\n"
                                     "    x = rand\n"
                                     "    return x if x < 0.2\n"
                                     "  end\n"
                                     "end\n"
                                     "output(:one, small)\n"
                                     "output(:many, (1..20).pmap { small })");

    assert_json_equal(answers_of(spec), answers_under_ruby(spec));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_rubys),
        cmocka_unit_test(floats_are_rubys),
        cmocka_unit_test(classes_scopes_and_control_flow_are_rubys),
        cmocka_unit_test(the_first_draws_of_seed_1_are_the_documented_ones),
        cmocka_unit_test(seed_0_gives_philoxs_published_words),
        cmocka_unit_test(f32_rounds_every_float_on_the_host_and_on_the_device),
        cmocka_unit_test(in_f32_a_widened_integer_still_equals_itself),
        cmocka_unit_test(garbage_is_collected_and_what_is_reachable_is_kept),
        cmocka_unit_test(a_method_may_end_in_a_loop_that_only_return_leaves),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
