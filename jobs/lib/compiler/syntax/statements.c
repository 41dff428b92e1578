/* The grammar of statements, and of the constructs that end in `end`. */
#include "jobs/lib/compiler/syntax/parser.h"

static const char closers[] = "end else elsif when ) }";

bool sees_separator(const Parser *p)
{
    return p->token->kind == TOKEN_NEWLINE || parser_sees(p, ";");
}

static bool sees_closer(const Parser *p)
{
    return p->token->kind == TOKEN_END || p->token->kind == TOKEN_MORE_TEXT || parser_sees(p, closers);
}

bool sees_end_of_statement(const Parser *p)
{
    return sees_separator(p) || sees_closer(p) || parser_sees(p, "if unless while until then");
}

bool sees_name(const Parser *p, const char *names)
{
    return p->token->kind == TOKEN_NAME && is_one_of(p->token->text, names) && !scope_find(p, p->token->text);
}

static void skip_separators(Parser *p)
{
    while (sees_separator(p))
        parser_next(p);
}

/* head: (separator | word), where the word is `then`, `do` or none */
void finish_head(Parser *p, const char *word)
{
    if (!parser_accept(p, word) && !sees_separator(p))
        parser_unexpected(p, "the rest on a new line");
}

void expect_end(Parser *p, const Token *opener)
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
        p->command_start = p->token;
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
    p->command_start = p->token;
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

/* list: {item separator} */
Node *parse_list(Parser *p, Node *(*parse_item)(Parser *p))
{
    Node *node = node_new(p, NODE_SEQUENCE, p->token->place);

    for (skip_separators(p); !sees_closer(p); skip_separators(p)) {
        const Token *start = p->token;
        Node *item = parse_item(p);

        if (!sees_separator(p) && !sees_closer(p))
            parser_unexpected(p, follows_bare_call(p) ? "the arguments in parentheses" : "it on a new line");
        node_add(p, node, p->failed ? parser_recover(p, start, item) : item);
    }
    return node_finish(p, node);
}

/* jump: "break" | ("next" | "return") [values] */
Node *parse_jump(Parser *p, bool may_have_value)
{
    const Token *word = parser_next(p);
    const bool is_return = g_str_equal(word->text, "return");
    const bool is_break = g_str_equal(word->text, "break");
    Node *node = node_new(p, is_return ? NODE_RETURN : is_break ? NODE_BREAK : NODE_NEXT, word->place);

    node->name = word->text;
    if (is_return && !p->method)
        return parser_refuse(p, word->place, "`return` belongs in a method; in a block, write `next`");
    if (sees_separator(p) || sees_closer(p) || parser_sees(p, "if unless while until :"))
        return node;
    if (is_break || !may_have_value)
        return parser_refuse(p, word->place, "`%s` cannot take a value here; keep the value in a local",
                             word->text);
    p->command_start = p->token;
    node->subject = parse_values(p);
    if (is_return)
        mark_last_lists(node->subject, ENDS_METHOD);
    return node_finish(p, node);
}

/* modifier: statement ("if" | "unless" | "while" | "until") value */
static Node *parse_modifier(Parser *p, Node *statement)
{
    const Token *word = parser_next(p);
    Node *node = node_new(p, is_one_of(word->text, "if unless") ? NODE_IF : NODE_WHILE, word->place);

    parser_skip_newlines(p);
    p->command_start = p->token;
    node->subject = is_one_of(word->text, "unless until") ? negated(p, parse_value(p)) : parse_value(p);
    node->body = statement;
    node->otherwise = node->kind == NODE_IF ? node_new(p, NODE_NIL, word->place) : NULL;
    return node_finish(p, node);
}

/* statement: def | class | (jump | statement value) {modifier} */
static Node *parse_statement(Parser *p)
{
    Node *node;

    if (p->nesting == 0 && !p->method && parser_sees(p, "def class module"))
        return parser_sees(p, "def") ? parse_def(p) : parse_class(p);
    if (sees_name(p, "elif elseif") && p->token[1].kind != TOKEN_MARK)
        return parser_refuse(p, p->token->place, "`%s` is not Ruby; write elsif", p->token->text);
    if (sees_name(p, "raise") && p->token[1].kind == TOKEN_CONSTANT)
        return parser_refuse(p, p->token[1].place,
                             "there are no classes of errors; write raise \"what went wrong\"");
    if (parser_sees(p, "break next return"))
        node = parse_jump(p, true);
    else
        node = parse_statement_value(p);
    while (parser_sees(p, "if unless while until"))
        node = parse_modifier(p, node);
    return node;
}

Node *parse_sequence(Parser *p)
{
    return parse_list(p, parse_statement);
}
