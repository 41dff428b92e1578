/* An economy, checked and complete. It never changes once read, and is shared by reference. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "kernels/economy/records.h"

enum {
    MAX_TYPES = 16,
    MAX_AGES = 1200,
    MAX_TARGETS = 4,
    MAX_REPORT_PRICES = 64,
    MAX_RULE_TERMS = 2 * MAX_MACRO_STATES,
    MAX_POINTS = 65536,
    MAX_CAPITAL_POINTS = 256,
    MAX_TRANSITION_UNKNOWNS = 4000,
    MAX_CELLS = 1 << 24,        /* of a policy's tables */
    MAX_HISTORY_CELLS = 1 << 28 /* of those of all periods of a transition */
};

/* Mass below this is taken for none. */
static const double TRACE_OF_MASS = 1e-6;

typedef struct Market Market;

typedef struct Government {
    double labor_tax;
    double capital_tax;
    double debt;
    double spending;
} Government;

/* All that households are told. c + price a' = gross_return a + wage e n + transfer + bequest */
typedef struct Prices {
    double price;
    double gross_return;
    double wage;
    double transfer;
    double bequest;
    double patience; /* added to every type's discount factor */
} Prices;

typedef struct HouseholdType {
    double share;
    double discount_factor;
    double productivity;
} HouseholdType;

typedef struct Life {
    unsigned ages; /* 0 for households who live for ever */
    unsigned working_ages;
    double profile[MAX_AGES];  /* 0 in retirement */
    double survival[MAX_AGES]; /* to the next age; 0 at the last */
    double mass[MAX_AGES];
    double growth;
    double replacement; /* a pension, over workers' mean gross earnings */
    double working_mass;
    double payroll_tax;
} Life;

/* How finely the model is solved. */
typedef struct Discretization {
    unsigned points;
    double max_assets;
    double curvature;
    unsigned capital_points; /* 1 unless capital is forecast */
    double capital_span;
    unsigned transition_periods;
} Discretization;

typedef struct Stops {
    double policy;
    double market;
    double forecast;
    unsigned max_iterations;
    unsigned max_rounds;
    bool allow_unconverged;
} Stops;

typedef struct Model {
    const Market *market;
    Prices given_prices; /* of the market `none` */
    bool transfer_follows_income;
    double capital_share;
    double depreciation;
    double period_years;
    double scale; /* mean income, or the capital of the economy without risk */

    double risk_aversion;
    double borrowing_limit; /* infinite for the natural limit */
    bool has_labor;
    double frisch;
    double disutility;
    unsigned type_count;
    HouseholdType types[MAX_TYPES];
    Life life;

    unsigned macro_states;
    unsigned incomes;
    double productivity[MAX_MACRO_STATES];
    double macro_moves[MAX_MACRO_STATES * MAX_MACRO_STATES]; /* [today][tomorrow], packed */
    double macro_shares[MAX_MACRO_STATES];                   /* of time, in the long run */
    double levels[MAX_MACRO_STATES * MAX_INCOME_STATES];     /* [macro][income], packed */
    double income_shares[MAX_MACRO_STATES * MAX_INCOME_STATES];
    double *income_moves;           /* [macro][next macro][income][next income] */
    double labor[MAX_MACRO_STATES]; /* the mean of e n; only a first guess if hours are chosen */

    Discretization given; /* 0 for what was left out */
    Stops stops;
    double damping;
    bool has_initial_forecast;
    double initial_forecast[MAX_RULE_TERMS];

    uint64_t seed;
    bool single;
    unsigned agents; /* 0 for the histogram */
    unsigned periods;
    unsigned burn_in;
    unsigned tracked;
    uint8_t *path; /* each period's macro state */

    Government government;
    bool has_transition;
    Government reform;
    unsigned shock_count;
    double *shocks; /* factors on productivity in the first periods of the transition */

    unsigned jacobian_periods; /* 0 for none */
    unsigned report_price_count;
    double report_prices[MAX_REPORT_PRICES];
} Model;

Model *model_new(void);
const Model *model_ref(const Model *model);
void model_unref(const Model *model);
typedef const Model SharedModel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedModel, model_unref)

/* The model with its macro shock averaged out; itself if it has none. The caller unrefs it. */
const Model *model_average(const Model *model);

/* 1 for households who live for ever. */
unsigned model_ages(const Model *model);
double model_age_mass(const Model *model, unsigned age);

double model_highest_discount_factor(const Model *model);

/* The mean over households of their income level times their type's productivity, with one macro state. */
double model_mean_skill(const Model *model);

/* The cells of a policy and of a transition's history, for each grid point. */
double model_cells_per_point(const Model *model, unsigned capital_points);
double model_history_per_point(const Model *model, unsigned transition_periods);

unsigned model_max_transition_periods(const Model *model);

/* What a unit of next period's goods costs, and the interest on it in a year. */
double prices_discount(const Prices *prices);
double model_yearly_rate(const Model *model, double discount);

/* Rounds up to two digits, so that a chosen setting is one that a user might type. */
double round_up_to_two_digits(double value);
