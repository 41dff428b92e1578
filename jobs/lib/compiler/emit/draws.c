/* Random draws, and which of them to make ahead, several at a time. */
#include "jobs/lib/compiler/emit/emitter.h"

enum {
    MAX_INLINE_DRAWS = 4
};

/* Of the draws inside loops. */
typedef struct Census {
    const Divergence *divergence;
    int draws;
    int normals;
    bool out_of_step; /* some lanes may draw in a turn in which others, that will go on, do not */
} Census;

static void count_draws(Census *census, const Statement *list, bool in_loop, bool is_parted)
{
    for (const Statement *statement = list; statement; statement = statement->next) {
        const Layout *layout = layout_of(census->divergence, statement);
        const bool parts = is_parted || (layout->body.is_region && (in_loop || statement->kind == DO_IF));

        census->out_of_step |= statement->kind == DO_DRAW && is_parted;
        census->draws += statement->kind == DO_DRAW && in_loop;
        census->normals += statement->kind == DO_OPERATION && statement->operation == OP_NORMAL && in_loop;
        count_draws(census, statement->body, in_loop || statement->kind == DO_LOOP, parts);
        count_draws(census, statement->otherwise, in_loop, parts);
    }
}

bool should_make_normals_ahead(const Section *section, const Divergence *divergence)
{
    Census census = {.divergence = divergence};

    count_draws(&census, section->body, false, false);
    return section->procedures->len == 0 && !census.out_of_step && 2 * census.normals > census.draws;
}

static void note_draw(Statement *statement, void *draws)
{
    *(int *)draws += statement->kind == DO_DRAW;
}

int draws_in(Statement *list)
{
    int draws = 0;

    statements_visit(list, note_draw, &draws);
    return draws;
}

bool draws_are_in_step(const Divergence *divergence, Statement *list)
{
    for (Statement *statement = list; statement; statement = statement->next) {
        const bool in_step = layout_of(divergence, statement)->body.is_region
                                 ? draws_in(statement->body) + draws_in(statement->otherwise) == 0
                                 : draws_are_in_step(divergence, statement->body) &&
                                       draws_are_in_step(divergence, statement->otherwise);

        if (!in_step)
            return false;
    }
    return true;
}

/* Follows only what all lanes do together. Gives whether the list may draw, after which nothing is first. */
static bool find_openings(const Divergence *divergence, Statement *list, GHashTable *openings)
{
    bool draws = false;

    for (Statement *statement = list; statement && !draws; statement = statement->next) {
        if (statement->kind == DO_DRAW) {
            g_hash_table_add(openings, statement);
            draws = true;
        } else if (statement->kind == DO_LOOP || layout_of(divergence, statement)->body.is_region) {
            draws = draws_in(statement->body) + draws_in(statement->otherwise) > 0;
        } else {
            draws |= find_openings(divergence, statement->body, openings);
            draws |= find_openings(divergence, statement->otherwise, openings);
        }
    }
    return draws;
}

GHashTable *opening_draws(const Emitter *e)
{
    GHashTable *openings = g_hash_table_new(NULL, NULL);

    if (e->section->kind == SECTION_EACH && ticks_may_fuse(e->section) && !e->makes_normals_ahead &&
        e->section->procedures->len == 0)
        find_openings(e->divergence, e->section->body, openings);
    return openings;
}

/* Philox runs a little faster in place, but each copy adds to the build. */
static const char *refill_of(const Emitter *e)
{
    if (e->makes_normals_ahead)
        return "NORMALS";
    return e->draws > MAX_INLINE_DRAWS || e->section->procedures->len > 0 ? "WORDS_APART" : "WORDS";
}

/* Outside a region only padding is not live. It draws too, so that the count can fold to a constant. */
static const char *word_of(Emitter *e, const Statement *draw)
{
    if (g_hash_table_contains(e->openings, draw))
        return "draw_opening(&@draws, &@block, &openings, positions, @pass, launch.seed, "
               "launch.tick + launch.ticks - tick)";
    if (e->normals_in_step)
        return "draw_in_step(&@draws, &@block, positions, @pass, launch.seed)";
    return text_from(e, "draw_word(&@draws, &@block, positions, @pass, launch.seed, %s, %s)",
                     e->region ? "live" : "ALL_LANES", refill_of(e));
}

void emit_draw(Emitter *e, const Statement *draw)
{
    assign(e, draw->to, (Term){word_of(e, draw), TYPE_INTEGER, true});
}

void emit_stage_end(Emitter *e, const Statement *end)
{
    if (end->drawing == MAY_DRAW)
        line(e, "if (any_in(present, @draws.taken)) drawn_pass = @pass;");
    if (end->next && end->drawing == ALWAYS_DRAWS)
        line(e, "@pass++;");
    if (end->next)
        line(e, "@turns = @draws.taken = 0;");
}
