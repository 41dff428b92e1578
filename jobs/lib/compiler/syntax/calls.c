/* The grammar of calls, their arguments and their blocks. */
#include "jobs/lib/compiler/syntax/parser.h"

static const char operator_symbols[] = "+ - * / & | ^";

bool is_mark(const Token *token, const char *text)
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

/* "&" SYMBOL, which stands for { |element| element.name }, or with an operator { |a, b| a + b } */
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
    if (is_one_of(node->name, operator_symbols))
        node_add(p, node, scope_declare(p, "other", node->place));
    scope_leave(p, outer);

    node->body = node_new(p, NODE_CALL, node->place);
    node->body->name = node->name;
    node->body->subject = node->items[0];
    if (is_one_of(node->name, operator_symbols)) {
        node_add(p, node->body, node->items[1]);
        node->name = NULL;
    }
    return node;
}

bool sees_label(const Parser *p)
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

/* inject(:+) is inject(&:+). */
static bool sees_operator_symbol(const Parser *p, const Node *owner)
{
    return p->token->kind == TOKEN_SYMBOL && is_one_of(p->token->text, operator_symbols) &&
           is_one_of(owner->name, "inject reduce");
}

/* items: [argument {"," argument} [","]] ["&" SYMBOL] closer */
void parse_items(Parser *p, Node *owner, const char *closer)
{
    const bool is_call = g_str_equal(closer, ")");
    const bool do_ends_head = p->do_ends_head;

    p->do_ends_head = false;
    parser_skip_newlines(p);
    if (is_call)
        p->command_start = p->token;
    while (p->token->kind != TOKEN_END && !parser_sees(p, closer)) {
        if (is_call && (parser_accept(p, "&") || sees_operator_symbol(p, owner))) {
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

static bool sees_argument(const Parser *p)
{
    const TokenKind kind = p->token->kind;

    if (!p->token->space_before)
        return false;
    if (kind == TOKEN_MARK)
        return parser_sees(p, "( [") ||
               (!p->token->space_after &&
                (parser_sees(p, "!") || (parser_sees(p, "&") && p->token[1].kind == TOKEN_SYMBOL)));
    if (kind == TOKEN_KEYWORD)
        return parser_sees(p, "true false nil self super");
    return kind != TOKEN_END && kind != TOKEN_NEWLINE && kind != TOKEN_MORE_TEXT;
}

/* command: argument {"," argument} ["," "&" SYMBOL] ["do" block]
 * A lone argument may be a command itself. */
static void parse_command(Parser *p, Node *call)
{
    const bool do_ends_head = p->do_ends_head;

    p->do_ends_head = true;
    p->command_start = p->token;
    do {
        parser_skip_newlines(p);
        if (parser_accept(p, "&"))
            call->body = parse_symbol_block(p);
        else
            node_add(p, call, parse_argument(p, call, true));
    } while (!call->body && parser_accept(p, ","));
    p->do_ends_head = do_ends_head;
    if (!call->body && !do_ends_head && parser_sees(p, "do"))
        call->body = parse_block(p);
    if (!sees_end_of_statement(p) && !parser_sees(p, "do"))
        parser_refuse(p, p->token->place, "nothing can follow a call without parentheses; write %s(...)",
                      call->name);
}

/* `super` alone passes on the method's parameters, as they are by then. */
static void pass_parameters(Parser *p, Node *call)
{
    for (size_t i = 0; p->method && i < p->method->count; i++) {
        Node *argument = node_new(p, NODE_LOCAL, call->place);

        argument->name = p->method->items[i]->name;
        argument->local = p->method->items[i]->local;
        node_add(p, call, argument);
    }
}

static bool takes_pairs_apart(const Node *call)
{
    return call->body && call->body->count == 2 && is_one_of(call->name, "each map sum count any? all?");
}

/* Of the two values that an Enumerator yields, Ruby's map and others give a lone parameter only the first. */
static bool sees_whole_pairs(const Node *call)
{
    return !call->body || call->body->count != 1 ||
           is_one_of(call->name, "select reject find sum min_by max_by sort_by");
}

/* call: NAME (command | ["(" items] [block]) */
Node *parse_call(Parser *p, NodeKind kind, Node *receiver, bool may_be_command)
{
    Node *node = node_new(p, kind, p->token->place);

    node->name = parser_next(p)->text;
    node->subject = receiver;
    if (may_be_command && sees_argument(p))
        parse_command(p, node);
    else if (parser_sees(p, "( [") && p->token->space_before)
        return parser_refuse(p, p->token->place,
                             "here arguments go in parentheses with no space before them; write %s(...)",
                             node->name);
    else if (parser_accept(p, "("))
        parse_items(p, node, ")");
    else if (kind == NODE_SUPER)
        pass_parameters(p, node);
    if (!node->body && (parser_sees(p, "{") || (parser_sees(p, "do") && !p->do_ends_head)))
        node->body = parse_block(p);
    if (receiver) {
        receiver->is_taken_apart = takes_pairs_apart(node);
        receiver->is_seen_as_pairs = sees_whole_pairs(node);
    }
    return node_finish(p, node);
}

/* postfix: primary {"." call | "[" items} */
Node *parse_postfix(Parser *p, Node *subject, bool may_be_command)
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
        subject = parse_call(p, NODE_CALL, subject, may_be_command);
    }
    return subject;
}
