/* kernels/lib against the C library and Random123, at every width and in both precisions. */
#include <float.h>
#include <math.h>

#include "jobs/lib/random.h"
#include "kernels/runtime/device.h"
#include "tests/support/testing.h"

enum {
    COUNT = 4096
};
enum {
    EXP,
    LOG,
    SINE,
    COSINE,
    POWER,
    QUANTILE,
    FUNCTIONS
};

static const char source[] =
    "kernel void functions(uint which, global const double *in, global double *out) {\n"
    "    const real x = to_real(load_lanes(in + get_global_id(0) * LANES));\n"
    "    real sine, cosine;\n"
    "    sincos_turns(x, &sine, &cosine);\n"
    "    const real all[] = {real_exp(x), real_log(x), sine, cosine, real_pow(x, -2.5F), "
    "inverse_normal(x)};\n"
    "    store_lanes(to_doubles(all[which]), out + get_global_id(0) * LANES);\n"
    "}\n"
    "kernel void words(ulong seed, uint count, global const uint *in, global uint *out) {\n"
    "    const uint i = get_global_id(0) * LANES;\n"
    "    const Words drawn = philox(load_lanes(in + i), load_lanes(in + count + i), load_lanes(in + 2 * "
    "count + i),\n"
    "                               load_lanes(in + 3 * count + i), seed);\n"
    "    for (int k = 0; k < 4; k++) store_lanes(drawn.word[k], out + k * count + i);\n"
    "}\n"
    "kernel void reduce(global const double *in, global double *out) {\n"
    "    local double scratch[TEAM];\n"
    "    const real x = to_real(load_lanes(in + team_member() * LANES));\n"
    "    out[0] = team_sum(lanes_sum(x), scratch);\n"
    "    out[1] = team_max(lanes_max(x), scratch);\n"
    "    out[2] = team_sum(any_lane(x == 7), scratch);\n"
    "}\n";

typedef struct Variant {
    Device *device;
    Program *program;
    unsigned lanes;
    bool single;
} Variant;

/* With one lane a device has teams, as a GPU does. */
static Variant variant(unsigned lanes, bool single)
{
    static Device *devices[17];
    g_auto(Error) err = {0};

    g_setenv("THRONG_LANES", text_of("%u", lanes), TRUE);
    if (!devices[lanes] && !(devices[lanes] = device_open("cpu0", &err)))
        fail_test("%s", error_detail(&err));
    return (Variant){devices[lanes],
                     device_program(devices[lanes], &(ProgramSource){.text = source, .single = single}),
                     lanes, single};
}

static void for_each_variant(void (*check)(Variant variant))
{
    check(variant(1, false));
    check(variant(8, false));
    check(variant(16, true));
}

static void read_back(Variant v, const Buffer *buffer, void *values, size_t bytes)
{
    g_auto(Error) err = {0};

    if (!device_read(v.device, buffer, 0, values, bytes, &err))
        fail_test("%s", error_detail(&err));
    device_end_task(v.device, true);
}

/* Rounds the inputs to the variant's precision. */
static void evaluate(Variant v, unsigned which, double *inputs, double *outputs)
{
    for (int i = 0; v.single && i < COUNT; i++)
        inputs[i] = (float)inputs[i];

    Buffer *out = device_buffer(v.device, COUNT * sizeof(double));
    LAUNCH(v.device, v.program, "functions", ((Grid){COUNT / v.lanes, 1}), arg_u32(which),
           arg_buffer(device_buffer_from(v.device, inputs, COUNT * sizeof(double))), arg_buffer(out));
    read_back(v, out, outputs, COUNT * sizeof(double));
}

static double draw_input(GRand *random, unsigned which, bool single)
{
    const double reach = single ? 80 : 700;

    if (which == LOG || which == POWER)
        return exp(g_rand_double_range(random, -1, 1) * (which == LOG ? reach : 2));
    return g_rand_double_range(random, -1, 1) * (which == EXP ? reach : 2);
}

static double exact(unsigned which, long double x)
{
    const long double all[] = {expl(x), logl(x), sinl(2 * M_PIl * x), cosl(2 * M_PIl * x), powl(x, -2.5L)};

    return (double)all[which];
}

static void check_elementary(Variant v)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    static double inputs[COUNT];
    static double outputs[COUNT];

    for (unsigned which = EXP; which <= POWER; which++) {
        const double units = which == POWER ? 12 : 3;

        for (int i = 0; i < COUNT; i++)
            inputs[i] = draw_input(random, which, v.single);
        evaluate(v, which, inputs, outputs);
        for (int i = 0; i < COUNT; i++) {
            const double expected = exact(which, inputs[i]);
            const double size = which == SINE || which == COSINE ? 1 : fabs(expected);

            assert_near(outputs[i], expected, units * size * (v.single ? FLT_EPSILON : DBL_EPSILON));
        }
    }
}

TEST(elementary_functions_are_good_to_a_few_units)
{
    for_each_variant(check_elementary);
}

static void check_edges(Variant v)
{
    static double inputs[COUNT];
    static double outputs[COUNT];
    const double edges[] = {-1e4, 1e4, 0, INFINITY, NAN};

    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        inputs[i] = edges[i];
    evaluate(v, EXP, inputs, outputs);
    assert_true(outputs[0] == 0 && outputs[1] == INFINITY && outputs[2] == 1 && isnan(outputs[4]));
    evaluate(v, LOG, inputs, outputs);
    assert_true(isnan(outputs[0]) && outputs[2] == -INFINITY && outputs[3] == INFINITY && isnan(outputs[4]));
}

TEST(edges_behave_as_in_c)
{
    for_each_variant(check_edges);
}

static void check_quantile(Variant v)
{
    static double inputs[COUNT];
    static double outputs[COUNT];

    for (int i = 0; i < COUNT; i++)
        inputs[i] = i % 2 ? (i + 0.5) / COUNT : exp(-1 - 40.0 * i / COUNT);
    evaluate(v, QUANTILE, inputs, outputs);
    for (int i = 0; i < COUNT; i++) {
        const double density = exp(-outputs[i] * outputs[i] / 2) / sqrt(2 * M_PI);
        const double miss = (double)(erfcl(-outputs[i] / sqrtl(2)) / 2 - inputs[i]) / density;

        assert_near(miss, 0, (v.single ? 2e-6 : 1e-14) * fmax(1, fabs(outputs[i])));
    }
}

TEST(the_normal_quantile_inverts_the_distribution)
{
    for_each_variant(check_quantile);
}

static void draw(Variant v, uint64_t seed, const uint32_t *counters, uint32_t *words)
{
    const size_t bytes = sizeof(uint32_t) * 4 * COUNT;
    Buffer *out = device_buffer(v.device, bytes);

    LAUNCH(v.device, v.program, "words", ((Grid){COUNT / v.lanes, 1}), arg_u64(seed), arg_u32(COUNT),
           arg_buffer(device_buffer_from(v.device, counters, bytes)), arg_buffer(out));
    read_back(v, out, words, bytes);
}

/* The known answers are those published with Random123. */
static void check_philox(Variant v)
{
    static const struct {
        uint32_t counter[4];
        uint64_t seed;
        uint32_t words[4];
    } known[] = {
        {{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{~0U, ~0U, ~0U, ~0U}, ~0UL, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         0x299f31d0a4093822,
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    static uint32_t in[4][COUNT];
    static uint32_t out[4][COUNT];

    for (size_t test = 0; test < G_N_ELEMENTS(known); test++) {
        for (uint32_t i = 0; i < 4 * COUNT; i++)
            in[i % 4][i / 4] = known[test].counter[i % 4] + i / 4 * (2654435761U + i % 4);
        draw(v, known[test].seed, &in[0][0], &out[0][0]);
        for (uint32_t i = 0; i < 4 * COUNT; i++) {
            const uint32_t k = i / 4;
            assert_int_equal(
                out[i % 4][k],
                k ? random_words(in[0][k], in[1][k], in[2][k], in[3][k], known[test].seed).v[i % 4]
                  : known[test].words[i]);
        }
    }
}

TEST(philox_gives_the_published_words)
{
    for_each_variant(check_philox);
}

static double sum_by_pairs(const double *values, size_t count, bool single)
{
    const double sum = count == 1 ? values[0]
                                  : sum_by_pairs(values, count / 2, single) +
                                        sum_by_pairs(values + count / 2, count / 2, single);

    return single ? (float)sum : sum;
}

static void check_reductions(Variant v)
{
    const size_t team = device_info(v.device)->team;
    static double values[COUNT];
    double results[3];
    Buffer *out = device_buffer(v.device, sizeof results);

    for (int i = 0; i < COUNT; i++)
        values[i] = i == 5 ? 7 : sin(i) * exp(-(i % 30));
    LAUNCH(v.device, v.program, "reduce", ((Grid){team, team}),
           arg_buffer(device_buffer_from(v.device, values, sizeof values)), arg_buffer(out));
    read_back(v, out, results, sizeof results);
    assert_near(results[0], sum_by_pairs(values, team * v.lanes, v.single), 0);
    assert_near(results[1], 7, 0);
    assert_near(results[2], 1, 0);
}

TEST(reductions_have_a_fixed_order)
{
    for_each_variant(check_reductions);
}

TEST(a_pooled_buffer_shows_nothing_of_the_last_task)
{
    const Variant v = variant(8, false);
    double values[100];

    for (int i = 0; i < 100; i++)
        values[i] = i + 1;
    device_buffer_from(v.device, values, sizeof values);
    device_end_task(v.device, true);

    g_auto(Error) err = {0};
    assert_true(
        device_read(v.device, device_buffer(v.device, sizeof values), 0, values, sizeof values, &err));
    assert_int_equal(device_end_task(v.device, true).buffers_allocated, 0);
    for (int i = 0; i < 100; i++)
        assert_near(values[i], 0, 0);
}

TEST(an_upload_stays_resident_by_its_content)
{
    Device *device = variant(8, false).device;
    g_autoptr(Arrays) arrays = arrays_new();
    const char *const names[] = {"first", "same", "other"};
    const uint64_t uploaded[] = {8000, 0, 8000};

    for (int i = 0; i < 3; i++) {
        ARRAYS_ADD(arrays, names[i], double, 1000)[9] = i == 2;
        device_upload(device, arrays_find(arrays, names[i]));
        assert_int_equal(device_end_task(device, true).bytes_uploaded, uploaded[i]);
    }
}

/* A small buffer is padded on the host, and a large one on the device. Pool sizes are round. */
TEST(a_pooled_buffer_is_zero_past_the_data_put_in_it)
{
    Device *device = variant(8, false).device;

    for (size_t size = 1 << 10; size <= 1 << 20; size <<= 10) {
        g_autofree char *bytes = memset(g_malloc(size), 1, size);
        g_auto(Error) err = {0};
        char tail[4];

        device_buffer_from(device, bytes, size);
        device_end_task(device, true);

        const Buffer *reused = device_buffer_from(device, bytes, size - 3);
        assert_true(device_read(device, reused, size - sizeof tail, tail, sizeof tail, &err));
        assert_int_equal(device_end_task(device, true).buffers_allocated, 0);
        assert_memory_equal(tail, "\1\0\0\0", sizeof tail);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_are_good_to_a_few_units),
        cmocka_unit_test(edges_behave_as_in_c),
        cmocka_unit_test(the_normal_quantile_inverts_the_distribution),
        cmocka_unit_test(philox_gives_the_published_words),
        cmocka_unit_test(reductions_have_a_fixed_order),
        cmocka_unit_test(a_pooled_buffer_shows_nothing_of_the_last_task),
        cmocka_unit_test(an_upload_stays_resident_by_its_content),
        cmocka_unit_test(a_pooled_buffer_is_zero_past_the_data_put_in_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
