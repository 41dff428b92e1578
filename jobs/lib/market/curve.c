#include "jobs/lib/market/curve.h"

/* R at one time, as a weighted sum of the rates of two nodes. */
typedef struct Blend {
    size_t nodes[2];
    double weights[2];
} Blend;

static size_t first_node_from(Curve curve, double time)
{
    size_t low = 0;
    size_t high = curve.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (curve.nodes[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Blend blend_at(Curve curve, double time)
{
    const size_t next = first_node_from(curve, time);

    if (next == 0)
        return (Blend){.weights = {time}};
    if (next == curve.count)
        return (Blend){.nodes = {next - 1}, .weights = {time}};

    const double before = curve.nodes[next - 1].time;
    const double after = curve.nodes[next].time;
    const double share = (time - before) / (after - before);
    return (Blend){.nodes = {next - 1, next}, .weights = {(1 - share) * before, share * after}};
}

double curve_integral(Curve curve, double time)
{
    const Blend blend = blend_at(curve, time);

    return blend.weights[0] * curve.nodes[blend.nodes[0]].rate +
           blend.weights[1] * curve.nodes[blend.nodes[1]].rate;
}

void curve_pull_back(Curve curve, double time, double adjoint, double *rate_adjoints)
{
    const Blend blend = blend_at(curve, time);

    rate_adjoints[blend.nodes[0]] += adjoint * blend.weights[0];
    rate_adjoints[blend.nodes[1]] += adjoint * blend.weights[1];
}
