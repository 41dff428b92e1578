#include "tests/program/programs.h"

#include "base/clock.h"

json_t *program_job(const char *source)
{
    return kept_json(json_pack("{s:s, s:{s:s}}", "kind", "program", "params", "source", source));
}

json_t *program_job_with(const char *source, const char *inputs)
{
    return changed(program_job(source), "/params/inputs", "%s", inputs);
}

json_t *program_from_file(const char *name)
{
    return program_job(content_of("tests/program/sources", name));
}

json_t *random_program(const char *style, int seed)
{
    const Ran ran = run_program(LIST("ruby", "tests/program/generate.rb", style, text_of("%d", seed)), NULL);

    return changed(program_job(expect_exit(0, ran).out), "/seed", "%d", seed);
}

json_t *with_procedures(const json_t *spec)
{
    g_autoptr(GRegex) block =
        g_regex_new("\\.p(each|map|mean|sum|min|max)\\b.* do( \\|.*\\|)?$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GString) source =
        g_string_new("NEVER = input(:never, Integer, 0) == 1\ndef ballast0(n)\n n + 1\nend\n");
    json_t *copy = kept_json(json_deep_copy(spec));

    for (int level = 1; level <= 13; level++)
        g_string_append_printf(source, "def ballast%d(n)\n ballast%d(ballast%d(n))\nend\n", level, level - 1,
                               level - 1);
    g_string_append(source, kept(g_regex_replace(block, text_at(spec, "/params/source"), -1, 0,
                                                 "\\0\n ballast13(0) if NEVER", 0, NULL)));
    json_object_set_new(at(copy, "/params"), "source", json_string(source->str));
    return copy;
}

int seed_count(int usual)
{
    const char *wanted = g_getenv("THRONG_TEST_SEEDS");

    return wanted ? (int)g_ascii_strtoll(wanted, NULL, 10) : usual;
}

json_t *with_gradient(const json_t *spec, const char *output, const char *inputs)
{
    return changed(spec, "/params/gradient", "{'of': '%s', 'inputs': %s}", output, inputs);
}

json_t *summary_of(const json_t *spec)
{
    return at(run_job(shared_daemon(), spec), "/summary");
}

json_t *outputs_of(const json_t *spec)
{
    return at(run_job(shared_daemon(), spec), "/summary/outputs");
}

json_t *answers_in(const json_t *outcome)
{
    json_t *answers = kept_json(json_deep_copy(result_in(outcome)));

    json_object_del(at(answers, "/series"), "kernels");
    return answers;
}

json_t *answers_of(const json_t *spec)
{
    return answers_in(run_job(shared_daemon(), spec));
}

json_t *answers_under_ruby(const json_t *spec)
{
    const Ran ran = expect_exit(0, run_program(LIST("clients/ruby/run", spec_file(spec)), NULL));

    return result_in(kept_json(json_loads(ran.out, 0, NULL)));
}

double seconds_under_ruby(const json_t *spec)
{
    const double start = clock_seconds();

    answers_under_ruby(spec);
    return clock_seconds() - start;
}

json_t *with_switches(const json_t *spec, int off)
{
    return changed(spec, "/params/optimize", "{'layout': '%s', 'reorder': %s, 'fuse': %s}",
                   off & AOS ? "aos" : "soa", off & NO_REORDER ? "false" : "true",
                   off & NO_FUSE ? "false" : "true");
}
