/* The trace whose sheet is being written. */
#pragma once

#include "jobs/annuity/audit/basis_sheets.h"

typedef struct Subject {
    const Audit *audit;
    const Model *model;
    const Trace *trace;
    const Policy *policy;
    const BasisSheets *basis;
    const Sheet *scenario;
    Sheet *sheet;
} Subject;

static inline int last_step_months(const Subject *subject)
{
    return subject->policy->short_months ? subject->policy->short_months
                                         : 12 / subject->model->steps_per_year;
}
