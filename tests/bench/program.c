#include "base/clock.h"
#include "tests/bench/bench.h"
#include "tests/program/programs.h"

enum {
    FIXINGS = 64,
    PATHS = 1 << 21,
    RUBY_PATHS = 5000,
    NEW_PROGRAMS = 3
};

static json_t *asian(int paths, int fixings)
{
    json_t *spec =
        changed(program_from_file("asian.rb"), "/params/inputs",
                "{'spot': 100, 'strike': 98, 'rate': 0.03, 'paths': %d, 'volatilities': []}", paths);

    for (int i = 0; i < fixings; i++)
        json_array_append_new(at(spec, "/params/inputs/volatilities"), json_real(0.2));
    return spec;
}

/* The peer has draws of its own, so it must agree within both sides' sampling error. */
static void race_numba(const json_t *built_in)
{
    const json_t *peer = bench_python_peer("asian_numba.py", asian(PATHS, FIXINGS));

    if (!peer)
        return;
    assert_near(number_at(peer, "/price"), number_at(built_in, "/price"),
                6 * number_at(built_in, "/price_stderr"));
    bench_peer("Numba", ONE_CORE, number_at(peer, "/seconds"));
}

BENCH(asian_option, "program-asian")
{
    const json_t *basket =
        json_of("{'kind': 'basket', 'params': {'assets': [{'spot': 100, 'volatility': 0.2}],"
                " 'rate': 0.03, 'paths': %d, 'adjoint': 'none',"
                " 'instruments': [{'strike': 98, 'maturity': 1, 'fixings': %d}]}}",
                PATHS, FIXINGS);
    const json_t *built_in = at(run_job(shared_daemon(), basket), "/summary");
    const double seconds = bench_job_seconds(asian(PATHS, FIXINGS));

    assert_near(number_at(outputs_of(asian(PATHS, FIXINGS)), "/price"), number_at(built_in, "/price"),
                6 * number_at(built_in, "/price_stderr"));
    bench_contest("Asian option as a program", "2,097,152 paths, 64 steps", seconds);
    race_numba(built_in);
    bench_peer("Ruby", ONE_CORE, seconds_under_ruby(asian(RUBY_PATHS, FIXINGS)) * PATHS / RUBY_PATHS);
    bench_compare("over the same job as a basket", asian(PATHS, FIXINGS), basket);
    bench_report("a path-step", 1e9 * seconds / PATHS / FIXINGS, "ns");
    bench_compare("ten times the paths", asian(5 * PATHS, FIXINGS), asian(PATHS / 2, FIXINGS));
}

static void report_gradient(const char *figure, const json_t *spec)
{
    json_t *plain = kept_json(json_deep_copy(spec));

    json_object_del(at(plain, "/params"), "gradient");

    bench_report(text_of("%s, plain", figure), bench_job_seconds(plain), "s");
    bench_compare(text_of("%s, with its gradient", figure), spec, plain);
}

BENCH(gradients, "gradient")
{
    static const char request[] = "{'of': 'price', 'inputs': ['spot', 'strike', 'rate', 'volatilities']}";

    report_gradient("Asian, 67 inputs", changed(asian(PATHS, FIXINGS), "/params/gradient", request));
    report_gradient("Asian, 1,027 inputs",
                    changed(asian(PATHS / 16, 16 * FIXINGS), "/params/gradient", request));
    report_gradient("Heston, 9 inputs", example("program/heston"));
    report_gradient("autocallable, 9 inputs",
                    changed(example("program/autocallable"), "/params/inputs/paths", "4e6"));
}

static json_t *tiny_example(const char *name, const char *input, int size)
{
    return changed(example(text_of("program/%s", name)), text_of("/params/inputs/%s", input), "%d", size);
}

/* A section's text gets a factor that no run has had before, so that no cache holds the kernels. */
static void report_first_run(const char *name, json_t *spec, const char *text)
{
    const json_t *given = at(spec, "/params/source");
    const char *source =
        text_of("%s", json_is_string(given) ? json_string_value(given) : text_at(given, "/text"));
    double seconds[NEW_PROGRAMS];

    run_job(shared_daemon(), spec);
    for (int run = 0; run < NEW_PROGRAMS; run++) {
        g_autoptr(GString) novel = g_string_new(source);

        assert_int_equal(
            g_string_replace(novel, text, text_of("%.17g * %s", 1 + g_random_double() / 1e6, text), 1), 1);
        json_object_set_new(at(spec, "/params"), "source", json_string(novel->str));

        const double start = clock_seconds();
        assert_string_equal(text_at(await_end(shared_daemon(), submit(shared_daemon(), spec)), "/state"),
                            "succeeded");
        seconds[run] = clock_seconds() - start;
    }
    bench_report(text_of("a new %s, from POST to result", name), median_of(seconds, NEW_PROGRAMS), "s");
    bench_report(text_of("the same %s again", name), bench_job_seconds(spec), "s");
}

static const char trivial_section[] = "(0...2).psum { |turn| 0.5 * turn }";

/* About 1,500 lines of kernels. */
static json_t *random_gradient(void)
{
    json_t *spec = changed(random_program("smooth", 1), "/params/inputs",
                           "{'a': 0.7, 'b': -0.4, 'v': [0.3, 1.1, -0.6]}");

    json_object_set_new(at(spec, "/params"), "source",
                        json_sprintf("%s\n%s", text_at(spec, "/params/source"), trivial_section));
    return changed(spec, "/params/gradient", "{'of': 'value', 'inputs': ['a', 'b', 'v']}");
}

BENCH(compile_time, "program-compile")
{
    report_first_run("one-line section", program_job(trivial_section), "0.5 * turn");
    report_first_run("heston", tiny_example("heston", "paths", 100), "apart * randn");
    report_first_run("epidemic", tiny_example("epidemic", "people", 100), "rand < RECOVERY");
    report_first_run("flocking", tiny_example("flocking", "birds", 10), "NOISE * rand");
    report_first_run("traffic", tiny_example("traffic", "ticks", 1), "speed(crowds) * HOURS");
    report_first_run("random gradient", random_gradient(), "0.5 * turn");
}
