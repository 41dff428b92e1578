/* Gram-Schmidt with pivoting, which stops at the rank. LAPACK's pivoted QR would go on to the end. */
#include "jobs/economy/jacobian/skeleton.h"

#include <math.h>
#include <stdbool.h>

/* Both are shares of a vector's scale. A probe sees more of what is left out than the sketch that chose. */
static const double NEGLIGIBLE_PART = 1e-11;
static const double PROBE_TOLERANCE = 1e-9;

enum {
    MAX_RANK = SKETCH_WIDTH * 5 / 8, /* a sketch must be well wider than the rank that it is to show */
    AT_ONCE = 8                      /* partial sums, so that a loop is done in vectors */
};

/* A sketch over its scale, as it is taken apart. */
typedef struct Vector {
    double rest[SKETCH_WIDTH];
    double rest_squared;
    double parts[MAX_RANK]; /* along each member's own rest */
} Vector;

void skeleton_clear(Skeleton *skeleton)
{
    g_clear_pointer(&skeleton->members, g_free);
    g_clear_pointer(&skeleton->weights, g_free);
}

static double dot(const double *one, const double *other)
{
    double sums[AT_ONCE] = {0};

    for (size_t i = 0; i < SKETCH_WIDTH; i += AT_ONCE) {
#pragma GCC unroll 8
        for (size_t k = 0; k < AT_ONCE; k++)
            sums[k] += one[i + k] * other[i + k];
    }
    for (size_t k = 1; k < AT_ONCE; k++)
        sums[0] += sums[k];
    return sums[0];
}

double sketch_length(const Sketch *sketch)
{
    return sqrt(dot(sketch->sums, sketch->sums));
}

static Vector *scale_sketches(const Sketch *sketches, const double *scales, unsigned count)
{
    Vector *vectors = g_new0(Vector, count);

    for (size_t v = 0; v < count; v++) {
        for (size_t i = 0; scales[v] > 0 && i < SKETCH_WIDTH; i++)
            vectors[v].rest[i] = sketches[v].sums[i] / scales[v];
        vectors[v].rest_squared = dot(vectors[v].rest, vectors[v].rest);
    }
    return vectors;
}

static unsigned longest_rest(const Vector *vectors, unsigned count)
{
    unsigned longest = 0;

    for (unsigned v = 1; v < count; v++)
        longest = vectors[v].rest_squared > vectors[longest].rest_squared ? v : longest;
    return longest;
}

/* Takes from each vector its part along the rest of the k-th member, which is left with none. */
static void remove_member(Vector *vectors, unsigned count, unsigned member, unsigned k)
{
    const Vector pivot = vectors[member];

    for (Vector *vector = vectors; vector < vectors + count; vector++) {
        if (vector->rest_squared == 0)
            continue;

        const double part = dot(vector->rest, pivot.rest) / pivot.rest_squared;
        for (size_t i = 0; i < SKETCH_WIDTH; i++)
            vector->rest[i] -= part * pivot.rest[i];
        vector->rest_squared = dot(vector->rest, vector->rest);
        vector->parts[k] = part;
    }
}

/* After the first few members, each gains less than the one before. */
static bool is_falling_too_slowly(double rest, unsigned members)
{
    return members >= MAX_RANK / 4 && rest > pow(NEGLIGIBLE_PART, (double)members / MAX_RANK);
}

/* False if there would be too many. */
static bool choose_members(Skeleton *skeleton, Vector *vectors, unsigned count)
{
    for (unsigned next = longest_rest(vectors, count); skeleton->count < MAX_RANK;) {
        remove_member(vectors, count, next, skeleton->count);
        skeleton->members[skeleton->count++] = next;
        next = longest_rest(vectors, count);
        if (vectors[next].rest_squared <= NEGLIGIBLE_PART * NEGLIGIBLE_PART)
            return true;
        if (is_falling_too_slowly(sqrt(vectors[next].rest_squared), skeleton->count))
            break;
    }
    return false;
}

/* By back substitution: a member has a part of 1 along its own rest, and none along later ones. */
static void find_weights(const Skeleton *skeleton, const Vector *vectors, const double *scales, unsigned v)
{
    double *weights = skeleton->weights + (size_t)v * skeleton->count;
    Vector left = vectors[v];

    for (unsigned k = skeleton->count; k-- > 0;) {
        const unsigned member = skeleton->members[k];

        for (unsigned earlier = 0; earlier < k; earlier++)
            left.parts[earlier] -= left.parts[k] * vectors[member].parts[earlier];
        weights[k] = scales[member] > 0 ? left.parts[k] * scales[v] / scales[member] : 0;
    }
}

static bool gives_probes(const Skeleton *skeleton, const Sketch *sketches, size_t v, double scale)
{
    for (int probe = 0; probe < PROBES; probe++) {
        double miss = sketches[v].probes[probe];

        for (size_t k = 0; k < skeleton->count; k++)
            miss -= skeleton->weights[v * skeleton->count + k] * sketches[skeleton->members[k]].probes[probe];
        if (!(fabs(miss) <= PROBE_TOLERANCE * scale))
            return false;
    }
    return true;
}

static Skeleton skeleton_of_all(unsigned vectors)
{
    const Skeleton skeleton = {vectors, g_new(unsigned, vectors), g_new0(double, (size_t)vectors *vectors)};

    for (unsigned v = 0; v < vectors; v++) {
        skeleton.members[v] = v;
        skeleton.weights[(size_t)v * vectors + v] = 1;
    }
    return skeleton;
}

Skeleton skeleton_find(const Sketch *sketches, const double *scales, unsigned vectors)
{
    g_autofree Vector *scaled = scale_sketches(sketches, scales, vectors);
    Skeleton skeleton = {0, g_new(unsigned, MAX_RANK), g_new(double, (size_t)vectors *MAX_RANK)};
    bool gives_all = choose_members(&skeleton, scaled, vectors);

    for (unsigned v = 0; gives_all && v < vectors; v++) {
        find_weights(&skeleton, scaled, scales, v);
        gives_all = gives_probes(&skeleton, sketches, v, scales[v]);
    }
    if (gives_all)
        return skeleton;
    skeleton_clear(&skeleton);
    return skeleton_of_all(vectors);
}
