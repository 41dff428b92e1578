/* The direction numbers and the Brownian bridge. */
#include <math.h>

#include "jobs/basket/device/sobol.h"
#include "tests/support/testing.h"

static uint coordinate(const uint *directions, uint dimension, uint point)
{
    uint word = 0;

    for (uint bit = 0; bit < SOBOL_BITS; bit++)
        word ^= ((point ^ point >> 1) >> bit & 1) * directions[dimension * SOBOL_BITS + bit];
    return word;
}

/* The expected words are those of scipy.stats.qmc.Sobol(3667, scramble=False, bits=32). */
TEST(points_are_joe_and_kuos)
{
    uint *directions = kept(g_new(uint, SOBOL_DIMENSIONS * SOBOL_BITS));
    const uint cases[][3] = {{0, 5, 0xE0000000},      {1, 1000, 0x18C00000},    {2, 77, 0x02000000},
                             {40, 12345, 0x372C0000}, {999, 70001, 0x13428000}, {3666, 150001, 0x8A4FC000}};

    sobol_directions(SOBOL_DIMENSIONS, directions);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(coordinate(directions, cases[i][0], cases[i][1]), cases[i][2]);
}

TEST(the_bridge_goes_breadth_first_and_has_brownian_covariances)
{
    enum {
        STEPS = 6
    };
    const double times[STEPS + 1] = {0, 0.1, 0.15, 0.5, 0.6, 1.4, 2};
    const uint order[STEPS] = {6, 3, 1, 4, 2, 5};
    double loadings[STEPS + 1][STEPS] = {0};
    BridgePoint points[STEPS];
    BridgeBlend blends[STEPS];

    sobol_bridge(times, STEPS, points, blends);
    for (int p = 0; p < STEPS; p++) {
        assert_int_equal(points[p].middle, order[p]);
        for (int z = 0; z < STEPS; z++) {
            loadings[points[p].middle][z] = blends[p].left * loadings[points[p].left][z] +
                                            blends[p].right * loadings[points[p].right][z] +
                                            (z == p) * blends[p].deviation;
        }
    }
    for (int i = 0; i <= STEPS; i++) {
        for (int j = 0; j <= STEPS; j++) {
            double covariance = 0;

            for (int z = 0; z < STEPS; z++)
                covariance += loadings[i][z] * loadings[j][z];
            assert_near(covariance, fmin(times[i], times[j]), 1e-14);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_are_joe_and_kuos),
        cmocka_unit_test(the_bridge_goes_breadth_first_and_has_brownian_covariances),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
