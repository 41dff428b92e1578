#include "jobs/program/run/bytecode.h"

/* `slots` has a letter for the instruction's result and for each operand, or a dash for any slot. The same
 * letter is the same slot. A capital is an inner result, which nothing outside the phrase may read. */
typedef struct Pattern {
    int opcode;
    const char *slots;
} Pattern;

enum {
    LONGEST_PHRASE = 6
};

static const struct {
    Opcode phrase;
    Pattern patterns[LONGEST_PHRASE + 1];
} phrases[] = {
    {PHRASE_SUM, {{OP_SUM_OVERFLOWS, "Fab"}, {RUN_CHECK, "-F"}, {OP_ADD, "-ab"}}},
    {PHRASE_DIFFERENCE, {{OP_DIFFERENCE_OVERFLOWS, "Fab"}, {RUN_CHECK, "-F"}, {OP_SUBTRACT, "-ab"}}},
    {PHRASE_PRODUCT, {{OP_PRODUCT_OVERFLOWS, "Fab"}, {RUN_CHECK, "-F"}, {OP_MULTIPLY, "-ab"}}},
    {PHRASE_NIL_CHECK, {{OP_EQUAL, "F"}, {RUN_CHECK, "-F"}}},
    {PHRASE_ORDER_CHECK, {{OP_UNORDERED, "F"}, {RUN_CHECK, "-F"}}},
    {PHRASE_REMAINDER, {{OP_EQUAL, "F"}, {RUN_CHECK, "-F"}, {OP_MODULO, ""}}},
    {PHRASE_ITEM,
     {{RUN_SPAN, "S"},
      {OP_SPAN_SIZE, "NS"},
      {OP_OUTSIDE, "FiN"},
      {RUN_CHECK, "-FiN"},
      {OP_ADDRESS, "ASi"},
      {RUN_LOAD, "-A"}}},
    {PHRASE_LOOP_TEST, {{OP_LESS, "F"}, {OP_NOT, "GF"}, {RUN_JUMP_IF, "-G"}}},
    {PHRASE_LOOP_STEP, {{OP_STEP, ""}, {RUN_JUMP, ""}}},
};

typedef struct Binding {
    int slot;
    guint mentions;
} Binding;

static bool bind_slots(Binding bindings[128], const Instruction *instruction, const char *letters)
{
    for (size_t i = 0; letters[i]; i++) {
        const int slot = i == 0 ? instruction->to : instruction->in[i - 1];
        Binding *binding = &bindings[(int)letters[i]];

        if (letters[i] != '-' && binding->mentions > 0 && binding->slot != slot)
            return false;
        *binding = (Binding){slot, binding->mentions + 1};
    }
    return true;
}

/* No phrase has the RUN_END that ends the list. */
static bool matches(const Instruction *first, const Pattern *patterns, const guint *reads)
{
    Binding bindings[128] = {0};

    for (size_t i = 0; patterns[i].slots; i++) {
        if (first[i].opcode != patterns[i].opcode || !bind_slots(bindings, &first[i], patterns[i].slots))
            return false;
    }
    for (int letter = 'A'; letter <= 'Z'; letter++) {
        if (bindings[letter].mentions > 0 && reads[bindings[letter].slot] != bindings[letter].mentions - 1)
            return false;
    }
    return true;
}

void find_phrases(const Code *code, Instruction *list)
{
    g_autofree guint *reads = sequential_reads(code);

    for (Instruction *first = list; first->opcode != RUN_END; first++) {
        for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
            if (first->opcode == phrases[i].patterns[0].opcode && matches(first, phrases[i].patterns, reads))
                first->phrase = (short)phrases[i].phrase;
        }
    }
}
