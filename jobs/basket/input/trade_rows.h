/* What a file of trades may say, or leave unsaid, that would have a trade priced as another. */
#pragma once

#include "jobs/basket/input/lists.h"
#include "jobs/lib/table/unread.h"

extern const UnreadRule trade_rules[];

/* Looks at the blanks of rows that were read without fault. Faults go to the list's table. */
void trade_rows_check(const List *list, const json_t *rows, Arrays *plan);
