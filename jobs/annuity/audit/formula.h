/* Works out the workbook's formulas, so that each is stored with its result for readers that do not
 * calculate.
 *
 * It knows only the functions that the audit uses. Formulas are our own, so a fault in one is a bug, and
 * aborts. A formula may refer only to cells that have been set. */
#pragma once

#include <glib.h>

/* TRUE and FALSE are 1 and 0. */
typedef struct CellValue {
    double number;
    const char *text; /* NULL for a number; not owned */
} CellValue;

/* The values of one sheet's cells. Rows and columns count from 0. */
typedef struct SheetValues SheetValues;

SheetValues *sheet_values_new(void);
void sheet_values_set(SheetValues *values, guint row, guint column, CellValue value);
CellValue sheet_values_get(const SheetValues *values, guint row, guint column);
void sheet_values_free(SheetValues *values);

/* `others` has the SheetValues of the sheets that the formula names. */
double formula_result(const char *formula, const SheetValues *own, GHashTable *others);
