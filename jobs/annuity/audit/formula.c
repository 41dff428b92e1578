#include "jobs/annuity/audit/formula.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/lib/normal.h"

enum {
    MAX_VALUES =
        512 /* in one call's arguments, of which a mix of all mapped funds with their growth is the longest */
};

struct SheetValues {
    GPtrArray *rows; /* each a GArray of CellValue */
};

SheetValues *sheet_values_new(void)
{
    SheetValues *values = g_new(SheetValues, 1);

    values->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return values;
}

void sheet_values_set(SheetValues *values, guint row, guint column, CellValue value)
{
    while (values->rows->len <= row)
        g_ptr_array_add(values->rows, g_array_new(FALSE, TRUE, sizeof(CellValue)));

    GArray *cells = values->rows->pdata[row];
    g_array_set_size(cells, MAX(cells->len, column + 1));
    g_array_index(cells, CellValue, column) = value;
}

CellValue sheet_values_get(const SheetValues *values, guint row, guint column)
{
    g_assert(row < values->rows->len);

    const GArray *cells = values->rows->pdata[row];
    g_assert(column < cells->len);
    return g_array_index(cells, CellValue, column);
}

void sheet_values_free(SheetValues *values)
{
    if (values)
        g_ptr_array_unref(values->rows);
    g_free(values);
}

/* Functions */

/* A call's arguments, with each range spread out. */
typedef struct Arguments {
    CellValue values[MAX_VALUES];
    int count;
} Arguments;

static CellValue number(double value)
{
    return (CellValue){.number = value};
}

static double add(double a, double b)
{
    return a + b;
}

static double multiply(double a, double b)
{
    return a * b;
}

/* AND and OR are only ever given TRUE and FALSE. */
static const struct {
    const char *name;
    double (*combine)(double, double);
} FOLDS[] = {{"MAX", fmax}, {"MIN", fmin}, {"AND", fmin},        {"OR", fmax},
             {"SUM", add},  {"MOD", fmod}, {"PRODUCT", multiply}};

static const struct {
    const char *name;
    double (*apply)(double);
} MAPS[] = {{"EXP", exp}, {"SQRT", sqrt}, {"INT", floor}, {"_xlfn.NORM.S.INV", inverse_normal}};

static double fold(const Arguments *arguments, double (*combine)(double, double))
{
    double result = arguments->values[0].number;

    for (int i = 1; i < arguments->count; i++)
        result = combine(result, arguments->values[i].number);
    return result;
}

/* Of two ranges. */
static double sum_of_products(const Arguments *arguments)
{
    const int half = arguments->count / 2;
    double sum = 0;

    for (int i = 0; i < half; i++)
        sum += arguments->values[i].number * arguments->values[half + i].number;
    return sum;
}

static CellValue call(const char *name, const Arguments *arguments)
{
    const CellValue *values = arguments->values;

    if (strcmp(name, "IF") == 0)
        return values[values[0].number != 0 ? 1 : 2];
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDS); i++) {
        if (strcmp(name, FOLDS[i].name) == 0)
            return number(fold(arguments, FOLDS[i].combine));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(MAPS); i++) {
        if (strcmp(name, MAPS[i].name) == 0)
            return number(MAPS[i].apply(values[0].number));
    }
    if (strcmp(name, "NOT") == 0)
        return number(values[0].number == 0);
    if (strcmp(name, "ISNUMBER") == 0)
        return number(!values[0].text);
    if (strcmp(name, "CHOOSE") == 0)
        return values[(int)values[0].number];
    if (strcmp(name, "INDEX") == 0)
        return values[(int)values[arguments->count - 1].number - 1];
    g_assert(strcmp(name, "SUMPRODUCT") == 0);
    return number(sum_of_products(arguments));
}

/* Syntax */

typedef struct Parser {
    const char *at;
    const SheetValues *own;
    GHashTable *others;
} Parser;

static CellValue comparison(Parser *parser);

static bool accept(Parser *parser, char c)
{
    const bool found = *parser->at == c;

    parser->at += found;
    return found;
}

/* Takes a name and the mark after it, if that is what comes next. */
static bool accept_name(Parser *parser, char mark, char *name, size_t size)
{
    size_t length = 0;

    while (g_ascii_isalnum(parser->at[length]) || parser->at[length] == '_' || parser->at[length] == '.')
        length++;
    if (length == 0 || parser->at[length] != mark)
        return false;
    g_strlcpy(name, parser->at, MIN(length + 1, size));
    parser->at += length + 1;
    return true;
}

typedef struct Address {
    guint row;
    guint column;
} Address;

/* address = ["$"] letters ["$"] digits */
static Address address(Parser *parser)
{
    guint column = 0;
    char *end;

    for (accept(parser, '$'); g_ascii_isupper(*parser->at); parser->at++)
        column = column * 26 + (guint)(*parser->at - 'A' + 1);
    accept(parser, '$');

    const guint row = (guint)strtoul(parser->at, &end, 10);
    parser->at = end;
    return (Address){row - 1, column - 1};
}

/* reference = [sheet "!"] address [":" address] */
static void reference(Parser *parser, Arguments *out)
{
    char name[32];
    const SheetValues *sheet =
        accept_name(parser, '!', name, sizeof name) ? g_hash_table_lookup(parser->others, name) : parser->own;
    const Address first = address(parser);
    const Address last = accept(parser, ':') ? address(parser) : first;

    for (guint row = first.row; row <= last.row; row++) {
        for (guint column = first.column; column <= last.column; column++) {
            g_assert(out->count < MAX_VALUES);
            out->values[out->count++] = sheet_values_get(sheet, row, column);
        }
    }
}

/* arguments = argument {"," argument} ")", where an argument is a range or a comparison */
static CellValue finish_call(Parser *parser, const char *name)
{
    Arguments arguments;

    arguments.count = 0;
    do {
        const bool is_range = parser->at[strcspn(parser->at, ":,()")] == ':';

        if (is_range)
            reference(parser, &arguments);
        else
            arguments.values[arguments.count++] = comparison(parser);
    } while (accept(parser, ','));
    accept(parser, ')');
    g_assert(arguments.count > 0);
    return call(name, &arguments);
}

/* operand = "-" operand | "(" comparison ")" | number | quoted text | name "(" arguments | reference */
static CellValue operand(Parser *parser)
{
    CellValue value = {0};
    char name[32];
    char *end;

    if (accept(parser, '-'))
        return number(-operand(parser).number);
    if (accept(parser, '(')) {
        value = comparison(parser);
        accept(parser, ')');
    } else if (g_ascii_isdigit(*parser->at)) {
        value.number = g_ascii_strtod(parser->at, &end);
        parser->at = end;
    } else if (accept(parser, '"')) {
        value.text = parser->at;
        parser->at += strcspn(parser->at, "\"") + 1;
    } else if (accept_name(parser, '(', name, sizeof name)) {
        value = finish_call(parser, name);
    } else {
        Arguments cell;

        cell.count = 0;
        reference(parser, &cell);
        g_assert(cell.count == 1);
        value = cell.values[0];
    }
    return value;
}

/* power = operand {"^" operand} */
static CellValue power(Parser *parser)
{
    CellValue value = operand(parser);

    while (accept(parser, '^'))
        value.number = pow(value.number, operand(parser).number);
    return value;
}

/* product = power {("*" | "/") power} */
static CellValue product(Parser *parser)
{
    CellValue value = power(parser);

    while (*parser->at == '*' || *parser->at == '/')
        value.number =
            *parser->at++ == '*' ? value.number * power(parser).number : value.number / power(parser).number;
    return value;
}

/* sum = product {("+" | "-") product} */
static CellValue sum(Parser *parser)
{
    CellValue value = product(parser);

    while (*parser->at == '+' || *parser->at == '-')
        value.number += *parser->at++ == '+' ? product(parser).number : -product(parser).number;
    return value;
}

/* Any text ranks above any number. Texts are only ever tested for equality, and one from a formula ends at
 * its quote. */
static int compare(CellValue a, CellValue b)
{
    if (!a.text && !b.text)
        return (a.number > b.number) - (a.number < b.number);
    if (!a.text || !b.text)
        return a.text ? 1 : -1;

    const size_t length = strcspn(a.text, "\"");
    return length != strcspn(b.text, "\"") || strncmp(a.text, b.text, length) != 0;
}

/* comparison = sum [("<" | ">" | "=" | "<=" | ">=") sum] */
static CellValue comparison(Parser *parser)
{
    const CellValue left = sum(parser);
    const bool if_less = accept(parser, '<');
    const bool if_greater = accept(parser, '>');
    const bool if_equal = accept(parser, '=');

    if (!if_less && !if_greater && !if_equal)
        return left;

    const int order = compare(left, sum(parser));
    return number(order < 0 ? if_less : order > 0 ? if_greater : if_equal);
}

double formula_result(const char *formula, const SheetValues *own, GHashTable *others)
{
    Parser parser = {formula, own, others};
    const CellValue result = comparison(&parser);

    g_assert(*parser.at == '\0' && !result.text);
    return result.number;
}
