/* A sweep as it is sent (schema/sweep.json), and the jobs that it stands for. */
#pragma once

#include "jobs/prepare.h"

/* Whether a document is a sweep, and not one job. */
bool is_sweep(const json_t *document);

/* Gets each job in turn, with its point: the values that set it apart, as its row of the table shows them. */
typedef bool (*SweepVisitor)(const Prepared *prepared, const json_t *point, void *context, Error *err);

/* Prepares every job of the sweep, and stops at the first that is refused. The faults then point into the
 * sweep, and say which job it was. */
MUST_CHECK bool sweep_prepare_each(const json_t *sweep, uint64_t max_jobs, Files *files, SweepVisitor visit,
                                   void *context, Error *err);
