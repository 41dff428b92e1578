/* The plans, with their withdrawal and lapse rates. */
#pragma once

#include "jobs/annuity/input/draft.h"

enum {
    NO_PLAN = -1
};

struct Catalogue {
    GArray *plans;            /* of Plan */
    GPtrArray *names;         /* with a final NULL */
    GHashTable *places;       /* from a name to its place, plus 1 */
    GArray *rows;             /* of size_t: where each stands in its table */
    double *withdrawal_rates; /* [plan][AGES]; the job's own */
};

/* Adds "plans", "plan_names", "lapse_rates" and "yearly_lapse_rates" to the job. NULL with faults. */
Catalogue *catalogue_read(Draft *draft);

/* Sets *plan to the one that the cell names, unless it is blank. */
bool catalogue_lookup(const Catalogue *catalogue, Table *table, size_t column, int *plan);

const Plan *catalogue_plan(const Catalogue *catalogue, int plan);
const char *catalogue_name(const Catalogue *catalogue, int plan);

/* The rate that is locked in by a first withdrawal at that age. */
double catalogue_withdrawal_rate(const Catalogue *catalogue, int plan, int age);

void catalogue_free(Catalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_free)
