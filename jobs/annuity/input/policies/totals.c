#include "jobs/annuity/input/policies/totals.h"

#include <math.h>

#include "jobs/lib/remarks.h"

/* A total may be of unrounded amounts, beside rows that are rounded. */
static const double TOLERANCE = 1e-4;

/* A spreadsheet adds up the column, and an actuary weights it by `count`. */
enum {
    PLAIN,
    WEIGHTED,
    WAYS
};

typedef struct Sums {
    double by[WAYS];
} Sums;

typedef struct Suspect {
    size_t row;
    guint policies_above;
    int plan;
    Sums account;
    const char *label; /* NULL if it only lacks an id */
} Suspect;

struct TotalsCheck {
    GArray *running; /* of Sums: of the first so many rows that are not suspect, from none */
    Sums *by_plan;
    double largest;
    GArray *suspects;
    GStringChunk *labels;
};

TotalsCheck *totals_new(size_t plans)
{
    TotalsCheck *check = g_new(TotalsCheck, 1);

    *check = (TotalsCheck){
        .running = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Sums)), 1),
        .by_plan = g_new0(Sums, plans),
        .suspects = g_array_new(FALSE, FALSE, sizeof(Suspect)),
        .labels = g_string_chunk_new(1024),
    };
    return check;
}

void totals_free(TotalsCheck *check)
{
    if (!check)
        return;
    g_array_unref(check->running);
    g_array_unref(check->suspects);
    g_string_chunk_free(check->labels);
    g_free(check->by_plan);
    g_free(check);
}

static void add_policy(TotalsCheck *check, int plan, Sums account)
{
    Sums sums = g_array_index(check->running, Sums, check->running->len - 1);

    for (int way = 0; way < WAYS; way++) {
        sums.by[way] += account.by[way];
        check->by_plan[plan].by[way] += account.by[way];
    }
    g_array_append_val(check->running, sums);
    check->largest = fmax(check->largest, account.by[PLAIN]);
}

void totals_watch(TotalsCheck *check, Table *table, const PolicyRow *row)
{
    const char *label = table_total_label(table, POLICY_ID);

    if (!row) {
        if (label)
            table_refuse(table, TABLE_WHOLE_ROW, "\"%.80s\" looks like a row of totals; remove it", label);
        return;
    }

    const Sums account = {{row->account, row->account * row->policy.count}};
    if (label || (table_has(table, POLICY_ID) && table_blank(table, POLICY_ID))) {
        const Suspect suspect = {table_row(table), check->running->len - 1, row->policy.plan, account,
                                 label ? g_string_chunk_insert_const(check->labels, label) : NULL};
        g_array_append_val(check->suspects, suspect);
    } else {
        add_policy(check, row->policy.plan, account);
    }
}

/* Whether some running sum, from the first to the last, is this near the target. They never fall. */
static bool is_among(const TotalsCheck *check, int way, long first, long last, double target, double slack)
{
    while (first <= last) {
        const long middle = first + (last - first) / 2;
        const double sum = g_array_index(check->running, Sums, middle).by[way];

        if (fabs(sum - target) <= slack)
            return true;
        if (sum < target)
            first = middle + 1;
        else
            last = middle - 1;
    }
    return false;
}

/* Of the rows just above or just below, of its plan's, or of all. With no label, one row alike is a chance.
 */
static bool is_sum(const TotalsCheck *check, const Suspect *suspect, int way, double amount)
{
    const long place = suspect->policies_above;
    const long last = (long)check->running->len - 1;
    const long fewest = suspect->label ? 1 : 2;
    const double here = g_array_index(check->running, Sums, place).by[way];
    const double all = g_array_index(check->running, Sums, last).by[way];
    const double slack = TOLERANCE * amount;

    if (is_among(check, way, 0, place - fewest, here - amount, slack) ||
        is_among(check, way, place + fewest, last, here + amount, slack))
        return true;
    return suspect->label &&
           (fabs(all - amount) <= slack || fabs(check->by_plan[suspect->plan].by[way] - amount) <= slack);
}

static bool is_total(const TotalsCheck *check, const Suspect *suspect)
{
    const Sums own = suspect->account;

    return own.by[PLAIN] > 0 &&
           (is_sum(check, suspect, PLAIN, own.by[PLAIN]) || is_sum(check, suspect, WEIGHTED, own.by[PLAIN]) ||
            is_sum(check, suspect, WEIGHTED, own.by[WEIGHTED]));
}

void totals_judge(const TotalsCheck *check, Table *table, Arrays *job)
{
    bool warned = false;

    for (guint i = 0; i < check->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(check->suspects, Suspect, i);

        if (is_total(check, suspect)) {
            table_refuse_at(table, suspect->row, TABLE_WHOLE_ROW,
                            "%s%.80s%s is a total of other rows; remove it", suspect->label ? "\"" : "",
                            suspect->label ? suspect->label : "it has no id, and",
                            suspect->label ? "\"" : "");
        } else if (!warned && suspect->label && check->largest > 0 &&
                   suspect->account.by[PLAIN] > 2 * check->largest) {
            remarks_warn(job,
                         "Row %zu of `policies`, \"%.80s\", is valued as a policy, and has over twice the "
                         "account of any "
                         "other. Remove it if it is a total.",
                         suspect->row, suspect->label);
            warned = true;
        }
    }
}
