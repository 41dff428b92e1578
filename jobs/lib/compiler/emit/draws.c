/* Random draws, and which of them to make ahead, several at a time. */
#include "jobs/lib/compiler/emit/emitter.h"

enum {
    MAX_INLINE_DRAWS = 4
};

/* Of the draws inside loops. */
typedef struct Census {
    int draws;
    int normals;
} Census;

static void count_draws(Census *census, const Statement *list, bool in_loop)
{
    for (const Statement *statement = list; statement; statement = statement->next) {
        census->draws += statement->kind == DO_DRAW && in_loop;
        census->normals += statement->kind == DO_OPERATION && statement->operation == OP_NORMAL && in_loop;
        count_draws(census, statement->body, in_loop || statement->kind == DO_LOOP);
        count_draws(census, statement->otherwise, in_loop);
    }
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

/* Whether no draw lies where lanes have parted. */
static bool draws_are_in_step(const Divergence *divergence, Statement *list)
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

bool should_make_normals_ahead(const Section *section, const Divergence *divergence)
{
    Census census = {0};

    count_draws(&census, section->body, false);
    return section->procedures->len == 0 && 2 * census.normals > census.draws &&
           draws_are_in_step(divergence, section->body);
}

/* Philox runs faster in place, but each copy adds to the build. */
static const char *word_of(Emitter *e)
{
    const bool is_in_place = e->draws <= MAX_INLINE_DRAWS && e->section->procedures->len == 0;

    if (e->makes_normals_ahead)
        return "draw_in_step(&@draws, &@block, positions, @pass, launch.seed)";
    return text_from(e, "draw_word(&@draws, &@block, positions, @pass, launch.seed, %s, %s)",
                     e->region ? "live" : "ALL_LANES", is_in_place ? "true" : "false");
}

void emit_draw(Emitter *e, const Statement *draw)
{
    assign(e, draw, (Term){word_of(e), TYPE_INTEGER, true});
}

void emit_stage_end(Emitter *e, const Statement *end)
{
    if (end->drawing == MAY_DRAW)
        line(e, "if (any_of(@draws != 0)) drawn_pass = @pass;");
    if (end->next && end->drawing == ALWAYS_DRAWS)
        line(e, "@pass++;");
    if (end->next)
        line(e, "@turns = (Turns){0}, @draws = 0;");
}
