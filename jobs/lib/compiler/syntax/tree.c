#include "jobs/lib/compiler/syntax/tree.h"

bool tree_visit(const Node *node, bool (*visit)(const Node *node, void *context), void *context)
{
    if (!node)
        return true;
    if (!visit(node, context) || !tree_visit(node->subject, visit, context))
        return false;
    for (size_t i = 0; i < node->count; i++) {
        if (!tree_visit(node->items[i], visit, context))
            return false;
    }
    return tree_visit(node->body, visit, context) && tree_visit(node->otherwise, visit, context);
}

bool node_calls(const Node *node, const char *function)
{
    return node->kind == NODE_CALL && !node->subject && g_str_equal(node->name, function);
}

const Node *node_without_parentheses(const Node *node)
{
    while (node->kind == NODE_SEQUENCE && node->count == 1)
        node = node->items[0];
    return node;
}
