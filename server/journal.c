#include "server/journal.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/json.h"

static const char *const level_names[] = {"debug", "info", "warning", "error", "off"};
static JournalLevel least = JOURNAL_OFF;

bool journal_set_level(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(level_names); i++) {
        if (g_strcmp0(name, level_names[i]) == 0) {
            least = (JournalLevel)i;
            return true;
        }
    }
    return false;
}

bool journal_wants(JournalLevel level)
{
    return level >= least;
}

void journal(JournalLevel level, const char *event, const char *format, ...)
{
    if (!journal_wants(level))
        return;

    json_auto_t *entry = json_pack("{s:s, s:s, s:s}", "time", clock_format(clock_unix_ms()).text, "level",
                                   level_names[level], "event", event);
    va_list values;
    va_start(values, format);
    json_object_update_new(entry, json_vpack_ex(NULL, 0, format, values));
    va_end(values);

    g_autofree char *line = json_to_text(entry, JSON_STYLE_COMPACT);
    fprintf(stderr, "%s\n", line);
}
