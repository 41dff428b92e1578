/* Agent models: traffic, what each switch is worth, and the memory of a million agents. */
#include <signal.h>

#include "base/clock.h"
#include "tests/bench/bench.h"
#include "tests/models/traffic_oracle.h"
#include "tests/program/programs.h"

static const double AGENTS = 4096 + 16384;

/* 528 streets. */
static json_t *town(int ticks)
{
    return changed(changed(traffic_on_grid(12), "/params/ticks", "%d", ticks), "/params/record_every", "500");
}

static json_t *congested_town(int ticks)
{
    return changed(town(ticks), "/params/congestion", "{}");
}

static void report_steps(const char *figure, const json_t *spec)
{
    const json_t *sample = run_job(shared_daemon(), changed(spec, "/params/ticks", "1000"));
    const double start = clock_seconds();
    const json_t *plain = traffic_oracle(at(sample, "/job/spec"));
    const double plain_seconds = clock_seconds() - start;

    assert_json_equal(at(sample, "/summary/crossings"), at(plain, "/summary/crossings"));
    bench_report(figure, 1e9 * bench_job_seconds(spec) / AGENTS / number_at(spec, "/params/ticks"), "ns");
    bench_report(text_of("%s in plain C, one core", figure), 1e9 * plain_seconds / AGENTS / 1000, "ns");
}

BENCH(steps, "traffic-steps")
{
    const json_t *for_ruby = changed(example("program/traffic"), "/params/inputs/ticks", "100");

    report_steps("an agent-step", town(10000));
    report_steps("a congested agent-step", congested_town(2000));
    bench_report("an agent-step under Ruby and the shim, one core",
                 1e9 * seconds_under_ruby(for_ruby) / 2000 / 100, "ns");
    bench_compare("ten times the ticks", town(20000), town(2000));
}

static void report_switches(const char *model, const json_t *spec)
{
    const double seconds = bench_job_seconds(spec);

    bench_report(model, seconds, "s");
    bench_compare(text_of("%s, with layout aos", model), with_switches(spec, AOS), spec);
    bench_compare(text_of("%s, without reorder", model), with_switches(spec, NO_REORDER), spec);
    bench_compare(text_of("%s, without fuse", model), with_switches(spec, NO_FUSE), spec);
}

BENCH(switches, "traffic-switches")
{
    report_switches("free flow", town(4000));
    report_switches("congestion", congested_town(1500));
}

/* On a CPU the device's buffers are the worker's own memory, so its peak counts both, and the driver too. */
static void report_million(const char *model, const json_t *spec)
{
    Daemon *daemon = daemon_start(NULL, NULL);

    run_job(daemon, spec);

    const json_t *outcome = run_job(daemon, spec);
    const double worker = number_at(expect(200, GET(daemon, "/v1/devices")), "/devices/0/worker_pid");

    bench_report(model, number_at(outcome, "/job/stats/run_seconds"), "s");
    bench_report(text_of("%s, the worker's peak", model), process_mebibytes((GPid)worker, "VmHWM"), "MiB");
    daemon_stop(daemon, SIGTERM);
}

BENCH(million, "program-million")
{
    const json_t *wealth = changed(example("program/wealth"), "/params/inputs/rounds", "20");

    report_million("traffic, 1,000 ticks",
                   changed(changed(town(1000), "/params/cars", "2e5"), "/params/pedestrians", "8e5"));
    report_million("epidemic, to its end",
                   changed(example("program/epidemic"), "/params/inputs/people", "1e6"));
    report_million("flocking, 20 ticks",
                   changed(example("program/flocking"), "/params/inputs",
                           "{'birds': 1e6, 'side': 707, 'speed': 0.5, 'noise': 1, 'ticks': 20}"));
    report_million("wealth, 20 rounds", changed(wealth, "/params/inputs/people", "1e6"));
}
