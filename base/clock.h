#pragma once

#include <stdint.h>
#include <time.h>

/* Seconds on a clock that never steps back, for durations and deadlines. */
double clock_seconds(void);

/* That many seconds from now, on CLOCK_MONOTONIC, for pthread_cond_clockwait(). */
struct timespec clock_deadline(double seconds);

/* Milliseconds since 1970, for timestamps. */
int64_t clock_unix_ms(void);

typedef struct Timestamp {
    char text[sizeof "2000-01-01T00:00:00.000Z"];
} Timestamp;

/* The time as RFC 3339, in UTC. */
Timestamp clock_format(int64_t unix_ms);
