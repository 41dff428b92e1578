/* The grammar of statements, definitions, and the constructs that end in `end`. */
#include "jobs/lib/compiler/syntax/parser.h"

static const char closers[] = "end else elsif when ) }";

static bool sees_separator(const Parser *p)
{
    return p->token->kind == TOKEN_NEWLINE || parser_sees(p, ";");
}

static bool sees_closer(const Parser *p)
{
    return p->token->kind == TOKEN_END || parser_sees(p, closers);
}

static bool sees_name(const Parser *p, const char *names)
{
    return p->token->kind == TOKEN_NAME && is_one_of(p->token->text, names) && !scope_find(p, p->token->text);
}

static void skip_separators(Parser *p)
{
    while (sees_separator(p))
        parser_next(p);
}

/* head: (separator | word), where the word is `then`, `do` or none */
static void finish_head(Parser *p, const char *word)
{
    if (!parser_accept(p, word) && !sees_separator(p))
        parser_unexpected(p, "the rest on a new line");
}

static void expect_end(Parser *p, const Token *opener)
{
    if (p->token->kind == TOKEN_END)
        parser_refuse(p, opener->place, "this `%s` is never closed; add its `end`", opener->text);
    parser_expect(p, "end");
}

static Node *negated(Parser *p, Node *condition)
{
    Node *node = node_new(p, NODE_NOT, condition->place);

    node->subject = condition;
    return node_finish(p, node);
}

/* else: ["else" sequence] */
static Node *parse_else(Parser *p)
{
    return parser_accept(p, "else") ? parse_sequence(p) : node_new(p, NODE_NIL, p->token->place);
}

/* Hangs each arm of an `if` or a `case` on the one before it. */
static Node *chain_arms(Parser *p, GPtrArray *arms, Node *last)
{
    for (guint i = arms->len; i-- > 0;) {
        Node *arm = g_ptr_array_index(arms, i);
        arm->otherwise = last;
        last = node_finish(p, arm);
    }
    return last;
}

/* if: ("if" | "unless") value head sequence {"elsif" value head sequence} else */
static Node *parse_if(Parser *p, const Token *opener)
{
    const bool is_unless = g_str_equal(opener->text, "unless");
    g_autoptr(GPtrArray) arms = g_ptr_array_new();

    do {
        Node *arm = node_new(p, NODE_IF, p->token[-1].place);
        arm->subject = is_unless ? negated(p, parse_value(p)) : parse_value(p);
        finish_head(p, "then");
        arm->body = parse_sequence(p);
        g_ptr_array_add(arms, arm);
    } while (!is_unless && parser_accept(p, "elsif"));
    return chain_arms(p, arms, parse_else(p));
}

/* case: "case" value {"when" value {"," value} head sequence} else */
static Node *parse_case(Parser *p, const Token *opener)
{
    Node *node = node_new(p, NODE_CASE, opener->place);
    g_autoptr(GPtrArray) arms = g_ptr_array_new();

    if (sees_separator(p) || parser_sees(p, "when"))
        return parser_refuse(p, opener->place, "`case` needs a value to look at; or use `if` and `elsif`");
    node->subject = parse_value(p);
    skip_separators(p);
    do {
        Node *arm = node_new(p, NODE_WHEN, p->token->place);
        parser_expect(p, "when");
        do {
            parser_skip_newlines(p);
            node_add(p, arm, parse_value(p));
        } while (parser_accept(p, ","));
        finish_head(p, "then");
        arm->body = parse_sequence(p);
        g_ptr_array_add(arms, arm);
    } while (parser_sees(p, "when"));
    node->body = chain_arms(p, arms, parse_else(p));
    return node_finish(p, node);
}

static Node *parse_loop_head(Parser *p)
{
    const bool outer = p->do_ends_head;

    p->do_ends_head = true;
    Node *head = parse_value(p);
    p->do_ends_head = outer;
    finish_head(p, "do");
    return head;
}

static Node *parse_loop_body(Parser *p)
{
    p->loops++;
    Node *body = parse_sequence(p);
    p->loops--;
    return body;
}

/* while: ("while" | "until") value head sequence */
static Node *parse_while(Parser *p, const Token *opener)
{
    Node *node = node_new(p, NODE_WHILE, opener->place);
    Node *condition = parse_loop_head(p);

    node->subject = g_str_equal(opener->text, "until") ? negated(p, condition) : condition;
    node->body = parse_loop_body(p);
    return node_finish(p, node);
}

/* for: "for" NAME "in" value head sequence. Unlike a block, it begins no scope. */
static Node *parse_for(Parser *p, const Token *opener)
{
    Node *node = node_new(p, NODE_FOR, opener->place);

    if (p->token->kind != TOKEN_NAME)
        return parser_unexpected(p, "the name of the loop's variable");

    const Token *name = parser_next(p);
    Node *counter = node_new(p, NODE_LOCAL, name->place);
    counter->name = name->text;
    counter->local = scope_find(p, name->text);
    if (!counter->local)
        counter->local = scope_declare(p, name->text, name->place)->local;
    counter->local->assigned = true;
    counter->assigns = true;

    parser_expect(p, "in");
    node->subject = parse_loop_head(p);
    node->body = node_new(p, NODE_BLOCK, opener->place);
    node_add(p, node->body, counter);
    node->body->body = parse_loop_body(p);
    node->body = node_finish(p, node->body);
    return node_finish(p, node);
}

/* compound: (if | case | while | for) "end" */
Node *parse_compound(Parser *p)
{
    const Token *opener = parser_next(p);
    Node *node;

    parser_skip_newlines(p);
    if (is_one_of(opener->text, "if unless"))
        node = parse_if(p, opener);
    else if (g_str_equal(opener->text, "case"))
        node = parse_case(p, opener);
    else if (g_str_equal(opener->text, "for"))
        node = parse_for(p, opener);
    else
        node = parse_while(p, opener);
    expect_end(p, opener);
    return node;
}

/* parameters: [NAME {"," NAME}] closer */
void parse_parameters(Parser *p, Node *owner, const char *closer)
{
    if (parser_accept(p, closer))
        return;
    do {
        parser_skip_newlines(p);
        if (p->token->kind != TOKEN_NAME) {
            parser_unexpected(p, "a plain name for the parameter");
            return;
        }

        const Token *name = parser_next(p);
        const bool is_repeated = g_hash_table_contains(p->scope->locals, name->text);
        if (is_repeated && name->text[0] != '_')
            parser_refuse(p, name->place, "there are two parameters called %s; rename one", name->text);
        node_add(p, owner, scope_declare(p, is_repeated ? "" : name->text, name->place));
    } while (parser_accept(p, ","));
    if (parser_sees(p, "= :"))
        parser_refuse(p, p->token->place,
                      "a parameter cannot have a default or a key; pass the value in order");
    if (owner->kind == NODE_DEF)
        parser_skip_newlines(p);
    parser_expect(p, closer);
}

/* def: "def" NAME ["(" parameters] sequence "end" */
static Node *parse_def(Parser *p)
{
    const Token *opener = parser_next(p);
    Node *node = node_new(p, NODE_DEF, p->token->place);
    Scope *outer = p->scope;
    Scope scope;

    if (p->token->kind != TOKEN_NAME && p->token->kind != TOKEN_KEYWORD)
        return parser_unexpected(p, "a name in lower case for the method");
    node->name = parser_next(p)->text;
    if (parser_sees(p, ". ="))
        return parser_refuse(
            p, node->place,
            "only `def name(parameters) ... end` is supported; for a setter use attr_accessor, "
            "and for a class method a method at the top level");

    scope_enter(p, &scope, false);
    if (parser_accept(p, "("))
        parse_parameters(p, node, ")");
    else if (!sees_separator(p))
        parser_unexpected(p, "the parameters in parentheses");
    p->in_method = true;
    node->body = parse_sequence(p);
    p->in_method = false;
    scope_leave(p, outer);
    expect_end(p, opener);
    return node_finish(p, node);
}

/* attribute: ("attr_reader" | "attr_accessor") ["("] SYMBOL {"," SYMBOL} [")"] */
static Node *parse_attribute(Parser *p)
{
    Node *node = node_new(p, NODE_ATTRIBUTE, p->token->place);

    node->name = parser_next(p)->text;
    const bool bracketed = !p->token->space_before && parser_accept(p, "(");
    do {
        if (node->count > 0 || bracketed)
            parser_skip_newlines(p);
        if (p->token->kind != TOKEN_SYMBOL)
            return parser_unexpected(p, "a symbol, such as :speed");
        node_add(p, node, parse_primary(p));
    } while (parser_accept(p, ","));
    if (bracketed)
        parser_expect(p, ")");
    return node;
}

/* member: def | attribute | CONSTANT "=" value */
static Node *parse_member(Parser *p)
{
    if (parser_sees(p, "def"))
        return parse_def(p);
    if (sees_name(p, "attr_reader attr_accessor"))
        return parse_attribute(p);
    if (sees_name(p, "private protected public"))
        return parser_refuse(p, p->token->place,
                             "`%s` is not supported; remove it, since every method is public",
                             p->token->text);

    const Place place = p->token->place;
    Node *node = p->token->kind == TOKEN_CONSTANT ? parse_expression(p) : NULL;
    if (node && node->kind == NODE_ASSIGN && node->subject->kind == NODE_CONSTANT)
        return node;
    return parser_refuse(p, place,
                         "a class holds only def, attr_reader, attr_accessor and constants; move this into "
                         "a method, or close the class with `end`");
}

/* list: {item separator} */
static Node *parse_list(Parser *p, Node *(*parse_item)(Parser *p))
{
    Node *node = node_new(p, NODE_SEQUENCE, p->token->place);

    for (skip_separators(p); !sees_closer(p); skip_separators(p)) {
        node_add(p, node, parse_item(p));
        if (parser_sees(p, ","))
            parser_refuse(p, p->token->place, "a statement takes one value; write a statement for each");
        if (!sees_separator(p) && !sees_closer(p))
            parser_unexpected(p, follows_bare_call(p) ? "the arguments in parentheses" : "it on a new line");
    }
    return node_finish(p, node);
}

/* class: "class" CONSTANT ["<" CONSTANT] {member} "end" */
static Node *parse_class(Parser *p)
{
    const Token *opener = parser_next(p);
    Node *node = node_new(p, NODE_CLASS, p->token->place);
    Scope *outer = p->scope;
    Scope scope;

    if (p->token->kind != TOKEN_CONSTANT)
        return parser_unexpected(p, "a name with a capital letter for the class");
    node->name = parser_next(p)->text;
    if (parser_accept(p, "<")) {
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

/* jump: "break" | ("next" | "return") [value] */
Node *parse_jump(Parser *p, bool may_have_value)
{
    const Token *word = parser_next(p);
    const bool is_return = g_str_equal(word->text, "return");
    const bool is_break = g_str_equal(word->text, "break");
    Node *node = node_new(p, is_return ? NODE_RETURN : is_break ? NODE_BREAK : NODE_NEXT, word->place);

    node->name = word->text;
    if (is_return && !p->in_method)
        return parser_refuse(p, word->place, "`return` belongs in a method; in a block, write `next`");
    if (sees_separator(p) || sees_closer(p) || parser_sees(p, "if unless while until :"))
        return node;
    if (is_break || !may_have_value)
        return parser_refuse(p, word->place, "`%s` cannot take a value here; keep the value in a local",
                             word->text);
    node->subject = parse_value(p);
    return node_finish(p, node);
}

/* raise: "raise" TEXT */
static Node *parse_bare_raise(Parser *p)
{
    Node *node = node_new(p, NODE_CALL, p->token->place);

    node->name = parser_next(p)->text;
    node_add(p, node, parse_primary(p));
    return node;
}

/* modifier: statement ("if" | "unless" | "while" | "until") value */
static Node *parse_modifier(Parser *p, Node *statement)
{
    const Token *word = parser_next(p);
    Node *node = node_new(p, is_one_of(word->text, "if unless") ? NODE_IF : NODE_WHILE, word->place);

    parser_skip_newlines(p);
    node->subject = is_one_of(word->text, "unless until") ? negated(p, parse_value(p)) : parse_value(p);
    node->body = statement;
    node->otherwise = node->kind == NODE_IF ? node_new(p, NODE_NIL, word->place) : NULL;
    return node_finish(p, node);
}

/* statement: def | class | (jump | raise | expression) {modifier} */
static Node *parse_statement(Parser *p)
{
    Node *node;

    if (p->nesting == 0 && !p->in_method && parser_sees(p, "def class"))
        return parser_sees(p, "def") ? parse_def(p) : parse_class(p);
    if (sees_name(p, "elif elseif") && p->token[1].kind != TOKEN_MARK)
        return parser_refuse(p, p->token->place, "`%s` is not Ruby; write elsif", p->token->text);
    if (sees_name(p, "raise") && p->token[1].kind == TOKEN_CONSTANT)
        return parser_refuse(p, p->token[1].place,
                             "there are no classes of errors; write raise \"what went wrong\"");
    if (parser_sees(p, "break next return"))
        node = parse_jump(p, true);
    else if (sees_name(p, "raise") && p->token[1].kind == TOKEN_TEXT)
        node = parse_bare_raise(p);
    else
        node = parse_expression(p);
    while (parser_sees(p, "if unless while until"))
        node = parse_modifier(p, node);
    return node;
}

Node *parse_sequence(Parser *p)
{
    return parse_list(p, parse_statement);
}
