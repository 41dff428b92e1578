#include "jobs/economy/household/situations.h"

#include <math.h>

static const double ROUNDING = 1e-12;

static double efficiency_of(const Model *model, unsigned type, unsigned age)
{
    return model->types[type].productivity * (model->life.ages ? model->life.profile[age] : 1);
}

Budget budget_of(const Model *model, const Prices *prices, unsigned type, unsigned age)
{
    const Life *life = &model->life;
    Budget budget = {
        .price = prices->price,
        .price_root = pow(prices->price, 1 / model->risk_aversion),
        .gross_return = prices->gross_return,
        .wage = (1 - life->payroll_tax) * prices->wage * efficiency_of(model, type, age),
        .transfer = prices->bequest,
    };

    if (model->transfer_follows_income)
        budget.transfer_per_level =
            prices->transfer * model->types[type].productivity / model_mean_skill(model);
    else
        budget.transfer += prices->transfer;
    if (life->ages && age >= life->working_ages)
        budget.transfer += life->replacement * prices->wage * model->labor[0] / life->working_mass;
    return budget;
}

static double lowest_under(const Model *model, Budget budget)
{
    double lowest = INFINITY;

    for (unsigned e = 0; e < model->incomes; e++)
        lowest =
            fmin(lowest, budget_pay(budget, model->levels[e]) + budget_transfer(budget, model->levels[e]));
    return lowest;
}

double lowest_income(const Model *model, const Prices *prices)
{
    double lowest = INFINITY;

    for (unsigned type = 0; type < model->type_count; type++)
        lowest = fmin(lowest, lowest_under(model, budget_of(model, prices, type, 0)));
    return lowest;
}

/* Those who choose their hours can pay any interest, unless some hours pay nothing. */
static double lowest_with_labor(const Model *model, const Prices *prices)
{
    for (unsigned e = 0; e < model->incomes; e++) {
        if (model->levels[e] == 0)
            return budget_transfer(budget_of(model, prices, 0, 0), 0);
    }
    return INFINITY;
}

double natural_limit(const Model *model, const Prices *prices)
{
    const double interest = prices->gross_return - prices->price;
    const double income = model->has_labor ? lowest_with_labor(model, prices) : lowest_income(model, prices);

    return interest > 0 ? income / interest : INFINITY;
}

static bool leaves_nothing(const Model *model, Budget budget, double level)
{
    const double pay = budget_pay(budget, level);

    if (model->has_labor && pay > 0)
        return false;
    return fabs(budget_cash(budget, 0, level) + pay) <= ROUNDING * (model->scale + budget.limit);
}

bool might_have_nothing(const Model *model, Budget budget, unsigned income)
{
    for (unsigned next = 0; next < model->incomes; next++) {
        if (model->income_moves[income * model->incomes + next] > 0 &&
            leaves_nothing(model, budget, model->levels[next]))
            return true;
    }
    return false;
}

static Situation situation_of(const Model *model, const Prices *prices, double next_return, unsigned type,
                              unsigned age)
{
    const double survival = model->life.ages ? model->life.survival[age] : 1;
    const double discount = (model->types[type].discount_factor + prices->patience) * survival;

    return (Situation){
        .budget = budget_of(model, prices, type, age),
        .efficiency = efficiency_of(model, type, age),
        .discount = discount,
        .next_worth = {discount * next_return},
    };
}

void situations_foreseen(const Model *model, const Prices *prices, double next_return, double limit,
                         Situation *situations)
{
    for (unsigned type = 0; type < model->type_count; type++) {
        situations[type] = situation_of(model, prices, next_return, type, 0);
        situations[type].budget.limit = limit;
        situations[type].budget.next_limit = limit;
    }
}

/* Nobody owes more than the lowest incomes to come would repay, and the newborn hold nothing. */
double situations_of_life(const Model *model, const Prices *prices, Situation *situations)
{
    double loosest = 0;

    for (unsigned type = 0; type < model->type_count; type++) {
        double limit = 0;

        for (unsigned age = model->life.ages; age-- > 0;) {
            Situation *situation = &situations[age * model->type_count + type];
            Budget *budget = &situation->budget;

            *situation = situation_of(model, prices, prices->gross_return, type, age);
            budget->next_limit = limit;
            loosest = fmax(loosest, limit);
            limit =
                fmin(model->borrowing_limit, (limit + lowest_under(model, *budget)) / budget->gross_return);
            budget->limit = age > 0 ? limit : 0;
        }
    }
    return loosest;
}
