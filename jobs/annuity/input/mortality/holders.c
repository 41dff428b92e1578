#include "jobs/annuity/input/mortality/holders.h"

#include "jobs/annuity/lives.h"

static Holder holder_of(const Policy *policy, const RateGrid *select, int steps_per_year)
{
    const int age = age_at_valuation(policy, steps_per_year);
    const bool is_select = select && age - policy->issue_age < select->columns;

    return (Holder){policy->female, age, is_select ? policy->issue_age : NOT_SELECT};
}

void holders_list(Draft *draft)
{
    const RateGrid *selects[SEXES] = {grid_named(draft->job, SELECT_ARRAYS[0]),
                                      grid_named(draft->job, SELECT_ARRAYS[1])};
    Policy *policies = ARRAYS_GET(draft->job, "policies", Policy);
    const Policy *end = policies + arrays_count(draft->job, "policies");
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* plus 1 */
    GArray *holders = g_array_new(FALSE, FALSE, sizeof(Holder));

    for (Policy *policy = policies; policy < end; policy++) {
        const Holder holder = holder_of(policy, selects[policy->female], draft->steps_per_year);
        void *key = GINT_TO_POINTER(((holder.issue_age + 1) * AGES + holder.age) * SEXES + holder.female);

        if (!g_hash_table_contains(places, key)) {
            g_array_append_val(holders, holder);
            g_hash_table_insert(places, key, GUINT_TO_POINTER(holders->len));
        }
        policy->life = GPOINTER_TO_INT(g_hash_table_lookup(places, key)) - 1;
    }

    Life *lives = ARRAYS_ADD(draft->job, "lives", Life, holders->len);
    draft_take(draft, "holders", holders);
    lives_tabulate(draft->job, 1, lives);
}
