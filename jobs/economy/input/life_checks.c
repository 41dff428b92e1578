/* Numbers of a life cycle that were probably meant as others: deaths or survivors in place of the chances of
 * living on, and percentages in place of fractions. */
#include <math.h>

#include "base/json.h"
#include "jobs/economy/input/parts.h"
#include "jobs/lib/remarks.h"

/* A life of so few periods is one of generations, in which any rate may be right. */
enum {
    MOST_GENERATIONS = 5
};

/* In any life table, most adults live this long. */
static const double WORKING_YEARS = 40;

static const double MOST_YEARLY_RATE = 0.2;
static const double MOST_YEARLY_GROWTH = 0.1;

static void check_survival(const Model *model, json_t *remarks, Error *err)
{
    const Life *life = &model->life;
    const unsigned periods =
        (unsigned)fmin(MIN(life->working_ages, life->ages - 1), round(WORKING_YEARS / model->period_years));
    double alive = 1;

    if (life->survival[0] < 0.5 && life->survival[1] < 0.5) {
        refuse(err, "/params/life/survival",
               "begins with %g, which looks like a death rate; give the chance of living to the next age, %g",
               life->survival[0], 1 - life->survival[0]);
        return;
    }
    for (unsigned age = 0; age < periods; age++)
        alive *= life->survival[age];

    /* One chance for all ages is a model of perpetual youth. */
    if (alive < 0.5 && life->survival[life->ages - 2] < life->survival[0])
        summary_warn(
            remarks,
            "With this `life.survival`, only %.2g%% of people live through their first %u periods. If it "
            "is the share still alive at each age, divide each entry by the one before.",
            100 * alive, periods);
}

static void check_rate(const Model *model, const char *name, double rate, double most_yearly, json_t *remarks)
{
    if (log1p(rate) / model->period_years > log1p(most_yearly))
        summary_warn(
            remarks,
            "`%s` is %g, which is %.3g%% a year. If it means %g%%, give %g; if a period is longer, set "
            "`period_years`.",
            name, rate, 100 * expm1(log1p(rate) / model->period_years), rate, rate / 100);
}

void check_life(const json_t *params, const Model *model, json_t *remarks, Error *err)
{
    if (model->life.ages <= MOST_GENERATIONS)
        return;
    check_survival(model, remarks, err);
    check_rate(model, "life.population_growth", model->life.growth, MOST_YEARLY_GROWTH, remarks);
    check_rate(model, "prices.rate", json_get_number(json_object_get(params, "prices"), "rate"),
               MOST_YEARLY_RATE, remarks);
}
