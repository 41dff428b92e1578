#include "jobs/annuity/shifts.h"

#include <math.h>

Shift shift_reversed(Shift shift)
{
    shift.funds = -shift.funds;
    for (int fund = 0; fund < MAX_FUNDS; fund++)
        shift.by_fund[fund] = -shift.by_fund[fund];
    shift.rate = -shift.rate;
    shift.key.size = -shift.key.size;
    shift.volatility = -shift.volatility;
    shift.mortality = -shift.mortality;
    shift.lapse = -shift.lapse;
    return shift;
}

bool shift_moves_rates(const Shift *shift)
{
    return shift->rate != 0 || shift->key.size != 0;
}

bool shift_moves_market(const Shift *shift)
{
    return shift_moves_rates(shift) || shift->volatility != 0;
}

bool shift_moves_economy(const Shift *shift)
{
    bool moves = shift_moves_market(shift) || shift->funds != 0;

    for (int fund = 0; fund < MAX_FUNDS; fund++)
        moves |= shift->by_fund[fund] != 0;
    return moves;
}

bool shifts_share_paths(const Shift *a, const Shift *b)
{
    bool share = a->funds == b->funds && a->rate == b->rate && a->volatility == b->volatility &&
                 a->key.size == 0 && b->key.size == 0;

    for (int fund = 0; fund < MAX_FUNDS; fund++)
        share &= a->by_fund[fund] == b->by_fund[fund];
    return share;
}

void shift_fund_scales(const Model *model, const Shift *shift, double *scales)
{
    for (int held = 0; held < model->held_count; held++) {
        double change = model->map ? 0 : shift->by_fund[held];

        for (int fund = 0; model->map && fund < model->fund_count; fund++)
            change += model->map[held].weights[fund] * shift->by_fund[fund];
        scales[held] = (1 + shift->funds) * MAX(1 + change, 0);
    }
}

void shift_lapse_rates(const Model *model, const Shift *shift, double *lapse_rates)
{
    const double *yearly = ARRAYS_GET(model->job, "yearly_lapse_rates", double);

    for (int i = 0; i < model->plan_count * AGES; i++)
        lapse_rates[i] = step_rate(MIN(yearly[i] * (1 + shift->lapse), 1), model->steps_per_year);
}

static double key_rate_at(KeyRate key, double time)
{
    const double neighbour = time < key.time ? key.before : key.after;

    return isnan(neighbour) ? key.size : key.size * MAX((neighbour - time) / (neighbour - key.time), 0);
}

void shift_rates(const Model *model, const Shift *shift, Rates *rates)
{
    *rates = *ARRAYS_GET(model->job, "rates", Rates);
    for (int month = 0; month < CURVE_MONTHS; month++) {
        const double time = month / 12.0;

        rates->curve[month] +=
            time * (shift->rate + (shift->key.size != 0 ? key_rate_at(shift->key, time) : 0));
    }
}
