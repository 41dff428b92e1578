/* Households followed through the macro path, as a histogram or as agents. Every run has the same start and
 * the same draws. */
#pragma once

#include "jobs/economy/stationary.h"

typedef struct Simulation {
    const Households *households;
    const uint8_t *path;
    Market market;
    unsigned first_kept;
    Period *periods; /* of the last run */
    double *opening; /* the table of mass or, for agents, the cumulative mass at each point */

    Buffer *market_record;
    Buffer *states_of_periods;
    Buffer *period_records;
    Buffer *mass; /* these two are left as in the last period */
    Buffer *places;
    Buffer *spare;

    unsigned agent_teams;
    Buffer *cumulative;
    Buffer *first_thresholds;
    Buffer *thresholds;
    Buffer *buckets;
    Buffer *agent_slots;
    Buffer *agent_wealth;
    Buffer *bins;
    Buffer *rules;
    Buffer *sightings;
    Buffer *finished; /* the teams that have moved their agents */
} Simulation;

/* Starts from the assets of `start`, around whose capital the nodes lie. With one macro state prices stay as
 * they are there, and a histogram, which is 0 agents, has one period. */
Simulation *simulation_new(const Households *households, const uint8_t *path, const Stationary *start,
                           unsigned agents);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* Under the households' last solved policy. */
MUST_CHECK bool simulation_run(Simulation *simulation, Error *err);

double simulation_node(const Simulation *simulation, unsigned node);

/* Capital as a place among the nodes, held at their ends. */
double simulation_node_place(const Simulation *simulation, double capital);
