/* The household's budget. This text is both C and OpenCL C.
 *
 *     c + q a' = R a + wage × level × hours + transfer
 *
 * Households are followed by their wealth, which is their assets above the borrowing limit. So every grid
 * starts at 0, and a limit that moves with prices or with age is only a term of the budget. */
#ifndef __OPENCL_VERSION__
#pragma once
#include <stdbool.h>
#define BUDGET_FUNCTION static inline
typedef double real;
#else
#define BUDGET_FUNCTION INLINE
#endif

/* Income may be 0, and marginal utility must stay finite. */
#define LEAST_CONSUMPTION 1e-10

typedef struct Budget {
    double price;        /* q */
    double price_root;   /* q ^ (1 / risk aversion) */
    double gross_return; /* R */
    double wage;         /* for an hour at an income level of 1 */
    double transfer;     /* the part that is the same for all */
    double transfer_per_level;
    double limit;      /* on the assets brought in */
    double next_limit; /* on those saved */
} Budget;

BUDGET_FUNCTION double budget_pay(Budget budget, double level)
{
    return budget.wage * level;
}

BUDGET_FUNCTION double budget_transfer(Budget budget, double level)
{
    return budget.transfer + budget.transfer_per_level * level;
}

/* What a household can spend without working, if it borrows all that it may. */
BUDGET_FUNCTION real budget_cash(Budget budget, real wealth, double level)
{
    const double credit = budget.price * budget.next_limit - budget.gross_return * budget.limit;

    return budget.gross_return * wealth + (credit + budget_transfer(budget, level));
}

/* What is left of that cash and its earnings once it has saved the wealth `saved`. */
BUDGET_FUNCTION real budget_consumption(Budget budget, real cash, real earnings, real saved)
{
    return cash + earnings - budget.price * saved;
}

/* The same for many households, from their mean assets, income and savings. */
BUDGET_FUNCTION double budget_mean_consumption(Budget budget, double assets, double income, double savings)
{
    return budget.gross_return * assets + income - budget.price * savings;
}

/* The hours that pay for this consumption and saving. */
BUDGET_FUNCTION real budget_hours(Budget budget, real cash, double level, real consumption, real saved)
{
    const double pay = budget_pay(budget, level);

    return (consumption - budget_consumption(budget, cash, 0, saved)) * (pay > 0 ? 1 / pay : 0);
}

/* Whether consumption at the limit is nothing, beside that of a little wealth. */
BUDGET_FUNCTION bool is_destitute(double at_limit, double with_wealth)
{
    return at_limit <= 2 * LEAST_CONSUMPTION || at_limit < 1e-6 * with_wealth;
}
