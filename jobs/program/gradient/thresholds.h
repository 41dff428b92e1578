/* What thresholds.c and steps.c share. A pmean's thresholds are numbered from its own first. */
#pragma once

#include "jobs/program/gradient/sides.h"
#include "jobs/program/sections/section.h"

/* Whether the threshold is an `above`. */
bool is_step(const SectionRun *run, guint own);

/* Runs the pmean with a setting for each threshold. */
MUST_CHECK bool compute_mean_at(SectionRun *run, const double *settings, Mean *mean);

/* Given the sharp mean and each threshold's sides, chooses the steps' widths and gives the mean their
 * gradient. */
MUST_CHECK bool smooth_steps(SectionRun *run, const Sides *sides, double *widths, Mean *mean);
