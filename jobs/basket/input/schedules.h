/* Times as an instrument gives them: years, tenors or dates, one by one or as a schedule. */
#pragma once

#include "jobs/basket/input/draft.h"

/* Reads a number or a text. A date before today gives a negative time. */
bool schedule_read_time(Draft *draft, const json_t *value, const char *pointer, double *time);

typedef struct ScheduleRules {
    const char *pointer;
    double maturity;
    const char *if_past; /* the remedy for a date before today; NULL if such dates are to be dropped */
} ScheduleRules;

/* Appends the times of a count, a list, one time or "daily" to those observed, and gives how many there are.
 */
uint schedule_read(Draft *draft, const json_t *value, ScheduleRules rules);
