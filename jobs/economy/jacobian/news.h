/* The backward half of the fake news method. An input's news at date s is how much more each cell saves, for
 * each unit of a change in that input that lies s periods ahead.
 *
 * News varies smoothly with the date, so that of a few dates, its skeleton, gives all the rest. Only those
 * are kept: news is traced once to find them, and once more to keep them. */
#pragma once

#include "jobs/economy/distribution/population.h"
#include "jobs/economy/jacobian/skeleton.h"

enum {
    MAX_NUDGES = 5
};

/* An input: prices that differ a little from the population's own, and the size of that change. */
typedef struct Nudge {
    Prices prices;
    double size;
} Nudge;

typedef struct News {
    Device *device;
    unsigned dates;
    unsigned inputs;
    unsigned occupied; /* the points of a row that have mass */
    Policy *usual;     /* its first date is what households do without news */

    Sketch *sketches; /* [date][input] */
    Skeleton skeletons[MAX_NUDGES];
    unsigned width; /* of `kept`, in whole panels */
    Buffer *kept;   /* a right factor: a row for each cell, and a column for each member of each skeleton */
} News;

News *news_new(const Population *population, unsigned dates, const Nudge *nudges, unsigned inputs,
               Error *err);
void news_free(News *news);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(News, news_free)
