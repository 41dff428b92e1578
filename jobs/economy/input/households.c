#include <math.h>

#include "base/json.h"
#include "jobs/economy/input/parts.h"

static const char LIMIT[] = "/params/borrowing_limit";

static const double YEARLY_DISCOUNT_FACTOR = 0.96;
static const double MOST_DISCOUNT_FACTOR = 0.9999; /* of those who live for ever */
static const double LEAST_BOND_LIMIT = 1e-6;
static const double SHARE_TOLERANCE = 1e-5;

/* This near to 1, as a range's 0.9999999999999999 is, c^(1-γ) / (1-γ) is nearly all a constant, whose
 * rounding would swamp a gain in welfare. */
static const double NEARLY_LOG = 1e-6;

static void read_preferences(json_t *params, Model *model, Error *err)
{
    const json_t *labor = json_object_get(params, "labor");
    const double usual = pow(YEARLY_DISCOUNT_FACTOR, model->period_years);

    if (usual > MOST_DISCOUNT_FACTOR && !json_object_get(params, "discount_factor"))
        refuse(err, "/params/period_years",
               "is too short for the default discount_factor of %g a year; give one of at most %g a period",
               YEARLY_DISCOUNT_FACTOR, MOST_DISCOUNT_FACTOR);
    json_set_default(params, "discount_factor", json_real(fmin(usual, MOST_DISCOUNT_FACTOR)));
    model->risk_aversion = json_get_number(params, "risk_aversion");
    if (fabs(model->risk_aversion - 1) < NEARLY_LOG)
        model->risk_aversion = 1;
    model->has_labor = labor != NULL;
    model->frisch = json_get_number(labor, "frisch");
    model->disutility = json_get_number(labor, "disutility");
}

static HouseholdType read_type(const json_t *params, size_t index, Error *err)
{
    const json_t *given = json_array_get(json_object_get(params, "types"), index);
    const bool is_own = json_object_get(given, "discount_factor") != NULL;
    const HouseholdType type = {
        .share = given ? json_get_number(given, "share") : 1,
        .discount_factor = json_get_number(is_own ? given : params, "discount_factor"),
        .productivity = json_object_get(given, "productivity") ? json_get_number(given, "productivity") : 1,
    };
    g_autofree char *own_pointer = g_strdup_printf("/params/types/%zu/discount_factor", index);

    if (type.discount_factor > MOST_DISCOUNT_FACTOR && !json_object_get(params, "life"))
        refuse(err, is_own ? own_pointer : "/params/discount_factor",
               "must be at most %g for households who live for ever, got %g", MOST_DISCOUNT_FACTOR,
               type.discount_factor);
    return type;
}

static void read_types(const json_t *params, Model *model, Error *err)
{
    double shares = 0;

    model->type_count = MAX((unsigned)json_array_size(json_object_get(params, "types")), 1);
    for (unsigned type = 0; type < model->type_count; type++) {
        model->types[type] = read_type(params, type, err);
        shares += model->types[type].share;
    }
    if (fabs(shares - 1) > SHARE_TOLERANCE)
        refuse(err, "/params/types", "the shares must sum to 1, got %.8g", shares);
    for (unsigned type = 0; type < model->type_count; type++)
        model->types[type].share /= shares;
    if (model->macro_states == 1)
        model->labor[0] = model_mean_skill(model);
}

/* The life cycle */

static void find_age_masses(Model *model)
{
    Life *life = &model->life;
    double total = 0;
    double efficiency = 0;

    for (unsigned age = 0; age < life->ages; age++) {
        life->mass[age] = age == 0 ? 1 : life->mass[age - 1] * life->survival[age - 1] / (1 + life->growth);
        total += life->mass[age];
    }
    for (unsigned age = 0; age < life->ages; age++) {
        life->mass[age] /= total;
        life->working_mass += age < life->working_ages ? life->mass[age] : 0;
        efficiency += life->mass[age] * life->profile[age];
    }
    life->payroll_tax = life->replacement * (1 / life->working_mass - 1);
    model->labor[0] *= efficiency;
}

static void refuse_beside_life(const json_t *params, const Model *model, Error *err)
{
    static const char *const members[] = {"labor", "jacobians", "government", "transition"};

    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        g_autofree char *pointer = json_pointer_to("/params", members[i]);

        if (json_object_get(params, members[i]))
            refuse(err, pointer, "cannot stand beside `life`");
    }
    if (model->market == &bond_market)
        refuse(err, "/params/life", "needs the market \"capital\" or \"none\"");
}

static bool read_life(const json_t *given, Model *model, Error *err)
{
    const json_t *profile = json_object_get(given, "profile");
    const json_t *survival = json_object_get(given, "survival");
    const size_t ages = json_array_size(profile) + json_get_integer(given, "retired_periods");
    Life *life = &model->life;

    if (ages < 2 || ages > MAX_AGES)
        return refuse(err, "/params/life", "the profile and retired_periods must make 2 to %d ages, got %zu",
                      MAX_AGES, ages);
    if (survival && json_array_size(survival) != ages - 1)
        return refuse(err, "/params/life/survival",
                      "needs a chance for each of the %zu ages but the last, got %zu", ages,
                      json_array_size(survival));
    if (json_get_number(given, "pension") > 0 && ages == json_array_size(profile))
        return refuse(err, "/params/life/pension",
                      "is paid to nobody; end the profile at the last working age, and give retired_periods");
    life->ages = (unsigned)ages;
    life->working_ages = (unsigned)json_array_size(profile);
    life->growth = json_get_number(given, "population_growth");
    life->replacement = json_get_number(given, "pension");
    for (size_t age = 0; age < ages; age++) {
        life->profile[age] = json_number_value(json_array_get(profile, age));
        life->survival[age] = survival ? json_number_value(json_array_get(survival, age)) : age + 1 < ages;
    }
    find_age_masses(model);
    if (!(model->labor[0] > 0))
        return refuse(err, "/params/life/profile", "at least one age must have an efficiency above 0");
    return life->payroll_tax < 1 ||
           refuse(err, "/params/life/pension", "would take a payroll tax of %.3g%%; it must be below %.3g",
                  100 * life->payroll_tax, life->replacement / life->payroll_tax);
}

/* Prices and the limit */

static bool read_given_prices(const json_t *params, Model *model, Error *err)
{
    const json_t *prices = json_object_get(params, "prices");
    const double rate = json_get_number(prices, "rate");
    const double patience = model_highest_discount_factor(model);

    if (model->market->supply)
        return !prices ||
               refuse(err, "/params/prices", "are for the market \"none\"; this market finds its own");
    if (!prices)
        return refuse(err, "/params/prices", "are needed with the market \"none\", as in {\"rate\": 0.02}");
    if (model->macro_states > 1 || model->agents)
        return refuse(err, "/params/market", "\"none\" needs one macro state and the histogram method");
    if (model->productivity[0] != 1)
        refuse(err, "/params/macro/productivity", "has no effect at given prices; set prices.wage");
    model->given_prices = (Prices){.price = 1,
                                   .gross_return = 1 + rate,
                                   .wage = json_get_number(prices, "wage"),
                                   .transfer = json_get_number(prices, "transfer")};
    model->transfer_follows_income = json_text_is(prices, "transfer_rule", "income");
    return model->life.ages || patience * (1 + rate) < 1 ||
           refuse(err, "/params/prices/rate",
                  "must be below %.6g, or households with a discount factor of %g would save without end",
                  1 / patience - 1, patience);
}

static const char *natural_limit_fault(const json_t *params, const Model *model)
{
    if (model->macro_states > 1)
        return "depends on the macro path";
    if (model->has_labor)
        return "is infinite when hours are chosen";
    if (json_object_get(params, "transition"))
        return "would move under households' feet in a transition";
    if (!model->market->supply && !model->life.ages && model->given_prices.gross_return <= 1)
        return "is infinite unless prices.rate is above 0";
    return NULL;
}

/* A default limit other than 0 is meant for incomes of about 1, and would decide the answer for any others.
 */
static void require_limit_in_other_units(const json_t *params, const Model *model, Error *err)
{
    const double income = model->productivity[0] * model->labor[0];

    if (!json_object_get(params, "borrowing_limit") && model->market->default_limit > 0 &&
        (income < 0.1 || income > 10))
        refuse(err, LIMIT,
               "is needed, since its default of %g suits a mean income of about 1, and this one is %.3g; "
               "give it in the units of income, or as \"natural\"",
               model->market->default_limit, income);
}

static void read_limit(json_t *params, Model *model, Error *err)
{
    require_limit_in_other_units(params, model, err);
    json_set_default(params, "borrowing_limit", json_real(model->market->default_limit));
    model->borrowing_limit = json_text_is(params, "borrowing_limit", "natural")
                                 ? INFINITY
                                 : json_get_number(params, "borrowing_limit");
    if (isinf(model->borrowing_limit) && natural_limit_fault(params, model))
        refuse(err, LIMIT, "the natural limit %s; give a number", natural_limit_fault(params, model));
    if (model->market == &bond_market && model->borrowing_limit < LEAST_BOND_LIMIT &&
        json_get_number(json_object_get(params, "government"), "debt") == 0)
        refuse(err, LIMIT,
               "must be at least %g in a bond market with no public debt, where one household's saving is "
               "another's debt",
               LEAST_BOND_LIMIT);
}

void read_households(json_t *params, Model *model, Error *err)
{
    static const char *const stationary_members[] = {"labor", "types", "life", "jacobians"};

    for (size_t i = 0; i < G_N_ELEMENTS(stationary_members); i++)
        require_stationary(params, stationary_members[i], model, err);
    read_preferences(params, model, err);
    read_types(params, model, err);
    if (json_object_get(params, "life")) {
        refuse_beside_life(params, model, err);
        if (!read_life(json_object_get(params, "life"), model, err))
            return;
    }
    read_given_prices(params, model, err);
    read_limit(params, model, err);
}
