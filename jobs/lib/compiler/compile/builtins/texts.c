/* puts and raise, which alone take text. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"

/* The values that the text has put into it, each at its place among the pieces. */
static Operand *lower_pieces(Lowering *l, const Call *call, const Node *text)
{
    Operand *values = POOL_NEW(l->pool, Operand, text->count + 1);

    for (size_t i = 0; i < text->count; i++) {
        if (text->items[i]->kind == NODE_TEXT)
            continue;
        values[i] = held(l, lower(l, text->items[i], true), call->node);
        if (!is_reportable(l, call, values[i], MAX_ARRAY_DEPTH + 1))
            values[i] = NEVER;
    }
    return values;
}

static void write_pieces(Lowering *l, const Node *text, const Operand *values)
{
    append(l, DO_WRITE, NEVER, NEVER)->text = text->name;
    for (size_t i = 0; i < text->count; i++) {
        if (text->items[i]->kind == NODE_TEXT)
            append(l, DO_WRITE, NEVER, NEVER)->text = text->items[i]->name;
        else if (!is_never(values[i]))
            append(l, DO_WRITE, values[i], NEVER);
    }
}

static Operand lower_puts(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    Operand **values = POOL_NEW(l->pool, Operand *, node->count + 1);

    if (node->count == 0)
        append(l, DO_PRINT, NEVER, NEVER);
    for (size_t i = 0; i < node->count; i++) {
        const Node *item = node->items[i];

        if (item->label)
            return complain(l, "puts takes no `key:` arguments; write puts \"%s #{value}\"", item->label);
        values[i] = item->kind == NODE_TEXT ? lower_pieces(l, call, item) : POOL_NEW(l->pool, Operand, 1);
        if (item->kind != NODE_TEXT)
            *values[i] = held(l, lower(l, item, true), node);
    }
    for (size_t i = 0; i < node->count; i++) {
        if (node->items[i]->kind == NODE_TEXT) {
            write_pieces(l, node->items[i], values[i]);
            append(l, DO_PRINT, NEVER, NEVER);
        } else if (is_reportable(l, call, *values[i], MAX_ARRAY_DEPTH + 1)) {
            append(l, DO_PRINT, *values[i], NEVER);
        }
    }
    return nil(l);
}

static void append_literally(GString *text, const char *piece)
{
    for (; *piece; piece++)
        g_string_append_printf(text, *piece == '$' ? "$%c" : "%c", *piece);
}

/* A kernel reports a check's text and two values. */
static Operand raise_as_check(Lowering *l, const Node *text, const Operand *values)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    Operand shown[2] = {NEVER, NEVER};
    int count = 0;

    append_literally(whole, text->name);
    for (size_t i = 0; i < text->count; i++) {
        if (text->items[i]->kind == NODE_TEXT) {
            append_literally(whole, text->items[i]->name);
            continue;
        }
        if (count == 2 || values[i].type.kind > TYPE_SYMBOL)
            return complain(l, "here the text of raise may show at most two numbers, Booleans or Symbols; "
                               "leave out the rest");
        g_string_append_printf(whole, "$%c", 'a' + count);
        shown[count++] = values[i];
    }
    check(l, flag(l, true), pool_text(l->pool, "%s", whole->str), shown[0], shown[1]);
    return fail_here(l, "");
}

static Operand lower_raise(Lowering *l, const Call *call)
{
    const Node *text = call->node->items[0];

    if (text->kind != NODE_TEXT)
        return complain(l, "raise takes text in quotes; write raise \"what went wrong\"");
    if (text->count == 0)
        return fail_here(l, text->name);

    const Operand *values = lower_pieces(l, call, text);
    if (l->parallel || l->options.is_payoff)
        return raise_as_check(l, text, values);
    write_pieces(l, text, values);
    return fail_here(l, NULL);
}

const Builtin text_builtins[] = {
    {ON_NOTHING, "puts", 0, ANY_NUMBER, SEQUENTIAL | READS_NODES, lower_puts, 0},
    {ON_NOTHING, "raise", 1, 1, READS_NODES, lower_raise, 0},
    {0},
};
