#include "jobs/annuity/input/policies/status.h"

static bool is_status_header(const char *header)
{
    g_autofree char *key = table_name_key(header);

    return g_regex_match_simple("^(pol|policy|contract|inforce)?status(code|cd)?$", key, 0, 0);
}

StatusCheck status_check_for(const Table *table)
{
    for (size_t i = POLICY_FUNDS; i < table_width(table); i++) {
        if (is_status_header(table_header(table, i)) && !table_ignores(table, i))
            return (StatusCheck){.column = i};
    }
    return (StatusCheck){0};
}

void status_watch(StatusCheck *check, Table *table)
{
    if (!check->column)
        return;

    const char *status = table_peek(table, check->column);
    if (!check->first) {
        check->first = g_strdup(status);
        check->first_row = table_row(table);
    } else if (g_ascii_strcasecmp(status, check->first) != 0) {
        table_refuse(
            table, check->column,
            "is \"%.40s\" here and \"%.40s\" in row %zu, but every row is valued as in force; remove "
            "those that are not, or list the column in ignore_columns",
            status, check->first, check->first_row);
        check->column = 0;
    }
}

void status_clear(StatusCheck *check)
{
    g_free(check->first);
}
