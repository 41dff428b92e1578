/* The daemon's own log: one JSON object a line, on standard error. Safe from any thread.
 *
 * It never makes its caller wait. Lines that nobody reads in time are dropped, and counted. */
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

/* Starts writing from that level up; false when there is no such level. */
bool journal_start(const char *level);

/* Waits until all lines are written, for a second at most. */
void journal_flush(void);

bool journal_wants(JournalLevel level);

/* The fields are given as to json_pack(), whose format must be an object's. */
void journal(JournalLevel level, const char *event, const char *format, ...);
