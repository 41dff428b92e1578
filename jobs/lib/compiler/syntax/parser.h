/* What the files of the parser share. There is one function for each rule of the grammar.
 *
 * After a fault the parser stands at the end of the text, where every loop stops, and the rules return
 * harmless nodes. So no rule checks the one that it calls. Only a list of statements may go on from there. */
#pragma once

#include "jobs/lib/compiler/syntax/lexer.h"
#include "jobs/lib/compiler/syntax/tree.h"

typedef struct Scope Scope;
struct Scope {
    Scope *outer; /* NULL for the program, a class and a method, which see no outer locals */
    GHashTable *locals;
    int blocks;
};

typedef struct Parser {
    const Token *token;
    const Token *first;
    const Token *end;
    Pool *pool;
    Error *err;
    bool failed;
    const Token *fault_token;

    Scope *scope;
    int nesting;
    int loops;                    /* and blocks, around this place in its method */
    const Node *method;           /* that is being defined, or NULL */
    const Token *statement_start; /* or that of the value of an assignment that began one */
    const Token *command_start;   /* where a call may go without parentheses */
    bool do_ends_head;            /* in the head of a `while` or `for`, or in arguments without parentheses */
} Parser;

/* parser.c: tokens, nodes and scopes */

Node *parser_refuse(Parser *p, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
Node *parser_unexpected(Parser *p, const char *wanted);

const Token *parser_next(Parser *p);

/* Whether the next token is one of these keywords or marks, which have a space between each. */
bool parser_sees(const Parser *p, const char *texts);
bool parser_accept(Parser *p, const char *text);
void parser_expect(Parser *p, const char *text);
void parser_skip_newlines(Parser *p);

/* Goes a level deeper, or refuses. Each call that gives true is matched by p->nesting--. */
bool parser_descend(Parser *p);

Node *node_new(Parser *p, NodeKind kind, Place place);
void node_add(Parser *p, Node *node, Node *item);

/* Works out what a node inherits from those below it, once they are all in place. */
Node *node_finish(Parser *p, Node *node);

/* Refuses a node that always jumps away, where its value is needed. */
Node *node_as_value(Parser *p, Node *node);

void scope_enter(Parser *p, Scope *scope, bool sees_outer);
void scope_leave(Parser *p, Scope *outer);
Local *scope_find(const Parser *p, const char *name);

/* A NODE_LOCAL for a new local of the innermost scope. */
Node *scope_declare(Parser *p, const char *name, Place place);

void mark_last_lists(Node *node, Ending ending);

/* recovery.c */

/* After a fault in the statement that began there, goes on past it if that is safe. Gives its stand-in. */
Node *parser_recover(Parser *p, const Token *start, Node *statement);

/* statements.c */

bool sees_separator(const Parser *p);
bool sees_end_of_statement(const Parser *p);
bool sees_name(const Parser *p, const char *names);
void finish_head(Parser *p, const char *word);
void expect_end(Parser *p, const Token *opener);

/* Items, up to a keyword or bracket that closes them. */
Node *parse_list(Parser *p, Node *(*parse_item)(Parser *p));
Node *parse_sequence(Parser *p);
Node *parse_compound(Parser *p);
Node *parse_jump(Parser *p, bool may_have_value);

/* definitions.c */

Node *parse_def(Parser *p);
Node *parse_class(Parser *p);
void parse_parameters(Parser *p, Node *owner, const char *closer);

/* expressions.c */

Node *parse_expression(Parser *p);
Node *parse_value(Parser *p);

/* A value, or several with commas between them as a NODE_ARRAY. */
Node *parse_values(Parser *p);

/* An expression, or what only a statement may be: an assignment of several values. */
Node *parse_statement_value(Parser *p);

/* primaries.c */

Node *parse_primary(Parser *p);
Node *parse_number(Parser *p, bool negative);

/* calls.c */

bool is_mark(const Token *token, const char *text);
bool sees_label(const Parser *p);
void parse_items(Parser *p, Node *owner, const char *closer);
Node *parse_call(Parser *p, NodeKind kind, Node *receiver, bool may_be_command);
Node *parse_postfix(Parser *p, Node *subject, bool may_be_command);

/* Refuses an operator that Ruby would take for the start of an argument, as in `list.size -1`. */
void refuse_ambiguous_operator(Parser *p);
bool follows_bare_call(const Parser *p);
