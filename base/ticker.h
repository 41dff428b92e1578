/* A thread that does a chore again and again. */
#pragma once

typedef struct Ticker Ticker;

/* Gives the seconds until it should be done next. */
typedef double (*Chore)(void *context);

/* Does the chore for the first time at once. */
Ticker *ticker_new(Chore chore, void *context);

/* Waits for a chore that is under way. Accepts NULL. */
void ticker_free(Ticker *ticker);
