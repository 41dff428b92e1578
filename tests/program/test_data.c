/* A program's source, inputs and tables, as people give them. */
#include <string.h>

#include "tests/program/programs.h"

static json_t *reader_of_inputs(const char *inputs)
{
    return program_job_with("output(:count, input(:count, Integer))\n"
                            "output(:half, input(:rate, Float, 3) / 2)\n"
                            "output(:is_dry, input(:sky, Symbol, :wet) == :dry)\n"
                            "output(:grid, input(:grid, [[Float]], [[1]]))",
                            inputs);
}

TEST(inputs_take_their_declared_types_and_defaults)
{
    assert_json_equal(outputs_of(reader_of_inputs("{'count': 1e3}")),
                      json_of("{'count': 1000, 'half': 1.5, 'is_dry': false, 'grid': [[1]]}"));
    assert_json_equal(
        outputs_of(reader_of_inputs("{'count': -2, 'rate': 7, 'sky': 'dry', 'grid': [[], [2, 0.5]]}")),
        json_of("{'count': -2, 'half': 3.5, 'is_dry': true, 'grid': [[], [2, 0.5]]}"));
}

TEST(an_input_that_is_missing_mistyped_or_unused_is_refused_at_its_pointer)
{
    Daemon *daemon = shared_daemon();

    assert_refused(daemon, reader_of_inputs("{}"), "/params/inputs/count", "is missing; line 1");
    assert_refused(daemon, reader_of_inputs("{'count': 1.5}"), "/params/inputs/count", "a whole number");
    assert_refused(daemon, reader_of_inputs("{'count': 1, 'sky': 1}"), "/params/inputs/sky", "a string");
    assert_refused(daemon, reader_of_inputs("{'count': 1, 'grid': [[1], [2, 'x']]}"),
                   "/params/inputs/grid/1/1", "a number");
    assert_refused(daemon, reader_of_inputs("{'count': 1, 'rat': 1}"), "/params/inputs/rat", "never named");
}

static json_t *reader_of_table(const char *content)
{
    const json_t *spec = program_job("rows = table(:stock, item: Symbol, units: Integer, price: Float)\n"
                                     "record(:worth, item: rows.map(&:item),\n"
                                     "               worth: rows.map { |row| row.units * row.price })");

    return changed(spec, "/params/tables", "{'stock': %s}",
                   dumped(upload(shared_daemon(), content, strlen(content))));
}

TEST(a_table_saved_by_a_spreadsheet_reads_like_a_clean_one)
{
    const json_t *expected = json_of("{'item': ['crème brûlée', '=nut'], 'worth': [1800, 0.75]}");
    const char *const files[] = {
        "item,units,price\ncrème brûlée,1200,1.5\n=nut,3,0.25\n",
        "\xEF\xBB\xBFStock list\r\n\r\nPrice;Note;Item;Units\r\n1,5;x;crème "
        "brûlée;1200\r\n;;;\r\n0,25;;=nut;3\r\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_json_equal(at(answers_of(reader_of_table(files[i])), "/series/worth"), expected);
}

TEST(a_bad_or_missing_table_is_refused)
{
    Daemon *daemon = shared_daemon();
    const json_t *spec = reader_of_table("item,units,price\nnut,3,1\nbolt,2.5,1\n");

    assert_near(number_at(assert_refused(daemon, spec, "/params/tables/stock", "2.5"), "/row"), 3, 0);
    assert_refused(daemon, reader_of_table("item,units\nnut,3\n"), "/params/tables/stock", "price");
    assert_refused(daemon, changed(spec, "/params/tables", "{}"), "/params/tables/stock", "is missing");
    assert_refused(daemon, changed(spec, "/params/tables/other", "[]"), "/params/tables/other",
                   "never named");
}

static json_t *uploaded_source(const char *bytes, size_t size)
{
    return changed(program_job(""), "/params/source", "%s", dumped(upload(shared_daemon(), bytes, size)));
}

TEST(a_source_saved_on_windows_runs)
{
    const char *source = "\xEF\xBB\xBF# naïve\r\nx = [1,\r\n\t2]\r\n  .sum # three\r\noutput(:x, x)\r\n";
    size_t size = 0;
    const char *utf16 = kept(g_convert(source, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL));

    assert_json_equal(outputs_of(uploaded_source(source, strlen(source))), json_of("{'x': 3}"));
    assert_json_equal(outputs_of(uploaded_source(utf16, size)), json_of("{'x': 3}"));
    assert_refused(shared_daemon(), uploaded_source("\n# na\xEFve", 8), "/params/source",
                   "line 2, column 5: the source is not UTF-8");
}

TEST(a_users_text_never_reaches_a_kernel)
{
    const json_t *spec =
        program_job("output(:x, (1..2).pmap { |kernel| raise \"*/ secret\" if kernel > 2; :hidden })");
    const json_t *outcome = run_job(shared_daemon(), spec);

    assert_json_equal(at(outcome, "/summary/outputs/x"), json_of("['hidden', 'hidden']"));
    assert_null(strstr(text_at(outcome, "/series/kernels/source/0"), "secret"));
    assert_null(strstr(text_at(outcome, "/series/kernels/source/0"), "hidden"));
}

TEST(throng_run_shows_what_puts_gave_even_when_the_job_fails)
{
    const char *path =
        spec_file(program_job("progress(:print, 1, 0.5)\nputs(\"rate\", 0.25)\nraise \"enough\""));

    assert_string_equal(expect_exit(1, RUN_THRONG("run", path)).out, "rate\n0.25\n");

    const Ran as_json = expect_exit(0, RUN_THRONG("run", spec_file(program_job("puts(7)")), "--json"));
    assert_string_equal(as_json.err, "7\n");
    assert_non_null(kept_json(json_loads(as_json.out, 0, NULL)));
}

TEST(ruby_reads_an_untidy_table_alike_and_lets_a_program_use_its_names)
{
    const json_t *spec =
        changed(program_job("def dup(x)\n  2 * x\nend\n"
                            "rows = table(:t, unit_count: Integer, tap: Symbol).shuffle\n"
                            "record(:s, twice: rows.map { |r| dup(r.unit_count) }, tap: rows.map(&:tap))"),
                "/params/tables", "{'t': {'text': 'Unit Count, Tap\\n1.0, hot\\n,\\n010,cold \\n'}}");

    assert_json_equal(answers_under_ruby(spec), answers_of(spec));
}

TEST(ruby_shows_what_puts_gave_when_the_program_fails)
{
    const json_t *spec = program_job("(5..9).pmap { |i| puts(i); 1 / (6 - i) }");

    assert_contains(expect_exit(1, run_program(LIST("clients/ruby/run", spec_file(spec)), NULL)).err,
                    "5\n6\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_take_their_declared_types_and_defaults),
        cmocka_unit_test(an_input_that_is_missing_mistyped_or_unused_is_refused_at_its_pointer),
        cmocka_unit_test(a_table_saved_by_a_spreadsheet_reads_like_a_clean_one),
        cmocka_unit_test(a_bad_or_missing_table_is_refused),
        cmocka_unit_test(a_source_saved_on_windows_runs),
        cmocka_unit_test(a_users_text_never_reaches_a_kernel),
        cmocka_unit_test(throng_run_shows_what_puts_gave_even_when_the_job_fails),
        cmocka_unit_test(ruby_reads_an_untidy_table_alike_and_lets_a_program_use_its_names),
        cmocka_unit_test(ruby_shows_what_puts_gave_when_the_program_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
