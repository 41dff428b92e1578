/* What the host and the basket kernel share. A struct holds only integers or only reals, so that the host
 * can fill reals as doubles and narrow whole tables for f32. */
#ifndef __OPENCL_VERSION__
#pragma once

#include <sys/types.h>

typedef double real1;
#endif

#define BATCHES 64
#define MOST_LANES 16
#define NO_EVENT 0xFFFFFFFFU
#define NO_DATE 0xFFFFFFFFU
#define NO_ASSET 0xFFFFFFFFU
#define NO_SCRIPT 0xFFFFFFFFU
#define EVEN_GRID 0xFFFFFFFFU
#define MOST_CELLS 128 /* of a patch; a power of two */
#define EVEN_CELLS MOST_CELLS
#define SOBOL_DIMENSIONS 3667
#define SOBOL_BITS 32

/* A spot that a dividend has taken to 0 keeps this share of today's, so that it has a logarithm. */
#define LEAST_GROWTH 1e-30F

/* The kernel that smooths a jump, without its constant factor. `inside` is 1 - x^2, or 0 beyond its reach. */
#define DENSITY_SHAPE(inside) ((inside) * (inside) * (3 * (inside)-2))

/* The last word of a Philox counter. */
enum {
    STREAM_NORMALS,
    STREAM_SOBOL_SHIFTS,
    STREAM_PAST_SOBOL,
    STREAM_SCRIPT_TRIALS
};

/* The read-only tables of a launch, which lie in one buffer. */
enum {
    TABLE_STEPS,         /* Step [step] */
    TABLE_LENGTHS,       /* StepLength [step] */
    TABLE_MOVES,         /* Move [step][asset] */
    TABLE_PATCHES,       /* Patch [step][asset] */
    TABLE_STARTS,        /* Start [asset] */
    TABLE_FACTOR,        /* real [asset][asset] */
    TABLE_KNOTS,         /* real */
    TABLE_CELLS,         /* real [cell][2][power] */
    TABLE_CELL_TANGENTS, /* real [tangent][cell][2][power] */
    TABLE_CONTRACTS,     /* Contract [instrument] */
    TABLE_TERMS,         /* Terms [instrument] */
    TABLE_WEIGHTS,       /* real [instrument][asset] */
    TABLE_OBSERVATIONS,  /* the event of each fixing and barrier date */
    TABLE_DATES,         /* BarrierDate [observation] */
    TABLE_BRIDGE,        /* BridgePoint [point] */
    TABLE_BRIDGE_BLENDS, /* BridgeBlend [point] */
    TABLE_DIRECTIONS,    /* uint [dimension][bit] */
    TABLE_SHIFTS,        /* uint [batch][dimension] */
    TABLE_SEEDS,         /* real [batch][sweep][instrument], with the discount factor in it */
    TABLE_CASH,          /* Cash [end][asset] */
    TABLE_EVENT_ENDS,    /* uint [event] */
    TABLE_TIMES,         /* real [end] */
    TABLE_DISCOUNTS,     /* real [end] */
    TABLE_SCRIPTS,       /* ScriptTerms [instrument] */
    TABLE_HEAPS,         /* long: the cells that scripts read */
    TABLE_ORIGINS,       /* int, for each cell: its sum among its trade's, or 0 if no input moves it */
    TABLE_STEEPNESS,     /* real: for each scripted trade, [above][turn] */
    TABLE_COUNT
};

/* Events are the times at which spots are looked at. Event 0 is time 0. The ends of the steps are
 * counted likewise: end 0 is time 0, and step 0 runs to end 1. */
typedef struct Step {
    uint event;  /* the one at the step's end, or NO_EVENT */
    uint period; /* every forward rate is the same on all steps of a period */
} Step;

typedef struct StepLength {
    real1 years;
    real1 root;
} StepLength;

/* A path carries x = ln(S / spot). Its place on an even volatility grid is (x - origin) scale. */
typedef struct Move {
    real1 drift;
    real1 blend; /* from 0 at the patch's start to 1 at its end */
    real1 origin;
    real1 scale;
    real1 stretch;     /* the volatility's slope in x is its cell's times this, */
    real1 known_slope; /* plus this. At step 0 the spot may lie on a kink, so the host gives the slope */
} Move;

/* A run of steps over which an asset's volatility is linear in time. Each of its cells is a polynomial in
 * the distance from the cell's left knot: the coefficients at the patch's start, then their changes. */
typedef struct Patch {
    uint first_cell;
    uint cells;
    uint first_knot; /* or EVEN_GRID, whose knots are 0 to EVEN_CELLS, and which moves with the forward */
} Patch;

typedef struct Start {
    real1 spot;       /* less its escrow */
    real1 volatility; /* when no asset has a surface */
    real1 sticky;     /* 1 if the volatility's grid moves with the spot, and otherwise 0 */
} Start;

/* An asset's cash dividends at a step's end. A spot is the part that is simulated, plus an escrow: the value
 * of the dividends that are to come while it has quotes. Any other dividend is a drop in that part. */
typedef struct Cash {
    real1 drop;
    real1 escrow;   /* after this end's dividend */
    real1 released; /* by it, from the escrow */
} Cash;

/* The same, among sums. */
enum {
    CASH_DROP,
    CASH_ESCROW,
    CASH_RELEASED,
    CASH_PARTS
};

/* What a continuous barrier needs of a step: x at its start, and at its end before any drop, and 2 over its
 * variance. They follow the events' spots as [asset][step][value], with adjoints and tangents like theirs. */
enum {
    BRIDGE_START,
    BRIDGE_END,
    BRIDGE_PRECISION,
    BRIDGE_VALUES
};

enum {
    UNDERLYING_BASKET,
    UNDERLYING_BEST,
    UNDERLYING_WORST
};

typedef struct Contract {
    uint underlying;
    uint is_digital;
    uint has_ramp;         /* a digital's jump is smoothed */
    uint barrier_has_ramp; /* and the barrier's */
    uint knocks_in;
    uint first_fixing;
    uint fixings;
    uint first_date;
    uint dates;         /* 0 without a barrier that can still be hit */
    uint fixing_date;   /* the date that falls on a sharp digital's only fixing, or NO_DATE */
    uint members[2];    /* a bit for each asset that a best-of or worst-of looks at */
    uint maturity;      /* the end that it falls on */
    uint is_continuous; /* its barrier can be hit within every step before that */
    uint asset;         /* the only one with a weight, or NO_ASSET */
    uint is_single;     /* so that U is that asset's part alone */
    uint script;        /* or NO_SCRIPT. A script's dates are its fixings */
} Contract;

/* Where a scripted trade's data lie. */
typedef struct ScriptTerms {
    uint first_cell; /* of its heap */
    uint arguments;  /* in that heap */
    uint first_sum;  /* among a sweep's sums for scripts */
    uint sums;
    uint first_steepness;
    uint turns; /* of each `above` that have a width; later ones take the last */
} ScriptTerms;

/* A - K is `share` times the sum of the fixings to come, plus `offset`. */
typedef struct Terms {
    real1 share;
    real1 offset;
    real1 side;      /* 1 for a call, -1 for a put */
    real1 steepness; /* 1 over a digital's width, or 0 if it has none */
    real1 decided; /* plus or minus infinity if it is known to end in or out of the money, and otherwise 0 */
    real1 level;
    real1 safe_side;  /* 1 for a down barrier, -1 for an up one */
    real1 alive;      /* the survival so far */
    real1 rebate;     /* a knock-out's is over the discount factor of its maturity */
    real1 due;        /* that, if it is owed today */
    real1 spot_level; /* a continuous barrier's level in its asset's own units, */
    real1 x_level;    /* as an x, */
    real1 x_side;     /* and its safe side there */
} Terms;

typedef struct BarrierDate {
    real1 steepness; /* 1 over its width, or 0 if it has none */
    real1 share;     /* of U on this date in A, for a sharp barrier */
} BarrierDate;

/* W[middle] = left W[left] + right W[right] + deviation z, by step. */
typedef struct BridgePoint {
    uint left;
    uint middle;
    uint right;
} BridgePoint;

typedef struct BridgeBlend {
    real1 left;
    real1 right;
    real1 deviation;
} BridgeBlend;

/* Consecutive paths of one batch, which one team sums in a fixed order. `first` is a multiple of MOST_LANES.
 */
typedef struct Tile {
    uint batch;
    uint first;
    uint count;
    uint first_kept; /* how many records or tapes each item keeps for the launch's earlier tiles */
} Tile;

/* The derivatives that each instrument can have of its own, for each asset. */
enum {
    TANGENT_DELTA,
    TANGENT_VEGA,
    TANGENTS
};

/* Where each sum over a tile's paths lies. The payoffs come first, then each sweep's adjoints, then each
 * sweep's sums for scripts, then each sweep's cell adjoints. */
typedef struct Slots {
    uint tangents; /* [instrument][asset][tangent] */
    uint first_sweep;
    uint per_sweep;
    uint spots;        /* this and the next eight count from the sweep's start. [asset], by ln S */
    uint volatilities; /* [asset], when no asset has a surface */
    uint shocks;       /* the lower triangle of shock adjoint i times shock j */
    uint offsets;      /* [instrument] */
    uint levels;       /* [instrument] */
    uint weights;      /* [instrument][asset] */
    uint drifts;       /* [period][asset], by the forward rate */
    uint cash;         /* [end][asset][part] */
    uint discounts;    /* [end], by the logarithm of its factor, for what is not paid at a maturity */
    uint first_script_sum;
    uint script_sums_per_sweep;
    uint first_cell;
    uint cells_per_sweep;
    uint count;
} Slots;

/* Where each part of a work-item's own memory lies, in vectors of lanes. */
typedef struct Scratch {
    uint spots;         /* [event][asset] */
    uint spot_adjoints; /* [event][asset] */
    uint tangents;      /* [event][asset][tangent] */
    uint brownian;      /* [step + 1][asset] */
    uint tape;          /* [step][asset][2]: the mark of the step's start, and its shock */
    uint readings;      /* [step][asset]: a Reading, if TAPES_READINGS; one step with no sweep back */
    uint sums;
    uint script_sums; /* doubles in any precision */
    uint cell_sums;   /* plain reals, which the item's lanes share */
    uint count;
} Scratch;

/* What a first pass leaves on the device for a second. */
enum {
    KEEP_NOTHING,
    KEEP_RECORDS,
    KEEP_TAPES
};

typedef struct Launch {
    uint tiles;
    uint steps;
    uint instruments;
    uint sweeps; /* 0 for prices alone */
    uint sobol;
    uint antithetic;
    uint tangents;
    uint events;
    uint tape_cells;    /* of each item, for scripts */
    uint sweeps_unpaid; /* a path that pays nothing may still have an adjoint */
    uint keep;
    uint replays;             /* what a first pass kept is there to be read */
    uint tables[TABLE_COUNT]; /* in bytes */
    Slots slots;
    Scratch scratch;
} Launch;
