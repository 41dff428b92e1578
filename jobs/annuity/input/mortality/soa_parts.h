/* The tables in a download, as either format gives them, and the rates that a job takes from them. */
#pragma once

#include "jobs/annuity/input/mortality/age_rates.h"
#include "jobs/spec.h"

/* What a download says that it is of. */
typedef enum DownloadSex {
    OF_MALES,
    OF_FEMALES,
    OF_EITHER
} DownloadSex;

typedef struct DownloadRequest {
    RateKind kind;
    double max_rate;
    AgeRates *rates; /* all NAN; those that the table has are filled in */
    DownloadSex sex; /* these two are set */
    size_t rate_count;
} DownloadRequest;

/* A cell that is not blank. What is no number is NAN. */
typedef struct PartCell {
    double age;
    double column; /* a policy year or a calendar year, in a part with two axes */
    double rate;
    size_t place;
} PartCell;

typedef struct Part {
    char *description;
    int axes;
    bool has_other_axis; /* than age, and then duration or year */
    bool is_scaled;
    GArray *cells;
} Part;

/* Of Part. It clears them when it is freed. */
GArray *parts_new(void);
void parts_add(GArray *parts);
void part_add_axis(Part *part, const char *id);

/* Where faults go. `place` is "row" or "line". */
typedef struct PartFaults {
    const char *pointer;
    const char *place;
    Error *err;
} PartFaults;

/* Returns false. */
bool refuse_place(PartFaults faults, size_t place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes the part that is wanted, from 1. With 0 there must be only one, or select rates and their ultimate
 * ones. */
MUST_CHECK bool parts_take(const GArray *parts, int wanted, DownloadRequest *request, PartFaults faults);
