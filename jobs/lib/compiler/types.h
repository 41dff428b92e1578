/* The types of the language, and the cells in which inference keeps what it has learnt. */
#pragma once

#include <stdint.h>

#include "jobs/lib/compiler/source.h"

typedef enum TypeKind {
    TYPE_NEVER, /* no value is known to arrive: the type of `raise`, and of an item of `[]` */
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_FLAG,
    TYPE_SYMBOL,
    TYPE_RANGE,
    TYPE_OBJECT,
    TYPE_OPTIONAL, /* a number, Boolean or Symbol, or else nil. It can be kept, tested and recorded */

    /* The heap holds a vector for each of these, and the value is its handle. */
    TYPE_ARRAY,
    TYPE_HASH,
    TYPE_SPACE,
    TYPE_GRID,
    TYPE_CLAIMS,
    TYPE_NETWORK,
} TypeKind;

/* A bit for each class, by its id. Class 0 is nil's. */
typedef uint64_t ClassSet;

enum {
    MAX_CLASSES = 63,
    MAX_ARRAY_DEPTH = 16
};

#define CLASS_BIT(id) ((ClassSet)1 << (id))
#define NIL_CLASS CLASS_BIT(0)

typedef struct TypeCell TypeCell;

/* The Integers that a number may be in Ruby, even where it is kept as a Float. */
typedef enum Wholes {
    NO_WHOLES,
    ONLY_ZERO,
    ANY_WHOLE
} Wholes;

typedef struct Type {
    TypeKind kind;
    Wholes wholes;
    bool scratch; /* an array made inside a parallel section */
    bool view;    /* a section's array of cells that belong to a grid, a network or a hash. Its value is their
                     span */
    ClassSet classes; /* of an object */
    TypeCell
        *element;   /* of an array's items, a hash's values, a space's members, prizes, or a network's ids */
    TypeCell *keys; /* of a hash */
    TypeKind present; /* of an optional value, when it is not nil */
    int nil_line;     /* where it first met nil */
} Type;

/* The one type of a variable, a field or an array's items. It only ever grows, so inference ends. */
struct TypeCell {
    TypeCell *same; /* arrays are references, so two that meet share one cell for their items */
    Type type;
    Place place; /* where it got its kind */
};

static inline Type type_of(TypeKind kind)
{
    return (Type){.kind = kind, .wholes = kind == TYPE_INTEGER ? ANY_WHOLE : NO_WHOLES};
}

static inline Type object_type(ClassSet classes)
{
    return (Type){.kind = TYPE_OBJECT, .classes = classes};
}

static inline Type array_type(TypeCell *element)
{
    return (Type){.kind = TYPE_ARRAY, .element = element};
}

static inline bool is_number(TypeKind kind)
{
    return kind == TYPE_INTEGER || kind == TYPE_FLOAT;
}

static inline bool is_held_in_vector(TypeKind kind)
{
    return kind >= TYPE_ARRAY;
}

/* The lowest id in a set that is not empty. */
static inline int first_class(ClassSet classes)
{
    return __builtin_ctzll(classes);
}

/* What the heap knows of an array's items. */
typedef struct Items {
    uint8_t kind;       /* a TypeKind */
    uint8_t only_class; /* of objects, if they can have no other; else 0 */
} Items;

static inline Items items_of(Type type)
{
    const ClassSet classes = type.classes & ~NIL_CLASS;

    return (Items){type.kind, classes && !(classes & (classes - 1)) ? first_class(classes) : 0};
}

static inline bool is_nil(Type type)
{
    return type.kind == TYPE_OBJECT && type.classes == NIL_CLASS;
}

/* What a value of the type is when it is not nil. */
TypeKind present_kind(Type type);

/* The type that admits both, which meet at that place, if they are numbers, Booleans or Symbols or nil beside
 * one; else TYPE_NEVER. */
Type scalar_union(Type a, Type b, Place place);

/* The cell that stands for this one and all that it has been merged with. */
TypeCell *cell_root(TypeCell *cell);

/* The type of an array's or a range's items. */
Type item_type(Type type);

/* Widens the cell to admit the type too, and sets *changed if that is news. False when no type admits both.
 */
bool cell_admit(TypeCell *cell, Type type, Place place, bool *changed);

/* Such as "Array of Float". */
const char *type_name(Pool *pool, Type type);

/* The same with its article, as in "an Integer". */
const char *type_phrase(Pool *pool, Type type);

/* What to write so that the two types become one. */
const char *conflict_remedy(Type a, Type b);
