/* The daemon's own log: one JSON object a line, on standard error. Safe from any thread. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef enum JournalLevel {
    JOURNAL_DEBUG,
    JOURNAL_INFO,
    JOURNAL_WARNING,
    JOURNAL_ERROR,
    JOURNAL_OFF,
} JournalLevel;

/* Sets the least level that is written, by name; false when there is no such level. At first it is "off". */
bool journal_set_level(const char *name);

bool journal_wants(JournalLevel level);

/* The fields are given as to json_pack(), whose format must be an object's. */
void journal(JournalLevel level, const char *event, const char *format, ...);
