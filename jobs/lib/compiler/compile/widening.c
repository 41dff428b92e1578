/* Integers that meet Floats.
 *
 * Where a value may be either, it is kept as a Float, and its type says which Integers it may stand for. That
 * changes the answer of a division, which Ruby rounds down when both sides are Integers, the last digits of a
 * large Integer, and the sign of a zero. */
#include <float.h>

#include "jobs/lib/compiler/compile/lowering.h"

/* A double holds an Integer if its highest bit is less than 53 places above its lowest. The extra bit gives 0
 * a lowest one, and is too high to matter to any other. */
void check_widening(Lowering *l, Operand number)
{
    if (number.type.kind != TYPE_INTEGER || l->options.single)
        return;

    const Operand bits = operate(l, OP_OR, number, integer(l, 1 << (63 - DBL_MANT_DIG)));
    const Operand lowest = operate(l, OP_AND, bits, operate(l, OP_SUBTRACT, integer(l, 0), bits));
    const Operand high_part = operate(l, OP_SHIFT_RIGHT, number, integer(l, DBL_MANT_DIG));

    check(
        l, operate(l, OP_OUTSIDE, high_part, lowest),
        "the Integer $a would lose its last digits here, where it is mixed with Floats; use to_f if they do "
        "not matter, or Float::INFINITY for a number above all others",
        number, NEVER);
}

Operand widened(Lowering *l, Operand number)
{
    check_widening(l, number);

    Operand wide = as_real(l, number);

    wide.type.wholes = number.type.wholes;
    return wide;
}

void widen_together(Lowering *l, Operand *numbers, size_t count)
{
    Wholes wholes = NO_WHOLES;
    bool has_float = false;

    for (size_t i = 0; i < count; i++) {
        has_float |= numbers[i].type.kind == TYPE_FLOAT;
        wholes = MAX(wholes, numbers[i].type.wholes);
    }
    for (size_t i = 0; i < count; i++) {
        numbers[i] = has_float ? widened(l, numbers[i]) : numbers[i];
        numbers[i].type.wholes = wholes;
    }
}

static void check_division(Lowering *l, Operand a, Operand b)
{
    if (a.type.wholes == ANY_WHOLE && b.type.wholes == ANY_WHOLE) {
        complain(l,
                 "both sides of this `/` may be Integers, which Ruby would round down, though one is a Float "
                 "at other times; use to_f on one side, or write 0.0 for 0 where it starts");
        return;
    }

    const Operand zero = integer(l, 0);
    const Operand may_be_whole = a.type.wholes == ONLY_ZERO ? is_equal(l, a, zero) : flag(l, true);
    check(l, operate(l, OP_BOTH, is_equal(l, b, zero), may_be_whole), "division by zero in $a / 0", a, NEVER);
}

static void check_size_below(Lowering *l, Operand number, double limit)
{
    const Operand size = operate_on(l, OP_REAL_ABS, as_real(l, number));

    check(
        l, operate(l, OP_REAL_AT_MOST, real(l, limit), size),
        "$a may be an Integer that has lost its last digits, since it shares a variable, an array or a Hash "
        "with a Float; use to_i before the arithmetic, or to_f if it is a Float",
        number, NEVER);
}

void check_last_digits(Lowering *l, Operand number)
{
    if (number.type.wholes == ANY_WHOLE)
        check_size_below(l, number, 0x1p53);
}

Wholes wholes_of_arithmetic(Lowering *l, Operation operation, Operand a, Operand b)
{
    const Wholes left = a.type.wholes;
    const Wholes right = b.type.wholes;

    if (left == NO_WHOLES || right == NO_WHOLES)
        return NO_WHOLES;
    if (operation == OP_REAL_DIVIDE)
        check_division(l, a, b);
    if (operation == OP_REAL_MODULO && left == ANY_WHOLE)
        check_size_below(l, a, l->options.single ? 0x1p24 : 0x1p53);
    if (operation == OP_REAL_ADD || operation == OP_REAL_SUBTRACT)
        return MAX(left, right);
    return operation == OP_REAL_MULTIPLY ? MIN(left, right) : operation == OP_REAL_POWER ? ANY_WHOLE : left;
}

Operand without_negative_zero(Lowering *l, Operand number)
{
    if (number.type.wholes == NO_WHOLES)
        return number;
    return operate_on_three(l, OP_REAL_ADD, number.type, number, real(l, 0), NEVER);
}

static void forget_in(void *cell, void *value G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    ((KeyedCell *)cell)->cell.type.wholes = NO_WHOLES;
}

void forget_wholes(Lowering *l)
{
    g_hash_table_foreach(l->cells, forget_in, NULL);
    for (guint id = 1; id < l->code->classes->len; id++) {
        const Class *class = code_class(l->code, (int)id);

        for (guint i = 0; i < class->fields->len; i++)
            class_field_at(class, i)->cell.type.wholes = NO_WHOLES;
    }
}
