/* From prices to what each table of households knows. A date has a situation for each type. */
#pragma once

#include "jobs/economy/model.h"

/* The most that the poorest could owe for ever at these prices; infinite if debt bears no interest. */
double natural_limit(const Model *model, const Prices *prices);

/* The lowest income, with hours fixed, and the transfer. */
double lowest_income(const Model *model, const Prices *prices);

/* Of households who live for ever under one limit, and foresee next period's gross return. */
void situations_foreseen(const Model *model, const Prices *prices, double next_return, double limit,
                         Situation *situations);

/* Of each age of a life at these prices. Gives the loosest limit that any has. */
double situations_of_life(const Model *model, const Prices *prices, Situation *situations);

/* The budget of one type at one age, but for its limits. */
Budget budget_of(const Model *model, const Prices *prices, unsigned type, unsigned age);

/* Whether a household in this income state might have nothing to live on next period if it borrowed to the
 * limit, so that it never does. For those who live for ever. */
bool might_have_nothing(const Model *model, Budget budget, unsigned income);
