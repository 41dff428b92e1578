#include "jobs/basket/volatility/cubic.h"

/* The second derivatives, which are 0 at both ends, by Thomas's algorithm. */
static void solve_curvatures(Chain *chain, const double *knots, const Traced *values, size_t count,
                             Traced *curvatures)
{
    g_autofree double *upper = g_new0(double, count);

    for (size_t i = 1; i + 1 < count; i++) {
        const double left = knots[i] - knots[i - 1];
        const double right = knots[i + 1] - knots[i];
        const double pivot = 2 * (left + right) - left * upper[i - 1];

        upper[i] = right / pivot;
        curvatures[i] =
            chain_sum(chain, TERMS({6 / (right * pivot), values[i + 1]},
                                   {-6 / (right * pivot) - 6 / (left * pivot), values[i]},
                                   {6 / (left * pivot), values[i - 1]}, {-left / pivot, curvatures[i - 1]}));
    }
    for (size_t i = count - 1; i-- > 1;)
        curvatures[i] = chain_sum(chain, TERMS({1, curvatures[i]}, {-upper[i], curvatures[i + 1]}));
}

void cubic_fit(Chain *chain, const double *knots, const Traced *values, size_t count, bool spline,
               Cubic *pieces)
{
    g_autofree Traced *curvatures = g_new0(Traced, count);

    if (spline)
        solve_curvatures(chain, knots, values, count, curvatures);
    pieces[0] = (Cubic){{values[0]}};

    for (size_t i = 0; i + 1 < count; i++) {
        const double width = knots[i + 1] - knots[i];
        const Traced left = curvatures[i];
        const Traced right = curvatures[i + 1];

        pieces[i] = (Cubic){{values[i]}};
        pieces[i].of_power[1] = chain_sum(chain, TERMS({1 / width, values[i + 1]}, {-1 / width, values[i]},
                                                       {-width / 3, left}, {-width / 6, right}));
        if (spline) {
            pieces[i].of_power[2] = chain_sum(chain, TERMS({0.5, left}));
            pieces[i].of_power[3] =
                chain_sum(chain, TERMS({1 / (6 * width), right}, {-1 / (6 * width), left}));
        }
    }
}

double cubic_value(const Cubic *piece, double distance)
{
    const Traced *c = piece->of_power;

    return ((c[3].value * distance + c[2].value) * distance + c[1].value) * distance + c[0].value;
}

double cubic_slope(const Cubic *piece, double distance)
{
    const Traced *c = piece->of_power;

    return (3 * c[3].value * distance + 2 * c[2].value) * distance + c[1].value;
}

size_t cubic_piece_at(const double *knots, size_t count, double place)
{
    size_t piece = 0;

    while (piece + 2 < count && knots[piece + 1] <= place)
        piece++;
    return piece;
}
