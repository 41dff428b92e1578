/* The recursion of docs/reference/annuity-audit.md as a spreadsheet's formulas, in the names of sheet.h. They
 * follow the manual and not the kernels, so that they check them. */
#pragma once

#include "jobs/annuity/audit/sheet.h"

typedef struct Formula {
    const char *column;
    const char *text; /* NULL for a column of inputs */
} Formula;

/* Each ends with an entry that has no column. Death rates and the funds' growth come between these two. */
extern const Formula CALENDAR_FORMULAS[];
extern const Formula RECURSION_FORMULAS[];

/* For the table of an annuity's payments. Death rates come between them. */
extern const Formula PAYMENT_FORMULAS[];
extern const Formula ANNUITY_FORMULAS[];

/* For the row above the first step. */
extern const Formula OPENING_FORMULAS[];

/* Adds a column for each. */
void formulas_add(Sheet *sheet, const Formula *formulas);
