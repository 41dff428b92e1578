/* Text outside the subset is refused at submission, with its line, its column, the cause and a remedy. */
#include <string.h>

#include "jobs/lib/compiler/syntax/tree.h"
#include "tests/program/programs.h"

/* A backquote in the source marks the place that must be blamed. */
typedef struct Refusal {
    const char *source;
    const char *cause;
    const char *remedy;
} Refusal;

#define BOX \
    "class Box\n  attr_accessor :n, :other\n  def initialize\n    @n = 0\n    @other = self\n  end\nend\n"

static const Refusal syntax_refusals[] = {
    {"x = `0x1F", "not a decimal number", "such as 12"},
    {"x = `99999999999999999999", "does not fit in 64 bits", "write a Float"},
    {"# é\nputs(\"é\"); x = 1 `− 2", "U+2212", "plain ASCII"},
    {"# one`\routput(:x, 1)", "a bare CR", "LF or CRLF"},
    {"puts(`\"open)", "no closing quote", "add one"},
    {"x = true `and false", "`and` is not supported", "write &&"},
    {"`if true\n  x = 1\n", "never closed", "add its `end`"},
    {"3.times `{\n", "never closed", "add its `}`"},
    {"x = 1\n`end", "nothing to belong to", "remove it"},
    {"x = [1].size `-1", "start of an argument", "a space after it"},
    {"x = 1 + [1].push `2", "cannot stand here", "arguments in parentheses"},
    {"def f(a = 1, `b)\nend", "follows one that has", "put those last"},
    {"x = 1`, 2", "one name takes one value", "in brackets"},
    {"class A\n  def `==(other) = true\nend", "cannot be defined", "give the method a name"},
    {"def f\n  `LIMIT = 1\nend", "set only once", "use a local"},
    {"`begin\nrescue\nend", "not supported", "test with `if`"},
};

static const Refusal name_refusals[] = {
    {"[1].`detect { true }", "no method called detect", "write find"},
    {"[5].`each_with_index.map { |v| v }", "gives an Enumerator", "with to_a"},
    {"x = { a: 1 }[:b] `== nil", "never equal to nil", "use nil?"},
    {"Math.`sinh(1)", "no method called sinh", "with Math.exp"},
    {"[1].`sort!", "no method called sort!", "see the language reference"},
    {"class A\n  include `Comparable\nend", "not a module of this program", "define it above"},
    {"`system(\"true\")", "no method called system", "define it"},
    {"`File.read(\"x\")", "neither defined by the program nor part of the subset", "do without it"},
    {"def speed\n  1\nend\n`spede", "no local or method called spede", "did you mean speed?"},
    {"x = 1\ndef f\n  `x\nend", "no local or method called x", "no outer locals"},
    {"1.times { y = 1 }\n`y", "no local or method called y", "ends with it"},
    {"def f\nend\ndef `f\nend", "defined already, at line 1", "rename"},
    {"def `rand\nend", "built in", "another name"},
    {"class `Time\nend", "Ruby has its own Time", "another name"},
    {"`f\ndef f\nend", "before its definition at line 2", "move the definition up"},
    {"def f(n)\n  `f(n - 1)\nend\nf(1)", "recursion is not supported", "use a loop"},
    {"def f(n)\nend\n`f(1, 2)", "takes 1 argument(s) (line 1), and is given 2", "one for each"},
    {"`record(:kernels, x: 1)", "Throng's own", "another name"},
};

static const Refusal type_refusals[] = {
    {"x = rand < 0.5 ? 1 : nil\n`output(:x, x)", "an Integer or nil (from line 1)", "only `record` takes"},
    {"x = (1..2).pmap { rand < 0.5 `? 1 : nil }", "an Integer or nil", "only an object may be nil"},
    {"total = 7\ntotal += 0.5 if rand < 0.5\ntotal `/ 2", "which Ruby would round down", "to_f"},
    {"total = 0\n[1, 0.5].each { |x| total += x }\ntotal `/ 2", "which Ruby would round down", "to_f"},
    {"`rand(0..[rand, 2].max)", "Ruby would draw an Integer", "to_f"},
    {"a = `input(:a, [Integer], [1])\na << 0.5", "elsewhere is given a Float", "from the start"},
    {"x = [1, `:a]", "is Integer (line 1) but is given a Symbol", "one type"},
    {"h = { `0.5 => 1 }", "Integers or Symbols", "number it"},
    {"{ a: 1 }.`each { |pair| pair }", "must be taken apart", "|key, value|"},
    {"x = 1 if `rand(2)", "always true", "x != 0"},
    {"[1]`[0.0]", "an index must be an Integer", "use to_i"},
    {"x = :a `== 1", "never equal", "one type"},
    {"x = 1 if rand < 0.5\nputs(`x)", "x may be unset", "on every path"},
    {"class A\n  def f\n    `@x\n  end\nend\nA.new.f", "@x of A may be unset", "set it in initialize"},
    {BOX "`output(:x, Box.new)", "is given an object", "map it"},
    {"a = []\na `<< a", "would hold itself", "use objects"},
    {"def half(x)\n  x `& 1\nend\ndef f\n  half(1.0)\nend\nf", "a Float has no method `&`",
     "(in half, called at line 5; in f, called at line 7)"},
};

static const Refusal section_refusals[] = {
    {"sum = 0\n(1..9).pmap { |i| `sum += i }", "would race to write it", "psum"},
    {"a = [0]\n(1..9).pmap { |i| a`[0] = i }", "is a race", "from pmap"},
    {BOX "[Box.new].peach { |b| b.other.`n = 1 }", "write to @n inside peach is a race", "update itself"},
    {BOX "[Box.new].peach { |b| b = b.other; b.`n = 1 }", "is a race", "update itself"},
    {BOX "[Box.new].pmap { |b| b.`n = 1 }", "only peach may write", "update itself"},
    {BOX "[Box.new].peach { |b| b.`n = [1] }", "cannot be stored in @n", "a field for each"},
    {BOX "[Box.new].peach { |b| b.other = Box.`new }", "cannot be made inside peach", "in pmap"},
    {BOX "(1..9).pmap { b = nil; 2.times { b = Box.`new }; b }", "in a loop", "after the loop"},
    {"h = Hash.new(0)\n(1..9).pmap { |i| h`[i] += 1 }", "is a race", "ptally"},
    {BOX "b = [Box.new]\nb.pclaim { |x| x.`n = 1; x }", "is a race", "pclaim"},
    {"(1..9).`pclaim { nil }", "claimants are objects", "make a class"},
    {"(1..9).`pspace(9, 9, 1, :ring) { |i| [i, i] }", ":torus or :box", "one of those"},
    {"(1..9).`pgrid(9, 9, :box) { |i| [i, 0.5] }", "must be an Integer", "floor"},
    {"(1..9).pmap { (1..9).`psum }", "belongs in sequential code", "before or after"},
    {"(1..9).pmap { |i| `puts(i) }", "belongs in sequential code", "before or after"},
    {"(1..9).psum { `rand }", "takes no random numbers", "draw in pmap"},
    {"(1..9).pmap { `break }", "cannot leave pmap", "write `next`"},
    {"(1..9).`pmap { |i| [i] }", "may give only a number", "one call for each"},
    {"(1..9).`peach { }", "peach updates objects", "use pmap"},
    {"(1..9).`pmean { |i| i }", "must be a Float", "to_f"},
};

/* What a Ruby programmer writes without thinking. */
static const Refusal habit_refusals[] = {
    {"`=begin\nnotes\n=end", "=begin comments", "# before each line"},
    {"beginning = 1\nx=beginning + `\\\n 2", "cannot join lines", "end the line with an operator"},
    {"`$count = 1", "no global variables", "a constant"},
    {"x = (1..5).size * `.5", "a digit before its point", "0.5"},
    {"class A\n  `private\nend", "`private` is not supported", "remove it"},
    {"if true\n`elif false\nend", "is not Ruby", "write elsif"},
    {"raise `ArgumentError, \"bad\"", "no classes of errors", "raise \"what went wrong\""},
    {"`rand(2.5)", "must be an Integer", "x * rand"},
    {"`sqrt(2.0)", "no local or method called sqrt", "`Math.`"},
    {"`max(1, 2)", "no local or method called max", "[a, b].max"},
    {"1.`to_s", "no method called to_s", "puts takes values"},
    {"best = nil\n[1].each { |x| best = x if best.nil? || x `> best }", "is given an Integer or nil",
     "start from a number"},
    {"class A\n  def initialize\n    @age = 1\n  end\nend\nA.new.`age", "only the field @age",
     "attr_reader :age"},
    {"`output(:x, (1..9).pmean { rand })", "is given an object", ".mean or .stderr"},
    {"class A\n  attr_reader :a\n  def initialize\n    @a = [0]\n  end\nend\n[A.new].peach { |x| x.a`[0] = 1 "
     "}",
     "even if a field holds the array", "a field for each number"},
};

static void assert_refusal(const Refusal *refusal)
{
    g_auto(GStrv) halves = g_strsplit(refusal->source, "`", 2);
    g_auto(GStrv) lines = g_strsplit(text_of("%s^", halves[0]), "\n", 0);
    const guint line = g_strv_length(lines);
    const json_t *fault = assert_refused(shared_daemon(), program_job(text_of("%s%s", halves[0], halves[1])),
                                         "/params/source", refusal->cause);

    if (number_at(fault, "/line") != line ||
        number_at(fault, "/column") != g_utf8_strlen(lines[line - 1], -1))
        fail_test("%s is blamed at the wrong place: %s", refusal->source, dumped(fault));
    assert_contains(text_at(fault, "/detail"), refusal->remedy);
}

#define ASSERT_REFUSALS(refusals)                       \
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) \
    assert_refusal(&(refusals)[i])

TEST(syntax_outside_the_subset_is_refused)
{
    ASSERT_REFUSALS(syntax_refusals);
}

TEST(unknown_and_misused_names_are_refused)
{
    ASSERT_REFUSALS(name_refusals);
}

TEST(mixed_types_and_unset_values_are_refused)
{
    ASSERT_REFUSALS(type_refusals);
}

TEST(races_and_what_a_device_cannot_do_are_refused)
{
    ASSERT_REFUSALS(section_refusals);
}

TEST(habits_from_the_rest_of_ruby_are_told_what_serves_here)
{
    ASSERT_REFUSALS(habit_refusals);
}

TEST(one_submission_reports_all_its_refusals)
{
    const json_t *spec =
        program_job("a = 1 and 2\ndef f(x)\n  x.to_s\n  [x][0.5]\nend\nf(1)\nb = a + 1 <=> 2\n:a + b\n");
    const json_t *faults = at(expect(422, POST(shared_daemon(), dumped(spec), "/v1/jobs")), "/errors");
    const int lines[] = {1, 7, 3, 4, 8};

    assert_int_equal(json_array_size(faults), G_N_ELEMENTS(lines));
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_int_equal(number_at(json_array_get(faults, i), "/line"), lines[i]);
}

static void assert_source_refused(const char *source, const char *words)
{
    assert_refused(shared_daemon(), program_job(source), "/params/source", words);
}

TEST(text_past_a_limit_is_refused)
{
    g_autoptr(GString) doubling = g_string_new("def f0(x)\n  x + 1\nend\n");

    for (int i = 1; i <= 40; i++)
        g_string_append_printf(doubling, "def f%d(x)\n  f%d(f%d(x))\nend\n", i, i - 1, i - 1);
    assert_source_refused(text_of("%s(1..9).pmap { |i| f40(i) }", doubling->str), "more than 1000000 steps");
    assert_source_refused(text_of("%sf40(1)", doubling->str), "more than 500000 nodes");
    assert_source_refused(kept(g_strnfill(100000, '(')), "limited to 100 levels");
    assert_source_refused(kept(g_strnfill((256 << 10) + 1, ' ')), "over 256 KiB");
}

/* Drops, repeats or moves a few pieces of a short run of the lines. */
static char *mutated(char **lines, GRand *random)
{
    const int first = g_rand_int_range(random, 0, (int)g_strv_length(lines) - 1);
    g_auto(GStrv) pieces =
        g_regex_split_simple("(\\W)", text_of("%s\n%s", lines[first], lines[first + 1]), 0, 0);
    const int count = (int)g_strv_length(pieces);

    for (int changes = g_rand_int_range(random, 1, 4); changes > 0 && count > 0; changes--) {
        char **piece = &pieces[g_rand_int_range(random, 0, count)];
        char *other = g_strdup(pieces[g_rand_int_range(random, 0, count)]);

        g_free(*piece);
        *piece = other;
    }
    return g_strjoinv("", pieces);
}

TEST(ruby_parses_whatever_the_parser_accepts)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) lines = g_strsplit(text_of("%s%s%s", content_of("tests/program/sources", "tour.rb"),
                                             content_of("tests/program/sources", "everyday.rb"),
                                             text_at(random_program("parallel", 1), "/params/source")),
                                     "\n", 0);
    json_t *accepted = kept_json(json_array());

    for (int i = 0; i < 5000 * seed_count(4); i++) {
        g_autofree char *source = mutated(lines, random);
        g_autoptr(GPtrArray) pool = pool_new();
        g_auto(Error) err = {0};

        if (parse_program(source, pool, &err) && error_count(&err) == 0)
            json_array_append_new(accepted, json_string(source));
    }
    assert_true(json_array_size(accepted) > 1000);
    expect_exit(0, run_program(LIST("ruby", "-W0", "tests/program/parse_all.rb", spec_file(accepted)), NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_outside_the_subset_is_refused),
        cmocka_unit_test(unknown_and_misused_names_are_refused),
        cmocka_unit_test(mixed_types_and_unset_values_are_refused),
        cmocka_unit_test(races_and_what_a_device_cannot_do_are_refused),
        cmocka_unit_test(habits_from_the_rest_of_ruby_are_told_what_serves_here),
        cmocka_unit_test(one_submission_reports_all_its_refusals),
        cmocka_unit_test(text_past_a_limit_is_refused),
        cmocka_unit_test(ruby_parses_whatever_the_parser_accepts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
