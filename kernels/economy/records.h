/* The records that the economy's host code and kernels share. This text is both C and OpenCL C.
 *
 * A table is [income state][asset point]. Its rows are padded to `stride`, with at least one spare point,
 * so that whole lanes and a right-hand neighbour can always be read. A spare point repeats the last asset
 * level and holds no mass.
 *
 * A place is a position on the asset grid: 3.25 is a quarter of the way from point 3 to point 4. Savings are
 * kept as places, so that splitting mass between two points needs no search. */
#ifndef __OPENCL_VERSION__
#pragma once
#endif

enum {
    MAX_MACRO_STATES = 32,
    MAX_INCOME_STATES = 64,
    MAX_TEAMS = 512,
    ROW_ALIGNMENT = 16
};

/* Income may be 0, and marginal utility must stay finite. */
#define LEAST_CONSUMPTION 1e-10

typedef struct Shape {
    unsigned macro_states;
    unsigned nodes; /* of capital, for each macro state */
    unsigned incomes;
    unsigned points;
    unsigned stride;
    unsigned cells; /* incomes * stride */
    double discount_factor;
    double risk_aversion;
} Shape;

/* c + price a' = gross_return a + wage level + transfer */
typedef struct Budget {
    double price;
    double price_root; /* price ^ (1 / risk_aversion) */
    double gross_return;
    double wage;
    double transfer;
} Budget;

/* What households know at one macro state and capital node, or at one date of a transition. */
typedef struct Situation {
    Budget budget;
    double next_node;                    /* the forecast of capital, as a place among the nodes */
    double next_worth[MAX_MACRO_STATES]; /* of each next macro state: discount * chance * gross return */
} Situation;

/* The linear system x = base + weight T x. T carries mass a period on or, looking back, takes expectations.
 */
typedef struct Linear {
    unsigned looks_back;
    unsigned is_plain; /* iterate the equation itself, not BiCGSTAB */
    double weight;
    double settled_residual;
    double least_size; /* of x, in measuring a relative change */
} Linear;

/* The tables of a linear solve, end to end in one buffer, and each team's share of its sums. */
enum {
    X,
    BASE,
    RESIDUAL,
    SHADOW,
    DIRECTION,
    DIRECTION_IMAGE,
    RESIDUAL_IMAGE,
    HALFWAY,
    LINEAR_TABLES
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

typedef struct Market {
    unsigned clearing;
    unsigned periods;
    unsigned agents; /* 0 for the histogram */
    unsigned tracked;
    unsigned long seed;
    double tolerance; /* in goods */
    Locator locator;
    double capital_share;
    double depreciation;
    double first_node;
    double node_gap;
    double productivity[MAX_MACRO_STATES];
    double labor[MAX_MACRO_STATES];
} Market;

/* Means over households, and masses. */
typedef struct Period {
    Budget budget;
    double assets;
    double savings;
    double income;
    double constrained;
    double starving;
    double at_top;
} Period;

typedef struct Sighting {
    double assets;
    double consumption;
    unsigned long income_state;
} Sighting;

/* The Jacobian's products are formed in square tiles of this many dates. */
enum {
    NEWS_TILE = 4
};
