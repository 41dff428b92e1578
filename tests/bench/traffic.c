/* Agent models: traffic, what each switch is worth, and the memory of a million agents. */
#include <signal.h>

#include "base/clock.h"
#include "tests/bench/bench.h"
#include "tests/models/traffic_oracle.h"
#include "tests/program/programs.h"

/* 528 streets. */
static json_t *town(int ticks)
{
    return changed(changed(traffic_on_grid(12), "/params/ticks", "%d", ticks), "/params/record_every", "500");
}

static json_t *congested_town(int ticks)
{
    return changed(town(ticks), "/params/congestion", "{}");
}

/* The tests' own version, which is not tuned. It runs a tenth of the ticks. */
static double plain_c_seconds(const json_t *spec)
{
    const int ticks = (int)number_at(spec, "/params/ticks") / 10;
    const json_t *ours = run_job(shared_daemon(), changed(spec, "/params/ticks", "%d", ticks));
    const double start = clock_seconds();
    const json_t *plain = traffic_oracle(at(ours, "/job/spec"));
    const double seconds = clock_seconds() - start;

    assert_json_equal(at(ours, "/summary/crossings"), at(plain, "/summary/crossings"));
    return 10 * seconds;
}

/* The peer takes the same draws, so it must count the same crossings. */
static void race_numba(const char *work, const char *size, const json_t *spec)
{
    const json_t *ours = run_job(shared_daemon(), spec);
    const double seconds = bench_job_seconds(spec);
    const json_t *peer = bench_python_peer("traffic_numba.py", at(ours, "/job/spec"));

    bench_contest(work, size, seconds);
    bench_peer("plain C", ONE_CORE, plain_c_seconds(spec));
    if (peer) {
        assert_json_equal(at(peer, "/crossings"), at(ours, "/summary/crossings"));
        for (const char *const *miles = LIST("car_miles", "pedestrian_miles"); *miles; miles++)
            assert_near(number_at(peer, "/%s", *miles) / number_at(ours, "/summary/%s", *miles), 1, 1e-9);
        bench_peer("Numba", ONE_CORE, number_at(peer, "/seconds"));
    }
    bench_report(text_of("%s, an agent-step", work), 1e9 * seconds / number_at(ours, "/summary/agent_steps"),
                 "ns");
}

BENCH(steps, "traffic-steps")
{
    race_numba("Free-flowing traffic", "20,480 agents, 10,000 ticks", town(10000));
    race_numba("Congested traffic", "20,480 agents, 10,000 ticks", congested_town(10000));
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

/* On a CPU the device's buffers are the worker's own memory, so its peak counts both, and the driver too.
 * A run of the example builds the same kernels beforehand. */
static void report_million(const char *model, const char *small, const json_t *spec)
{
    Daemon *daemon = daemon_start(NULL, NULL);

    run_job(daemon, example(small));

    const json_t *outcome = run_job(daemon, spec);
    const double worker = number_at(expect(200, GET(daemon, "/v1/devices")), "/devices/0/worker_pid");

    bench_report(model, number_at(outcome, "/job/stats/run_seconds"), "s");
    bench_report(text_of("%s, the worker's peak", model), process_mebibytes((GPid)worker, "VmHWM"), "MiB");
    daemon_stop(daemon, SIGTERM);
}

BENCH(million, "program-million")
{
    const json_t *wealth = changed(example("program/wealth"), "/params/inputs/rounds", "20");

    report_million("traffic, 1,000 ticks", "traffic/valley",
                   changed(changed(town(1000), "/params/cars", "2e5"), "/params/pedestrians", "8e5"));
    report_million("epidemic, to its end", "program/epidemic",
                   changed(example("program/epidemic"), "/params/inputs/people", "1e6"));
    report_million("flocking, 20 ticks", "program/flocking",
                   changed(example("program/flocking"), "/params/inputs",
                           "{'birds': 1e6, 'side': 707, 'speed': 0.5, 'noise': 1, 'ticks': 20}"));
    report_million("wealth, 20 rounds", "program/wealth", changed(wealth, "/params/inputs/people", "1e6"));
}
