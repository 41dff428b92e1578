#include <math.h>
#include <signal.h>

#include "tests/bench/bench.h"
#include "tests/models/economy_oracle.h"

static json_t *crowd(int agents)
{
    return changed(example("economy/paper"), "/params/simulation",
                   "{'method': 'agents', 'agents': %d, 'periods': 1200, 'burn_in': 200}", agents);
}

/* One round, with one income chain, which is what the plain version takes. */
static json_t *one_round(int agents, int periods)
{
    json_t *spec = changed(crowd(agents), "/params/income/transition", "[[0.5, 0.5], [0.04, 0.96]]");

    spec = changed(spec, "/params/grid/curvature", "2.5");
    spec = changed(spec, "/params/simulation",
                   "{'method': 'agents', 'agents': %d, 'periods': %d, 'burn_in': 0}", agents, periods);
    return changed(spec, "/params/solver",
                   "{'initial_forecast': [1.01, 1.03], 'max_rounds': 1, 'allow_unconverged': true}");
}

BENCH(bond, "economy-bond")
{
    const double round = bench_job_seconds(one_round(262144, 1200));
    const json_t *sample = run_job(shared_daemon(), one_round(262144, 25));
    const json_t *plain =
        economy_oracle_agents(at(sample, "/job/spec"), at(sample, "/series/path/macro_state"));

    assert_json_near(at(sample, "/series/path/price"), at(plain, "/price"), 1e-6);
    bench_report("262,144 agents, 1,200 periods, to equilibrium", bench_job_seconds(crowd(262144)), "s");
    bench_report("an agent-period of one round", 1e9 * round / (262144.0 * 1200), "ns");
    bench_report("the same in plain C, on one core", 1e9 * number_at(plain, "/seconds") / (262144.0 * 25),
                 "ns");
    bench_compare("one round of ten times the agents", one_round(2621440, 300), one_round(262144, 300));
}

static json_t *capital_economy(int states, int points)
{
    return json_of("{'kind': 'economy', 'params': {'market': 'capital', 'income': {'std': 0.4, 'states': %d},"
                   " 'grid': {'points': %d, 'max_assets': 300, 'curvature': 2.5}}}",
                   states, points);
}

/* Reports the job's time beside sequence-jacobian's, and how far their capital differs. */
static void race_sequence_jacobian(const char *work, const char *size, const json_t *spec, const char *series)
{
    const json_t *outcome = run_job(shared_daemon(), spec);
    const json_t *ours = at(outcome, "/series/%s/capital", series);
    const double seconds = bench_job_seconds(spec);
    const json_t *peer = bench_python_peer("economy.py", at(outcome, "/job/spec"));
    double gap = 0;

    bench_contest(work, size, seconds);
    if (!peer)
        return;
    for (size_t t = 0; t < json_array_size(ours); t++)
        gap = fmax(gap, fabs(number_at(ours, "/%zu", t) / number_at(peer, "/capital/%zu", t) - 1));
    bench_peer("sequence-jacobian", ONE_CORE, number_at(peer, "/seconds"));
    bench_report("largest relative gap in capital", gap, "");
    assert_true(gap < 1e-5);
}

BENCH(aiyagari, "economy-aiyagari")
{
    race_sequence_jacobian("Aiyagari economy", "25 incomes, 4,000 points", capital_economy(25, 4000), "path");
    bench_compare("ten times the points", capital_economy(25, 20000), capital_economy(25, 2000));
}

BENCH(usual_aiyagari, "economy-aiyagari-usual")
{
    race_sequence_jacobian("Aiyagari economy", "7 incomes, 500 points", capital_economy(7, 500), "path");
    bench_report("the same on a chosen grid",
                 bench_job_seconds(changed(capital_economy(7, 500), "/params/grid", "{}")), "s");
}

BENCH(transition, "economy-transition")
{
    const json_t *spec = changed(capital_economy(7, 500), "/params/transition",
                                 "{'periods': 300, 'productivity': [0.95, 0.96, 0.97, 0.98, 0.99]}");

    race_sequence_jacobian("Aiyagari transition", "7 incomes, 500 points, 300 periods", spec, "transition");
}

/* The example's households, at about the parameters that its calibration finds. */
static json_t *hank_households(int states, int points)
{
    json_t *spec = changed(example("economy/hank"), "/params/calibrate", "[]");

    spec = changed(changed(spec, "/params/discount_factor", "0.982"), "/params/income/states", "%d", states);
    return changed(spec, "/params/grid", "{'points': %d, 'max_assets': 300, 'curvature': 2.5}", points);
}

static void race_jacobians(const char *size, const json_t *spec)
{
    const json_t *outcome = run_job(shared_daemon(), spec);
    const double seconds = bench_job_seconds(spec);
    const json_t *peer = bench_python_peer("households.py", at(outcome, "/job/spec"));

    bench_contest("Households' Jacobians", size, seconds);
    if (!peer)
        return;
    bench_peer("sequence-jacobian", ONE_CORE, number_at(peer, "/seconds"));
    assert_json_near(at(outcome, "/series/jacobians/consumption_by_wage/0"), at(peer, "/consumption_by_wage"),
                     1e-3);
}

/* On a CPU the device's buffers are the worker's own memory. The small job leaves the driver loaded. */
static void report_jacobians_memory(const json_t *spec)
{
    Daemon *daemon = daemon_start(NULL, NULL);

    run_job(daemon, changed(spec, "/params/jacobians/periods", "10"));

    const GPid worker = (GPid)number_at(expect(200, GET(daemon, "/v1/devices")), "/devices/0/worker_pid");
    const double before = process_mebibytes(worker, "VmHWM");
    run_job(daemon, spec);
    bench_report("the worker's peak with 10 periods", before, "MiB");
    bench_report("the worker's peak with 300", process_mebibytes(worker, "VmHWM"), "MiB");
    daemon_stop(daemon, SIGTERM);
}

BENCH(usual_jacobians, "economy-jacobians-usual")
{
    race_jacobians("7 incomes, 500 points", hank_households(7, 500));
    report_jacobians_memory(hank_households(7, 500));
}

BENCH(large_jacobians, "economy-jacobians")
{
    race_jacobians("25 incomes, 2,000 points", hank_households(25, 2000));
}

BENCH(calibration, "economy-calibration")
{
    json_t *hank = example("economy/hank");
    const json_t *wealth = example("economy/calibration");

    json_object_del(json_object_get(hank, "params"), "jacobians");
    bench_compare("two targets at given prices, over one solve", hank,
                  changed(hank, "/params/calibrate", "[]"));
    bench_compare("two targets in equilibrium, over one solve", wealth,
                  changed(wealth, "/params/calibrate", "[]"));
}
