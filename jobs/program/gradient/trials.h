/* What jumps.c and blame.c share: trials along one direction of the leaves. */
#pragma once

#include "jobs/program/run/machine.h"

typedef struct Line {
    const Setup *setup;
    const Gradient *first; /* the run that is being checked */
    const double *steps;   /* how far each leaf moves for a distance of 1 */
    Error *err;            /* for a stop, or a failure of the device */
    Error refusal;         /* why the program failed in the last trial that did */
} Line;

/* The output at a distance along the line, and its slope there. */
typedef struct Point {
    bool exists;
    double distance;
    double value;
    double slope;
    double slope_error;
} Point;

/* The trial's `shifts` and `gaps` may be set. */
Point point_at(Line *line, double distance, Trial trial);

/* How far a move of `reach` takes each threshold's gap; 0 for one that cannot be shifted. The caller frees
 * them. */
double *find_shifts(Line *line, double reach);

/* Of the thresholds that those shifts either way may have crossed, the one that changes the output most, if
 * by at least `least`. Otherwise those that cannot be told apart. The caller frees the list, which is not
 * empty. */
GPtrArray *blame_thresholds(Line *line, const double *shifts, double least);

/* How much those shifts either way change the output, at the thresholds that have no density of paths. */
double effect_of_lone_jumps(Line *line, const double *shifts);

/* Those that no shift can test, such as `==`; with none, all. */
GPtrArray *untestable_thresholds(const Code *code, const double *shifts);
