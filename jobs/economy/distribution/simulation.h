/* Households followed through the macro path, as a histogram or as agents. Every run has the same start and
 * the same draws. */
#pragma once

#include "jobs/economy/distribution/population.h"

/* What is followed. A histogram in segments cuts the path into stretches that run side by side. Each starts
 * where the one before it ended in the last run, so it is exact only once the policy has stopped changing. */
typedef enum Method {
    SEGMENTS,
    HISTOGRAM,
    AGENTS
} Method;

typedef struct Simulation {
    const Households *households;
    Program *program;
    unsigned segments;
    unsigned runs;
    Setting setting;
    Period *periods; /* of the last run */
    double *opening; /* the table of mass or, for agents, the cumulative mass at each point */

    Buffer *device_setting;
    Buffer *device_periods;
    Buffer *work; /* left as in the last period */
    Buffer *agents;
    Buffer *handovers;
    Buffer *panel;
} Simulation;

/* Starts from the wealth of `start`, which has the same grid. Capital's nodes lie around `centre`. With no
 * clearing, prices stay as the policy has them.  */
Simulation *simulation_new(const Households *households, const Population *start, Clearing clearing,
                           double centre, Method method, Error *err);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* How many segments a path is cut into; 1 if it is too short for that. */
unsigned simulation_segments(const Solver *solver, const Model *model);

/* Under the households' last solved policy. */
MUST_CHECK bool simulation_run(Simulation *simulation, Error *err);

double simulation_node(const Simulation *simulation, unsigned node);

/* Capital as a place among the nodes, held at their ends. */
double simulation_node_place(const Simulation *simulation, double capital);

/* Of those that a period records; utility is not among them. */
Means period_means(const Period *period);
