/* The job while `prepare` writes it, and the readers that each add a part. */
#pragma once

#include "jobs/annuity/model.h"
#include "jobs/table/table.h"

typedef struct Draft {
    Spec *spec;
    Arrays *job;
    Settings *settings;
    Error *err;
    int steps_per_year;
} Draft;

/* Each adds its arrays to the job, or returns false with faults. */

/* "funds", "fund_names", "fee_factors" and "factor". */
MUST_CHECK bool funds_read(Draft *draft);

/* "forward_rates", for every period of `years`. */
MUST_CHECK bool interest_read(Draft *draft);

/* "policies", "holdings", "ids", "cohorts" and what was excluded. Needs the funds. */
typedef struct Catalogue Catalogue;
typedef struct CohortBook CohortBook;
MUST_CHECK bool policies_read(Draft *draft, Catalogue *catalogue, CohortBook *book);

/* "mortality" and "death_rates". Needs the policies. */
MUST_CHECK bool mortality_read(Draft *draft);

/* Checks the choice of scenarios, and fills in what is known of them before any table is read. */
MUST_CHECK bool scenarios_choose(Draft *draft);

/* "scenario_file", if there is one, and the count. Needs the policies. */
MUST_CHECK bool scenarios_read(Draft *draft);

/* "bumps" and "greek_names". Needs the funds. */
MUST_CHECK bool greeks_read(Draft *draft);

/* "traces". Needs all the rest, with the policies in their final order. */
MUST_CHECK bool audit_read(Draft *draft);

/* A rate of the spec or of a scenario file, continuously compounded. */
double draft_continuous(const Draft *draft, double rate);

bool draft_has(const Draft *draft, const char *name);

/* Opens the table at /params/NAME. */
Table *draft_open(Draft *draft, const char *name, const TableLayout *layout);

/* table_integer() for the ints of a record. */
bool read_int(Table *table, size_t column, int min, int max, int *value);

/* Takes the GArray, and makes its elements an array of the job. */
void *draft_take(Draft *draft, const char *name, GArray *array);
