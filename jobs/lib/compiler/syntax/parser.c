#include "jobs/lib/compiler/syntax/parser.h"

#include <string.h>

enum {
    MAX_NESTING = 100,
    MAX_HEIGHT = 1000 /* of the tree, which a long chain of `+` or `elsif` raises without nesting */
};

/* Ruby that is outside the subset, and what to write instead. */
static const struct {
    const char *tokens;
    const char *remedy;
} remedies[] = {
    {"and or not", "write &&, || or !, with parentheses around each side"},
    {"begin rescue ensure retry", "a failure ends the job, so test with `if` beforehand"},
    {"yield ->", "blocks go to built-in methods only, so call a method instead"},
    {"**= <<= >>= &&= &= |= ^=", "write it out, as in x = x ** 2"},
    {"<=> === =~ !~", "compare with <, == or >"},
    {"&.", "test for nil first, as in `x.name if x`"},
    {"~", "write -x - 1"},
    {"alias undef redo defined? BEGIN END __END__ __FILE__ __LINE__ __ENCODING__", "remove it"},
};

Node *parser_refuse(Parser *p, Place place, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!p->failed) {
        source_fault(p->err, ERROR_INVALID, place, detail);
        p->fault_token = p->token;
    }
    p->failed = true;
    p->token = p->end;
    return node_new(p, NODE_NIL, place);
}

Node *parser_unexpected(Parser *p, const char *wanted)
{
    const Token *token = p->token;

    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (parser_sees(p, remedies[i].tokens))
            return parser_refuse(p, token->place, "`%s` is not supported; %s", token->text,
                                 remedies[i].remedy);
    }
    if (token->kind == TOKEN_END || token->kind == TOKEN_NEWLINE)
        return parser_refuse(p, token->place, "the %s ends too soon; write %s here",
                             token->kind == TOKEN_END ? "source" : "line", wanted);
    return parser_refuse(
        p, token->place, "`%s%.40s` cannot stand here; write %s", token->kind == TOKEN_SYMBOL ? ":" : "",
        token->kind == TOKEN_TEXT || token->kind == TOKEN_MORE_TEXT ? "\"...\"" : token->text, wanted);
}

const Token *parser_next(Parser *p)
{
    return p->token < p->end ? p->token++ : p->end;
}

bool parser_sees(const Parser *p, const char *texts)
{
    return (p->token->kind == TOKEN_MARK || p->token->kind == TOKEN_KEYWORD) &&
           is_one_of(p->token->text, texts);
}

bool parser_accept(Parser *p, const char *text)
{
    return parser_sees(p, text) && parser_next(p);
}

void parser_expect(Parser *p, const char *text)
{
    if (!parser_accept(p, text))
        parser_unexpected(p, pool_text(p->pool, "`%s`", text));
}

void parser_skip_newlines(Parser *p)
{
    while (p->token->kind == TOKEN_NEWLINE)
        parser_next(p);
}

bool parser_descend(Parser *p)
{
    if (p->nesting > MAX_NESTING) {
        parser_refuse(p, p->token->place,
                      "nesting is limited to %d levels; move a part into a local or a method", MAX_NESTING);
        return false;
    }
    p->nesting++;
    return true;
}

Node *node_new(Parser *p, NodeKind kind, Place place)
{
    Node *node = POOL_NEW(p->pool, Node, 1);

    node->kind = kind;
    node->place = place;
    return node;
}

void node_add(Parser *p, Node *node, Node *item)
{
    const bool is_full = (node->count & (node->count - 1)) == 0;

    if (is_full) {
        Node **items = POOL_NEW(p->pool, Node *, MAX(2 * node->count, 1));
        for (size_t i = 0; i < node->count; i++)
            items[i] = node->items[i];
        node->items = items;
    }
    node->items[node->count++] = item;
}

static void inherit(Node *node, const Node *child)
{
    if (child) {
        node->height = MAX(node->height, child->height + 1);
        node->assigns |= child->assigns;
    }
}

Node *node_finish(Parser *p, Node *node)
{
    inherit(node, node->subject);
    inherit(node, node->body);
    inherit(node, node->otherwise);
    for (size_t i = 0; i < node->count; i++)
        inherit(node, node->items[i]);
    if (node->height > MAX_HEIGHT)
        return parser_refuse(p, node->place, "a chain is limited to %d links; split it into statements",
                             MAX_HEIGHT);
    return node;
}

static bool always_jumps(const Node *node)
{
    if (node->kind == NODE_SEQUENCE)
        return node->count > 0 && always_jumps(node->items[node->count - 1]);
    if (node->kind == NODE_IF)
        return always_jumps(node->body) && always_jumps(node->otherwise);
    return node->kind == NODE_BREAK || node->kind == NODE_NEXT || node->kind == NODE_RETURN;
}

Node *node_as_value(Parser *p, Node *node)
{
    if (always_jumps(node))
        return parser_refuse(p, node->place, "this jumps away, and so has no value; make it a statement");
    return node;
}

void mark_last_lists(Node *node, Ending ending)
{
    if (node->kind == NODE_ARRAY || node->kind == NODE_CALL)
        node->ends = ending;
    if (node->kind == NODE_SEQUENCE && node->count > 0)
        mark_last_lists(node->items[node->count - 1], ending);
    if ((node->kind == NODE_IF || node->kind == NODE_CASE || node->kind == NODE_WHEN) && node->body)
        mark_last_lists(node->body, ending);
    if ((node->kind == NODE_IF || node->kind == NODE_WHEN) && node->otherwise)
        mark_last_lists(node->otherwise, ending);
}

void scope_enter(Parser *p, Scope *scope, bool sees_outer)
{
    scope->outer = sees_outer ? p->scope : NULL;
    scope->blocks = sees_outer ? p->scope->blocks + 1 : 0;
    scope->locals = g_hash_table_new(g_str_hash, g_str_equal);
    p->scope = scope;
}

void scope_leave(Parser *p, Scope *outer)
{
    g_hash_table_unref(p->scope->locals);
    p->scope = outer;
}

Local *scope_find(const Parser *p, const char *name)
{
    for (const Scope *scope = p->scope; scope; scope = scope->outer) {
        Local *local = g_hash_table_lookup(scope->locals, name);
        if (local)
            return local;
    }
    return NULL;
}

Node *scope_declare(Parser *p, const char *name, Place place)
{
    Node *node = node_new(p, NODE_LOCAL, place);
    const bool is_numbered = name[0] == '_' && g_ascii_isdigit(name[1]) && name[2] == '\0';

    if (is_numbered || strpbrk(name, "?!"))
        parser_refuse(p, place, "%s cannot be the name of a variable; choose another", name);
    node->name = name;
    node->local = POOL_NEW(p->pool, Local, 1);
    *node->local = (Local){.name = name, .blocks = p->scope->blocks};
    g_hash_table_insert(p->scope->locals, (char *)name, node->local);
    return node;
}

Node *parse_program(const char *source, Pool *pool, Error *err)
{
    g_autoptr(GArray) tokens = lex(source, pool, err);
    Scope scope;

    if (!tokens)
        return NULL;

    Parser p = {.token = &g_array_index(tokens, Token, 0), .pool = pool, .err = err};
    p.first = p.token;
    p.end = p.token + tokens->len - 1;
    scope_enter(&p, &scope, false);
    Node *program = parse_sequence(&p);
    if (p.token != p.end)
        parser_refuse(&p, p.token->place, "this `%s` has nothing to belong to; remove it", p.token->text);
    scope_leave(&p, NULL);
    return p.failed ? NULL : program;
}
