#include "jobs/economy/numerics/anderson.h"

#include <math.h>
#include <string.h>

enum {
    MEMORY = 6
};

/* A change in the correction that is this near to a mix of later ones says nothing new. */
static const double DEPENDENCE = 1e-8;

struct Anderson {
    size_t unknowns;
    double weight;
    double cap;
    size_t count;
    double *points; /* [MEMORY + 1][unknowns], the latest first */
    double *corrections;
};

Anderson *anderson_new(size_t unknowns, double weight, double cap)
{
    Anderson *anderson = g_new(Anderson, 1);

    *anderson = (Anderson){unknowns,
                           weight,
                           cap,
                           0,
                           g_new0(double, (MEMORY + 1) * unknowns),
                           g_new0(double, (MEMORY + 1) * unknowns)};
    return anderson;
}

void anderson_free(Anderson *anderson)
{
    if (!anderson)
        return;
    g_free(anderson->points);
    g_free(anderson->corrections);
    g_free(anderson);
}

double largest_of(const double *values, size_t count)
{
    double largest = 0;

    for (size_t i = 0; i < count && !isnan(largest); i++)
        largest = fabs(values[i]) <= largest ? largest : fabs(values[i]);
    return largest;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_multiple(double *to, double factor, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

/* A correction that has doubled shows that the older points mislead, so only the last is kept. */
static void remember(Anderson *self, const double *x, const double *correction)
{
    const size_t n = self->unknowns;

    if (self->count > 1 && largest_of(correction, n) > 2 * largest_of(self->corrections, n))
        self->count = 1;
    self->count = MIN(self->count, MIN(MEMORY, n)) + 1;
    memmove(self->points + n, self->points, MEMORY * n * sizeof(double));
    memmove(self->corrections + n, self->corrections, MEMORY * n * sizeof(double));
    memcpy(self->points, x, n * sizeof(double));
    memcpy(self->corrections, correction, n * sizeof(double));
}

/* Takes from the correction all that past changes in it explain, by least squares, and moves `step` by the
 * changes in x that went with them. Gram and Schmidt's process makes the changes orthogonal. */
static void explain(const Anderson *self, double *correction, double *step)
{
    const size_t n = self->unknowns;
    g_autofree double *changes = g_new(double, MEMORY *n);
    g_autofree double *moves = g_new(double, MEMORY *n);
    size_t kept = 0;

    for (size_t k = 0; k + 1 < self->count; k++) {
        double *change = changes + kept * n;
        double *move = moves + kept * n;

        for (size_t i = 0; i < n; i++) {
            change[i] = self->corrections[k * n + i] - self->corrections[(k + 1) * n + i];
            move[i] = self->points[k * n + i] - self->points[(k + 1) * n + i];
        }

        const double whole = dot(change, change, n);
        for (size_t earlier = 0; earlier < kept * n; earlier += n) {
            const double overlap =
                dot(change, changes + earlier, n) / dot(changes + earlier, changes + earlier, n);
            add_multiple(change, -overlap, changes + earlier, n);
            add_multiple(move, -overlap, moves + earlier, n);
        }
        if (!(dot(change, change, n) > DEPENDENCE * DEPENDENCE * whole))
            continue;

        const double share = dot(correction, change, n) / dot(change, change, n);
        add_multiple(correction, -share, change, n);
        add_multiple(step, -share, move, n);
        kept++;
    }
}

void anderson_step(Anderson *anderson, double *x, const double *correction)
{
    const size_t n = anderson->unknowns;
    g_autofree double *left = g_memdup2(correction, n * sizeof(double));
    g_autofree double *step = g_new0(double, n);

    remember(anderson, x, correction);
    explain(anderson, left, step);
    add_multiple(step, anderson->weight, left, n);
    add_multiple(x, fmin(1, anderson->cap / largest_of(step, n)), step, n);
}
