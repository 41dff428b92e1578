/* Arithmetic, comparison, Math and random numbers, with the checks that make them fail where Ruby's would. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"

typedef enum Comparison {
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
} Comparison;

const char nil_remedy[] =
    "only `record` takes what may be nil, so give a value in every case, or start from a "
    "number such as Float::INFINITY";

static bool are_integers(Operand a, Operand b)
{
    return a.type.kind == TYPE_INTEGER && b.type.kind == TYPE_INTEGER;
}

static bool has_numbers(Lowering *l, const Call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const Operand argument = call->arguments[i];
        if (!is_number(argument.type.kind) && !is_never(argument))
            complain(l, "`%s` takes a number, and is given %s; %s", call->builtin->name,
                     phrase_of(l, argument),
                     is_nil(argument.type) || argument.type.kind == TYPE_OPTIONAL
                         ? nil_remedy
                         : "give it an Integer or a Float");
        if (!is_number(argument.type.kind))
            return false;
    }
    return true;
}

Operand as_real(Lowering *l, Operand number)
{
    return number.type.kind == TYPE_INTEGER ? operate_on(l, OP_TO_REAL, number) : number;
}

void mark_fixed(Lowering *l, Operand a, Operand b)
{
    if (l->options.gradient && is_number(a.type.kind) && is_number(b.type.kind) && !are_integers(a, b))
        threshold(l, THRESHOLD_FIXED, as_real(l, a), as_real(l, b));
}

Operand checked_add(Lowering *l, Operand a, Operand b)
{
    check(l, operate(l, OP_SUM_OVERFLOWS, a, b), "Integer overflow in $a + $b", a, b);
    return operate(l, OP_ADD, a, b);
}

Operand checked_subtract(Lowering *l, Operand a, Operand b)
{
    check(l, operate(l, OP_DIFFERENCE_OVERFLOWS, a, b), "Integer overflow in $a - $b", a, b);
    return operate(l, OP_SUBTRACT, a, b);
}

Operand checked_multiply(Lowering *l, Operand a, Operand b)
{
    check(l, operate(l, OP_PRODUCT_OVERFLOWS, a, b), "Integer overflow in $a * $b", a, b);
    return operate(l, OP_MULTIPLY, a, b);
}

static Operand is_negative(Lowering *l, Operand number)
{
    return is_less(l, number, integer(l, 0));
}

static Operand checked_divide(Lowering *l, Operand a, Operand b)
{
    check(l, is_equal(l, b, integer(l, 0)), "division by zero in $a / 0", a, NEVER);

    const Operand is_least = is_equal(l, a, integer(l, INT64_MIN));
    check(l, operate(l, OP_BOTH, is_least, is_equal(l, b, integer(l, -1))), "Integer overflow in $a / $b", a,
          b);
    return operate(l, OP_DIVIDE, a, b);
}

/* The variant is the operation on Floats. */
static Operand lower_arithmetic(Lowering *l, const Call *call)
{
    const Operation operation = call->builtin->variant;
    const Operand a = call->self;
    const Operand b = call->arguments[0];

    if (!has_numbers(l, call))
        return NEVER;
    if (operation == OP_REAL_MODULO) {
        check(l, is_equal(l, b, integer(l, 0)), "division by zero in $a % $b", a, b);
        mark_fixed(l, a, b);
    }
    if (operation == OP_REAL_DIVIDE && a.type.kind == TYPE_FLOAT && b.type.kind == TYPE_FLOAT)
        threshold(l, THRESHOLD_QUOTIENT, a, b);
    if (!are_integers(a, b))
        return operate(l, operation, as_real(l, a), as_real(l, b));

    switch (operation) {
    case OP_REAL_ADD:
        return checked_add(l, a, b);
    case OP_REAL_SUBTRACT:
        return checked_subtract(l, a, b);
    case OP_REAL_MULTIPLY:
        return checked_multiply(l, a, b);
    case OP_REAL_DIVIDE:
        return checked_divide(l, a, b);
    default:
        return operate(l, OP_MODULO, a, b);
    }
}

static Operand lower_power(Lowering *l, const Call *call)
{
    const Operand a = call->self;
    const Operand b = call->arguments[0];

    if (!has_numbers(l, call))
        return NEVER;

    const bool squares = b.type.kind == TYPE_INTEGER && known_value(l, b) && known_value(l, b)->integer == 2;
    if (squares)
        return are_integers(a, b) ? checked_multiply(l, a, a) : operate(l, OP_REAL_MULTIPLY, a, a);
    if (are_integers(a, b)) {
        check(l, is_negative(l, b), "negative Integer exponent in $a ** $b; make the base a Float", a, b);
        check(l, operate(l, OP_POWER_OVERFLOWS, a, b), "Integer overflow in $a ** $b", a, b);
        return operate(l, OP_POWER, a, b);
    }

    const Operand base = as_real(l, a);
    if (b.type.kind == TYPE_FLOAT)
        check(l, operate(l, OP_POWER_NOT_REAL, base, b), "the power $a ** $b is not a real number", a, b);
    return operate(l, OP_REAL_POWER, base, as_real(l, b));
}

static Operand lower_bits(Lowering *l, const Call *call)
{
    const Operation operation = call->builtin->variant;
    const Operand a = call->self;
    const Operand b = call->arguments[0];

    if (!require_kind(l, b, TYPE_INTEGER, pool_text(l->pool, "the right side of `%s`", call->builtin->name)))
        return NEVER;
    if (operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT)
        check(l, is_negative(l, b), "negative shift of $a by $b", a, b);
    if (operation == OP_SHIFT_LEFT)
        check(l, operate(l, OP_SHIFT_OVERFLOWS, a, b), "Integer overflow in $a << $b", a, b);
    return operate(l, operation, a, b);
}

static Operand lower_negate(Lowering *l, const Call *call)
{
    if (call->self.type.kind == TYPE_FLOAT)
        return operate_on(l, OP_REAL_NEGATE, call->self);
    return checked_subtract(l, integer(l, 0), call->self);
}

static Operand lower_abs(Lowering *l, const Call *call)
{
    const Operand x = call->self;

    if (x.type.kind == TYPE_FLOAT)
        return operate_on(l, OP_REAL_ABS, x);
    check(l, is_equal(l, x, integer(l, INT64_MIN)), "Integer overflow in $a.abs", x, NEVER);
    return either_of(l, is_negative(l, x), operate(l, OP_SUBTRACT, integer(l, 0), x), x);
}

static bool is_exact_as_float(const Lowering *l, Operand whole)
{
    const Value *known = known_value(l, whole);

    return known && known->integer >= -(1 << 24) && known->integer <= 1 << 24;
}

/* Ruby compares an Integer with a Float exactly, which a conversion alone would not do for a large one. */
static Operand compare_as_reals(Lowering *l, Operation operation, Operand a, Operand b)
{
    if (a.type.kind == TYPE_INTEGER && !is_exact_as_float(l, a))
        return operate(l, operation, operate(l, OP_EXCESS, a, b), real(l, 0));
    if (b.type.kind == TYPE_INTEGER && !is_exact_as_float(l, b))
        return operate(l, operation, real(l, 0), operate(l, OP_EXCESS, b, a));
    return operate(l, operation, as_real(l, a), as_real(l, b));
}

Operand is_less(Lowering *l, Operand a, Operand b)
{
    return are_integers(a, b) ? operate(l, OP_LESS, a, b) : compare_as_reals(l, OP_REAL_LESS, a, b);
}

static Operand is_at_most(Lowering *l, Operand a, Operand b)
{
    return are_integers(a, b) ? operate_on(l, OP_NOT, is_less(l, b, a))
                              : compare_as_reals(l, OP_REAL_AT_MOST, a, b);
}

Operand is_equal(Lowering *l, Operand a, Operand b)
{
    if (is_never(a) || is_never(b))
        return NEVER;
    if (is_number(a.type.kind) && is_number(b.type.kind) && !are_integers(a, b))
        return compare_as_reals(l, OP_REAL_EQUAL, a, b);
    if (a.type.kind != b.type.kind)
        return complain(l, "%s is never equal to %s; compare values of one type", phrase_of(l, a),
                        phrase_of(l, b));
    return operate(l, OP_EQUAL, a, b);
}

/* The variant says whether to negate. */
static Operand lower_equality(Lowering *l, const Call *call)
{
    const Operand equal = is_equal(l, call->self, call->arguments[0]);

    mark_fixed(l, call->self, call->arguments[0]);
    return call->builtin->variant && !is_never(equal) ? operate_on(l, OP_NOT, equal) : equal;
}

static Operand compare(Lowering *l, Comparison comparison, Operand left, Operand right)
{
    if (left.type.kind == TYPE_FLOAT)
        left = shifted(l, left, right);
    else
        right = shifted(l, right, left);

    const bool swaps = comparison == GREATER || comparison == AT_LEAST;
    const Operand a = swaps ? right : left;
    const Operand b = swaps ? left : right;
    return comparison == LESS || comparison == GREATER ? is_less(l, a, b) : is_at_most(l, a, b);
}

static Operand lower_comparison(Lowering *l, const Call *call)
{
    return has_numbers(l, call) ? compare(l, call->builtin->variant, call->self, call->arguments[0]) : NEVER;
}

/* Only a pmean smooths it. Anywhere else it is a comparison like any other. */
static Operand lower_above(Lowering *l, const Call *call)
{
    if (!has_numbers(l, call))
        return NEVER;

    const Operand x = as_real(l, call->arguments[0]);
    const Operand level = as_real(l, call->arguments[1]);
    if (l->parallel && l->parallel->payoff)
        return lower_payoff_step(l, x, level);

    const Operand half_width = l->parallel ? threshold(l, THRESHOLD_STEP, x, level) : NEVER;
    if (is_never(half_width))
        return either_of(l, compare(l, AT_LEAST, x, level), real(l, 1), real(l, 0));
    return operate_on_three(l, OP_ABOVE, type_of(TYPE_FLOAT), x, level, half_width);
}

void check_ordered(Lowering *l, Operand a, Operand b, const char *method)
{
    if (a.type.kind == TYPE_FLOAT)
        check(l, operate(l, OP_UNORDERED, a, b),
              pool_text(l->pool, "NaN in %s, which cannot order it", method), NEVER, NEVER);
}

static Operand lower_clamp(Lowering *l, const Call *call)
{
    const Operand x = call->self;
    const Operand low = call->arguments[0];
    const Operand high = call->arguments[1];

    if (!require_kind(l, low, x.type.kind, "like the number that is clamped, a bound") ||
        !require_kind(l, high, x.type.kind, "like the number that is clamped, a bound"))
        return NEVER;
    check_ordered(l, low, high, "clamp");
    check_ordered(l, x, x, "clamp");
    check(l, is_less(l, high, low), "the bounds of clamp($a, $b) are reversed", low, high);

    const Operand capped = either_of(l, is_less(l, high, x), high, x);
    return either_of(l, is_less(l, x, low), low, capped);
}

static Operand lower_rounding(Lowering *l, const Call *call)
{
    if (call->self.type.kind == TYPE_INTEGER)
        return call->self;
    check(l, operate_on(l, OP_UNROUNDABLE, call->self),
          "cannot round $a: it is not finite, or is an Integer overflow", call->self, NEVER);
    return operate_on(l, call->builtin->variant, shifted(l, call->self, real(l, 0)));
}

static Operand lower_to_f(Lowering *l, const Call *call)
{
    return as_real(l, call->self);
}

/* The variant is the lowest bit. */
static Operand lower_parity(Lowering *l, const Call *call)
{
    const Operand lowest = operate(l, OP_AND, call->self, integer(l, 1));

    return is_equal(l, lowest, integer(l, call->builtin->variant));
}

static Operand lower_math(Lowering *l, const Call *call)
{
    const Operation operation = call->builtin->variant;

    if (!has_numbers(l, call))
        return NEVER;

    const Operand x = as_real(l, call->arguments[0]);
    if (operation == OP_ATAN2)
        mark_fixed(l, x, real(l, 0));
    if (operation == OP_SQRT || operation == OP_LOG)
        check(l, is_negative(l, x),
              pool_text(l->pool, "Math.%s of the negative number $a", call->builtin->name), x, NEVER);
    return operate(l, operation, x, call->count > 1 ? as_real(l, call->arguments[1]) : NEVER);
}

static Operand lower_draw(Lowering *l, const Call *call)
{
    const Operand bound = call->count > 0 ? call->arguments[0] : NEVER;

    if (l->options.is_payoff)
        return complain(l, "a payoff may not draw; its path is its only source of chance");
    if (l->parallel && !l->parallel->may_draw)
        return complain(
            l, "%s takes no random numbers, so that watching a run never changes it; draw in pmap or peach",
            l->parallel->name);
    if (bound.type.kind == TYPE_RANGE)
        return complain(l, "rand takes no Range; for a..b write a + rand(b - a + 1)");
    if (bound.type.kind == TYPE_FLOAT)
        return complain(
            l, "the bound of rand must be an Integer, and is a Float; for a Float below x write x * rand");
    if (call->count > 0 && !require_kind(l, bound, TYPE_INTEGER, "the bound of rand"))
        return NEVER;
    if (call->count > 0) {
        const Operand is_small = is_less(l, bound, integer(l, 1));
        check(l, operate(l, OP_EITHER, is_small, is_less(l, integer(l, UINT32_MAX), bound)),
              "rand bound $a outside 1...4294967296", bound, NEVER);
    }

    if (l->parallel)
        l->parallel->draws++;

    const Operand word = yielding(l, append(l, DO_DRAW, NEVER, NEVER), type_of(TYPE_INTEGER));
    return operate(l, call->count > 0 ? OP_SCALE_WORD : (Operation)call->builtin->variant, word, bound);
}

const Builtin number_builtins[] = {
    {ON_NUMBER, "+", 1, 1, 0, lower_arithmetic, OP_REAL_ADD},
    {ON_NUMBER, "-", 1, 1, 0, lower_arithmetic, OP_REAL_SUBTRACT},
    {ON_NUMBER, "*", 1, 1, 0, lower_arithmetic, OP_REAL_MULTIPLY},
    {ON_NUMBER, "/", 1, 1, 0, lower_arithmetic, OP_REAL_DIVIDE},
    {ON_NUMBER, "%", 1, 1, 0, lower_arithmetic, OP_REAL_MODULO},
    {ON_NUMBER, "**", 1, 1, 0, lower_power, 0},
    {ON_NUMBER, "-@", 0, 0, 0, lower_negate, 0},
    {ON_INTEGER, "<<", 1, 1, 0, lower_bits, OP_SHIFT_LEFT},
    {ON_INTEGER, ">>", 1, 1, 0, lower_bits, OP_SHIFT_RIGHT},
    {ON_INTEGER, "&", 1, 1, 0, lower_bits, OP_AND},
    {ON_INTEGER, "|", 1, 1, 0, lower_bits, OP_OR},
    {ON_INTEGER, "^", 1, 1, 0, lower_bits, OP_XOR},
    {ON_SCALAR, "==", 1, 1, 0, lower_equality, false},
    {ON_SCALAR, "!=", 1, 1, 0, lower_equality, true},
    {ON_NUMBER, "<", 1, 1, 0, lower_comparison, LESS},
    {ON_NUMBER, "<=", 1, 1, 0, lower_comparison, AT_MOST},
    {ON_NUMBER, ">", 1, 1, 0, lower_comparison, GREATER},
    {ON_NUMBER, ">=", 1, 1, 0, lower_comparison, AT_LEAST},
    {ON_NUMBER, "abs", 0, 0, 0, lower_abs, 0},
    {ON_NUMBER, "floor", 0, 0, 0, lower_rounding, OP_FLOOR},
    {ON_NUMBER, "ceil", 0, 0, 0, lower_rounding, OP_CEIL},
    {ON_NUMBER, "round", 0, 0, 0, lower_rounding, OP_ROUND},
    {ON_NUMBER, "to_i", 0, 0, 0, lower_rounding, OP_TRUNCATE},
    {ON_NUMBER, "to_f", 0, 0, 0, lower_to_f, 0},
    {ON_NUMBER, "clamp", 2, 2, 0, lower_clamp, 0},
    {ON_INTEGER, "even?", 0, 0, 0, lower_parity, 0},
    {ON_INTEGER, "odd?", 0, 0, 0, lower_parity, 1},
    {ON_MATH, "sqrt", 1, 1, 0, lower_math, OP_SQRT},
    {ON_MATH, "exp", 1, 1, 0, lower_math, OP_EXP},
    {ON_MATH, "log", 1, 1, 0, lower_math, OP_LOG},
    {ON_MATH, "sin", 1, 1, 0, lower_math, OP_SIN},
    {ON_MATH, "cos", 1, 1, 0, lower_math, OP_COS},
    {ON_MATH, "tanh", 1, 1, 0, lower_math, OP_TANH},
    {ON_MATH, "atan2", 2, 2, 0, lower_math, OP_ATAN2},
    {ON_MATH, "erf", 1, 1, 0, lower_math, OP_ERF},
    {ON_MATH, "erfc", 1, 1, 0, lower_math, OP_ERFC},
    {ON_NOTHING, "above", 2, 2, OVERRIDABLE, lower_above, 0},
    {ON_NOTHING, "rand", 0, 1, 0, lower_draw, OP_UNIFORM},
    {ON_NOTHING, "randn", 0, 0, 0, lower_draw, OP_NORMAL},
    {0},
};
