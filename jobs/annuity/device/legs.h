/* A leg is the portfolio valued under one shift. A Greek combines two or three, a group of stresses has one
 * for each, and any other pass has one. */
#pragma once

#include "jobs/annuity/device/pass.h"
#include "jobs/annuity/shifts.h"

/* Stresses that share their paths, by their rows in rising order. Groups are in the order of their first. */
typedef struct StressGroup {
    int count;
    int rows[MAX_LEGS];
} StressGroup;

/* Adds "stress_groups" to the job. */
void stresses_group(Arrays *job);

typedef struct Legs {
    int count;
    Shift shifts[MAX_LEGS];
    double weights[MAX_LEGS];
    bool share_paths; /* there are several, which differ only in deaths and lapses */
} Legs;

Legs legs_of(const Model *model, Pass pass);

/* The tables that a shift may change, on the device until the task ends. Those that it leaves alone are the
 * job's own. */
typedef struct LegTables {
    Buffer *fund_scales;
    Buffer *lives;
    Buffer *lapse_rates;
    Buffer *rates;
} LegTables;

/* For several shifts, which must share their paths, the lives and lapse rates lie one after another. */
LegTables leg_tables(const Model *model, const Shift *shifts, int count, Device *device);
