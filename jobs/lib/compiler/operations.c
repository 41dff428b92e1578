/* The operations and their derivatives on the host, for sequential code and for folding constants. */
#include "jobs/lib/compiler/apply.h"

Value operation_apply(Operation operation, Value a, Value b, Value c, bool single)
{
    return apply(operation, a, b, c, single);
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
    case OP_TAN:
        return 1 + result * result;
    case OP_ASIN:
        return 1 / sqrt(1 - a * a);
    case OP_ACOS:
        return -1 / sqrt(1 - a * a);
    case OP_LOG2:
        return M_LOG2E / a;
    case OP_LOG10:
        return M_LOG10E / a;
    case OP_HYPOT:
        return a / result;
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
    case OP_HYPOT:
        return b / result;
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
