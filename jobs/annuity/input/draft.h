/* The job while `prepare` writes it. Each reader in this folder adds its arrays, or returns false with
 * faults. */
#pragma once

#include "jobs/annuity/model.h"
#include "jobs/lib/table/rate.h"

typedef struct Draft {
    Spec *spec;
    Arrays *job;
    Settings *settings;
    Error *err;
    int steps_per_year;
    int max_age;
    Date valuation; /* its year is 0 when none is given */
} Draft;

/* A list of headers for TableColumn's `aliases`. */
#define ALIASES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define FEE_LIMITS ((RateLimits){.max = 1, .max_bare = 0.1})
#define FEE_HINT "fees?|charges?|expenses?|mer|ter"
#define INTEREST_LIMITS ((RateLimits){.min = -0.1, .max = 1, .max_bare = 0.2})

/* A rate of the spec or of a scenario file, continuously compounded. */
double draft_continuous(const Draft *draft, double rate);

bool draft_has(const Draft *draft, const char *name);

/* Opens the table at /params/NAME, under the params' `ignore_columns`. */
Table *draft_open(Draft *draft, const char *name, TableLayout layout);

/* Refuses each key of a `columns` object, which is at the pointer, that is not among the names. */
MUST_CHECK bool draft_check_mapping(Draft *draft, json_t *mapping, const char *pointer,
                                    const char *const *names);

/* Refuses a fund whose name is one of these keys, which mean something else in the table named by `place`. */
MUST_CHECK bool draft_check_fund_names(Draft *draft, const char *const *keys, const char *place);

/* A copy of the cell. Names become headers, so two may not differ only as headers may: `keys` has those so
 * far. */
char *read_fund_name(Table *table, size_t column, GHashTable *keys);

/* A CellTest. */
bool cell_is_number(const char *cell, const void *context);

/* table_integer() for the ints of a record. */
bool read_int(Table *table, size_t column, int min, int max, int *value);

/* Takes the GArray, and makes its elements an array of the job. */
void *draft_take(Draft *draft, const char *name, GArray *array);
