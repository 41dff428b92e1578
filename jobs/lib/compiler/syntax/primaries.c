/* The grammar of literals, names, calls and blocks. */
#include <errno.h>

#include "jobs/lib/compiler/syntax/parser.h"

static bool is_mark(const Token *token, const char *text)
{
    return token->kind == TOKEN_MARK && g_str_equal(token->text, text);
}

bool follows_bare_call(const Parser *p)
{
    const Token *last = &p->token[-1];

    if (p->failed)
        return false;
    if (last->kind == TOKEN_CONSTANT)
        return true;
    if (last->kind != TOKEN_NAME && last->kind != TOKEN_KEYWORD)
        return false;
    if (last > p->first && is_mark(last - 1, "."))
        return true;
    return last->kind == TOKEN_NAME && !scope_find(p, last->text);
}

void refuse_ambiguous_operator(Parser *p)
{
    const Token *mark = p->token;
    const bool is_lopsided = mark->space_before || is_mark(mark, "?");

    if (is_lopsided && !mark->space_after && parser_sees(p, "+ - * / % & ** << ?") && follows_bare_call(p))
        parser_refuse(p, mark->place,
                      "Ruby would read this `%s` as the start of an argument to %s; put a space after it",
                      mark->text, mark[-1].text);
}

/* block: "{" ["|" parameters] sequence "}" | "do" ["|" parameters] sequence "end" */
static Node *parse_block(Parser *p)
{
    const Token *opener = parser_next(p);
    const char *closer = opener->kind == TOKEN_MARK ? "}" : "end";
    Node *node = node_new(p, NODE_BLOCK, opener->place);
    const bool do_ends_head = p->do_ends_head;
    Scope *outer = p->scope;
    Scope scope;

    scope_enter(p, &scope, true);
    node->blocks = scope.blocks;
    parser_skip_newlines(p);
    if (!parser_accept(p, "||") && parser_accept(p, "|"))
        parse_parameters(p, node, "|");

    p->loops++;
    p->do_ends_head = false;
    node->body = parse_sequence(p);
    p->do_ends_head = do_ends_head;
    p->loops--;
    scope_leave(p, outer);

    if (p->token->kind == TOKEN_END)
        parser_refuse(p, opener->place, "this block is never closed; add its `%s`", closer);
    parser_expect(p, closer);
    return node_finish(p, node);
}

/* "&" SYMBOL, which stands for { |element| element.name } */
static Node *parse_symbol_block(Parser *p)
{
    Node *node = node_new(p, NODE_BLOCK, p->token->place);
    Scope *outer = p->scope;
    Scope scope;

    if (p->token->kind != TOKEN_SYMBOL)
        return parser_unexpected(p, "a method's name, as in &:speed, or a block");
    scope_enter(p, &scope, true);
    node->blocks = scope.blocks;
    node->name = parser_next(p)->text;
    node_add(p, node, scope_declare(p, "element", node->place));
    scope_leave(p, outer);

    node->body = node_new(p, NODE_CALL, node->place);
    node->body->name = node->name;
    node->body->subject = node->items[0];
    return node;
}

static bool sees_label(const Parser *p)
{
    const TokenKind kind = p->token->kind;

    return (kind == TOKEN_NAME || kind == TOKEN_CONSTANT || kind == TOKEN_KEYWORD) &&
           is_mark(p->token + 1, ":") && !p->token[1].space_before;
}

/* argument: [NAME ":"] value */
static Node *parse_argument(Parser *p, const Node *owner, bool may_have_label)
{
    const bool after_label = owner->count > 0 && owner->items[owner->count - 1]->label;

    if (!may_have_label || !sees_label(p))
        return after_label ? parser_unexpected(p, "`name: value`") : parse_value(p);

    const char *label = parser_next(p)->text;
    parser_next(p);
    parser_skip_newlines(p);
    Node *value = parse_value(p);
    value->label = label;
    return value;
}

/* items: [argument {"," argument} [","]] ["&" SYMBOL] closer */
static void parse_items(Parser *p, Node *owner, const char *closer)
{
    const bool is_call = g_str_equal(closer, ")");
    const bool do_ends_head = p->do_ends_head;

    p->do_ends_head = false;
    parser_skip_newlines(p);
    while (p->token->kind != TOKEN_END && !parser_sees(p, closer)) {
        if (is_call && parser_accept(p, "&")) {
            owner->body = parse_symbol_block(p);
            break;
        }
        node_add(p, owner, parse_argument(p, owner, is_call));
        if (!parser_accept(p, ","))
            break;
        parser_skip_newlines(p);
    }
    parser_skip_newlines(p);
    parser_expect(p, closer);
    p->do_ends_head = do_ends_head;
}

/* call: NAME ["(" items] [block] */
static Node *parse_call(Parser *p, NodeKind kind, Node *receiver)
{
    Node *node = node_new(p, kind, p->token->place);

    node->name = parser_next(p)->text;
    node->subject = receiver;
    if (parser_sees(p, "( [") && p->token->space_before)
        return parser_refuse(p, p->token->place,
                             "arguments go in parentheses with no space before them; write %s(...)",
                             node->name);
    if (parser_accept(p, "("))
        parse_items(p, node, ")");
    else if (kind == NODE_SUPER)
        return parser_refuse(p, node->place, "`super` needs its arguments in parentheses; write super(...)");
    if (!node->body && (parser_sees(p, "{") || (parser_sees(p, "do") && !p->do_ends_head)))
        node->body = parse_block(p);
    return node_finish(p, node);
}

/* postfix: primary {"." call | "[" items} */
Node *parse_postfix(Parser *p, Node *subject)
{
    while (parser_sees(p, ". [")) {
        const bool is_ambiguous = parser_sees(p, "[") && p->token->space_before && follows_bare_call(p);
        const Token *mark = parser_next(p);

        subject = node_as_value(p, subject);
        if (is_ambiguous)
            return parser_refuse(p, mark->place,
                                 "Ruby would read this `[` as an argument; remove the space before it");
        if (is_mark(mark, "[")) {
            Node *node = node_new(p, NODE_CALL, mark->place);
            node->name = "[]";
            node->subject = subject;
            parse_items(p, node, "]");
            subject = node_finish(p, node);
            continue;
        }
        parser_skip_newlines(p);
        if (p->token->kind != TOKEN_NAME && p->token->kind != TOKEN_KEYWORD &&
            p->token->kind != TOKEN_CONSTANT)
            return parser_unexpected(p, "a method's name");
        subject = parse_call(p, NODE_CALL, subject);
    }
    return subject;
}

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
        return parse_call(p, NODE_CALL, NULL);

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
        return parse_call(p, NODE_SUPER, NULL);
    if (parser_sees(p, "def class"))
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
        return parse_word(p, NODE_TEXT);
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
            return parser_refuse(p, p->token->place, "there are no hashes; use an array or a class");
        return parser_sees(p, "( [") ? parse_brackets(p) : parser_unexpected(p, "a value");
    }
}
