/* The classes, methods and constants that a program defines. */
#pragma once

#include "jobs/lib/compiler/code.h"
#include "jobs/lib/compiler/syntax/tree.h"

typedef struct Method {
    const char *name; /* a writer's ends in = */
    const Node *def;  /* NULL for a reader or a writer */
    const char *field;
    bool writes;
    const Class *owner; /* NULL at the top level */
    size_t order;
    Place place;
} Method;

typedef struct Definitions {
    Code *code;
    GHashTable *classes;    /* by name */
    GHashTable *functions;  /* the methods at the top level */
    GHashTable *constants;  /* NAME or Class::NAME, to the node that sets it */
    GHashTable *made;       /* from a call of table() to the class of its rows */
    GHashTable *overridden; /* the names of sections that a class has for methods of its own */
    Class *estimate;        /* of what pmean gives */
    bool tests_classes;     /* whether is_a? appears anywhere */
} Definitions;

/* Finds the definitions, and refuses a redefinition. Clear them afterwards, whether or not this succeeds. */
MUST_CHECK bool definitions_read(Definitions *definitions, Code *code, const Node *program, Error *err);

void definitions_clear(Definitions *definitions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Definitions, definitions_clear)

/* Refuses each name that nothing defines, even in a method that is never called. */
void check_names(const Definitions *definitions, const Node *program, Error *err);

/* The class's own or an ancestor's. NULL when it has none, or the class is NULL. */
const Method *class_method(const Class *class, const char *name);

/* The same among the ancestors that come after that one, as `super` finds it. */
const Method *method_after(const Class *class, const Class *ancestor, const char *name);

/* Adds the field if it is new. */
Field *class_field(Code *code, Class *class, const char *name);

/* The class and all that descend from it. */
ClassSet class_family(const Code *code, const Class *class);

/* The node that sets the constant, as a method of `scope`, which may be NULL, would find it; else NULL. */
const Node *constant_find(const Definitions *definitions, const Class *scope, const char *name);
