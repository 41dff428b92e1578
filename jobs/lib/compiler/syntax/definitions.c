/* The grammar of methods, classes and modules. */
#include "jobs/lib/compiler/syntax/parser.h"

static const char operators[] = "+ - * / % ** << >> & | ^ < <= > >=";

static Node *parse_parameter(Parser *p, const Node *owner)
{
    if (owner->kind != NODE_DEF && parser_sees(p, "(") && parser_descend(p)) {
        Node *pair = node_new(p, NODE_MULTIPLE, parser_next(p)->place);

        parse_parameters(p, pair, ")");
        p->nesting--;
        return pair->count > 1
                   ? pair
                   : parser_refuse(p, pair->place, "this takes nothing apart; remove the parentheses");
    }
    if (p->token->kind != TOKEN_NAME)
        return parser_unexpected(p, "a plain name for the parameter");

    const Token *name = parser_next(p);
    const bool is_repeated = g_hash_table_contains(p->scope->locals, name->text);
    if (is_repeated && name->text[0] != '_')
        return parser_refuse(p, name->place, "there are two parameters called %s; rename one", name->text);
    if (owner->kind != NODE_DEF || !parser_accept(p, "="))
        return scope_declare(p, is_repeated ? "" : name->text, name->place);

    Node *fallback = parse_value(p);
    Node *parameter = scope_declare(p, name->text, name->place);
    parameter->body = fallback;
    return node_finish(p, parameter);
}

/* parameters: [parameter {"," parameter}] closer
 * parameter: NAME ["=" value] | "(" parameters */
void parse_parameters(Parser *p, Node *owner, const char *closer)
{
    if (parser_accept(p, closer))
        return;
    do {
        const bool follows_default = owner->count > 0 && owner->items[owner->count - 1]->body;

        parser_skip_newlines(p);
        node_add(p, owner, parse_parameter(p, owner));
        if (follows_default && !owner->items[owner->count - 1]->body)
            parser_refuse(p, owner->items[owner->count - 1]->place,
                          "this parameter has no default but follows one that has; put those last");
    } while (parser_accept(p, ","));
    if (parser_sees(p, "= :"))
        parser_refuse(p, p->token->place, "this parameter cannot have a %s; pass the value in order",
                      parser_sees(p, "=") ? "default" : "key");
    if (owner->kind == NODE_DEF)
        parser_skip_newlines(p);
    parser_expect(p, closer);
}

/* method name: (NAME | "[]") ["="] | operator */
static const char *parse_method_name(Parser *p)
{
    const bool is_index =
        parser_sees(p, "[") && g_str_equal(p->token[1].text, "]") && !p->token[1].space_before;

    if (parser_sees(p, operators))
        return parser_next(p)->text;
    if (parser_sees(p, "== != <=> ==="))
        parser_refuse(
            p, p->token->place,
            "`%s` cannot be defined, since objects are compared as references; give the method a name",
            p->token->text);
    else if (!is_index && p->token->kind != TOKEN_NAME && p->token->kind != TOKEN_KEYWORD)
        parser_unexpected(p, "a name in lower case for the method");
    if (is_index)
        parser_next(p);

    const char *word = parser_next(p)->text;
    const char *name = is_index ? "[]" : word;
    if (parser_sees(p, "=") && !p->token->space_before && parser_next(p))
        return pool_text(p->pool, "%s=", name);
    return name;
}

static Node *parse_endless_body(Parser *p, const Node *def)
{
    if (g_str_has_suffix(def->name, "=") && !is_one_of(def->name, operators))
        return parser_refuse(p, def->place,
                             "a setter cannot be written with `=` and no `end`; give it an `end`");
    parser_skip_newlines(p);
    p->command_start = p->token;
    return parse_value(p);
}

/* def: "def" method name ["(" parameters] ("=" value | sequence "end") */
Node *parse_def(Parser *p)
{
    const Token *opener = parser_next(p);
    Node *node = node_new(p, NODE_DEF, p->token->place);
    Scope *outer = p->scope;
    Scope scope;

    node->name = parse_method_name(p);
    if (parser_sees(p, "."))
        return parser_refuse(p, node->place,
                             "a class has no methods of its own; define one at the top level");

    scope_enter(p, &scope, false);
    if (parser_accept(p, "("))
        parse_parameters(p, node, ")");
    else if (!sees_separator(p) && !parser_sees(p, "="))
        parser_unexpected(p, "the parameters in parentheses");

    const bool is_endless = parser_accept(p, "=");
    p->method = node;
    node->body = is_endless ? parse_endless_body(p, node) : parse_sequence(p);
    p->method = NULL;
    scope_leave(p, outer);
    if (!is_endless)
        expect_end(p, opener);
    mark_last_lists(node->body, ENDS_METHOD);
    return node_finish(p, node);
}

/* attribute: ("attr_reader" | "attr_accessor") ["("] SYMBOL {"," SYMBOL} [")"]
 * include: "include" ["("] CONSTANT [")"] */
static Node *parse_declaration(Parser *p, NodeKind kind)
{
    Node *node = node_new(p, kind, p->token->place);
    const TokenKind wanted = kind == NODE_INCLUDE ? TOKEN_CONSTANT : TOKEN_SYMBOL;

    node->name = parser_next(p)->text;
    const bool bracketed = !p->token->space_before && parser_accept(p, "(");
    do {
        if (node->count > 0 || bracketed)
            parser_skip_newlines(p);
        if (p->token->kind != wanted)
            return parser_unexpected(p,
                                     kind == NODE_INCLUDE ? "a module's name" : "a symbol, such as :speed");
        node_add(p, node, parse_primary(p));
    } while (parser_accept(p, ","));
    if (bracketed)
        parser_expect(p, ")");
    return node;
}

/* member: def | attribute | include | CONSTANT "=" value */
static Node *parse_member(Parser *p)
{
    if (parser_sees(p, "def"))
        return parse_def(p);
    if (sees_name(p, "attr_reader attr_accessor include"))
        return parse_declaration(p, sees_name(p, "include") ? NODE_INCLUDE : NODE_ATTRIBUTE);
    if (sees_name(p, "private protected public"))
        return parser_refuse(p, p->token->place,
                             "`%s` is not supported; remove it, since every method is public",
                             p->token->text);

    const Place place = p->token->place;
    Node *node = p->token->kind == TOKEN_CONSTANT ? parse_statement_value(p) : NULL;
    if (node &&
        (node->kind == NODE_MULTIPLE || (node->kind == NODE_ASSIGN && node->subject->kind == NODE_CONSTANT)))
        return node;
    return parser_refuse(
        p, place,
        "a class holds only def, attr_reader, attr_accessor, include and constants; move this "
        "into a method, or close the class with `end`");
}

/* class: ("class" CONSTANT ["<" CONSTANT] | "module" CONSTANT) {member} "end" */
Node *parse_class(Parser *p)
{
    const Token *opener = parser_next(p);
    Node *node = node_new(p, NODE_CLASS, p->token->place);
    Scope *outer = p->scope;
    Scope scope;

    if (p->token->kind != TOKEN_CONSTANT)
        return parser_unexpected(p,
                                 pool_text(p->pool, "a name with a capital letter for the %s", opener->text));
    node->name = parser_next(p)->text;
    node->is_module = g_str_equal(opener->text, "module");
    if (!node->is_module && parser_accept(p, "<")) {
        if (p->token->kind != TOKEN_CONSTANT)
            return parser_unexpected(p, "the name of the parent class");
        node->subject = parse_primary(p);
    }
    finish_head(p, "");

    scope_enter(p, &scope, false);
    node->body = parse_list(p, parse_member);
    scope_leave(p, outer);
    expect_end(p, opener);
    return node_finish(p, node);
}
