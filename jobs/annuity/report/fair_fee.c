/* Solves by Chandrupatla's method (1997): inverse quadratic interpolation where the last three points make it
 * safe, and bisection elsewhere. It keeps a bracket, which matters because net jumps a little wherever a
 * scenario's account runs dry a step sooner. */
#include "jobs/annuity/report/fair_fee.h"

#include <glib.h>
#include <math.h>

static const double FIRST_FEE = 0.0025;
static const double LAST_FEE = 0.32;
static const double TOLERANCE = 1e-9;
static const double SLOPE_STEP = 1e-4;

/* Tries the fee that lies this far from the latest point towards the one across, unless the search is over.
 */
static void narrow(FeeSearch *search, double share)
{
    const double width = search->across.fee - search->latest.fee;
    const double margin = TOLERANCE / 2 / fabs(width);

    if (fabs(width) > TOLERANCE && search->latest.net != 0) {
        search->stage = FEE_SOLVING;
        search->trial = search->latest.fee + CLAMP(share, margin, 1 - margin) * width;
        return;
    }
    if (fabs(search->across.net) < fabs(search->latest.net))
        search->latest = search->across;
    search->stage = FEE_SLOPING;
    search->fee = search->latest.fee;
    search->trial = search->fee + SLOPE_STEP;
}

static void bracket(FeeSearch *search, FeePoint point)
{
    search->across = search->latest;
    search->latest = point;
    if (point.net <= 0 && point.fee == 0) {
        search->stage = FEE_FOUND;
        search->fee_stderr = isnan(point.net_stderr) ? NAN : 0;
    } else if (point.net <= 0) {
        narrow(search, point.net / (point.net - search->across.net));
    } else if (point.fee < LAST_FEE) {
        search->trial = MAX(2 * point.fee, FIRST_FEE);
    } else {
        search->stage = FEE_NONE;
    }
}

static void solve(FeeSearch *search, FeePoint a)
{
    const bool crossed = (a.net > 0) != (search->latest.net > 0);
    const FeePoint b = crossed ? search->latest : search->across;
    const FeePoint dropped = crossed ? search->across : search->latest;
    const double position = (a.fee - b.fee) / (dropped.fee - b.fee);
    const double height = (a.net - b.net) / (dropped.net - b.net);
    double share = 0.5;

    if (height * height < position && (1 - height) * (1 - height) < 1 - position) {
        const double weight_b = a.net / (b.net - a.net) * dropped.net / (b.net - dropped.net);
        const double weight_dropped = a.net / (dropped.net - a.net) * b.net / (dropped.net - b.net);

        share = weight_b + weight_dropped * (dropped.fee - a.fee) / (b.fee - a.fee);
    }
    search->latest = a;
    search->across = b;
    narrow(search, share);
}

void fee_search_record(FeeSearch *search, double net, double net_stderr)
{
    const FeePoint point = {search->trial, net, net_stderr};

    if (search->stage == FEE_BRACKETING) {
        bracket(search, point);
    } else if (search->stage == FEE_SOLVING) {
        solve(search, point);
    } else {
        const double slope = (net - search->latest.net) / SLOPE_STEP;

        search->fee_stderr = slope != 0 ? search->latest.net_stderr / fabs(slope) : NAN;
        search->stage = FEE_FOUND;
    }
}
