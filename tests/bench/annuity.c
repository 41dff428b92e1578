#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/bench/bench.h"

static void append_policy(GString *file, GRand *random, int number)
{
    static const char *const plans[] = {"Lifetime",       "Lifetime", "Lifetime Select",
                                        "Principal Back", "Fifteen",  "Heritage"};
    const int premium = 1000 * g_rand_int_range(random, 20, 300);

    g_string_append_printf(file, "VA%d,%s,%d", number, plans[number % G_N_ELEMENTS(plans)], premium);
    g_string_append(file, g_rand_boolean(random) ? ",F" : ",M");
    g_string_append(file, g_rand_boolean(random) ? ",Y" : ",N");
    g_string_append_printf(file, ",%d", g_rand_int_range(random, 50, 76));
    g_string_append_printf(file, ",%d", g_rand_int_range(random, 0, 120));
    for (int fund = 0; fund < 3; fund++)
        g_string_append_printf(file, ",%.2f", premium * g_rand_double_range(random, 0.1, 0.6));
    g_string_append_c(file, '\n');
}

/* The example's plans and basis, with an in-force file of any size written into the spec. */
static json_t *inline_portfolio(int policies, int scenarios)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) file = g_string_new(
        "Policy No,plan,premium,sex,qualified,issue_age,duration_months,fund_equity,fund_global,fund_bond\n");
    json_t *spec = changed(example("annuity/portfolio"), "/params/scenarios/count", "%d", scenarios);

    for (int i = 0; i < policies; i++)
        append_policy(file, random, i);
    json_object_set_new(at(spec, "/params"), "policies", json_pack("{s:s}", "text", file->str));
    json_object_del(at(spec, "/params"), "greeks");
    json_object_del(at(spec, "/params"), "audit");
    return spec;
}

static json_t *portfolio(Daemon *daemon, int policies, int scenarios)
{
    json_t *spec = inline_portfolio(policies, scenarios);
    const char *file = text_at(spec, "/params/policies/text");

    json_object_set(at(spec, "/params"), "policies", upload(daemon, file, strlen(file)));
    return spec;
}

/* The peer draws the same scenarios, so it must agree to rounding. */
static void race_numba(const json_t *spec, const json_t *summary)
{
    const json_t *peer = bench_python_peer("annuity_numba.py", spec);

    if (!peer)
        return;
    for (const char *const *flow = LIST("pv_claims", "pv_fees"); *flow; flow++)
        assert_near(number_at(peer, "/%s", *flow) / number_at(summary, "/%s", *flow), 1, 1e-9);
    bench_peer("Numba", ONE_CORE, number_at(peer, "/seconds"));
}

BENCH(valuation, "annuity-valuation")
{
    const json_t *spec = portfolio(shared_daemon(), 2000, 1000);
    const json_t *summary = at(run_job(shared_daemon(), spec), "/summary");
    const double seconds = bench_job_seconds(spec);

    bench_contest("Annuity valuation", "2,000 policies, 1,000 scenarios", seconds);
    race_numba(inline_portfolio(2000, 1000), summary);
    bench_report("a cohort-step", 1e9 * seconds / number_at(summary, "/cohort_steps"), "ns");
    bench_report("the job in f32", bench_job_seconds(changed(spec, "/precision", "'f32'")), "s");
}

BENCH(scaling, "annuity-scaling")
{
    const json_t *spec = portfolio(shared_daemon(), 200, 1000);

    bench_compare("ten times the policies", portfolio(shared_daemon(), 2000, 1000), spec);
    bench_compare("ten times the scenarios", portfolio(shared_daemon(), 200, 10000), spec);
}

/* Four of each kind of shock. */
static json_t *with_stresses(const json_t *spec)
{
    static const char *const shocks[] = {"funds", "rate", "volatility", "mortality", "lapse"};
    static const double sizes[][4] = {{-0.3, -0.1, 0.1, 0.3},
                                      {-0.01, -0.005, 0.005, 0.01},
                                      {-0.04, -0.02, 0.02, 0.04},
                                      {0.8, 0.9, 1.1, 1.2},
                                      {0.5, 0.75, 1.25, 1.5}};
    json_t *stressed = changed(spec, "/params/stresses", "[]");

    for (int i = 0; i < 20; i++)
        json_array_append(at(stressed, "/params/stresses"),
                          json_of("{'name': '%d', '%s': %g}", i, shocks[i / 4], sizes[i / 4][i % 4]));
    return stressed;
}

BENCH(hedging, "annuity-hedging")
{
    const json_t *spec = portfolio(shared_daemon(), 500, 1000);
    const char *rates = "{'model': 'hull_white', 'reversion': 0.05, 'volatility': 0.01, 'correlation': -0.2}";

    bench_compare("with 20 stresses", with_stresses(spec), spec);
    bench_compare("with Hull-White rates", changed(spec, "/params/scenarios/rates", "%s", rates), spec);
}

static void report_sort(const char *shape, int policies, int scenarios)
{
    const json_t *spec = portfolio(shared_daemon(), policies, scenarios);
    const double sorted = bench_job_seconds(spec);

    bench_report(text_of("%s, sorted", shape), sorted, "s");
    bench_compare(text_of("%s, in file order", shape), changed(spec, "/params/sort", "false"), spec);
}

BENCH(sort, "annuity-sort")
{
    report_sort("1,000 policies, 1,000 scenarios", 1000, 1000);
    report_sort("300,000 policies, 1 scenario", 300000, 1);
}

/* The peaks of a process and all below it, added up. They need not have come at once, so this is a bound. */
static double peak_mebibytes(int pid)
{
    g_autoptr(GDir) threads = g_dir_open(text_of("/proc/%d/task", pid), 0, NULL);
    double sum = process_mebibytes(pid, "VmHWM");

    for (const char *thread; (thread = g_dir_read_name(threads));) {
        g_auto(GStrv) children =
            g_strsplit(content_of(text_of("/proc/%d/task/%s", pid, thread), "children"), " ", 0);

        for (char **child = children; *child && **child; child++)
            sum += peak_mebibytes((int)strtol(*child, NULL, 10));
    }
    return sum;
}

static void report_memory(int policies, int scenarios)
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const json_t *spec = changed(with_stresses(portfolio(daemon, policies, scenarios)), "/params/years", "1");

    assert_string_equal(text_at(await_end(daemon, submit(daemon, spec)), "/state"), "succeeded");
    bench_report(text_of("peak memory: %d policies, %d scenarios, 20 stresses", policies, scenarios),
                 peak_mebibytes(daemon->pid), "MiB");
    daemon_stop(daemon, SIGTERM);
}

/* A job beforehand builds the kernels, which takes more memory than these do. */
BENCH(memory, "annuity-memory")
{
    run_job(shared_daemon(),
            changed(with_stresses(portfolio(shared_daemon(), 10, 100)), "/params/years", "1"));
    report_memory(2000, 2000);
    report_memory(4000, 4000);
}

BENCH(million, "annuity-million")
{
    Daemon *daemon = daemon_start(NULL, NULL);
    const json_t *spec = portfolio(daemon, 1000000, 32);
    const double start = clock_seconds();

    assert_string_equal(text_at(await_end(daemon, submit(daemon, spec)), "/state"), "succeeded");
    bench_report("1,000,000 policies, 32 scenarios, once", clock_seconds() - start, "s");
    bench_report("peak memory of the daemon and its workers", peak_mebibytes(daemon->pid), "MiB");
    daemon_stop(daemon, SIGTERM);
}
