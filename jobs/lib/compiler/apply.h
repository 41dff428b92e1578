/* The meaning of each operation on the host. It is a header so that the evaluator of sequential code can have
 * its commonest operations in line. All others call operation_apply(). */
#pragma once

#include <math.h>

#include "jobs/lib/compiler/operations.h"
#include "jobs/lib/normal.h"

/* For a switch that folds away where the operation is a constant. */
#define FOLDED static inline __attribute__((always_inline))

static inline int64_t floored_quotient(int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return (int64_t)((uint64_t)a * (uint64_t)b);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/* Gives whether the power overflows. */
static inline bool raise_to(int64_t base, int64_t exponent, int64_t *power)
{
    bool overflows = false;

    for (*power = 1; exponent > 0; exponent >>= 1) {
        if (exponent & 1)
            overflows |= __builtin_mul_overflow(*power, base, power);
        if (exponent > 1)
            overflows |= __builtin_mul_overflow(base, base, &base);
    }
    return overflows;
}

static inline int64_t shifted_left(int64_t a, int64_t places)
{
    return (int64_t)((uint64_t)a << CLAMP(places, 0, 63));
}

FOLDED int64_t on_integers(Operation operation, int64_t a, int64_t b, int64_t c)
{
    int64_t power;

    switch (operation) {
    case OP_SUBTRACT:
    case OP_GAP:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case OP_MULTIPLY:
    case OP_SMALL_PRODUCT:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case OP_DIVIDE:
        return floored_quotient(a, b);
    case OP_MODULO:
        return a >= 0 && a < b ? a : (int64_t)((uint64_t)a - (uint64_t)floored_quotient(a, b) * (uint64_t)b);
    case OP_POWER:
        raise_to(a, b, &power);
        return power;
    case OP_SHIFT_LEFT:
        return shifted_left(a, b);
    case OP_SHIFT_RIGHT:
        return a >> CLAMP(b, 0, 63);
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_SELECT:
        return a ? b : c;
    case OP_SPAN_SIZE:
        return (uint32_t)a;
    case OP_ADDRESS:
        return (a >> 32) + b + (b < 0 ? (uint32_t)a : 0);
    case OP_COUNT_BITS:
        return __builtin_popcountll(a);
    case OP_SCALE_WORD:
        return (int64_t)((uint64_t)a * (uint64_t)b >> 32);
    default:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    }
}

FOLDED bool test_integers(Operation operation, int64_t a, int64_t b)
{
    int64_t result;

    switch (operation) {
    case OP_EQUAL:
        return a == b;
    case OP_LESS:
        return a < b;
    case OP_NOT:
        return !a;
    case OP_BOTH:
        return a && b;
    case OP_EITHER:
        return a || b;
    case OP_SUM_OVERFLOWS:
        return __builtin_add_overflow(a, b, &result);
    case OP_DIFFERENCE_OVERFLOWS:
        return __builtin_sub_overflow(a, b, &result);
    case OP_PRODUCT_OVERFLOWS:
        return __builtin_mul_overflow(a, b, &result);
    case OP_POWER_OVERFLOWS:
        return raise_to(a, b, &result);
    case OP_SHIFT_OVERFLOWS:
        return b > 63 ? a != 0 : shifted_left(a, b) >> MAX(b, 0) != a;
    default:
        return a < -b || a >= b;
    }
}

static inline bool fits_integer(double x)
{
    return x >= -0x1p63 && x < 0x1p63;
}

static inline int64_t whole(double x)
{
    return fits_integer(x) ? (int64_t)x : 0;
}

FOLDED int64_t from_reals(Operation operation, double a, double b)
{
    switch (operation) {
    case OP_REAL_EQUAL:
        return a == b;
    case OP_REAL_LESS:
        return a < b;
    case OP_REAL_AT_MOST:
        return a <= b;
    case OP_UNORDERED:
        return isunordered(a, b);
    case OP_UNROUNDABLE:
        return !fits_integer(a);
    case OP_POWER_NOT_REAL:
        return a < 0 && b != trunc(b);
    case OP_FLOOR:
        return whole(floor(a));
    case OP_CEIL:
        return whole(ceil(a));
    case OP_ROUND:
        return whole(round(a));
    default:
        return whole(a);
    }
}

static inline double real_modulo(double a, double b)
{
    const double rest = fmod(a, b);

    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline double to_real(int64_t integer, bool single)
{
    return single ? (float)integer : (double)integer;
}

static inline double excess(int64_t integer, double real, bool single)
{
    if (to_real(integer, single) != real)
        return to_real(integer, single) < real ? -1 : to_real(integer, single) > real ? 1 : NAN;
    return fits_integer(real) ? (double)(integer - (int64_t)real) : -1;
}

static inline double uniform_of(int64_t word, bool single)
{
    return single ? ((double)(word >> 9) + 0.5) * 0x1p-23 : ((double)word + 0.5) * 0x1p-32;
}

static inline double math_function(Operation operation, double a, double b)
{
    switch (operation) {
    case OP_SQRT:
        return sqrt(a + 0.0); /* Ruby's root of -0.0 is 0.0 */
    case OP_EXP:
        return exp(a);
    case OP_LOG:
        return log(a);
    case OP_SIN:
        return sin(a);
    case OP_COS:
        return cos(a);
    case OP_TANH:
        return tanh(a);
    case OP_TAN:
        return tan(a);
    case OP_ASIN:
        return asin(a);
    case OP_ACOS:
        return acos(a);
    case OP_LOG2:
        return log2(a);
    case OP_LOG10:
        return log10(a);
    case OP_HYPOT:
        return hypot(a, b);
    case OP_ATAN2:
        return atan2(a, b);
    case OP_ERF:
        return erf(a);
    default:
        return erfc(a);
    }
}

/* Knuth's TwoSum. It is NaN when the sum is not finite. */
static inline double sum_error(double a, double b, bool single)
{
    const double sum = real_value(a + b, single).real;
    const double from_b = real_value(sum - a, single).real;

    return (a - real_value(sum - from_b, single).real) + (b - from_b);
}

FOLDED double giving_real(Operation operation, Value a, Value b, Value c, bool single)
{
    switch (operation) {
    case OP_REAL_ADD:
        return a.real + b.real;
    case OP_REAL_SUBTRACT:
        return a.real - b.real;
    case OP_REAL_MULTIPLY:
        return a.real * b.real;
    case OP_REAL_DIVIDE:
        return a.real / b.real;
    case OP_REAL_MODULO:
        return real_modulo(a.real, b.real);
    case OP_REAL_POWER:
        return pow(a.real, b.real);
    case OP_REAL_NEGATE:
        return -a.real;
    case OP_REAL_ABS:
        return fabs(a.real);
    case OP_REAL_SELECT:
        return a.integer ? b.real : c.real;
    case OP_SUM_ERROR:
        return sum_error(a.real, b.real, single);
    case OP_COMPENSATED:
        return isnan(b.real) ? a.real : a.real + b.real;
    case OP_TO_REAL:
        return to_real(a.integer, single);
    case OP_EXCESS:
        return excess(a.integer, b.real, single);
    case OP_UNIFORM:
        return uniform_of(a.integer, single);
    case OP_NORMAL:
        return inverse_normal(uniform_of(a.integer, single));
    default:
        return math_function(operation, a.real, b.real);
    }
}

FOLDED Value apply(Operation operation, Value a, Value b, Value c, bool single)
{
    if (operation < OP_EQUAL)
        return integer_value(on_integers(operation, a.integer, b.integer, c.integer));
    if (operation < OP_REAL_EQUAL)
        return integer_value(test_integers(operation, a.integer, b.integer));
    if (operation < OP_REAL_ADD)
        return integer_value(from_reals(operation, a.real, b.real));
    return real_value(giving_real(operation, a, b, c, single), single);
}
