#include "jobs/lib/compiler/types.h"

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
    for (int depth = 1; is_held_in_vector(type.kind); depth++, type = item_type(type)) {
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

TypeKind present_kind(Type type)
{
    return type.kind == TYPE_OPTIONAL ? type.present : is_nil(type) ? TYPE_NEVER : type.kind;
}

static bool may_be_blank(Type type)
{
    return type.kind == TYPE_OPTIONAL || is_nil(type);
}

Type scalar_union(Type a, Type b, Place place)
{
    const TypeKind first = present_kind(is_nil(a) ? b : a);
    const TypeKind second = present_kind(is_nil(b) ? a : b);
    const TypeKind kind = first == second                         ? first
                          : is_number(first) && is_number(second) ? TYPE_FLOAT
                                                                  : TYPE_NEVER;
    const Wholes wholes = MAX(a.wholes, b.wholes);

    if (kind == TYPE_NEVER || kind > TYPE_SYMBOL)
        return type_of(TYPE_NEVER);
    if (!may_be_blank(a) && !may_be_blank(b))
        return (Type){.kind = kind, .wholes = wholes};
    return (Type){.kind = TYPE_OPTIONAL,
                  .wholes = wholes,
                  .present = kind,
                  .nil_line = a.nil_line   ? a.nil_line
                              : b.nil_line ? b.nil_line
                                           : place.line};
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

    const Type both = scalar_union(cell->type, type, is_nil(cell->type) ? cell->place : place);
    if (both.kind != TYPE_NEVER) {
        *changed |= both.kind != cell->type.kind || both.present != cell->type.present ||
                    both.wholes != cell->type.wholes;
        cell->type = both;
        return true;
    }
    if (cell->type.kind != type.kind || type.kind == TYPE_OPTIONAL || cell->type.scratch != type.scratch ||
        cell->type.view != type.view)
        return false;

    *changed |= (type.classes & ~cell->type.classes) != 0;
    cell->type.classes |= type.classes;
    if (type.kind == TYPE_HASH && !merge(cell->type.keys, type.keys, changed))
        return false;
    return !is_held_in_vector(type.kind) || merge(cell->type.element, type.element, changed);
}

static const char *name_at_depth(Pool *pool, Type type, int depth)
{
    static const char *const names[] = {
        [TYPE_NEVER] = "nothing",   [TYPE_INTEGER] = "Integer", [TYPE_FLOAT] = "Float",
        [TYPE_FLAG] = "Boolean",    [TYPE_SYMBOL] = "Symbol",   [TYPE_RANGE] = "Range",
        [TYPE_ARRAY] = "Array",     [TYPE_OBJECT] = "object",   [TYPE_HASH] = "Hash",
        [TYPE_SPACE] = "space",     [TYPE_GRID] = "grid",       [TYPE_CLAIMS] = "set of claims",
        [TYPE_NETWORK] = "network",
    };

    if (is_nil(type))
        return "nil";
    if (type.kind == TYPE_OPTIONAL)
        return pool_text(pool, "%s or nil (from line %d)", names[type.present], type.nil_line);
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
        if (a.view != b.view)
            return "in a parallel section, an array that is part of a grid, a network or a Hash needs a "
                   "variable of its "
                   "own";
        if (a.scratch != b.scratch)
            return "an array made in a parallel section cannot take the place of one made outside it";
        a = item_type(a);
        b = item_type(b);
    }
    if (is_number(present_kind(a)) && is_number(present_kind(b)))
        return "write 0.0 for 0, or use to_f";
    if (is_nil(a) || is_nil(b))
        return "it may not be nil here, so give a value of the one type in every case";
    if (a.kind == TYPE_ARRAY || b.kind == TYPE_ARRAY)
        return "keep to one type, in which no array holds itself";
    return "keep to one type";
}
