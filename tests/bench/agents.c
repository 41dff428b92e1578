/* The standard agent models, beside Numba and Mesa. The Numba peers take Throng's draws, and must give its
 * answers. Mesa has draws of its own, so its figures agree only roughly. */
#include <math.h>

#include "tests/bench/bench.h"
#include "tests/program/programs.h"

static void race_numba(const char *script, const json_t *spec, const char *const *outputs, PeerCores cores)
{
    const json_t *peer = bench_python_peer(script, spec);

    if (!peer)
        return;

    const json_t *ours = outputs_of(spec);
    for (const char *const *name = outputs; *name; name++)
        assert_near(number_at(peer, "/%s", *name), number_at(ours, "/%s", *name), 1e-6);
    bench_peer("Numba", cores, number_at(peer, "/seconds"));
}

/* NaN when Mesa is left out. */
static double mesa_seconds(const json_t *spec, const char *output, double tolerance)
{
    const json_t *mesa = bench_python_peer("agents_mesa.py", spec);

    if (!mesa)
        return NAN;
    assert_near(number_at(outputs_of(spec), "%s", output), number_at(mesa, "/figure"), tolerance);
    return number_at(mesa, "/seconds");
}

/* Two birds to a unit of area. */
static json_t *flock(int birds, int ticks)
{
    return changed(example("program/flocking"), "/params/inputs",
                   "{'birds': %d, 'side': %.17g, 'speed': 0.5, 'noise': 1, 'ticks': %d}", birds,
                   sqrt(birds / 2.0), ticks);
}

BENCH(flocking, "agents-flocking")
{
    bench_contest("Flocking", "80,000 birds, 24 ticks", bench_job_seconds(flock(80000, 24)));
    race_numba("flocking_numba.py", flock(80000, 24), LIST("order"), ONE_CORE);
    bench_report("5,000 birds, 24 ticks", bench_job_seconds(flock(5000, 24)), "s");
    bench_report("the same in Mesa, one core, from 6 ticks", 4 * mesa_seconds(flock(5000, 6), "/order", 0.2),
                 "s");
    bench_compare("ten times 20,000 birds", flock(200000, 24), flock(20000, 24));
}

static json_t *meadow(int side)
{
    json_t *spec = changed(example("program/wolf-sheep"), "/params/inputs/ticks", "100");

    spec = changed(spec, "/params/inputs/side", "%d", side);
    spec = changed(spec, "/params/inputs/sheep", "%d", side * side / 25);
    return changed(spec, "/params/inputs/wolves", "%d", side * side / 50);
}

BENCH(wolves, "agents-wolves")
{
    bench_contest("Wolves and sheep", "a million patches, 100 ticks", bench_job_seconds(meadow(1000)));
    race_numba("wolves_numba.py", meadow(1000), LIST("sheep", "wolves"), ONE_CORE);
    bench_report("300 by 300 patches, 100 ticks", bench_job_seconds(meadow(300)), "s");
    bench_report("the same in Mesa, one core", mesa_seconds(meadow(300), "/sheep", 2000), "s");
    bench_compare("ten times the patches", meadow(949), meadow(300));
}

BENCH(sequential, "agents-sequential")
{
    const json_t *spec = changed(program_from_file("walkers.rb"), "/params/inputs",
                                 "{'side': 100, 'traders': 10000, 'ticks': 100}");

    bench_contest("Agents who move one at a time", "10,000 traders, 100 ticks", bench_job_seconds(spec));
    race_numba("traders_numba.py", spec, LIST("figure"), AS_MANY_CORES);

    const double mesa = mesa_seconds(spec, "/figure", 0.03);
    if (!isnan(mesa))
        bench_peer("Mesa", AS_MANY_CORES, mesa);
}
