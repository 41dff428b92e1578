/* The standard agent models, beside Mesa. The two draw differently, so their figures agree only roughly. */
#include <math.h>

#include "tests/bench/bench.h"
#include "tests/program/programs.h"

static void report_beside_mesa(const char *size, const json_t *spec, const char *output, double tolerance)
{
    const json_t *mesa = bench_python_peer("agents_mesa.py", spec);

    bench_report(size, bench_job_seconds(spec), "s");
    if (!mesa)
        return;
    assert_near(number_at(outputs_of(spec), "%s", output), number_at(mesa, "/figure"), tolerance);
    bench_report("the same in Mesa, one core", number_at(mesa, "/seconds"), "s");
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
    report_beside_mesa("5,000 birds, 24 ticks", flock(5000, 24), "/order", 0.4);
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
    report_beside_mesa("300 by 300 patches, 100 ticks", meadow(300), "/sheep", 2000);
    bench_compare("ten times the patches", meadow(949), meadow(300));
}

BENCH(sequential, "agents-sequential")
{
    const json_t *spec = changed(program_from_file("walkers.rb"), "/params/inputs",
                                 "{'side': 100, 'traders': 10000, 'ticks': 100}");

    report_beside_mesa("10,000 traders one at a time, 100 ticks", spec, "/figure", 0.03);
}
