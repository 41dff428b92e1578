/* The operations on the host, for sequential code and for folding constants. */
#include "jobs/lib/compiler/operations.h"

#include <math.h>

#include "jobs/lib/normal.h"

static int64_t floored_quotient(int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return (int64_t)((uint64_t)a * (uint64_t)b);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/* Gives whether the power overflows. */
static bool raise_to(int64_t base, int64_t exponent, int64_t *power)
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

static int64_t shifted_left(int64_t a, int64_t places)
{
    return (int64_t)((uint64_t)a << CLAMP(places, 0, 63));
}

static int64_t on_integers(Operation operation, int64_t a, int64_t b, int64_t c)
{
    int64_t power;

    switch (operation) {
    case OP_SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case OP_MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case OP_DIVIDE:
        return floored_quotient(a, b);
    case OP_MODULO:
        return (int64_t)((uint64_t)a - (uint64_t)floored_quotient(a, b) * (uint64_t)b);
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
    case OP_SCALE_WORD:
        return (int64_t)((uint64_t)a * (uint64_t)b >> 32);
    default:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    }
}

static bool test_integers(Operation operation, int64_t a, int64_t b)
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

static bool fits_integer(double x)
{
    return x >= -0x1p63 && x < 0x1p63;
}

static int64_t whole(double x)
{
    return fits_integer(x) ? (int64_t)x : 0;
}

static int64_t from_reals(Operation operation, double a, double b)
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

static double real_modulo(double a, double b)
{
    const double rest = fmod(a, b);

    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double to_real(int64_t integer, bool single)
{
    return single ? (float)integer : (double)integer;
}

static double excess(int64_t integer, double real, bool single)
{
    if (to_real(integer, single) != real)
        return to_real(integer, single) < real ? -1 : to_real(integer, single) > real ? 1 : NAN;
    return fits_integer(real) ? (double)(integer - (int64_t)real) : -1;
}

static double uniform_of(int64_t word, bool single)
{
    return single ? ((double)(word >> 9) + 0.5) * 0x1p-23 : ((double)word + 0.5) * 0x1p-32;
}

static double math_function(Operation operation, double a, double b)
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
    case OP_ATAN2:
        return atan2(a, b);
    case OP_ERF:
        return erf(a);
    default:
        return erfc(a);
    }
}

/* Knuth's TwoSum. It is NaN when the sum is not finite. */
static double sum_error(double a, double b, bool single)
{
    const double sum = real_value(a + b, single).real;
    const double from_b = real_value(sum - a, single).real;

    return (a - real_value(sum - from_b, single).real) + (b - from_b);
}

static double giving_real(Operation operation, Value a, Value b, Value c, bool single)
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

Value operation_apply(Operation operation, Value a, Value b, Value c, bool single)
{
    if (operation < OP_EQUAL)
        return integer_value(on_integers(operation, a.integer, b.integer, c.integer));
    if (operation < OP_REAL_EQUAL)
        return integer_value(test_integers(operation, a.integer, b.integer));
    if (operation < OP_REAL_ADD)
        return integer_value(from_reals(operation, a.real, b.real));
    return real_value(giving_real(operation, a, b, c, single), single);
}

static double partial_by_first(Operation operation, double a, double b, double result)
{
    switch (operation) {
    case OP_REAL_ADD:
    case OP_REAL_SUBTRACT:
    case OP_REAL_MODULO:
    case OP_COMPENSATED:
        return 1;
    case OP_REAL_MULTIPLY:
        return b;
    case OP_REAL_DIVIDE:
        return 1 / b;
    case OP_REAL_POWER:
        return b == 0 ? 0 : b * pow(a, b - 1);
    case OP_REAL_NEGATE:
        return -1;
    case OP_REAL_ABS:
        return a < 0 ? -1 : 1;
    case OP_SQRT:
        return 0.5 / result;
    case OP_EXP:
        return result;
    case OP_LOG:
        return 1 / a;
    case OP_SIN:
        return cos(a);
    case OP_COS:
        return -sin(a);
    case OP_TANH:
        return 1 - result * result;
    case OP_ATAN2:
        return b / (a * a + b * b);
    case OP_ERF:
        return M_2_SQRTPI * exp(-a * a);
    case OP_ERFC:
        return -M_2_SQRTPI * exp(-a * a);
    default:
        return 0;
    }
}

static double partial_by_second(Operation operation, double a, double b, double result)
{
    switch (operation) {
    case OP_REAL_ADD:
        return 1;
    case OP_REAL_SUBTRACT:
        return -1;
    case OP_REAL_MULTIPLY:
        return a;
    case OP_REAL_DIVIDE:
        return -result / b;
    case OP_REAL_MODULO:
        return rint((result - a) / b);
    case OP_REAL_POWER:
        return result == 0 ? 0 : result * log(a);
    case OP_ATAN2:
        return -a / (a * a + b * b);
    default:
        return 0;
    }
}

void operation_partials(Operation operation, double a, double b, double result, double partials[2])
{
    partials[0] = partial_by_first(operation, a, b, result);
    partials[1] = partial_by_second(operation, a, b, result);
}

int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
