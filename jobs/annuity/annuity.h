/* The kind `annuity`: variable annuity guarantees, valued by simulation. docs/reference/annuity-audit.md
 * has the model.
 *
 * An include points only down this list.
 *
 *   annuity.c, rounds.c   the four steps, and the order of a job's passes
 *   input/                `prepare`, on a host: policies, mortality, scenarios, plans and funds
 *   audit/                the last `advance`, on a host: traces, and the workbook that recomputes them
 *   report/               `fold` and `advance`, on a host: sums, the fair fee, the summary and the series
 *   device/               `run`, on a device's worker: how a pass is cut, and its launches
 *   scenarios/            the market's paths, on the device
 *   shifts.h, lives.h     what a stress or a Greek changes, and each holder's death rates
 *   riders.h, model.h     each rider's traits, and what a job is
 *
 * A plan is an insurance product. A cohort is the share of a policy's holders who start withdrawing at one
 * age. A pass takes the portfolio through every scenario. A shard is a range of policies by a block of
 * scenarios. */
#pragma once

#include "jobs/kind.h"

extern const Kind annuity_kind;
