#include "jobs/program/types.h"

#include <string.h>

TypeCell *cell_root(TypeCell *cell)
{
    TypeCell *root = cell;

    while (root->same)
        root = root->same;
    if (cell != root)
        cell->same = root;
    return root;
}

Type item_type(Type type)
{
    return type.kind == TYPE_RANGE ? type_of(TYPE_INTEGER) : cell_root(type.element)->type;
}

/* Whether the type is an array that would hold itself if the cell took it, or is nested too deeply. */
static bool is_endless(Type type, const TypeCell *cell)
{
    for (int depth = 1; type.kind == TYPE_ARRAY; depth++, type = item_type(type)) {
        if (cell_root(type.element) == cell || depth > MAX_ARRAY_DEPTH)
            return true;
    }
    return false;
}

static bool merge(TypeCell *a, TypeCell *b, bool *changed)
{
    a = cell_root(a);
    b = cell_root(b);
    if (a == b)
        return true;
    if (is_endless(a->type, b) || !cell_admit(a, b->type, b->place, changed))
        return false;
    b->same = a;
    *changed = true;
    return true;
}

bool cell_admit(TypeCell *cell, Type type, Place place, bool *changed)
{
    cell = cell_root(cell);
    if (type.kind == TYPE_NEVER)
        return true;
    if (is_endless(type, cell))
        return false;
    if (cell->type.kind == TYPE_NEVER) {
        cell->type = type;
        cell->place = place;
        *changed = true;
        return true;
    }
    if (cell->type.kind != type.kind || cell->type.scratch != type.scratch)
        return false;

    *changed |= (type.classes & ~cell->type.classes) != 0;
    cell->type.classes |= type.classes;
    return type.kind != TYPE_ARRAY || merge(cell->type.element, type.element, changed);
}

static const char *name_at_depth(Pool *pool, Type type, int depth)
{
    static const char *const names[] = {
        [TYPE_NEVER] = "nothing", [TYPE_INTEGER] = "Integer", [TYPE_FLOAT] = "Float",
        [TYPE_FLAG] = "Boolean",  [TYPE_SYMBOL] = "Symbol",   [TYPE_RANGE] = "Range",
        [TYPE_ARRAY] = "Array",   [TYPE_OBJECT] = "object",
    };

    if (type.kind == TYPE_OBJECT && type.classes == NIL_CLASS)
        return "nil";
    if (type.kind != TYPE_ARRAY || item_type(type).kind == TYPE_NEVER || depth > MAX_ARRAY_DEPTH)
        return names[type.kind];
    return pool_text(pool, "%sArray of %s", type.scratch ? "scratch " : "",
                     name_at_depth(pool, item_type(type), depth + 1));
}

const char *type_name(Pool *pool, Type type)
{
    return name_at_depth(pool, type, 0);
}

const char *type_phrase(Pool *pool, Type type)
{
    const char *name = type_name(pool, type);

    if (is_one_of(name, "nil nothing"))
        return name;
    return pool_text(pool, "%s %s", strchr("AIo", *name) ? "an" : "a", name);
}

const char *conflict_remedy(Type a, Type b)
{
    for (int depth = 0; a.kind == TYPE_ARRAY && b.kind == TYPE_ARRAY && depth < MAX_ARRAY_DEPTH; depth++) {
        if (a.scratch != b.scratch)
            return "an array made in a parallel section cannot take the place of one made outside it";
        a = item_type(a);
        b = item_type(b);
    }
    if (is_number(a.kind) && is_number(b.kind))
        return "write 0.0 for 0, or use to_f";
    if (a.classes == NIL_CLASS || b.classes == NIL_CLASS)
        return "only an object may be nil, so give a value of the one type in every case";
    if (a.kind == TYPE_ARRAY || b.kind == TYPE_ARRAY)
        return "keep to one type, in which no array holds itself";
    return "keep to one type";
}
