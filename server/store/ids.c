#include "server/store/ids.h"

#include <string.h>

#include "server/store/internal.h"

char *store_complete_id(Store *store, const Caller *caller, const char *prefix, Error *err)
{
    if (!*prefix || strlen(prefix) >= sizeof(JobId) - 1)
        return g_strdup(prefix);

    /* "~" sorts after every digit, so this is a range of each table's index. */
    Db *db = store_read(store);
    Rows *rows =
        DB_QUERY(db,
                 "SELECT id FROM jobs WHERE id >= ?1 AND id < ?1 || '~' AND (?2 IS NULL OR owner = ?2)"
                 " UNION ALL"
                 " SELECT id FROM sweeps WHERE id >= ?1 AND id < ?1 || '~' AND (?2 IS NULL OR owner = ?2)"
                 " LIMIT 2",
                 TEXT(prefix), TEXT(caller_filter(caller)));
    const bool is_found = db_next(db, rows);
    g_autofree char *id = g_strdup(is_found ? row_text(rows, "id") : prefix);

    if (is_found && db_next(db, rows))
        fail(&db->failure, ERROR_SYNTAX,
             "more than one id begins with %s, such as %s and %s; give more of it", prefix, id,
             row_text(rows, "id"));
    return db_end(db, err) ? g_steal_pointer(&id) : NULL;
}
