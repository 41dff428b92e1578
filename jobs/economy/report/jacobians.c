/* The series `jacobians`, which is sent a period at a time. Every market is given in the budget
 * c + a' = (1 + rate) a + wage e n + transfer, so a bond counts at its stationary price. */
#include <math.h>

#include "jobs/economy/household/situations.h"
#include "jobs/economy/jacobian/responses.h"
#include "jobs/economy/report/experiments.h"

typedef enum Input {
    RATE,
    WAGE,
    TRANSFER,
    DISCOUNT_FACTOR,
    INPUTS,
    GIFT = INPUTS /* see respond_to_gift() */
} Input;

typedef enum Output {
    ASSETS,
    CONSUMPTION,
    HOURS, /* these two only if hours are chosen */
    LABOR,
    OUTPUTS
} Output;

#define BY_INPUTS(output)                                                                         \
    {                                                                                             \
        output "_by_rate", output "_by_wage", output "_by_transfer", output "_by_discount_factor" \
    }

static const char *const NAMES[OUTPUTS][INPUTS] = {BY_INPUTS("assets"), BY_INPUTS("consumption"),
                                                   BY_INPUTS("hours"), BY_INPUTS("labor")};
static const double NUDGE = 1e-6;

typedef struct Report {
    const Population *population;
    size_t periods;
    unsigned outcomes;
    unsigned inputs; /* that are nudged */
    bool is_ricardian;
    double gifts[INPUTS]; /* in a unit of each input */

    /* The rows of one period. */
    int64_t *times;
    int64_t *shock_times;
    double *values;  /* [output][input][s] */
    double *by_gift; /* [outcome][s] */
} Report;

static double *values_of(const Report *self, Output output, Input input)
{
    return self->values + (output * INPUTS + input) * self->periods;
}

/* No nudge may take from those at the limit, who may have less than that to live on. So debtors get a cut in
 * the rate. */
static double nudge_size(const Population *population, Input input)
{
    switch (input) {
    case RATE:
        return population->households->limit > 0 ? -NUDGE : NUDGE;
    case WAGE:
        return NUDGE * population->prices.wage;
    case DISCOUNT_FACTOR:
        return NUDGE;
    default:
        return NUDGE * population->means.consumption;
    }
}

static Nudge nudge_of(const Population *population, Input input)
{
    Prices prices = population->prices;
    const double size = nudge_size(population, input);

    prices.gross_return += input == RATE ? size * prices.price : 0;
    prices.wage += input == WAGE ? size : 0;
    prices.transfer += input == TRANSFER ? size : 0;
    prices.patience += input == DISCOUNT_FACTOR ? size : 0;
    prices.bequest += input == GIFT ? size : 0; /* the same for all, whatever the transfer's rule */
    return (Nudge){prices, size};
}

static double spare_at_limit(const Households *households, const Prices *prices)
{
    return lowest_income(households->model, prices) -
           households->limit * (prices->gross_return - prices->price);
}

static bool limit_binds(const Choices *choices)
{
    const Shape *shape = &choices->policy->shape;

    for (size_t row = 0; row < (size_t)shape->tables * shape->incomes; row++) {
        const Budget budget = choices->policy->situations[row / shape->incomes].budget;

        if (choices->savings[row * shape->stride] == -budget.next_limit &&
            !might_have_nothing(choices->households->model, budget, row % shape->incomes))
            return true;
    }
    return false;
}

/* With Ricardian households, a nudge is split into an equal gift, and a rest that leaves the poorest as they
 * were. Only the rest is left to the grid. */
static Responses *start_responses(Report *self, Error *err)
{
    const Population *population = self->population;
    Nudge nudges[GIFT + 1];

    for (Input input = 0; input <= GIFT; input++)
        nudges[input] = nudge_of(population, input);
    for (Input input = 0; self->is_ricardian && input < INPUTS; input++) {
        const double gift = spare_at_limit(population->households, &nudges[input].prices) -
                            spare_at_limit(population->households, &population->prices);

        nudges[input].prices.bequest -= gift;
        self->gifts[input] = gift / nudges[input].size;
    }
    return responses_new(population, (unsigned)self->periods, self->outcomes, nudges, self->inputs, err);
}

/* Ricardian equivalence: an equal gift in period s acts as its present value would in period 0, and
 * households borrow against it meanwhile. It holds where the limit never binds, or is the natural one, which
 * the gift loosens. A grid misses it beyond some tens of periods, since it cannot follow so long a run of bad
 * luck towards the limit. */
static void respond_to_gift(const Report *self, size_t t, const double *responses)
{
    const Prices *prices = &self->population->prices;
    const double discount = prices_discount(prices);

    for (size_t at = 0; at < self->outcomes * self->periods; at++) {
        const size_t s = at % self->periods;
        const bool is_borrowed = at / self->periods == OUTCOME_SAVINGS && t < s;
        const double debt = is_borrowed ? pow(discount, (double)(s - t)) / prices->price : 0;

        self->by_gift[at] = pow(discount, (double)s) * responses[(at - s) * self->inputs + GIFT] - debt;
    }
}

/* Turns the values of period t - 1 into those of t. Consumption is what the budget leaves, which saves a
 * quarter of the products or more. */
static void fill_input(const Report *self, size_t t, Input input, const double *responses)
{
    const Prices *prices = &self->population->prices;
    const Means *means = &self->population->means;
    const double direct[INPUTS] = {prices->price * means->assets, means->labor, 1, 0};
    const double growth = 1 / prices_discount(prices);

    for (size_t s = 0; s < self->periods; s++) {
        const double brought = growth * values_of(self, ASSETS, input)[s];
        double outcomes[OUTCOMES] = {0};

        for (size_t outcome = 0, at = s; outcome < self->outcomes; outcome++, at += self->periods)
            outcomes[outcome] = responses[at * self->inputs + input] + self->gifts[input] * self->by_gift[at];

        const double assets = prices->price * outcomes[OUTCOME_SAVINGS];
        values_of(self, ASSETS, input)[s] = assets;
        values_of(self, HOURS, input)[s] = outcomes[OUTCOME_HOURS];
        values_of(self, LABOR, input)[s] = outcomes[OUTCOME_LABOR];
        values_of(self, CONSUMPTION, input)[s] =
            brought + prices->wage * outcomes[OUTCOME_LABOR] - assets + (s == t ? direct[input] : 0);
    }
}

static bool send_period(const Report *self, size_t t, const double *responses, Error *err)
{
    Column columns[2 + OUTPUTS * INPUTS] = {{"period", COLUMN_INTEGER, self->times, NULL},
                                            {"shock_period", COLUMN_INTEGER, self->shock_times, NULL}};
    size_t count = 2;

    for (size_t s = 0; s < self->periods; s++) {
        self->times[s] = (int64_t)t;
        self->shock_times[s] = (int64_t)s;
    }
    if (self->is_ricardian)
        respond_to_gift(self, t, responses);
    for (Input input = 0; input < INPUTS; input++)
        fill_input(self, t, input, responses);
    for (Output output = 0; output < (self->outcomes == OUTCOMES ? OUTPUTS : HOURS); output++) {
        for (Input input = 0; input < INPUTS; input++)
            columns[count++] =
                (Column){NAMES[output][input], COLUMN_REAL, values_of(self, output, input), NULL};
    }
    return sink_series(self->population->households->solver->out, "jacobians", columns, count, self->periods,
                       err);
}

bool report_jacobians(const Population *population, const Choices *choices, Error *err)
{
    const Model *model = population->households->model;
    const size_t periods = model->jacobian_periods;
    const bool is_ricardian = isinf(model->borrowing_limit) || !limit_binds(choices);
    g_autofree int64_t *times = g_new(int64_t, 2 * periods);
    g_autofree double *values = g_new0(double, periods *OUTPUTS *INPUTS);
    g_autofree double *by_gift = g_new0(double, periods *OUTCOMES);
    Report report = {
        .population = population,
        .periods = periods,
        .outcomes = model->has_labor ? OUTCOMES : 1,
        .inputs = INPUTS + is_ricardian,
        .is_ricardian = is_ricardian,
        .times = times,
        .shock_times = times + periods,
        .values = values,
        .by_gift = by_gift,
    };
    g_autoptr(Responses) responses = start_responses(&report, err);

    for (size_t t = 0; responses && t < periods; t++) {
        const double *next = responses_next(responses, err);

        if (!next || !send_period(&report, t, next, err))
            return false;
    }
    return responses != NULL;
}
