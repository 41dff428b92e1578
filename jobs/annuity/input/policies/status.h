/* Every row of the in-force file is valued, so an extract must not hold policies that have ended. */
#pragma once

#include "jobs/annuity/input/policies/policy_columns.h"

/* The unread column that gives each policy's status, if there is one. */
typedef struct StatusCheck {
    size_t column; /* 0 when there is none to watch */
    char *first;   /* the first row's status */
    size_t first_row;
} StatusCheck;

StatusCheck status_check_for(const Table *table);

/* Refuses the first row whose status differs from those above. Codes vary too much to say which are ended. */
void status_watch(StatusCheck *check, Table *table);

void status_clear(StatusCheck *check);
