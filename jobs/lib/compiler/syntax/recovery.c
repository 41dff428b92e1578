/* Going on after a fault, so that one submission reports all that it can.
 *
 * The statement with the fault is skipped, up to the end of the line that closes all that it opens. */
#include "jobs/lib/compiler/syntax/parser.h"

static bool is_word(const Token *token, const char *words)
{
    return (token->kind == TOKEN_MARK || token->kind == TOKEN_KEYWORD) && is_one_of(token->text, words);
}

/* Whether more must follow the token, so that an `if` after it is no modifier. */
static bool wants_more(const Token *token)
{
    return token->kind == TOKEN_MARK && !is_one_of(token->text, ") ] }");
}

static bool opens(const Token *token, const Token *start, bool *in_loop_head)
{
    const bool is_first = token == start || token[-1].kind == TOKEN_NEWLINE || wants_more(token - 1) ||
                          is_word(token - 1, "then else do");

    if (token > start && is_word(token - 1, "."))
        return false;
    if (is_word(token, "do"))
        return !*in_loop_head;
    *in_loop_head =
        token->kind != TOKEN_NEWLINE && (*in_loop_head || (is_first && is_word(token, "while until for")));
    return is_word(token, "( [ { case begin for") || (is_first && is_word(token, "if unless while until"));
}

/* NULL when there is no telling. A definition is never skipped, since all its uses would be blamed too. */
static const Token *end_of_statement(const Parser *p, const Token *start)
{
    bool in_loop_head = false;
    int depth = 0;

    for (const Token *token = start; token <= p->end && depth >= 0 && !is_word(token, "def class module");
         token++) {
        const bool ends_line = token->kind == TOKEN_NEWLINE || token->kind == TOKEN_END;

        if (ends_line && depth == 0 && token >= p->fault_token && token > start && !wants_more(token - 1))
            return token;
        depth += opens(token, start, &in_loop_head) - is_word(token, ") ] } end");
    }
    return NULL;
}

Node *parser_recover(Parser *p, const Token *start, Node *statement)
{
    const Token *end = end_of_statement(p, start);
    const Node *target = statement->kind == NODE_ASSIGN ? statement->subject : NULL;
    Node *refused = node_new(p, NODE_REFUSED, start->place);

    if (!end)
        return refused;
    p->failed = false;
    p->token = end;
    if (!target ||
        (target->kind != NODE_LOCAL && target->kind != NODE_CONSTANT && target->kind != NODE_FIELD))
        return refused;
    statement->body = refused;
    return statement;
}
