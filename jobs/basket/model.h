/* A basket job as its plan holds it. docs/reference/basket-method.md gives the mathematics.
 *
 * Every number that has a Greek lies in one vector of inputs, in the order of the rows of `greeks`. All else
 * is structure, which no bump changes. So a bumped job is the same model with another vector. */
#pragma once

#include <stdint.h>

#include "base/arrays.h"
#include "jobs/basket/times.h"
#include "kernels/basket/layout.h"

enum {
    MAX_ASSETS = 64,
    MAX_INSTRUMENTS = 10000,
    MAX_SOURCES = 64, /* distinct scripts in a book */
    MAX_MATURITY = 100,
    MAX_DATES = 200000,
    MAX_STEPS = 10000,     /* and one more for each date after the first */
    MAX_AXIS = MOST_CELLS, /* the times, or the spots, of a local surface */
    MAX_QUOTES = 5000,     /* of an asset */
    MAX_VOLATILITY = 5,
};

/* The paths of a job that says nothing of them. */
#define USUAL_PATHS 131072

typedef enum InputKind {
    INPUT_SPOT,
    INPUT_RATE,
    INPUT_DIVIDEND,
    INPUT_CORRELATION,
    INPUT_STRIKE,
    INPUT_BARRIER,
    INPUT_WEIGHT,
    INPUT_VOLATILITY,
    INPUT_CASH_DIVIDEND,
    INPUT_SCRIPT,
    INPUT_KINDS
} InputKind;

typedef enum Objective {
    OBJECTIVE_PRICE,
    OBJECTIVE_SQUARE,
    OBJECTIVE_LEAST_SQUARES
} Objective;

typedef enum Strategy {
    ADJOINT_NONE,
    ADJOINT_EARLY,
    ADJOINT_PATHWISE,
    ADJOINT_CHECKPOINT,
    ADJOINT_PLAIN
} Strategy;

/* As a spec spells them, each with a final NULL. */
extern const char *const basket_input_names[];
extern const char *const basket_strategy_names[];

enum {
    NO_NAME = -1
};

/* What an input is. `name` and `other` are places in the model's names; a time or spot may be NaN. */
typedef struct Label {
    InputKind kind;
    int name;
    int other;
    double time;
    double spot;
} Label;

/* A run of inputs. */
typedef struct Span {
    uint first;
    uint count;
} Span;

typedef enum VolatilityForm {
    VOLATILITY_FLAT,
    VOLATILITY_LOCAL,
    VOLATILITY_IMPLIED
} VolatilityForm;

typedef struct Asset {
    Span dividend;
    Span cash;         /* its dividends to come, in order */
    Span nodes;        /* of volatility, [time][spot]; or its quotes, by time and then strike */
    uint spots;        /* of a local surface, at each time */
    Span coefficients; /* of its fit, among those of all assets */
    double penalty;    /* of its fit */
    VolatilityForm form;
} Asset;

/* What an instrument has besides its Contract and its inputs. */
typedef struct Trade {
    double maturity;
    double side;
    double width;   /* of a digital's ramp or, if it is sharp, of its density kernel */
    double decided; /* as in Terms */
    double past_sum;
    double past_count;
    double safe_side; /* 0 without a barrier */
    double quantity;
    double target;
    double target_weight;
    double rebate;
    uint strike;  /* its input, */
    uint weights; /* the first of these, */
    uint level;   /* and this, if it has a barrier */
    Span floats;  /* a script's inputs; it has none of those three */
    ScriptTerms script;
    bool hit;
    bool is_hit_today; /* so that a knock-out's rebate is owed */
} Trade;

typedef struct Setup {
    uint64_t seed;
    uint batch_paths;     /* the most that a batch may run */
    double target_stderr; /* 0 for none */
    double gamma_size;    /* 0 for no gamma */
    double bump_size;
    Objective objective;
    Strategy strategy;
    bool single;
    bool sobol;
    bool antithetic;
    bool instrument_greeks;
    bool wants_bumps;
    bool sticky_moneyness;
    bool has_jumps;   /* a sharp level is still to be decided */
    bool may_give_up; /* on a target that the most paths will not reach, since the user set no cap */
    bool has_cash;    /* this and the next three choose the kernel's CASH, BRIDGES, REBATES and SCRIPTS */
    bool has_bridges;
    bool has_rebates;
    bool has_scripts;
    uint script_sums;
    uint64_t script_work; /* the statements that all the scripts run on one path */
    uint longest_script;  /* and the most that one does */
    uint64_t bridge_work; /* the steps of all the continuous barriers */
    uint powers;          /* the kernel's POWERS */
    uint cells;           /* of all assets' volatility tables */
    uint assets;
    uint instruments;
    uint steps;
    uint events;
    uint periods;
    uint observations;
    uint rank;
    uint inputs;
    uint coefficients; /* of all fits */
    Span kinds[INPUT_KINDS];
} Setup;

/* Points into a plan, which must outlive it. */
typedef struct Model {
    const Arrays *plan;
    const Setup *setup;
    const double *inputs;
    const Label *labels;
    const Asset *assets;
    const Trade *trades;
    const Contract *contracts;
    const uint *observations; /* the event of each fixing and barrier date */
    const BarrierDate *dates; /* [observation] */
    const double *times;      /* [step + 1] */
    const Step *steps;
    const double *factor;
    const uint *bumped; /* the inputs to bump, in order */
    size_t bumps;
} Model;

Model basket_model(const Arrays *plan);

/* The place of the text among `names`, which has a final NULL; -1 when it is not there. */
int basket_choice(const char *text, const char *const *names);

/* Sweeps back for each path. Least squares needs a second, seeded by the batch's own means. */
uint basket_sweeps(const Setup *setup);

/* Whether the adjoints come from a pass of their own, after the prices. */
bool basket_has_two_passes(const Setup *setup);

/* The figures that are summed over a batch's paths: each instrument's discounted payoff, then each sweep's
 * gradient by the inputs and by the fits' coefficients, then any Greeks per instrument as
 * [instrument][asset][tangent]. */
size_t basket_figure_count(const Setup *setup, uint sweeps, bool tangents);

/* Whether an instrument's underlying looks at an asset. */
bool basket_is_member(const Contract *contract, uint asset);

/* Whether anything is paid before its instrument's maturity. */
bool basket_discounts_on_device(const Setup *setup);

bool basket_is_script(const Model *model, uint instrument);

/* A built-in instrument's weights, by asset. */
const double *basket_weights(const Model *model, uint instrument);
