#include "jobs/economy/numerics/slopes.h"

#include <lapacke.h>

struct Slopes {
    lapack_int size;
    double *factors;
    lapack_int *pivots;
};

Slopes *slopes_new(double *matrix, size_t size)
{
    Slopes *self = g_rc_box_new(Slopes);

    *self = (Slopes){(lapack_int)size, matrix, g_new(lapack_int, size)};
    LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, self->size, self->size, self->factors, self->size, self->pivots);
    return self;
}

Slopes *slopes_ref(Slopes *slopes)
{
    return g_rc_box_acquire(slopes);
}

static void slopes_clear(void *data)
{
    g_free(((Slopes *)data)->factors);
    g_free(((Slopes *)data)->pivots);
}

void slopes_unref(Slopes *slopes)
{
    if (slopes)
        g_rc_box_release_full(slopes, slopes_clear);
}

void slopes_correct(const Slopes *slopes, double *gaps)
{
    for (lapack_int i = 0; i < slopes->size; i++)
        gaps[i] = -gaps[i];
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', slopes->size, 1, slopes->factors, slopes->size, slopes->pivots,
                        gaps, slopes->size);
}
