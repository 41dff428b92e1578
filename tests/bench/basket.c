/* The workload has the shape of the paper's: a call on ten assets with splined surfaces of 5 by 8 nodes,
 * 360 steps, and 477 inputs. */
#include <math.h>

#include "tests/bench/bench.h"
#include "tests/models/basket_specs.h"

enum {
    ASSETS = 10,
    STEPS = 360,
    PATHS = 102400,
    FEW_PATHS = 10240, /* whose tapes fit in memory */
};

/* A skewed smile that has no arbitrage when it is read as quotes. */
static json_t *smile_of(double level)
{
    const double times[] = {0.1, 0.25, 0.5, 0.75, 1};
    const double spots[] = {45, 65, 80, 93, 105, 120, 150, 210};
    json_t *rows = kept_json(json_array());

    for (size_t t = 0; t < G_N_ELEMENTS(times); t++) {
        json_t *row = json_of("{'time': %g}", times[t]);

        for (size_t s = 0; s < G_N_ELEMENTS(spots); s++) {
            const double k = log(spots[s] / 100) / sqrt(0.5 + times[t]);
            json_object_set_new(row, text_of("%g", spots[s]), json_real(level * sqrt(1 - 0.6 * k + k * k)));
        }
        json_array_append(rows, row);
    }
    return rows;
}

static json_t *workload(const char *surface, const char *adjoint, int paths)
{
    json_t *job = BASKET_JOB("'assets': [], 'rate': 0.03, 'correlation': 0.4, 'interpolation': 'spline',"
                             "'instruments': [{'strike': 100, 'maturity': 1}], 'steps_per_year': %d,"
                             "'adjoint': '%s', 'paths': %d",
                             STEPS, adjoint, paths);

    for (int i = 0; i < ASSETS; i++) {
        json_t *asset = json_of("{'spot': 100, 'dividend': %g}", 0.003 * i);

        json_object_set(asset, surface, smile_of(0.18 + 0.015 * i));
        json_array_append(at(job, "/params/assets"), asset);
    }
    return job;
}

static json_t *local_job(const char *adjoint, int paths)
{
    return workload("local_volatility", adjoint, paths);
}

static void report_pace(const char *figure, double seconds, double paths)
{
    bench_report(figure, 1e9 * seconds / (paths * STEPS * ASSETS), "ns a path-step-asset");
}

/* A peer has draws of its own, so it must agree within both sides' sampling error. Its time is in proportion
 * to its paths, so it runs on fewer than Throng. */
static void race_peer(const char *name, PeerCores cores, const char *script, const json_t *job,
                      const char *pointer)
{
    const json_t *ours = run_job(shared_daemon(), job);
    const json_t *peer = bench_python_peer(script, at(ours, "/job/spec"));

    if (!peer)
        return;
    assert_near(number_at(peer, "/price"), number_at(ours, "/summary/price"),
                6 * number_at(ours, "/summary/price_stderr"));
    if (pointer)
        assert_near(number_at(peer, "/%s/0", pointer), number_at(ours, "/summary/%s/0", pointer),
                    6 * number_at(ours, "/summary/%s_stderr/0", pointer));
    bench_peer(name, cores, number_at(peer, "/seconds") * PATHS / number_at(ours, "/summary/paths"));
}

static const char size[] = "10 assets, 360 steps, 102,400 paths";

BENCH(price, "basket-price")
{
    const double seconds = bench_job_seconds(local_job("none", PATHS));

    bench_contest("Basket option's price", size, seconds);
    race_peer("JAX", EVERY_CORE, "basket_jax.py", local_job("none", PATHS / 4), NULL);
    race_peer("QuantLib", ONE_CORE, "basket_quantlib.py", local_job("none", PATHS / 40), NULL);
    report_pace("Throng", seconds, PATHS);
    bench_report("the job in f32",
                 bench_job_seconds(changed(local_job("none", PATHS), "/precision", "'f32'")), "s");
    bench_compare("ten times the paths", local_job("none", 2 * PATHS), local_job("none", PATHS / 5));
}

BENCH(greeks, "basket-greeks")
{
    const double seconds = bench_job_seconds(local_job("early", PATHS));

    bench_contest("Basket option's 477 Greeks", size, seconds);
    race_peer("JAX", EVERY_CORE, "basket_jax.py", local_job("early", PATHS / 4), "vega");
    report_pace("Throng", seconds, PATHS);
    bench_compare("ten times the paths", local_job("early", 2 * PATHS), local_job("early", PATHS / 5));
}

BENCH(adjoint, "basket-adjoint")
{
    bench_compare("all Greeks over the price", local_job("early", PATHS), local_job("none", PATHS));
}

BENCH(strategies, "basket-strategies")
{
    for (const char *const *name = LIST("none", "early", "pathwise", "checkpoint", "plain"); *name; name++) {
        const json_t *job = local_job(*name, FEW_PATHS);

        bench_report(text_of("%s, 10,240 paths", *name), bench_job_seconds(job), "s");
        bench_report(text_of("%s, tapes and records", *name),
                     number_at(run_job(shared_daemon(), job), "/summary/tape_bytes") / 1e6, "MB");
    }
}

BENCH(implied, "basket-implied")
{
    for (const char *const *name = LIST("none", "early"); *name; name++) {
        bench_compare(text_of("quotes over local surfaces, adjoint %s", *name),
                      workload("implied_volatility", *name, PATHS / 2), local_job(*name, PATHS / 2));
    }
}

/* Four daily barriers and a digital on one flat asset, where the levels are the largest share of the work. */
static json_t *levels_job(double smoothing)
{
    json_t *job = BASKET_JOB("'assets': [{'spot': 100, 'volatility': 0.2}], 'rate': 0.03, 'paths': %d,"
                             "'instruments': [{'payoff': 'digital_call', 'strike': 100, 'maturity': 1,"
                             "'smoothing': %g}]",
                             4 * PATHS, smoothing);

    for (const char *const *type = LIST("up_out", "up_in", "down_out", "down_in"); *type; type++) {
        json_array_append(at(job, "/params/instruments"),
                          json_of("{'strike': 100, 'maturity': 1, 'barrier': {'type': '%s', 'level': %d,"
                                  "'dates': 252, 'smoothing': %g}}",
                                  *type, g_str_has_prefix(*type, "up") ? 120 : 90, smoothing));
    }
    return job;
}

BENCH(sharp, "basket-sharp")
{
    bench_compare("sharp levels over ramps, with Greeks", levels_job(0), levels_job(2));
}
