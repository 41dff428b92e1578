/* Changes to a job's inputs. A stress is one, and a Greek or a key rate is one made up and then down. */
#pragma once

#include "jobs/annuity/model.h"

/* A bump of the zero rate at one time, which falls linearly to 0 at its neighbours. */
typedef struct KeyRate {
    double size;
    double before; /* NAN for the first key, which is flat before its time */
    double time;
    double after; /* NAN for the last */
} KeyRate;

/* Zeroed, it changes nothing. */
typedef struct Shift {
    double funds; /* these two are relative changes in value, and compound */
    double by_fund[MAX_FUNDS];
    double rate;
    KeyRate key;
    double volatility;
    double mortality; /* these two are the factor less 1 */
    double lapse;
} Shift;

typedef struct Bump {
    Shift up;
    bool is_second_order; /* up plus down less twice the base, and not half of up less down */
} Bump;

Shift shift_reversed(Shift shift);

bool shift_moves_rates(const Shift *shift);

/* Whether it needs scenarios of its own. */
bool shift_moves_market(const Shift *shift);

/* Whether it moves the market or any fund's value. */
bool shift_moves_economy(const Shift *shift);

/* Whether they differ in nothing but deaths and lapses, so that a contract takes one path under both. */
bool shifts_share_paths(const Shift *a, const Shift *b);

/* Each writes one of the job's tables as the shift leaves it. The first is the factor on each held fund. */
void shift_fund_scales(const Model *model, const Shift *shift, double *scales);
void shift_lapse_rates(const Model *model, const Shift *shift, double *lapse_rates);
void shift_rates(const Model *model, const Shift *shift, Rates *rates);
