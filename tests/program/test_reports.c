/* What a program records and logs when a value is missing, or there is too much. */
#include "tests/program/programs.h"

TEST(nil_and_what_is_not_finite_are_blanks_and_only_the_second_warns)
{
    const json_t *spec = program_from_file("blanks.rb");
    const json_t *answers = answers_of(spec);

    assert_json_equal(at(answers, "/series/herds"),
                      json_of("{'oldest': [null, 0, 10], 'leader': [null, 'ada', 'ada'],"
                              " 'unknown': [true, false, false], 'even': [null, false, true],"
                              " 'never': [null, null, null], 'mean': [null, null, 5]}"));
    assert_json_equal(at(answers, "/series/halves/half"),
                      json_of("[null, null, 5, null, null, null, null, 1.5]"));
    assert_int_equal(json_array_size(at(answers, "/summary/warnings")), 2);
    assert_contains(text_at(answers, "/summary/warnings/0"), "`mean` of `herds`");
    assert_contains(text_at(answers, "/summary/warnings/1"), "row 7, where line 26 gave it -Infinity");
    assert_json_equal(answers, answers_under_ruby(spec));
}

TEST(a_lone_blank_is_a_row_of_the_csv)
{
    const json_t *job = run_job(shared_daemon(), program_job("record :s, n: nil\nrecord :s, n: 7"));

    assert_string_equal(GET(shared_daemon(), "/v1/jobs/%s/series/s?format=csv", text_at(job, "/job/id")).body,
                        "n\n\"\"\n7\n");
}

static const char *last_line_of(const char *id)
{
    return text_at(expect(200, GET(shared_daemon(), "/v1/jobs/%s/log?after=10000", id)), "/entries/0/text");
}

TEST(dropped_lines_are_counted_in_a_warning_and_in_the_log_even_of_a_failure)
{
    static const char source[] = "puts(Array.new(9_999, 0))\nputs([[1, 2], [3]], \"four\")\n";
    const json_t *outcome = run_job(shared_daemon(), program_job(source));
    const json_t *failed =
        assert_job_fails(shared_daemon(), program_job(text_of("%sraise \"no\"", source)), "no");

    assert_contains(text_at(outcome, "/summary/warnings/0"), "the last 3 were dropped");
    assert_string_equal(last_line_of(text_at(outcome, "/job/id")), text_at(outcome, "/summary/warnings/0"));
    assert_string_equal(last_line_of(text_at(failed, "/id")), text_at(outcome, "/summary/warnings/0"));
    assert_json_equal(answers_in(outcome), answers_under_ruby(program_job(source)));
    assert_json_equal(at(answers_of(program_job("puts(Array.new(10_000, 0))")), "/summary/warnings"),
                      json_of("[]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nil_and_what_is_not_finite_are_blanks_and_only_the_second_warns),
        cmocka_unit_test(a_lone_blank_is_a_row_of_the_csv),
        cmocka_unit_test(dropped_lines_are_counted_in_a_warning_and_in_the_log_even_of_a_failure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
