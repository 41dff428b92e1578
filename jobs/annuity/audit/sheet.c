#include "jobs/annuity/audit/sheet.h"

#include <stdbool.h>
#include <string.h>

#include "jobs/annuity/audit/formula.h"

enum {
    COLUMN_WIDTH = 20
};

typedef struct SheetColumn {
    lxw_col_t index;
    char letters[LXW_MAX_COL_NAME_LENGTH];
    const char *header;
    const char *formula;
} SheetColumn;

struct Sheet {
    lxw_worksheet *worksheet;
    lxw_format *title;
    lxw_format *header;
    lxw_format *text; /* in the table */
    lxw_row_t row;
    GStringChunk *texts;
    GHashTable *definitions;
    GPtrArray *columns;
    GHashTable *columns_by_name;
    GString *formula;
    const char *name;
    SheetValues *values;
    GHashTable *all_values;
};

static lxw_format *add_format(lxw_workbook *workbook, uint8_t alignment, bool bold)
{
    lxw_format *format = workbook_add_format(workbook);

    if (bold)
        format_set_bold(format);
    format_set_align(format, alignment);
    return format;
}

Sheet *sheet_open(lxw_workbook *workbook, const char *name, GHashTable *values)
{
    lxw_worksheet *worksheet = workbook_add_worksheet(workbook, name);
    Sheet *sheet = worksheet ? g_new(Sheet, 1) : NULL;

    if (!sheet)
        return NULL;
    *sheet = (Sheet){
        .worksheet = worksheet,
        .title = add_format(workbook, LXW_ALIGN_LEFT, true),
        .header = add_format(workbook, LXW_ALIGN_RIGHT, true), /* as the numbers below it are */
        .text = add_format(workbook, LXW_ALIGN_RIGHT, false),
        .texts = g_string_chunk_new(4096),
        .definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .columns = g_ptr_array_new_with_free_func(g_free),
        .columns_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .formula = g_string_new(NULL),
        .values = sheet_values_new(),
        .all_values = values,
    };
    sheet->name = sheet_text(sheet, "%s", name);
    g_hash_table_insert(values, (char *)sheet->name, sheet->values);
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    if (!sheet)
        return;
    g_hash_table_remove(sheet->all_values, sheet->name);
    sheet_values_free(sheet->values);
    g_string_free(sheet->formula, TRUE);
    g_hash_table_unref(sheet->columns_by_name);
    g_ptr_array_unref(sheet->columns);
    g_hash_table_unref(sheet->definitions);
    g_string_chunk_free(sheet->texts);
    g_free(sheet);
}

const char *sheet_text(Sheet *sheet, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return g_string_chunk_insert_const(sheet->texts, text);
}

void sheet_define(Sheet *sheet, const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_hash_table_insert(sheet->definitions, g_strdup(name), g_strdup_vprintf(format, values));
    va_end(values);
}

const char *sheet_definition(const Sheet *sheet, const char *name)
{
    const char *text = g_hash_table_lookup(sheet->definitions, name);

    g_assert(text);
    return text;
}

const char *sheet_name(const Sheet *sheet)
{
    return sheet->name;
}

int sheet_row(const Sheet *sheet)
{
    return (int)sheet->row + 1;
}

/* Formulas */

static const SheetColumn *column_named(const Sheet *sheet, const char *name)
{
    const SheetColumn *column = g_hash_table_lookup(sheet->columns_by_name, name);

    g_assert(column);
    return column;
}

/* Appends what the bracketed name at the start of the text stands for, and returns what follows it. */
static const char *append_reference(Sheet *sheet, const char *text)
{
    const size_t length = strcspn(text + 1, "-]}");
    const bool above = text[1 + length] == '-';
    char name[64];

    g_strlcpy(name, text + 1, MIN(length + 1, sizeof name));
    if (*text == '[') {
        g_string_append(sheet->formula, sheet_definition(sheet, name));
    } else {
        char row[16];

        g_snprintf(row, sizeof row, "%d", sheet_row(sheet) - above);
        g_string_append(g_string_append(sheet->formula, column_named(sheet, name)->letters), row);
    }
    return text + length + 2 + above;
}

/* Gives the formula with addresses for its names, until the next call. */
static const char *expand(Sheet *sheet, const char *text)
{
    g_string_truncate(sheet->formula, 0);
    while (*text) {
        const size_t plain = strcspn(text, "[{");

        g_string_append_len(sheet->formula, text, (gssize)plain);
        text = text[plain] ? append_reference(sheet, text + plain) : text + plain;
    }
    return sheet->formula->str;
}

/* Cells */

static void keep_number(Sheet *sheet, lxw_col_t column, double number)
{
    sheet_values_set(sheet->values, sheet->row, column, (CellValue){.number = number});
}

static void write_number(Sheet *sheet, lxw_col_t column, double number)
{
    worksheet_write_number(sheet->worksheet, sheet->row, column, number, NULL);
    keep_number(sheet, column, number);
}

static void write_text(Sheet *sheet, lxw_col_t column, const char *text, lxw_format *format)
{
    worksheet_write_string(sheet->worksheet, sheet->row, column, text, format);
    sheet_values_set(sheet->values, sheet->row, column, (CellValue){.text = sheet_text(sheet, "%s", text)});
}

static void write_result(Sheet *sheet, lxw_col_t column, const char *expanded, double result)
{
    worksheet_write_formula_num(sheet->worksheet, sheet->row, column, expanded, NULL, result);
    keep_number(sheet, column, result);
}

static void write_formula(Sheet *sheet, lxw_col_t column, const char *text)
{
    const char *expanded = expand(sheet, text);

    write_result(sheet, column, expanded, formula_result(expanded, sheet->values, sheet->all_values));
}

/* Inputs */

void sheet_title(Sheet *sheet, const char *text)
{
    if (text)
        worksheet_write_string(sheet->worksheet, sheet->row, 0, text, sheet->title);
    sheet->row++;
}

static void end_input(Sheet *sheet, const char *label)
{
    worksheet_write_string(sheet->worksheet, sheet->row, 0, label, NULL);
    sheet_define(sheet, label, "$B$%d", sheet_row(sheet));
    sheet->row++;
}

void sheet_input_number(Sheet *sheet, const char *label, double value)
{
    write_number(sheet, 1, value);
    end_input(sheet, label);
}

void sheet_input_flag(Sheet *sheet, const char *label, int value)
{
    worksheet_write_boolean(sheet->worksheet, sheet->row, 1, value, NULL);
    keep_number(sheet, 1, value);
    end_input(sheet, label);
}

void sheet_input_text(Sheet *sheet, const char *label, const char *value)
{
    write_text(sheet, 1, value, NULL);
    end_input(sheet, label);
}

void sheet_input_formula(Sheet *sheet, const char *label, const char *formula)
{
    write_formula(sheet, 1, formula);
    end_input(sheet, label);
}

/* The table */

void sheet_column(Sheet *sheet, const char *name, const char *header, const char *formula)
{
    SheetColumn *column = g_new(SheetColumn, 1);

    *column =
        (SheetColumn){(lxw_col_t)sheet->columns->len, .header = header ? header : name, .formula = formula};
    lxw_col_to_name(column->letters, column->index, false);
    g_ptr_array_add(sheet->columns, column);
    g_hash_table_insert(sheet->columns_by_name, g_strdup(name), column);
}

const char *sheet_letters(const Sheet *sheet, const char *column)
{
    return column_named(sheet, column)->letters;
}

void sheet_headers(Sheet *sheet)
{
    worksheet_set_column(sheet->worksheet, 0, (lxw_col_t)(sheet->columns->len - 1), COLUMN_WIDTH, NULL);
    for (guint i = 0; i < sheet->columns->len; i++) {
        const SheetColumn *column = sheet->columns->pdata[i];
        write_text(sheet, column->index, column->header, sheet->header);
    }
    sheet->row++;
    worksheet_freeze_panes(sheet->worksheet, sheet->row == 1, 1);
}

void sheet_put_number(Sheet *sheet, const char *column, double value)
{
    write_number(sheet, column_named(sheet, column)->index, value);
}

void sheet_put_text(Sheet *sheet, const char *column, const char *value)
{
    write_text(sheet, column_named(sheet, column)->index, value, sheet->text);
}

void sheet_put_formula(Sheet *sheet, const char *column, const char *formula)
{
    write_formula(sheet, column_named(sheet, column)->index, formula);
}

void sheet_put_result(Sheet *sheet, const char *column, const char *formula, double result)
{
    write_result(sheet, column_named(sheet, column)->index, expand(sheet, formula), result);
}

double sheet_number_above(const Sheet *sheet, const char *column)
{
    return sheet_values_get(sheet->values, sheet->row - 1, column_named(sheet, column)->index).number;
}

void sheet_end_table(Sheet *sheet)
{
    g_hash_table_remove_all(sheet->columns_by_name);
    g_ptr_array_set_size(sheet->columns, 0);
}

void sheet_skip_row(Sheet *sheet)
{
    sheet->row++;
}

void sheet_end_row(Sheet *sheet)
{
    for (guint i = 0; i < sheet->columns->len; i++) {
        const SheetColumn *column = sheet->columns->pdata[i];
        if (column->formula)
            write_formula(sheet, column->index, column->formula);
    }
    sheet->row++;
}
