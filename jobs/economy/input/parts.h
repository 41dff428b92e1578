/* The parts of model_read(), in the order that they run. Each adds its faults to the error. */
#pragma once

#include "base/error.h"
#include "jobs/economy/market/market.h"

/* risk.c: the chains of the macro state and of incomes, with their levels and shares. */
MUST_CHECK bool read_risk(json_t *params, Model *model, json_t *remarks, Error *err);

/* simulation.c: the method, the periods and the macro path. */
void read_simulation(json_t *params, Model *model, json_t *remarks, Error *err);

/* households.c: preferences, types, hours, the life cycle, given prices and the borrowing limit. */
void read_households(json_t *params, Model *model, Error *err);

/* life_checks.c: doubts about the life cycle. */
void check_life(const json_t *params, const Model *model, json_t *remarks, Error *err);

/* government.c: the government and the transition. */
void read_government(const json_t *params, Model *model, Error *err);

/* Refuses the member, if it is given, unless the model has one macro state and a histogram. */
void require_stationary(const json_t *params, const char *member, const Model *model, Error *err);
