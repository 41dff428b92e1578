#include "tests/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/version.h"

enum {
    TIMED_RUNS = 5,
    LEAST_TURNS = 3,
    MOST_TURNS = 9,
    ENOUGH_SECONDS = 3
};

static const double LONGEST_BASE_TURN = 0.5; /* seconds */

typedef struct Row {
    const char *name;
    void (*measure)(void);
} Row;

static GSList *rows;
static json_t *figures;
static json_t *contests;

static int by_name(const void *a, const void *b)
{
    return g_strcmp0(((const Row *)a)->name, ((const Row *)b)->name);
}

void bench_add(const char *name, void (*measure)(void))
{
    const Row row = {name, measure};

    rows = g_slist_insert_sorted(rows, g_memdup2(&row, sizeof row), by_name);
}

void bench_report(const char *figure, double value, const char *unit)
{
    printf("  %-52s %10.4g %s\n", figure, value, unit);
    fflush(stdout);
    json_object_set_new(figures, figure,
                        json_pack("{s:o, s:s}", "value", json_real_or_null(value), "unit", unit));
}

void bench_contest(const char *work, const char *size, double seconds)
{
    bench_report(text_of("%s: %s", work, size), seconds, "s");
    json_array_append_new(contests, json_pack("{s:s, s:s, s:f, s:[]}", "work", work, "size", size, "seconds",
                                              seconds, "peers"));
}

void bench_peer(const char *peer, PeerCores cores, double seconds)
{
    printf("    in %-47s %10.4g s%s\n", peer, seconds, cores != EVERY_CORE ? ", on one core" : "");
    json_array_append_new(at(contests, "/%zu/peers", json_array_size(contests) - 1),
                          json_pack("{s:s, s:b, s:b, s:f}", "name", peer, "one_core", cores != EVERY_CORE,
                                    "could_scale", cores == ONE_CORE, "seconds", seconds));
}

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;

    return (left > right) - (left < right);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double run_seconds(const json_t *spec, int seed)
{
    Daemon *daemon = shared_daemon();
    const char *text = dumped(changed(spec, "/seed", "%d", seed));
    const double start = clock_seconds();
    const json_t *job = expect(201, POST(daemon, text, "/v1/jobs?wait=300"));
    const double seconds = clock_seconds() - start;

    if (!json_text_is(job, "state", "succeeded"))
        fail_test("the job is %s: %s", text_at(job, "/state"), dumped(at(job, "/error")));
    return seconds;
}

double bench_job_seconds(const json_t *spec)
{
    const double enough = clock_seconds() + ENOUGH_SECONDS;
    double seconds[1 + TIMED_RUNS];
    int run = 0;

    for (; run < 2 || (run <= TIMED_RUNS && clock_seconds() < enough); run++)
        seconds[run] = run_seconds(spec, run + 1);
    return median_of(seconds + 1, (size_t)run - 1);
}

/* The mean of as many runs as last about `span` seconds. */
static double mean_seconds(const json_t *spec, int *seed, double span)
{
    double total = 0;
    int runs = 0;

    for (; runs == 0 || total + total / runs / 2 < span; runs++)
        total += run_seconds(spec, ++*seed);
    return total / runs;
}

void bench_compare(const char *figure, const json_t *spec, const json_t *base)
{
    double ratios[MOST_TURNS];
    size_t turns = 0;
    int seed = 1;

    /* `spec` needs no run to warm up, since the median leaves out a turn that builds kernels. */
    run_seconds(base, seed);

    const double enough = clock_seconds() + ENOUGH_SECONDS;
    for (; turns < LEAST_TURNS || (turns < MOST_TURNS && clock_seconds() < enough); turns++) {
        const double seconds = run_seconds(spec, ++seed);

        ratios[turns] = seconds / mean_seconds(base, &seed, MIN(seconds, LONGEST_BASE_TURN));
    }
    bench_report(figure, median_of(ratios, turns), "times");
}

json_t *bench_python_peer(const char *script, const json_t *spec)
{
    const char *python = g_getenv("PEER_PYTHON");

    if (!python) {
        printf("  (%s is left out: PEER_PYTHON is not set)\n", script);
        return NULL;
    }

    const char *path = write_file(scratch_folder(), "spec.json", dumped(spec));
    const Ran ran = run_program(LIST(python, text_of("tests/bench/peers/%s", script), path), NULL);
    if (ran.status != 0)
        fail_test("%s failed:\n%s", script, ran.err);
    return kept_json(json_loads(ran.out, 0, NULL));
}

static bool is_chosen(const char *name, char **choices)
{
    for (char **choice = choices; *choice; choice++) {
        if (g_str_has_prefix(name, *choice))
            return true;
    }
    return !*choices;
}

/* bench OUT.json [ROW...] */
int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;

    const json_t *device = at(expect(200, GET(shared_daemon(), "/v1/devices")), "/devices/0");
    json_auto_t *report =
        json_pack("{s:s, s:O, s:{}, s:[]}", "version", THRONG_VERSION, "device", device, "rows", "contests");

    contests = at(report, "/contests");
    printf("Throng %s on %s, %g compute units, driver %s\n", THRONG_VERSION, text_at(device, "/name"),
           number_at(device, "/compute_units"), text_at(device, "/driver"));
    for (const GSList *item = rows; item; item = item->next) {
        const Row *row = item->data;

        if (!is_chosen(row->name, argv + 2))
            continue;
        figures = json_object();
        json_object_set_new(at(report, "/rows"), row->name, figures);
        puts(row->name);

        const double start = clock_seconds();
        row->measure();
        printf("  (the row took %.0f s)\n", clock_seconds() - start);
    }
    return json_dump_file(report, argv[1], JSON_INDENT(2)) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
