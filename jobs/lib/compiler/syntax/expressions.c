/* The grammar of operators, by precedence climbing. */
#include <string.h>

#include "jobs/lib/compiler/syntax/parser.h"

typedef enum Level {
    LEVEL_RANGE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_BIT_OR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_POWER,
    LEVEL_NONE,
} Level;

static const char *const operators[] = {
    [LEVEL_RANGE] = ".. ...",    [LEVEL_OR] = "||",         [LEVEL_AND] = "&&",    [LEVEL_EQUALITY] = "== !=",
    [LEVEL_ORDER] = "< <= > >=", [LEVEL_BIT_OR] = "| ^",    [LEVEL_BIT_AND] = "&", [LEVEL_SHIFT] = "<< >>",
    [LEVEL_SUM] = "+ -",         [LEVEL_PRODUCT] = "* / %", [LEVEL_POWER] = "**",
};

static Node *parse_binary(Parser *p, Level least);

static Level next_level(const Parser *p)
{
    Level level = LEVEL_RANGE;

    while (level < LEVEL_NONE && !parser_sees(p, operators[level]))
        level++;
    return level;
}

static Node *parse_nested(Parser *p, Level least)
{
    if (!parser_descend(p))
        return node_new(p, NODE_NIL, p->token->place);

    Node *node = parse_binary(p, least);
    p->nesting--;
    return node_as_value(p, node);
}

/* The target of an assignment. A bare name that was read as a call becomes a new local. */
static Node *as_target(Parser *p, Node *node, const Token *mark)
{
    const bool is_plain_call = node->kind == NODE_CALL && !node->body;
    const bool is_bare_name = is_plain_call && mark[-1].kind != TOKEN_MARK && node->count == 0 &&
                              g_str_equal(node->name, mark[-1].text);

    if (is_bare_name && !node->subject)
        node = scope_declare(p, node->name, node->place);
    if (node->kind == NODE_LOCAL && mark[-1].kind == TOKEN_NAME) {
        node->local->assigned = true;
        node->assigns = true;
        return node;
    }
    if (node->kind == NODE_CONSTANT) {
        if (p->method || p->loops > 0 || strchr(node->name, ':') || !is_one_of(mark->text, "= ,"))
            return parser_refuse(p, node->place,
                                 "the constant %s can be set only once, outside methods and loops; use a "
                                 "local, whose name begins in lower case",
                                 node->name);
        return node;
    }
    if (node->kind == NODE_FIELD || (is_bare_name && !strpbrk(node->name, "?!")) ||
        (is_plain_call && g_str_equal(node->name, "[]")))
        return node;
    return parser_refuse(p, mark->place, "this cannot be assigned to; to compare, write ==");
}

/* assignment: target ("=" | "+=" | "-=" | "*=" | "/=" | "%=" | "||=") value
 * Where it begins a statement, its value may be a call without parentheses. */
static Node *parse_assignment(Parser *p, Node *target, bool begins_statement)
{
    const Token *mark = parser_next(p);
    Node *node = node_new(p, NODE_ASSIGN, target->place);

    node->name = mark->text[1] ? pool_text(p->pool, "%.*s", (int)strlen(mark->text) - 1, mark->text) : NULL;
    node->subject = as_target(p, target, mark);
    parser_skip_newlines(p);
    if (begins_statement)
        p->command_start = p->statement_start = p->token;
    node->body = parse_value(p);
    return node_finish(p, node);
}

static bool sees_negative_number(const Parser *p)
{
    if (!parser_sees(p, "-") || p->token[1].space_before)
        return false;
    if (p->token[1].kind != TOKEN_INTEGER && p->token[1].kind != TOKEN_FLOAT)
        return false;
    return p->token[2].kind != TOKEN_MARK || !g_str_equal(p->token[2].text, "**");
}

/* unary: "!" unary | "-" power | postfix [assignment]
 * -2.abs is (-2).abs, but -2 ** 2 is -(2 ** 2). */
static Node *parse_unary(Parser *p)
{
    const Place place = p->token->place;
    const bool may_be_command = p->token == p->command_start;
    const bool begins_statement = p->token == p->statement_start;

    if (sees_negative_number(p)) {
        parser_next(p);
        return parse_postfix(p, parse_number(p, true), may_be_command);
    }
    if (parser_sees(p, "! -")) {
        Node *node = node_new(p, parser_sees(p, "!") ? NODE_NOT : NODE_CALL, place);
        parser_next(p);
        node->name = "-@";
        node->subject = parse_nested(p, node->kind == NODE_NOT ? LEVEL_NONE : LEVEL_POWER);
        return node_finish(p, node);
    }

    Node *node = parse_postfix(p, parse_primary(p), may_be_command);
    return parser_sees(p, "= += -= *= /= %= ||=") ? parse_assignment(p, node, begins_statement) : node;
}

static Node *parse_operation(Parser *p, Node *left, Level level)
{
    refuse_ambiguous_operator(p);

    const Token *mark = parser_next(p);
    Node *node = node_new(p, NODE_CALL, mark->place);
    node->name = mark->text;
    left = node_as_value(p, left);
    parser_skip_newlines(p);

    if (level == LEVEL_OR || level == LEVEL_AND) {
        node->kind = level == LEVEL_OR ? NODE_OR : NODE_AND;
        node->subject = left;
        node->body = parse_binary(p, level + 1);
    } else if (level == LEVEL_RANGE) {
        node->kind = NODE_RANGE;
        node_add(p, node, left);
        node_add(p, node, parse_nested(p, level + 1));
    } else {
        node->subject = left;
        node_add(p, node,
                 level == LEVEL_POWER ? parse_nested(p, level)
                                      : node_as_value(p, parse_binary(p, level + 1)));
    }
    if ((level == LEVEL_RANGE || level == LEVEL_EQUALITY) && next_level(p) == level)
        return parser_refuse(p, p->token->place, "`%s` cannot be chained; add parentheses", p->token->text);
    return node_finish(p, node);
}

/* binary: unary {operator binary} */
static Node *parse_binary(Parser *p, Level least)
{
    Node *node = parse_unary(p);

    for (Level level = next_level(p); level >= least && level != LEVEL_NONE; level = next_level(p))
        node = parse_operation(p, node, level);
    return node;
}

/* conditional: binary "?" expression ":" expression */
static Node *parse_conditional(Parser *p, Node *condition)
{
    Node *node = node_new(p, NODE_IF, p->token->place);

    refuse_ambiguous_operator(p);
    parser_next(p);
    parser_skip_newlines(p);
    node->subject = node_as_value(p, condition);
    node->body = parse_expression(p);

    const bool starts_symbol =
        !p->token->space_after && (follows_bare_call(p) || p->token[-1].kind == TOKEN_KEYWORD);
    if (p->token->kind == TOKEN_SYMBOL || (parser_sees(p, ":") && starts_symbol))
        return parser_refuse(p, p->token->place,
                             "this `:` would begin a symbol; put a space on each side of it");
    parser_expect(p, ":");
    parser_skip_newlines(p);
    node->otherwise = parse_expression(p);
    return node_finish(p, node);
}

/* expression: binary | conditional */
Node *parse_expression(Parser *p)
{
    if (!parser_descend(p))
        return node_new(p, NODE_NIL, p->token->place);

    Node *node = parse_binary(p, LEVEL_RANGE);
    if (parser_sees(p, "?"))
        node = parse_conditional(p, node);
    p->nesting--;
    return node;
}

Node *parse_value(Parser *p)
{
    return node_as_value(p, parse_expression(p));
}

/* values: value {"," value} */
Node *parse_values(Parser *p)
{
    Node *first = parse_value(p);
    Node *list = node_new(p, NODE_ARRAY, first->place);

    if (!parser_sees(p, ","))
        return first;
    node_add(p, list, first);
    while (parser_accept(p, ",")) {
        parser_skip_newlines(p);
        node_add(p, list, parse_value(p));
    }
    return node_finish(p, list);
}

/* multiple assignment: target "," target {"," target} "=" values */
static Node *parse_multiple_assignment(Parser *p, Node *first)
{
    Node *node = node_new(p, NODE_MULTIPLE, first->place);

    node_add(p, node, as_target(p, first, p->token));
    while (parser_accept(p, ",")) {
        Node *target = parse_postfix(p, parse_primary(p), false);

        node_add(p, node,
                 parser_sees(p, "= ,") ? as_target(p, target, p->token)
                                       : parser_unexpected(p, "`=` and the values"));
    }
    parser_expect(p, "=");
    parser_skip_newlines(p);
    p->command_start = p->token;
    node->body = parse_values(p);
    mark_last_lists(node->body, ENDS_ASSIGNMENT);
    return node_finish(p, node);
}

Node *parse_statement_value(Parser *p)
{
    p->command_start = p->statement_start = p->token;

    Node *node = parse_expression(p);
    if (!parser_sees(p, ","))
        return node;
    if (node->kind == NODE_ASSIGN)
        return parser_refuse(
            p, p->token->place,
            "one name takes one value; put a list in brackets, or write a statement for each");
    return parse_multiple_assignment(p, node);
}
