/* A leg is the portfolio valued under one shift. A Greek combines two or three, and any other pass has one.
 */
#pragma once

#include "jobs/annuity/device/pass.h"
#include "jobs/annuity/shifts.h"

typedef struct Legs {
    int count;
    Shift shifts[MAX_LEGS];
    double weights[MAX_LEGS];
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

LegTables leg_tables(const Model *model, const Shift *shift, Device *device);
