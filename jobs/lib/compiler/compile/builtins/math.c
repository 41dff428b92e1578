/* Math, and rounding. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"

enum {
    MOST_DECIMALS = 14, /* past which Ruby rounds in another way */
    MOST_TENS = 18
};

static Operand rounded(Lowering *l, Operation operation, Operand x)
{
    if (x.type.kind == TYPE_INTEGER)
        return x;
    check(l, operate_on(l, OP_UNROUNDABLE, x), "cannot round $a: it is not finite, or is an Integer overflow",
          x, NEVER);
    check_last_digits(l, x);
    return operate_on(l, operation, shifted(l, x, real(l, 0)));
}

static Operand lower_rounding(Lowering *l, const Call *call)
{
    return rounded(l, call->builtin->variant, call->self);
}

/* Halves go away from zero. */
static Operand rounded_to_tens(Lowering *l, Operand whole, int64_t tens)
{
    const Operand unit = operate(l, OP_POWER, integer(l, 10), integer(l, tens));
    const Operand is_negative = is_less(l, whole, integer(l, 0));
    const Operand half = operate(l, OP_GAP, operate(l, OP_DIVIDE, unit, integer(l, 2)),
                                 either_of(l, is_negative, integer(l, 1), integer(l, 0)));

    return checked_multiply(l, operate(l, OP_DIVIDE, checked_add(l, whole, half), unit), unit);
}

/* As Ruby does it: the product is rounded, and then corrected if its own rounding hid a half. */
static Operand rounded_to_decimals(Lowering *l, Operand x, Operand decimals)
{
    const Operand scale = as_real(l, operate(l, OP_POWER, integer(l, 10), decimals));
    const Operand size = operate_on(l, OP_REAL_ABS, x);
    const Operand product = shifted(l, operate(l, OP_REAL_MULTIPLY, size, scale), real(l, 0));
    const Operand whole = as_real(l, operate_on(l, OP_ROUND, product));
    const Operand next_half = operate(l, OP_REAL_DIVIDE, operate(l, OP_REAL_ADD, whole, real(l, 0.5)), scale);
    const Operand more = either_of(l, operate(l, OP_REAL_AT_MOST, next_half, size), real(l, 1), real(l, 0));
    const Operand short_size = operate(l, OP_REAL_DIVIDE, operate(l, OP_REAL_ADD, whole, more), scale);
    const Operand value =
        either_of(l, is_less(l, x, real(l, 0)), operate_on(l, OP_REAL_NEGATE, short_size), short_size);
    Operand result =
        either_of(l, is_less(l, product, real(l, l->options.single ? 0x1p22 : 0x1p51)), value, x);

    result.type = x.type;
    return result;
}

static Operand lower_round(Lowering *l, const Call *call)
{
    const Operand digits = call->count > 0 ? call->arguments[0] : integer(l, 0);

    if (!require_kind(l, digits, TYPE_INTEGER, "the number of decimals"))
        return NEVER;

    const int64_t known = known_value(l, digits) ? known_value(l, digits)->integer : 1;
    if (known == 0)
        return rounded(l, OP_ROUND, call->self);
    if (known < 0 && known >= -MOST_TENS)
        return rounded_to_tens(l, rounded(l, OP_TRUNCATE, call->self), -known);
    check(l,
          operate(l, OP_EITHER, is_less(l, digits, integer(l, 1)),
                  is_less(l, integer(l, MOST_DECIMALS), digits)),
          "round takes from 1 to 14 decimals, or a literal from -18 to 0, and is given $a", digits, NEVER);
    return call->self.type.kind == TYPE_INTEGER ? call->self : rounded_to_decimals(l, call->self, digits);
}

static void check_domain(Lowering *l, const Call *call, Operand x)
{
    const Operation operation = call->builtin->variant;
    const char *name = call->builtin->name;

    if (operation == OP_SQRT || operation == OP_LOG || operation == OP_LOG2 || operation == OP_LOG10)
        check(l, is_less(l, x, integer(l, 0)), pool_text(l->pool, "Math.%s of the negative number $a", name),
              x, NEVER);
    if (operation == OP_ASIN || operation == OP_ACOS)
        check(l, is_less(l, real(l, 1), operate_on(l, OP_REAL_ABS, x)),
              pool_text(l->pool, "Math.%s of $a, which is outside -1 to 1", name), x, NEVER);
}

static Operand lower_math(Lowering *l, const Call *call)
{
    const Operation operation = call->builtin->variant;

    if (!has_numbers(l, call))
        return NEVER;

    const Operand x = as_real(l, call->arguments[0]);
    if (operation == OP_ATAN2 && call->count == 1)
        return operate(l, OP_ATAN2, x, real(l, 1));
    if (operation == OP_ATAN2)
        mark_fixed(l, x, real(l, 0));
    check_domain(l, call, x);
    return operate(l, operation, x, call->count > 1 ? as_real(l, call->arguments[1]) : NEVER);
}

const Builtin math_builtins[] = {
    {ON_NUMBER, "floor", 0, 0, 0, lower_rounding, OP_FLOOR},
    {ON_NUMBER, "ceil", 0, 0, 0, lower_rounding, OP_CEIL},
    {ON_NUMBER, "to_i", 0, 0, 0, lower_rounding, OP_TRUNCATE},
    {ON_NUMBER, "round", 0, 1, 0, lower_round, 0},
    {ON_MATH, "sqrt", 1, 1, 0, lower_math, OP_SQRT},
    {ON_MATH, "hypot", 2, 2, 0, lower_math, OP_HYPOT},
    {ON_MATH, "exp", 1, 1, 0, lower_math, OP_EXP},
    {ON_MATH, "log", 1, 1, 0, lower_math, OP_LOG},
    {ON_MATH, "log2", 1, 1, 0, lower_math, OP_LOG2},
    {ON_MATH, "log10", 1, 1, 0, lower_math, OP_LOG10},
    {ON_MATH, "sin", 1, 1, 0, lower_math, OP_SIN},
    {ON_MATH, "cos", 1, 1, 0, lower_math, OP_COS},
    {ON_MATH, "tan", 1, 1, 0, lower_math, OP_TAN},
    {ON_MATH, "asin", 1, 1, 0, lower_math, OP_ASIN},
    {ON_MATH, "acos", 1, 1, 0, lower_math, OP_ACOS},
    {ON_MATH, "atan", 1, 1, 0, lower_math, OP_ATAN2},
    {ON_MATH, "atan2", 2, 2, 0, lower_math, OP_ATAN2},
    {ON_MATH, "tanh", 1, 1, 0, lower_math, OP_TANH},
    {ON_MATH, "erf", 1, 1, 0, lower_math, OP_ERF},
    {ON_MATH, "erfc", 1, 1, 0, lower_math, OP_ERFC},
    {0},
};
