/* The search for one plan's fair fee. Each trial is a pass over the portfolio, so the search is a state that
 * is told each result in turn. All plans share the passes. */
#pragma once

#include <stdbool.h>

typedef enum FeeStage {
    FEE_BRACKETING, /* a zeroed search starts here, by trying no fee at all */
    FEE_SOLVING,
    FEE_SLOPING,
    FEE_FOUND,
    FEE_NONE
} FeeStage;

typedef struct FeePoint {
    double fee;
    double net;
    double net_stderr;
} FeePoint;

typedef struct FeeSearch {
    FeeStage stage;
    double trial;    /* the fee to try next */
    FeePoint latest; /* with `across`, brackets the root */
    FeePoint across;
    double fee;
    double fee_stderr; /* NAN when it cannot be known */
} FeeSearch;

static inline bool fee_search_ended(const FeeSearch *search)
{
    return search->stage == FEE_FOUND || search->stage == FEE_NONE;
}

/* Takes the plan's pv_net at search->trial. */
void fee_search_record(FeeSearch *search, double net, double net_stderr);
