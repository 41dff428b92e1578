/* Arithmetic and comparison, with the checks that make them fail where Ruby's would. */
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

bool has_numbers(Lowering *l, const Call *call)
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

static Operand on_floats(Lowering *l, Operation operation, Operand a, Operand b)
{
    const Wholes wholes = wholes_of_arithmetic(l, operation, a, b);
    const Operand first = as_real(l, a);
    Operand result = operate(l, operation, first, as_real(l, b));

    result.type.wholes = wholes;
    return operation == OP_REAL_ADD || operation == OP_REAL_SUBTRACT ? result
                                                                     : without_negative_zero(l, result);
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
        return on_floats(l, operation, a, b);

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
        return are_integers(a, b) ? checked_multiply(l, a, a) : on_floats(l, OP_REAL_MULTIPLY, a, a);
    if (are_integers(a, b)) {
        check(l, is_negative(l, b), "negative Integer exponent in $a ** $b; make the base a Float", a, b);
        check(l, operate(l, OP_POWER_OVERFLOWS, a, b), "Integer overflow in $a ** $b", a, b);
        return operate(l, OP_POWER, a, b);
    }

    if (b.type.kind == TYPE_FLOAT)
        check(l, operate(l, OP_POWER_NOT_REAL, as_real(l, a), b), "the power $a ** $b is not a real number",
              a, b);
    return on_floats(l, OP_REAL_POWER, a, b);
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
        return without_negative_zero(
            l, operate_on_three(l, OP_REAL_NEGATE, call->self.type, call->self, NEVER, NEVER));
    return checked_subtract(l, integer(l, 0), call->self);
}

static Operand lower_abs(Lowering *l, const Call *call)
{
    const Operand x = call->self;

    if (x.type.kind == TYPE_FLOAT)
        return operate_on_three(l, OP_REAL_ABS, x.type, x, NEVER, NEVER);
    check(l, is_equal(l, x, integer(l, INT64_MIN)), "Integer overflow in $a.abs", x, NEVER);
    return either_of(l, is_negative(l, x), operate(l, OP_SUBTRACT, integer(l, 0), x), x);
}

static bool is_exact_as_float(const Lowering *l, Operand whole)
{
    const Value *known = known_value(l, whole);

    return known && known->integer >= -(1 << 24) && known->integer <= 1 << 24;
}

/* Ruby compares an Integer with a Float exactly, which a conversion alone would not do for a large one. But
 * in f32 the Float may be that same Integer, widened and so rounded. */
static Operand compare_as_reals(Lowering *l, Operation operation, Operand a, Operand b)
{
    if (l->options.single && a.type.wholes == ANY_WHOLE && b.type.wholes == ANY_WHOLE)
        return operate(l, operation, as_real(l, a), as_real(l, b));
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
        return complain(l, "%s is never equal to %s; %s", phrase_of(l, a), phrase_of(l, b),
                        is_nil(b.type) ? "to ask whether a value is missing, use nil?"
                                       : "compare values of one type");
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
    Operand numbers[] = {call->self, call->arguments[0], call->arguments[1]};

    if (!has_numbers(l, call))
        return NEVER;
    widen_together(l, numbers, G_N_ELEMENTS(numbers));

    const Operand x = numbers[0];
    const Operand low = numbers[1];
    const Operand high = numbers[2];
    check_ordered(l, low, high, "clamp");
    check_ordered(l, x, x, "clamp");
    check(l, is_less(l, high, low), "the bounds of clamp($a, $b) are reversed", low, high);

    const Operand capped = either_of(l, is_less(l, high, x), high, x);
    return either_of(l, is_less(l, x, low), low, capped);
}

static Operand lower_between(Lowering *l, const Call *call)
{
    if (!has_numbers(l, call))
        return NEVER;
    check_ordered(l, call->self, call->self, "between?");

    const Operand is_enough = compare(l, AT_LEAST, call->self, call->arguments[0]);
    return operate(l, OP_BOTH, is_enough, compare(l, AT_MOST, call->self, call->arguments[1]));
}

static Operand lower_to_f(Lowering *l, const Call *call)
{
    Operand number = as_real(l, call->self);

    number.type.wholes = NO_WHOLES;
    return number;
}

/* The variant is the lowest bit. */
static Operand lower_parity(Lowering *l, const Call *call)
{
    const Operand lowest = operate(l, OP_AND, call->self, integer(l, 1));

    return is_equal(l, lowest, integer(l, call->builtin->variant));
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
    {ON_NUMBER, "to_f", 0, 0, 0, lower_to_f, 0},
    {ON_NUMBER, "clamp", 2, 2, 0, lower_clamp, 0},
    {ON_NUMBER, "between?", 2, 2, 0, lower_between, 0},
    {ON_INTEGER, "even?", 0, 0, 0, lower_parity, 0},
    {ON_INTEGER, "odd?", 0, 0, 0, lower_parity, 1},
    {ON_NOTHING, "above", 2, 2, OVERRIDABLE, lower_above, 0},
    {0},
};
