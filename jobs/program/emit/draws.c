/* Random draws, and whether to make a section's normals four at a time. */
#include "jobs/program/emit/emitter.h"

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
    return !census.out_of_step && 2 * census.normals > census.draws;
}

/* Outside a region only padding is not live. It draws too, so that the count can fold to a constant. */
void emit_draw(Emitter *e, const Statement *draw)
{
    const char *word = text_from(e, "draw_word(&draws, positions, pass, launch.seed, %s, %s)",
                                 e->region ? "live" : "ALL_LANES", e->makes_normals_ahead ? "true" : "false");

    assign(e, draw->to, (Term){word, TYPE_INTEGER, true});
}
