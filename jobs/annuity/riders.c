#include "jobs/annuity/riders.h"

#include <stdbool.h>

const Rider RIDERS[RIDER_COUNT] = {
    {"gmwbl", {GUARANTEE_BASE, .withdraws = true, .pays_at_maturity = false}, .usual_fee = 0.01},
    {"gmwb", {GUARANTEE_BALANCE, .withdraws = true, .pays_at_maturity = true}, .usual_fee = 0.01},
    {"gmab", {GUARANTEE_BASE, .withdraws = false, .pays_at_maturity = true}, .usual_fee = 0.01},
    {"gmib",
     {GUARANTEE_BASE, .withdraws = false, .pays_at_maturity = true, .annuitizes = true},
     .usual_fee = 0.01},
    {"none", {GUARANTEE_DEATH_BASE, .withdraws = false, .pays_at_maturity = false}, .usual_fee = 0},
};

const char *const GUARANTEE_NAMES[] = {[GUARANTEE_BASE] = "benefit_base",
                                       [GUARANTEE_BALANCE] = "balance",
                                       [GUARANTEE_DEATH_BASE] = "death_base"};
