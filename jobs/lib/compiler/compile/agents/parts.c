/* The small steps that the methods of this folder are written in. */
#include "jobs/lib/compiler/compile/agents/agents.h"

Type holder_type(Lowering *l, TypeKind kind, const Node *node, Type member)
{
    TypeCell *members = cell_for(l, node, 0);

    admit_as_is(l, members, member, "a member of this");
    return (Type){.kind = kind, .element = members};
}

Operand parts_of(Lowering *l, Operand holder)
{
    return operate(l, OP_SHIFT_RIGHT, span_of(l, holder), integer(l, 32));
}

Operand cell_at(Lowering *l, Operand address, Operand offset, Type type)
{
    return unpacked(l, append(l, DO_LOAD, plus(l, address, offset), NEVER), type);
}

Operand part(Lowering *l, Operand parts, int index, TypeKind kind)
{
    return cell_at(l, parts, integer(l, index), type_of(kind));
}

Operand run_of_cells(Lowering *l, const Node *node, Operand address, Operand first, Operand end, Type type)
{
    Count count;

    if (l->parallel) {
        const Operand start = operate(l, OP_SHIFT_LEFT, plus(l, address, first), integer(l, 32));
        Operand view = operate(l, OP_OR, start, minus(l, end, first));

        view.type = holder_type(l, TYPE_ARRAY, node, type);
        view.type.view = true;
        code_slot(l->code, view.slot)->kind = TYPE_ARRAY;
        return view;
    }

    const Operand copied = empty_array(l, node, 0);
    count_begin(l, &count, first, end);
    push(l, copied, cell_at(l, address, count.at, type));
    count_end(l, &count, integer(l, 1));
    return copied;
}

Operand plus(Lowering *l, Operand a, Operand b)
{
    return operate(l, OP_STEP, a, b);
}

Operand minus(Lowering *l, Operand a, Operand b)
{
    return operate(l, OP_GAP, a, b);
}

Operand product_of(Lowering *l, Operand a, Operand b)
{
    return operate(l, OP_SMALL_PRODUCT, a, b);
}

Operand negated(Lowering *l, Operand a)
{
    return minus(l, integer(l, 0), a);
}

Operand lesser(Lowering *l, Operand a, Operand b)
{
    return either_of(l, is_less(l, b, a), b, a);
}

Operand greater(Lowering *l, Operand a, Operand b)
{
    return either_of(l, is_less(l, a, b), b, a);
}

Operand is_within(Lowering *l, Operand number, Operand end)
{
    return operate(l, OP_BOTH, operate_on(l, OP_NOT, is_less(l, number, integer(l, 0))),
                   is_less(l, number, end));
}

void count_begin(Lowering *l, Count *count, Operand first, Operand end)
{
    target_begin(l, &count->done, false, NULL);
    count->at = copy_of(l, first);
    count->loop = begin(l, DO_LOOP, NEVER);
    target_exit_if(l, &count->done, operate_on(l, OP_NOT, is_less(l, count->at, end)));
}

void count_end(Lowering *l, Count *count, Operand step)
{
    copy(l, &count->at, plus(l, count->at, step));
    end(l, count->loop);
    target_end(l, &count->done);
}
