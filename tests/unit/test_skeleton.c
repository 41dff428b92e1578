/* The few vectors that give all the others. */
#include <math.h>

#include "jobs/economy/jacobian/skeleton.h"
#include "tests/support/testing.h"

enum {
    VECTORS = 200
};

/* Each number of a sketch is a sum of so many geometric sequences, so that is their rank. */
static Sketch *sketches_of_rank(int terms)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    Sketch *sketches = g_new0(Sketch, VECTORS);

    for (int term = 0; term < terms; term++) {
        for (int i = 0; i < SKETCH_WIDTH + PROBES; i++) {
            const double size = g_rand_double_range(random, -1, 1);

            for (int v = 0; v < VECTORS; v++)
                *(i < PROBES ? &sketches[v].probes[i] : &sketches[v].sums[i - PROBES]) +=
                    size * pow(0.99 - 0.2 * term, v);
        }
    }
    return sketches;
}

/* Each vector's scale is its own length. */
static void assert_skeleton(const Sketch *sketches, unsigned count)
{
    double scales[VECTORS];

    for (size_t v = 0; v < VECTORS; v++)
        scales[v] = sketch_length(&sketches[v]);

    g_auto(Skeleton) skeleton = skeleton_find(sketches, scales, VECTORS);
    assert_int_equal(skeleton.count, count);
    for (size_t v = 0; v < VECTORS; v++) {
        double probe = 0;

        for (size_t k = 0; k < count; k++)
            probe += skeleton.weights[v * count + k] * sketches[skeleton.members[k]].probes[0];
        assert_near(probe, sketches[v].probes[0], 1e-12 * scales[v]);
    }
}

TEST(a_skeleton_has_as_many_members_as_the_rank)
{
    for (int rank = 0; rank <= 5; rank++) {
        g_autofree Sketch *sketches = sketches_of_rank(rank);

        assert_skeleton(sketches, MAX(rank, 1));
    }
}

TEST(a_tiny_vector_counts_as_much_as_a_large_one)
{
    g_autofree Sketch *sketches = sketches_of_rank(3);

    sketches[40] = (Sketch){.sums = {1e-30}, .probes = {1e-30, -1e-30}};
    assert_skeleton(sketches, 4);
}

TEST(a_rank_that_a_sketch_cannot_show_keeps_every_vector)
{
    g_autofree Sketch *sketches = g_new0(Sketch, VECTORS);

    for (int v = 0; v < VECTORS; v++)
        sketches[v].sums[v % 100] = 1;
    assert_skeleton(sketches, VECTORS);
}

TEST(what_the_sketch_missed_and_a_probe_saw_keeps_every_vector)
{
    g_autofree Sketch *sketches = sketches_of_rank(3);

    sketches[150].probes[1] += 1e-6;
    assert_skeleton(sketches, VECTORS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skeleton_has_as_many_members_as_the_rank),
        cmocka_unit_test(a_tiny_vector_counts_as_much_as_a_large_one),
        cmocka_unit_test(a_rank_that_a_sketch_cannot_show_keeps_every_vector),
        cmocka_unit_test(what_the_sketch_missed_and_a_probe_saw_keeps_every_vector),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
