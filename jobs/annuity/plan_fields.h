/* A plan's fields other than its rider, by name, for reading the table of plans and for showing a plan in the
 * audit workbook. */
#pragma once

#include <stddef.h>

#include "kernels/annuity/records.h"

typedef enum FieldType {
    FIELD_NUMBER, /* a double; the rest are ints */
    FIELD_WHOLE,
    FIELD_FLAG,
    FIELD_CHOICE,
} FieldType;

typedef struct PlanField {
    const char *name;
    size_t offset;
    FieldType type;
    double max;      /* the least is always 0 */
    double max_bare; /* the most that needs no % sign, if that is less */
    const char *const *choices;
    const char *hint; /* as a TableColumn's */
} PlanField;

enum {
    PLAN_FIELD_COUNT = 25
};

extern const PlanField PLAN_FIELDS[PLAN_FIELD_COUNT];
extern const Plan DEFAULT_PLAN; /* but for what its rider decides */
