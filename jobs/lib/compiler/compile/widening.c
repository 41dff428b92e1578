/* Integers that meet Floats.
 *
 * Where a value may be either, it is kept as a Float, and its type says which Integers it may stand for. That
 * changes the answer of a division, which Ruby rounds down when both sides are Integers, and the last digits
 * of a large Integer. */
#include "jobs/lib/compiler/compile/lowering.h"

Operand widened(Lowering *l, Operand number)
{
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
        numbers[i] = has_float ? as_real(l, numbers[i]) : numbers[i];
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
