/* The host's half of the adjoint: from the kernel's sums to derivatives by the job's own inputs. */
#pragma once

#include "jobs/basket/device/simulation.h"

/* The sums of one range of paths, and where its figures go. */
typedef struct KernelSums {
    const double *sums;  /* as the launch's Slots lay them out */
    const double *seeds; /* of its batch: [sweep][instrument] */
    double *figures;     /* zeros, as many as basket_figure_count() says */
} KernelSums;

/* Takes the sums of up to BUNDLE ranges. None has any effect on another's bits. */
void basket_make_figures(const Simulation *simulation, const Launch *launch, const KernelSums *ranges,
                         size_t count);
