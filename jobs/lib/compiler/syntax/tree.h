/* A program as it was written: the tree that the parser makes. */
#pragma once

#include <stdint.h>

#include "jobs/lib/compiler/source.h"

/* Beside each kind: what it keeps in subject, items, body and otherwise. */
typedef enum NodeKind {
    NODE_REFUSED, /* stands for what the parser has reported */
    NODE_NIL,
    NODE_FLAG,
    NODE_INTEGER,
    NODE_FLOAT,
    NODE_SYMBOL,
    NODE_TEXT, /* the name, and then items: values that are put into it, and more text */
    NODE_SELF,
    NODE_LOCAL, /* as a method's parameter, the body is its default */
    NODE_FIELD,
    NODE_CONSTANT,  /* Math::PI is one name */
    NODE_ARRAY,     /* items */
    NODE_HASH,      /* items: each key, and then its value */
    NODE_RANGE,     /* two items; the name is ".." or "..." */
    NODE_ASSIGN,    /* subject = body; the name is the operator of +=, or NULL */
    NODE_MULTIPLE,  /* items = body; with no body, (a, b) among the parameters of a block */
    NODE_AND,       /* subject && body */
    NODE_OR,        /* subject || body */
    NODE_NOT,       /* !subject */
    NODE_IF,        /* subject ? body : otherwise */
    NODE_CASE,      /* case subject, then the first NODE_WHEN as body */
    NODE_WHEN,      /* when items then body; otherwise is the next `when`, the `else` or nil */
    NODE_WHILE,     /* while subject do body */
    NODE_FOR,       /* for ... in subject, with a NODE_BLOCK as body */
    NODE_BREAK,     /* break */
    NODE_NEXT,      /* next subject */
    NODE_RETURN,    /* return subject */
    NODE_SEQUENCE,  /* items */
    NODE_CALL,      /* subject.name(items) body; operators too, such as "+", "-@" and "[]" */
    NODE_SUPER,     /* super(items) */
    NODE_BLOCK,     /* { |items| body } */
    NODE_DEF,       /* def name(items) body */
    NODE_CLASS,     /* class name < subject; body. A module too */
    NODE_ATTRIBUTE, /* attr_reader or attr_accessor, by the name, with symbols as items */
    NODE_INCLUDE,   /* include items */
} NodeKind;

/* What a list or a call gives its value to directly. That may take it apart, so that no array is made. */
typedef enum Ending {
    ENDS_NOTHING,
    ENDS_METHOD,
    ENDS_ASSIGNMENT,
} Ending;

typedef struct Local {
    const char *name;
    int blocks;    /* how many blocks, within its method, lie around the place where it is first set */
    bool assigned; /* whether anything is stored in it besides an argument */
} Local;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    Place place;
    const char *name;
    const char *label; /* of a `key: value` argument */
    union {
        int64_t integer;
        double real;
        Local *local;
        bool is_module;
        int blocks; /* of a NODE_BLOCK: as for the locals that it begins */
    };

    Node *subject;
    Node *body;
    Node *otherwise;
    Node **items;
    size_t count;

    Ending ends;
    bool is_taken_apart;   /* a call whose pairs go straight to a block with two parameters */
    bool is_seen_as_pairs; /* if an Enumerator, by a method that treats it as it would an array of pairs */
    int height;
    bool assigns; /* whether a local is set anywhere below */
};

/* The program as a NODE_SEQUENCE that lives in the pool. Locals are resolved; other names are not. After
 * faults it is what could be read around them, or NULL. */
Node *parse_program(const char *source, Pool *pool, Error *err);

/* Calls `visit` on the node and all below it, in the order of the text, until it returns false. */
bool tree_visit(const Node *node, bool (*visit)(const Node *node, void *context), void *context);

/* Whether the node is a call of that built-in function, which is to say without a receiver. */
bool node_calls(const Node *node, const char *function);

const Node *node_without_parentheses(const Node *node);
