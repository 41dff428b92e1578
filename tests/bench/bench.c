#include "tests/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/version.h"

enum {
    TIMED_RUNS = 5,
    ENOUGH_SECONDS = 10
};

typedef struct Row {
    const char *name;
    void (*measure)(void);
} Row;

static GSList *rows;
static json_t *figures;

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

double bench_job_seconds(const json_t *spec)
{
    Daemon *daemon = shared_daemon();
    const double enough = clock_seconds() + ENOUGH_SECONDS;
    double seconds[1 + TIMED_RUNS];
    int run = 0;

    for (; run < 2 || (run <= TIMED_RUNS && clock_seconds() < enough); run++) {
        const char *text = dumped(changed(spec, "/seed", "%d", run + 1));
        const double start = clock_seconds();
        const json_t *job = expect(201, POST(daemon, text, "/v1/jobs?wait=300"));

        seconds[run] = clock_seconds() - start;
        if (!json_text_is(job, "state", "succeeded"))
            fail_test("the job is %s: %s", text_at(job, "/state"), dumped(at(job, "/error")));
    }
    return median_of(seconds + 1, (size_t)run - 1);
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
        printf("  (%s is left out, since it failed)\n%s", script, ran.err);
    return ran.status == 0 ? kept_json(json_loads(ran.out, 0, NULL)) : NULL;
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
    json_auto_t *report = json_pack("{s:s, s:O, s:{}}", "version", THRONG_VERSION, "device", device, "rows");

    printf("Throng %s on %s, %g compute units, driver %s\n", THRONG_VERSION, text_at(device, "/name"),
           number_at(device, "/compute_units"), text_at(device, "/driver"));
    for (const GSList *item = rows; item; item = item->next) {
        const Row *row = item->data;

        if (!is_chosen(row->name, argv + 2))
            continue;
        figures = json_object();
        json_object_set_new(at(report, "/rows"), row->name, figures);
        puts(row->name);
        row->measure();
    }
    return json_dump_file(report, argv[1], JSON_INDENT(2)) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
