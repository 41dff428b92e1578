/* The backward half of the fake news method. An input's news at date s is how much more each cell saves, for
 * each unit of a change in that input that lies s periods ahead. */
#pragma once

#include "jobs/economy/distribution/population.h"

enum {
    MAX_NUDGES = 5
};

/* An input: prices that differ a little from the population's own, and the size of that change. */
typedef struct Nudge {
    Prices prices;
    double size;
} Nudge;

/* What is kept of a span of dates: see sketcher.h. Both buffers are right factors. */
typedef struct NewsSpan {
    unsigned tables; /* [date][input] */
    unsigned members;
    Buffer *kept;    /* [cell][member], times the cell's mass */
    Buffer *weights; /* [member][table] */
} NewsSpan;

typedef struct News {
    Device *device;
    unsigned dates;
    unsigned inputs;
    Policy *usual;  /* its first date is what households do without news */
    double *direct; /* [outcome][date][input]: the change in a mean, with the mass as usual */
    unsigned span_count;
    NewsSpan *spans;
} News;

News *news_new(const Population *population, unsigned dates, const Nudge *nudges, unsigned inputs,
               Error *err);
void news_free(News *news);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(News, news_free)
