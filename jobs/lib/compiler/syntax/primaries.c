/* The grammar of literals and names. */
#include <errno.h>

#include "jobs/lib/compiler/syntax/parser.h"

Node *parse_number(Parser *p, bool negative)
{
    const Token *token = parser_next(p);
    g_autofree char *text = g_strconcat(negative ? "-" : "", token->text, NULL);
    Node *node = node_new(p, token->kind == TOKEN_FLOAT ? NODE_FLOAT : NODE_INTEGER, token->place);

    node->place.column -= negative;
    if (node->kind == NODE_FLOAT) {
        node->real = g_ascii_strtod(text, NULL);
        return node;
    }
    errno = 0;
    node->integer = g_ascii_strtoll(text, NULL, 10);
    if (errno)
        return parser_refuse(p, node->place,
                             "this Integer does not fit in 64 bits; write a Float, such as 1e20");
    return node;
}

static Node *parse_word(Parser *p, NodeKind kind)
{
    Node *node = node_new(p, kind, p->token->place);

    node->name = parser_next(p)->text;
    return node;
}

/* constant: CONSTANT ["::" CONSTANT] */
static Node *parse_constant(Parser *p)
{
    Node *node = parse_word(p, NODE_CONSTANT);

    if (parser_sees(p, "::") && !p->token->space_before && p->token[1].kind == TOKEN_CONSTANT) {
        parser_next(p);
        node->name = pool_text(p->pool, "%s::%s", node->name, parser_next(p)->text);
    }
    if (parser_sees(p, "("))
        return parser_refuse(p, node->place, "%s(...) is not supported; convert with to_i or to_f",
                             node->name);
    return node;
}

static Node *parse_name(Parser *p)
{
    Local *local = scope_find(p, p->token->text);

    if (!local || (is_mark(p->token + 1, "(") && !p->token[1].space_before))
        return parse_call(p, NODE_CALL, NULL, p->token == p->command_start);

    Node *node = parse_word(p, NODE_LOCAL);
    node->local = local;
    return node;
}

/* brackets: "(" sequence ")" | "[" items */
static Node *parse_brackets(Parser *p)
{
    const bool do_ends_head = p->do_ends_head;
    const Token *opener = parser_next(p);

    if (is_mark(opener, "[")) {
        Node *array = node_new(p, NODE_ARRAY, opener->place);
        parse_items(p, array, "]");
        return node_finish(p, array);
    }
    p->do_ends_head = false;
    Node *node = parse_sequence(p);
    p->do_ends_head = do_ends_head;
    parser_expect(p, ")");
    return node;
}

/* text: TEXT {sequence MORE_TEXT} */
static Node *parse_text(Parser *p)
{
    const bool do_ends_head = p->do_ends_head;
    Node *node = parse_word(p, NODE_TEXT);

    p->do_ends_head = false;
    while (!p->failed && p->token[-1].is_open) {
        node_add(p, node, parse_sequence(p));
        node_add(p, node,
                 p->token->kind == TOKEN_MORE_TEXT ? parse_word(p, NODE_TEXT) : parser_unexpected(p, "`}`"));
    }
    p->do_ends_head = do_ends_head;
    return node_finish(p, node);
}

/* hash: "{" [pair {"," pair} [","]] "}"
 * pair: (NAME ":" | value "=>") value */
static Node *parse_hash(Parser *p)
{
    Node *node = node_new(p, NODE_HASH, parser_next(p)->place);

    parser_skip_newlines(p);
    while (p->token->kind != TOKEN_END && !parser_sees(p, "}")) {
        const bool has_label = sees_label(p);

        node_add(p, node, has_label ? parse_word(p, NODE_SYMBOL) : parse_value(p));
        parser_expect(p, has_label ? ":" : "=>");
        parser_skip_newlines(p);
        node_add(p, node, parse_value(p));
        if (!parser_accept(p, ","))
            break;
        parser_skip_newlines(p);
    }
    parser_skip_newlines(p);
    parser_expect(p, "}");
    return node_finish(p, node);
}

static Node *parse_keyword(Parser *p)
{
    if (parser_sees(p, "true false")) {
        Node *node = parse_word(p, NODE_FLAG);
        node->integer = g_str_equal(node->name, "true");
        return node;
    }
    if (parser_sees(p, "nil self"))
        return parse_word(p, parser_sees(p, "nil") ? NODE_NIL : NODE_SELF);
    if (parser_sees(p, "if unless case while until for"))
        return parse_compound(p);
    if (parser_sees(p, "break next return"))
        return parse_jump(p, false);
    if (parser_sees(p, "super"))
        return parse_call(p, NODE_SUPER, NULL, p->token == p->command_start);
    if (parser_sees(p, "def class module"))
        return parser_refuse(p, p->token->place,
                             "`%s` cannot stand inside other code; move it out, or add a missing `end` above",
                             p->token->text);
    return parser_unexpected(p, "a value");
}

Node *parse_primary(Parser *p)
{
    switch (p->token->kind) {
    case TOKEN_INTEGER:
    case TOKEN_FLOAT:
        return parse_number(p, false);
    case TOKEN_SYMBOL:
        return parse_word(p, NODE_SYMBOL);
    case TOKEN_TEXT:
        return parse_text(p);
    case TOKEN_FIELD:
        return parse_word(p, NODE_FIELD);
    case TOKEN_CONSTANT:
        return parse_constant(p);
    case TOKEN_NAME:
        return parse_name(p);
    case TOKEN_KEYWORD:
        return parse_keyword(p);
    default:
        if (parser_sees(p, "{"))
            return parse_hash(p);
        return parser_sees(p, "( [") ? parse_brackets(p) : parser_unexpected(p, "a value");
    }
}
