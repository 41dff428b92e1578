/* Numbers as spreadsheets display them. */
#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jobs/lib/table/reading.h"

enum {
    MAX_NUMBER_BYTES = 400, /* the largest double written out in full has 309 digits */
    EXACT_DIGITS = 15,
};

static const char *const MINUS_SIGNS[] = {"-", "\u2212", NULL};
static const char *const SPACES[] = {" ", "\u00A0", "\u202F", NULL};
static const char *const GROUP_MARKS[] = {" ", "\u00A0", "\u202F", "'", "\u2019", NULL};

/* The last three are the euro, pound and yen of Windows-1252. */
static const char *const CURRENCIES[] = {"$", "\u20AC", "\u00A3", "\u00A5", "\x80", "\xA3", "\xA5", NULL};

/* A number's digits with no marks, and what to make of them. */
typedef struct Figures {
    char digits[MAX_NUMBER_BYTES + 32];
    size_t count;
    long exponent;
    bool negative;
    bool is_money;
} Figures;

static bool skip_char(const char **at, char c)
{
    const bool found = **at == c;

    *at += found;
    return found;
}

static bool skip_any(const char **at, const char *const *words)
{
    for (; *words; words++) {
        if (**at == **words && g_str_has_prefix(*at, *words)) {
            *at += strlen(*words);
            return true;
        }
    }
    return false;
}

static void skip_spaces(const char **at)
{
    while (skip_any(at, SPACES))
        continue;
}

static size_t take_digits(const char **at, Figures *figures)
{
    const size_t before = figures->count;

    while (g_ascii_isdigit(**at))
        figures->digits[figures->count++] = *(*at)++;
    return figures->count - before;
}

/* whole = digits | 1 to 3 digits, not led by 0, then groups of exactly 3 */
static bool take_whole(const char **at, char group_mark, Figures *figures)
{
    const size_t leading = take_digits(at, figures);

    for (;;) {
        const char *group = *at;

        if (!(skip_char(&group, group_mark) || skip_any(&group, GROUP_MARKS)) || !g_ascii_isdigit(*group))
            return true;
        if (leading == 0 || leading > 3 || figures->digits[0] == '0' || take_digits(&group, figures) != 3)
            return false;
        *at = group;
    }
}

/* exponent = [e [sign] digits] */
static bool take_exponent(const char **at, Figures *figures)
{
    if (!skip_char(at, 'e') && !skip_char(at, 'E'))
        return true;

    const bool negative = !skip_char(at, '+') && skip_any(at, MINUS_SIGNS);
    if (!g_ascii_isdigit(**at))
        return false;

    long exponent = 0;
    for (; g_ascii_isdigit(**at); (*at)++)
        exponent = MIN(exponent * 10 + (**at - '0'), 99999);
    figures->exponent += negative ? -exponent : exponent;
    return true;
}

/* magnitude = whole [mark digits] exponent */
static bool take_magnitude(const char **at, Convention mark, Figures *figures)
{
    if (!take_whole(at, mark == DECIMAL_POINT ? ',' : '.', figures))
        return false;
    if (skip_char(at, mark == DECIMAL_POINT ? '.' : ','))
        figures->exponent -= (long)take_digits(at, figures);
    return figures->count > 0 && take_exponent(at, figures);
}

/* number = [sign] [currency] ["("] [currency] [sign] magnitude ["%" | currency] [")"] ["-"], one minus at
 * most */
static bool take_number(const char *at, Convention mark, Figures *figures)
{
    int minuses = !skip_char(&at, '+') && skip_any(&at, MINUS_SIGNS);

    skip_spaces(&at);
    bool money = skip_any(&at, CURRENCIES);
    skip_spaces(&at);

    const bool bracketed = skip_char(&at, '(');
    money = money || skip_any(&at, CURRENCIES);
    minuses += bracketed + skip_any(&at, MINUS_SIGNS);
    if (!take_magnitude(&at, mark, figures))
        return false;

    skip_any(&at, SPACES);
    if (!money && skip_char(&at, '%'))
        figures->exponent -= 2;
    else if (!money)
        money = skip_any(&at, CURRENCIES);
    if (bracketed && !skip_char(&at, ')'))
        return false;
    minuses += skip_any(&at, MINUS_SIGNS);
    figures->negative = minuses > 0;
    figures->is_money = money;
    return *at == '\0' && minuses <= 1;
}

/* The accounting format shows 0 as a dash beside the currency sign. A dash alone could be a blank. */
static bool is_accounting_zero(const char *at)
{
    const bool sign_first = skip_any(&at, CURRENCIES);

    skip_spaces(&at);
    if (!skip_char(&at, '-'))
        return false;
    skip_spaces(&at);
    return (sign_first || skip_any(&at, CURRENCIES)) && *at == '\0';
}

/* Rounds once, so that 5.1% is the very double that 0.051 is. */
static double value_of(Figures *figures)
{
    static const double powers[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

    /* Nearly every cell is a quotient of two exact doubles, and this is several times faster than strtod. */
    if (figures->count <= EXACT_DIGITS && figures->exponent <= 0 && figures->exponent >= -EXACT_DIGITS) {
        int64_t whole = 0;
        for (size_t i = 0; i < figures->count; i++)
            whole = whole * 10 + (figures->digits[i] - '0');
        return (double)whole / powers[-figures->exponent];
    }
    g_snprintf(figures->digits + figures->count, 32, "e%ld", figures->exponent);
    return g_ascii_strtod(figures->digits, NULL);
}

Readings number_readings(const char *text)
{
    Readings readings = {0};

    if (strnlen(text, MAX_NUMBER_BYTES) == MAX_NUMBER_BYTES)
        return readings;
    if (is_accounting_zero(text))
        return (Readings){.valid = {true, true}};
    for (Convention mark = DECIMAL_POINT; mark <= DECIMAL_COMMA; mark++) {
        Figures figures;

        figures.count = 0;
        figures.exponent = 0;
        if (!take_number(text, mark, &figures))
            continue;

        const double size = value_of(&figures);
        readings.value[mark] = figures.negative ? -size : size;
        readings.valid[mark] = isfinite(size);
        readings.is_money = figures.is_money;
    }
    return readings;
}

double number_reading(const char *text)
{
    const Readings readings = number_readings(text);

    return readings_exist(&readings) ? readings.value[!readings.valid[DECIMAL_POINT]] : NAN;
}
