/* A worksheet written from the top down, with formulas that use names in place of addresses.
 *
 *   [name]     an input, or any text that was defined
 *   {name}     a column, in the present row
 *   {name-}    that column, in the row above
 *
 * Each formula is stored with its result, so it may refer only to cells that are written before it. Users'
 * text is only ever written as a string cell, so it cannot become a formula. */
#pragma once

#include <glib.h>
#include <xlsxwriter.h>

typedef struct Sheet Sheet;

/* `values` is shared by a workbook's sheets. It has each one's values by its name, until that is freed. */
Sheet *sheet_open(lxw_workbook *workbook, const char *name, GHashTable *values);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Text that lasts as long as the sheet. */
const char *sheet_text(Sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

void sheet_define(Sheet *sheet, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

const char *sheet_definition(const Sheet *sheet, const char *name);
const char *sheet_name(const Sheet *sheet);

/* A row of one cell in bold, or with NULL an empty row. */
void sheet_title(Sheet *sheet, const char *text);

/* Inputs: a row each, with the label in column A, which is also the name of the cell beside it. */
void sheet_input_number(Sheet *sheet, const char *label, double value);
void sheet_input_flag(Sheet *sheet, const char *label, int value);
void sheet_input_text(Sheet *sheet, const char *label, const char *value);
void sheet_input_formula(Sheet *sheet, const char *label, const char *formula);

/* Adds a column to the sheet's table. The header is the name when NULL. A column with no formula is filled by
 * the sheet_put functions. */
void sheet_column(Sheet *sheet, const char *name, const char *header, const char *formula);

/* Such as "AB". */
const char *sheet_letters(const Sheet *sheet, const char *column);

/* The number, from 1, of the row that is being written. */
int sheet_row(const Sheet *sheet);

void sheet_headers(Sheet *sheet);
void sheet_put_number(Sheet *sheet, const char *column, double value);
void sheet_put_text(Sheet *sheet, const char *column, const char *value);
void sheet_put_formula(Sheet *sheet, const char *column, const char *formula);

/* For a formula whose result the caller has worked out. */
void sheet_put_result(Sheet *sheet, const char *column, const char *formula, double result);

/* The number or result in the row above. */
double sheet_number_above(const Sheet *sheet, const char *column);

/* Each moves to the next row; the second first writes every column's formula. */
void sheet_skip_row(Sheet *sheet);
void sheet_end_row(Sheet *sheet);

/* Forgets the columns, so that another table may follow. */
void sheet_end_table(Sheet *sheet);
