#include "jobs/annuity/input/policies/statuses.h"

#include "jobs/annuity/input/policies/policy_rules.h"

/* The patterns see headers and cells as table_name_key() gives them: in lower case, with no spaces. */

typedef enum Meaning {
    BLANK,
    NO,
    WAITING,
    WITHDRAWING,
    ENDED,
    ACTIVE,
    UNKNOWN
} Meaning;

/* The first that matches counts. */
static const char *const MEANINGS[UNKNOWN] = {
    [BLANK] = "^(|" NULL_WORDS ")$",
    [NO] = "^(" NO_WORDS ")$",
    [WAITING] =
        "^(defer|accum|wait|never|(pre|no)(withdraw|wd|income|elect)|not(yet|started|withdraw|exercised))",
    [WITHDRAWING] = "^(in)?(withdraw(ing|al)|payout|paying|income|distribution)",
    [ENDED] = "^(" ENDED_WORDS "|not)",
    [ACTIVE] = "^(active|inforce)$",
};

static const char if_ended[] =
    "every row is valued with its plan's rider, so give the others a plan without it";

typedef struct StatusColumn StatusColumn;

/* Gives what is wrong with the current row's cell, or NULL. */
typedef const char *(*Judge)(const StatusCheck *check, const Table *table, const Plan *plan,
                             StatusColumn *column, Meaning meaning);

struct StatusColumn {
    size_t place;
    Judge judge;
    char *header; /* as a key */
    char *first_code;
    bool is_refused;
};

struct StatusCheck {
    bool has_cohorts;
    GRegex *meanings[UNKNOWN];
    GArray *columns;
};

/* A header may name one rider, and then says nothing of plans that have another. */
static bool has_rider(const Plan *plan, const char *header)
{
    const RiderTraits *traits = &plan->traits;

    if (g_str_has_prefix(header, "gmdb"))
        return plan->death_benefit;
    if (g_str_has_prefix(header, "gmwb") || g_str_has_prefix(header, "glwb"))
        return traits->withdraws;
    if (g_str_has_prefix(header, "gmib"))
        return traits->annuitizes;
    if (g_str_has_prefix(header, "gmab"))
        return traits->pays_at_maturity && !traits->withdraws && !traits->annuitizes;
    return traits->guarantee != GUARANTEE_DEATH_BASE;
}

static const char *judge_phase(const StatusCheck *check, const Table *table, const Plan *plan,
                               StatusColumn *column G_GNUC_UNUSED, Meaning meaning)
{
    if (!plan->traits.withdraws || !table_blank(table, POLICY_WITHDRAWAL_AGE))
        return NULL;
    if (meaning != NO && meaning != WAITING && meaning != ENDED)
        return "only withdrawal_age tells that withdrawals have begun, so give that";
    return check->has_cohorts
               ? NULL
               : "without `cohorts` or a withdrawal_age, every policy withdraws at once, so give one of them";
}

static const char *judge_flag(const StatusCheck *check G_GNUC_UNUSED, const Table *table G_GNUC_UNUSED,
                              const Plan *plan, StatusColumn *column, Meaning meaning)
{
    return meaning == NO && has_rider(plan, column->header) ? if_ended : NULL;
}

/* Codes vary too much to say which are ended, so they must all be the same. Beside "Deferred", even "Active"
 * is in doubt, since it may mean that withdrawals have begun. */
static const char *judge_rider(const StatusCheck *check, const Table *table, const Plan *plan,
                               StatusColumn *column, Meaning meaning)
{
    const bool is_phase = meaning == WAITING || meaning == WITHDRAWING;
    const char *cell = table_peek(table, column->place);

    if (!has_rider(plan, column->header))
        return NULL;
    if (meaning == ENDED || meaning == NO)
        return if_ended;
    if ((is_phase || meaning == ACTIVE) && !table_blank(table, POLICY_WITHDRAWAL_AGE))
        return NULL;

    const char *fault = is_phase ? judge_phase(check, table, plan, column, meaning) : NULL;
    if (!column->first_code)
        column->first_code = g_strdup(cell);
    if (fault || g_ascii_strcasecmp(cell, column->first_code) == 0)
        return fault;
    return "an earlier row has another status, and every row is valued with its plan's rider, so give a plan "
           "without it where it has ended, and a withdrawal_age where withdrawals have begun";
}

static Judge judge_for(const char *header)
{
    static const struct {
        const char *pattern;
        Judge judge;
    } kinds[] = {
        {"^(rider|guarantee|benefit|g[lm]\\w\\w+)status(code|cd)?$", judge_rider},
        {"^(rider|guarantee)(active|inforce)(flag|ind\\w*)?$", judge_flag},
        {"^(withdrawal|wd|income|payout|election)(status|phase|state)$", judge_phase},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_regex_match_simple(kinds[i].pattern, header, G_REGEX_RAW, 0))
            return kinds[i].judge;
    }
    return NULL;
}

static void column_clear(void *element)
{
    StatusColumn *column = element;

    g_free(column->header);
    g_free(column->first_code);
}

StatusCheck *statuses_new(const Table *table, size_t declared, bool has_cohorts)
{
    StatusCheck *check = g_new0(StatusCheck, 1);

    check->has_cohorts = has_cohorts;
    check->columns = g_array_new(FALSE, FALSE, sizeof(StatusColumn));
    g_array_set_clear_func(check->columns, column_clear);
    for (size_t place = declared; place < table_width(table); place++) {
        g_autofree char *header = table_name_key(table_header(table, place));
        const Judge judge = table_ignores(table, place) ? NULL : judge_for(header);

        if (judge)
            g_array_append_vals(check->columns,
                                &(StatusColumn){place, judge, .header = g_steal_pointer(&header)}, 1);
    }
    for (Meaning meaning = 0; check->columns->len > 0 && meaning < UNKNOWN; meaning++)
        check->meanings[meaning] = g_regex_new(MEANINGS[meaning], G_REGEX_RAW, 0, NULL);
    return check;
}

void statuses_free(StatusCheck *check)
{
    if (!check)
        return;
    for (Meaning meaning = 0; meaning < UNKNOWN; meaning++)
        g_clear_pointer(&check->meanings[meaning], g_regex_unref);
    g_array_unref(check->columns);
    g_free(check);
}

static Meaning meaning_of(const StatusCheck *check, const char *cell)
{
    g_autofree char *key = table_name_key(cell);
    Meaning meaning = 0;

    while (meaning < UNKNOWN && !g_regex_match(check->meanings[meaning], key, 0, NULL))
        meaning++;
    return meaning;
}

void statuses_judge(StatusCheck *check, Table *table, const Plan *plan)
{
    for (guint i = 0; i < check->columns->len; i++) {
        StatusColumn *column = &g_array_index(check->columns, StatusColumn, i);
        const char *cell = table_peek(table, column->place);
        const Meaning meaning = column->is_refused ? BLANK : meaning_of(check, cell);
        const char *fault = meaning == BLANK ? NULL : column->judge(check, table, plan, column, meaning);

        column->is_refused |= fault != NULL;
        if (fault)
            table_refuse(
                table, column->place,
                "is not read, but has \"%.40s\"; %s; to leave the column unread, list it in ignore_columns",
                cell, fault);
    }
}
