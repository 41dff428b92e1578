/* The records that the economy's host code and kernels share. This text is both C and OpenCL C.
 *
 * A table is [income state][wealth point]. Its rows are padded to `stride`, with at least one spare point,
 * so that whole lanes and a right-hand neighbour can always be read. A spare point repeats the last wealth
 * and holds no mass.
 *
 * A place is a position on the wealth grid: 3.25 is a quarter of the way from point 3 to point 4. Savings are
 * kept as places, so that splitting mass between two points needs no search. */
#ifndef __OPENCL_VERSION__
#pragma once
#include "kernels/economy/budget.h"
#endif

enum {
    MAX_MACRO_STATES = 32,
    MAX_INCOME_STATES = 64,
    MAX_TEAMS = 512,
    ROW_ALIGNMENT = 16
};

/* The sizes of the household problem, and its preferences. Its other primitives lie end to end in a buffer:
 * the grid, the levels [macro][income], and the chances [macro][next macro][income][next income]. */
typedef struct Shape {
    unsigned macro_states;
    unsigned nodes; /* of capital, for each macro state */
    unsigned types;
    unsigned tables; /* at one date: [macro state][node][type] */
    unsigned incomes;
    unsigned points;
    unsigned stride;
    unsigned cells;          /* of one table: incomes * stride */
    unsigned first_resolved; /* see utility_floor() */
    double risk_aversion;
    double frisch;
    double disutility;
} Shape;

/* What the households of one table know. */
typedef struct Situation {
    Budget budget;
    unsigned macro_state;
    double efficiency;                   /* the labour that an hour gives at an income level of 1 */
    double discount;                     /* the discount factor, times the chance of surviving */
    double next_node;                    /* the forecast of capital, as a place among the nodes */
    double next_worth[MAX_MACRO_STATES]; /* of each next macro state: discount * chance * gross return */
} Situation;

/* Sums over households, each times its mass. */
typedef struct Means {
    double mass;
    double assets; /* brought in */
    double savings;
    double consumption;
    double income; /* earnings and transfers */
    double hours;
    double labor;
    double utility; /* of consumption */
    double disutility;
    double constrained;
    double starving; /* unable to consume */
    double at_top;
} Means;

/* Linear systems */

/* x = base + T x. T carries mass a period on or, looking back, takes discounted expectations. */
typedef struct Linear {
    unsigned looks_back;
    unsigned is_plain; /* iterate the equation itself, not BiCGSTAB */
    double settled_residual;
    double least_size; /* of x, in measuring a relative change */
} Linear;

/* The vectors of a solve, end to end in one buffer, and the sums of which each team keeps its share. */
enum {
    SOLUTION,
    BASE,
    RESIDUAL,
    SHADOW,
    DIRECTION,
    DIRECTION_IMAGE,
    RESIDUAL_IMAGE,
    HALFWAY,
    LINEAR_VECTORS
};
enum {
    RHO,
    SIGMA,
    IMAGE_DOT_RESIDUAL,
    IMAGE_SQUARED,
    RESIDUAL_SIZE,
    LARGEST_CHANGE,
    LINEAR_SUMS
};
enum {
    PLAIN_STAGES = 2,
    KRYLOV_STAGES = 7
};

/* What a table holds, which decides how it is carried between grids. */
typedef enum Quantity {
    MASS_TABLE,
    VALUE_TABLE,
    CONSUMPTION_TABLE
} Quantity;

/* Simulations */

typedef enum Clearing {
    CLEAR_NOTHING,
    CLEAR_BONDS,
    CLEAR_CAPITAL
} Clearing;

/* Wealth is located by its bits as a double, counted from `lowest`. Their high part picks a bucket. Added to
 * the bucket's entry they give, in their high part, the grid point at or below that wealth: the low part
 * carries just where the next point lies. */
typedef struct Locator {
    unsigned long lowest;
    unsigned long highest;
    unsigned long shift; /* the bits in the low part */
} Locator;

/* What a simulation is to do. The lookups follow it in its buffer, and the agents have one of their own;
 * `_at` is an offset there, in bytes. */
typedef struct Setting {
    unsigned clearing;
    unsigned periods;
    unsigned agents; /* 0 for the histogram */
    unsigned tracked;
    unsigned bin_sets;
    unsigned segment; /* the periods that one team of a histogram follows */
    unsigned long seed;
    double tolerance; /* in goods */
    double capital_share;
    double depreciation;
    double first_node;
    double node_gap;
    double productivity[MAX_MACRO_STATES];
    double labor[MAX_MACRO_STATES];

    Locator locator;
    unsigned long path_at;
    unsigned long thresholds_at;
    unsigned long buckets_at;
    unsigned long slots_at;
    unsigned long bins_at;
} Setting;

/* The tables that a simulation works in, end to end, for each segment. Agents' saving rules take two. */
enum {
    SIMULATED_MASS,
    SIMULATED_PLACES,
    SIMULATED_SPARE,
    SAVING_RULES,
    SIMULATED_TABLES = SAVING_RULES + 2
};

typedef struct Period {
    Budget budget;
    double mass;
    double wealth;
    double saved;
    double labor;
    double constrained;
    double starving;
    double at_top;
} Period;

/* The search for a period's prices. */
typedef struct MarketSearch {
    Period period;
    double low; /* the bracket of a bond's price */
    double high;
    unsigned trials;
    unsigned is_over;
} MarketSearch;

enum {
    MAX_MARKET_TEAMS = 128
};

/* What the teams that share a market leave for their next launch. */
typedef struct Handover {
    MarketSearch search;
    double counts[4 * MAX_MARKET_TEAMS]; /* each team's, from the first launch only */
    double trials[4 * MAX_MARKET_TEAMS];
} Handover;

typedef struct PanelRow {
    double assets;
    double consumption;
    unsigned long income_state;
} PanelRow;

/* Jacobians */

typedef enum Outcome {
    OUTCOME_SAVINGS,
    OUTCOME_LABOR, /* these two only if hours are chosen */
    OUTCOME_HOURS,
    OUTCOMES
} Outcome;

enum {
    PLANNED_DATES = 2, /* of news, which the policy itself gives; the rest follow by its slopes */
    SPAN_DATES = 60,   /* of news or effects, that are held at a time */
    NEWS_BATCH = 10,   /* dates whose hours are held at a time */
    SKETCH_WIDTH = 128,
    PROBES = 2
};

/* How a cell's choices move with the marginal utility that is expected at each end of the cell in which its
 * savings fall. Each has a table for the left end, and then one for the right. */
enum {
    SAVED_SLOPES = 0,
    HOURS_SLOPES = 2,
    MARGINAL_SLOPES = 4,
    SLOPE_TABLES = 6
};

typedef struct NewsSource {
    unsigned input;
    unsigned inputs;
    double size; /* of its nudge */
} NewsSource;

/* A table of news or effects, summed over cells. */
typedef struct Sketch {
    double sums[SKETCH_WIDTH]; /* each of the cells that lie this far apart, with random weights */
    double probes[PROBES];     /* of all cells, with other random weights */
    double means[OUTCOMES];
} Sketch;

/* A matrix product. The left factor and the result lie by rows. The right factor lies in panels of columns,
 * as [panel][row][column], so that it is read in order. The terms of a sum come in runs, with gaps between.
 * Teams may share the terms in parts, whose results then follow each other. */
typedef struct Product {
    unsigned rows;
    unsigned columns; /* in whole panels */
    unsigned runs;
    unsigned run_terms;
    unsigned run_stride;
    unsigned run_blocks; /* of BLOCK_TERMS, in each run; multiply() sets it */
    unsigned parts;
    unsigned left_stride;
    unsigned result_first;
    unsigned result_stride;
} Product;

enum {
    PRODUCT_ROWS = 6, /* of a work-item */
    PANEL_ITEMS = 32, /* the most of a team that share a panel */
    BLOCK_TERMS = 128 /* a team takes all its items through so many before the next, so they stay in cache */
};
