/* An economy, checked and complete: its plan, and the prices that follow from it. */
#pragma once

#include "jobs/kind.h"
#include "kernels/economy/records.h"

enum {
    MAX_REPORT_PRICES = 64,
    MAX_UNKNOWNS = 2 * MAX_MACRO_STATES
};

typedef struct Government {
    double labor_tax;
    double capital_tax;
    double debt;
    double spending;
} Government;

typedef struct Stops {
    double policy;
    double market;
    double forecast;
    unsigned max_iterations;
    unsigned max_rounds;
    bool allow_unconverged;
} Stops;

/* The part of the plan whose size is fixed. */
typedef struct Model {
    bool has_capital;
    unsigned macro_states;
    unsigned incomes;
    double discount_factor;
    double risk_aversion;
    double borrowing_limit;
    double period_years;
    double capital_share;
    double depreciation;
    double scale; /* mean income, or the capital of the economy without risk */

    double productivity[MAX_MACRO_STATES];
    double macro_moves[MAX_MACRO_STATES * MAX_MACRO_STATES]; /* [today][tomorrow], packed */
    double macro_shares[MAX_MACRO_STATES];                   /* of time, in the long run */
    double levels[MAX_MACRO_STATES * MAX_INCOME_STATES];     /* [macro][income], packed */
    double income_shares[MAX_MACRO_STATES * MAX_INCOME_STATES];
    double labor[MAX_MACRO_STATES]; /* the mean level */

    unsigned points;
    unsigned nodes;
    double max_assets;
    double curvature;
    double capital_span;

    uint64_t seed;
    bool single;
    unsigned agents;     /* 0 for the histogram */
    bool ignores_agents; /* the histogram was given a number of them other than the default */
    unsigned periods;
    unsigned burn_in;
    unsigned tracked;

    Stops stops;
    double damping;
    bool has_initial_forecast;
    double initial_forecast[MAX_UNKNOWNS];
    unsigned report_price_count;
    double report_prices[MAX_REPORT_PRICES];

    bool has_government;
    Government government;
    unsigned transition_periods; /* 0 for none */
    Government reform;
} Model;

typedef struct Economy {
    const Model *model;
    const double *income_moves; /* [macro][next macro][income][next income] */
    const uint8_t *path;        /* each period's macro state */
    const double *shocks;       /* each transition period's factor on productivity */
} Economy;

bool economy_prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err);
Economy economy_of(const Arrays *plan);

/* On a grid of so many points, which need not be the model's own. */
Shape model_shape(const Model *model, unsigned points);

/* The asset levels, padded to the shape's stride. The caller frees them. */
double *model_grid(const Model *model, unsigned points);

/* The model with its macro shock averaged out. `moves` gets its incomes by incomes chances. */
void model_average(const Economy *economy, Model *average, double *moves);

/* Prices at a macro state, with productivity scaled by `shock`. `unknown` is the bond's price, or capital. */
Budget model_budget(const Model *model, const Government *government, unsigned state, double shock,
                    double unknown);

/* Y, given the same. For bonds, the mean endowment. */
double model_output(const Model *model, unsigned state, double shock, double unknown);

/* The capital at which one unit of goods next period costs `price`, after tax, with one macro state. */
double model_capital_at(const Model *model, const Government *government, double price);

double budget_income(const Budget *budget, double level);

/* What a unit of next period's goods costs: the bond's price, or one over the gross return. */
double budget_price(const Budget *budget);

/* The value of a row at a place on the grid. */
double row_at(const double *row, double place);
