/* The table of plans. */
#pragma once

#include "jobs/annuity/input/draft.h"
#include "jobs/lib/table/unread.h"

enum {
    NO_PLAN = -1
};

/* For a column `plan`, in any table. */
extern const char *const PLAN_ALIASES[];

/* What only the readers need to know of a plan. */
typedef struct PlanEntry {
    size_t row;
    bool has_withdrawal_rate;
    int first_banded_age; /* below which `withdrawal_rates` leaves it that rate; 0 if it has no bands */
} PlanEntry;

typedef struct Catalogue {
    GArray *plans;            /* of Plan */
    GArray *entries;          /* of PlanEntry */
    GPtrArray *names;         /* with a final NULL */
    GHashTable *places;       /* from a name to its place, plus 1 */
    GHashTable *by_key;       /* the same from its table_name_key(); 0 if two plans have that */
    double *withdrawal_rates; /* [plan][AGES]; the job's own, once plan_rates_read() has added them */
    bool has_names;
    bool has_death_benefit; /* in some plan */
} Catalogue;

/* Adds "plans" and "plan_names" to the job. NULL with faults. */
Catalogue *catalogue_read(Draft *draft);

/* Refuses a table that lacks its column of plans, if an unread one holds their names. */
Absence catalogue_check_absence(const Catalogue *catalogue, Table *table, size_t column);

/* A CellTest for our riders' names, and the trade's other initials, such as GLWB and GMDB. */
bool could_be_rider(const char *cell, const void *context);

/* Of a field that is a number. */
RateLimits plan_field_limits(const char *field);

/* Sets *plan to the one that the cell names, unless it is blank. */
bool catalogue_lookup(const Catalogue *catalogue, Table *table, size_t column, int *plan);

const Plan *catalogue_plan(const Catalogue *catalogue, int plan);
const PlanEntry *catalogue_entry(const Catalogue *catalogue, int plan);
const char *catalogue_name(const Catalogue *catalogue, int plan);

/* The rate that is locked in by a first withdrawal at that age. */
double catalogue_withdrawal_rate(const Catalogue *catalogue, int plan, int age);

void catalogue_free(Catalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_free)
