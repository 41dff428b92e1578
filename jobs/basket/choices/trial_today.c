/* An `above` on a date of 0 is already decided. A move of a spot that turned it over would give gamma the
 * delta of another trade. */
#include <math.h>

#include "jobs/basket/choices/trials.h"

enum {
    HALVINGS = 16
};

#define LARGEST_MOVE 0.2 /* that gamma_size may be */

/* The decisions of one path, of which only those that another path has at the same gap remain steps. */
static GArray *decided_steps(Trials *trials, double *spots)
{
    const GArray *other = trials->evaluator->decisions;

    trials_draw(trials, 0, 1, spots);
    trials_pay(trials, spots, NULL);

    GArray *decided = g_array_copy(trials->evaluator->decisions);
    trials_draw(trials, 1, 1, spots);
    trials_pay(trials, spots, NULL);
    for (guint i = 0; i < decided->len; i++) {
        Decision *decision = &g_array_index(decided, Decision, i);

        decision->is_step &= i < other->len && decision->gap == g_array_index(other, Decision, i).gap;
    }
    return decided;
}

static bool turns_over(Trials *trials, const GArray *decided, uint asset, double move, double *spots)
{
    const GArray *moved = trials->evaluator->decisions;

    trials_draw(trials, 0, 1, spots);
    for (size_t place = asset; place < trials->places; place += trials->draft->setup->assets)
        spots[place] *= 1 + move;
    trials_pay(trials, spots, NULL);
    for (guint i = 0; i < MIN(decided->len, moved->len); i++) {
        const Decision before = g_array_index(decided, Decision, i);
        const Decision after = g_array_index(moved, Decision, i);

        if (before.is_step && after.is_step && before.site == after.site && before.outcome != after.outcome)
            return true;
    }
    return false;
}

double trials_safe_move(Trials *trials)
{
    if (trials->path.times[0] > SAME_TIME)
        return INFINITY;

    g_autofree double *spots = g_new(double, trials->places);
    g_autoptr(GArray) decided = decided_steps(trials, spots);
    double move = LARGEST_MOVE;
    int halvings = 0;

    for (uint asset = 0; asset < trials->draft->setup->assets; asset++) {
        while (turns_over(trials, decided, asset, move, spots) ||
               turns_over(trials, decided, asset, -move, spots)) {
            if (++halvings > HALVINGS)
                return 0;
            move /= 2;
        }
    }
    return move;
}
