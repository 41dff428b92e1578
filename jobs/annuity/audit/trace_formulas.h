/* The recursion of docs/annuity-audit.md as a spreadsheet's formulas, in the names of sheet.h. They follow
 * the manual and not the kernels, so that they check them. */
#pragma once

typedef struct Formula {
    const char *column;
    const char *text; /* NULL for a column of inputs */
} Formula;

/* Each ends with an entry that has no column. The funds' growth comes between the first two. */
extern const Formula CALENDAR_FORMULAS[];
extern const Formula RECURSION_FORMULAS[];

/* For the row above the first step. */
extern const Formula OPENING_FORMULAS[];
