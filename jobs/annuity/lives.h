/* The death rates of each policyholder: the table's, improved, times the multiplier. */
#pragma once

#include "jobs/annuity/model.h"

enum {
    GRID_COLUMNS = 256,
    NOT_SELECT = -1
};

/* Yearly rates, by sex and age. */
typedef struct Mortality {
    double rate[SEXES][AGES];
    double improvement[SEXES][AGES]; /* 0 under a scale by calendar year */
} Mortality;

/* Select rates by issue age and policy year from 0, or a scale by age and calendar year. */
typedef struct RateGrid {
    int first_column;
    int columns;
    double rate[AGES][GRID_COLUMNS]; /* NAN where there is none */
} RateGrid;

/* All that a policy's death rates depend on. The job's "holders" has one for each of its "lives". */
typedef struct Holder {
    int female;
    int age;       /* at the valuation */
    int issue_age; /* or NOT_SELECT, once select rates no longer apply */
} Holder;

/* By sex: the job's arrays of one RateGrid, which it has only if the tables do. */
extern const char *const SELECT_ARRAYS[SEXES];
extern const char *const SCALE_ARRAYS[SEXES];

/* That array's grid, or NULL. */
const RateGrid *grid_named(const Arrays *job, const char *name);

/* NAN if there is none, as with no grid. */
double select_rate(const RateGrid *select, Holder holder, int age);

/* Fills a Life for each of the job's holders, with yearly rates times `factor`, up to 1. */
void lives_tabulate(const Arrays *job, double factor, Life *lives);
