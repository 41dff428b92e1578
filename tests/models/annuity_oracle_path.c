#include "tests/models/annuity_oracle_path.h"

#include <math.h>

typedef struct Path {
    const OracleCohort *c;
    double A, B, G, H, L;
    double mix[ORACLE_FUNDS];
    double u, g, dt;
    int s, n, y, x;
    bool withdrawing;
    double Fr, Fb, shortfall;
} Path;

static double guarantee(const Path *p)
{
    return p->c->gmwb ? p->G : p->c->none ? p->H : p->B;
}

static double grow(Path *p, const double *growth)
{
    double R = 0;

    for (int i = 0; i < p->c->funds; i++)
        R += p->mix[i] * growth[i];
    for (int i = 0; !p->c->rebalance && i < p->c->funds; i++)
        p->mix[i] *= growth[i] / R;
    return R;
}

static void pay_empty_account(Path *p)
{
    p->u = 1;
    if (p->y < p->s) {
        p->s = p->y;
        p->g = p->c->g_by_year[p->y];
    }
}

static void withdraw(Path *p)
{
    const OracleCohort *c = p->c;
    const double share = p->x >= c->income_age ? MIN(p->u, 1) : 0;
    double w = share * p->g * p->B / c->m;

    if (c->gmwb)
        w = MIN(w, p->G);
    p->shortfall = MAX(w - p->A, 0);
    p->A = MAX(p->A - w, 0);
    p->G = MAX(p->G - w, 0);
    p->H = MAX(p->H - w, 0);

    const double e = MIN((p->u - share) * p->g * p->B / c->m, p->A);
    if (e > 0) {
        const double kept = 1 - e / p->A;
        p->A *= kept;
        p->B *= kept;
        p->G *= kept;
        p->H *= kept;
    }
}

static void beginning(Path *p, double R)
{
    const double a = p->c->on_account ? p->c->rider_fee : 0;
    const double total = p->c->base_fee + a;

    p->A *= R;

    const double charge = p->A * (1 - exp(-total * p->dt));
    p->A -= charge;
    p->Fr = total > 0 ? charge * a / total : 0;
    p->Fb = charge - p->Fr;
    p->shortfall = 0;
    if (p->withdrawing)
        withdraw(p);
}

static void middle(Path *p)
{
    const OracleCohort *c = p->c;
    const bool anniversary = p->n % c->m == 0;
    const double before = p->B;

    if (!c->on_account) {
        p->Fr = MIN(c->rider_fee * guarantee(p) * p->dt, p->A);
        p->A -= p->Fr;
    }
    if (p->x >= c->stop_age)
        return;

    if (anniversary && !p->withdrawing && p->y < c->rollup_years)
        p->B += c->rollup_rate * (c->simple ? c->premium : p->B);
    if (anniversary && !p->withdrawing && p->y + 1 == c->credit_year)
        p->B = MAX(p->B, c->credit_multiple * c->premium);
    for (int month = 12 * (p->n - 1) / c->m + 1; c->ratchet_months && month <= 12 * p->n / c->m; month++) {
        if (month % c->ratchet_months == 0)
            p->B = MAX(p->B, p->A);
    }
    p->G += p->B - before;

    if (anniversary)
        p->H *= 1 + c->death_rollup_rate;
    if (anniversary && c->death_benefit && c->death_ratchet)
        p->H = MAX(p->H, p->A);
}

static void end(Path *p, double flows[ORACLE_FLOWS + 1])
{
    const OracleCohort *c = p->c;
    const double q = 1 - pow(1 - c->q[p->y], p->dt);
    double l = 0;

    flows[0] += p->L * (1 - q) * p->shortfall;
    flows[1] += p->L * q * MAX(p->H - p->A, 0);
    if ((c->gmwb || c->gmab) && p->n == c->m * c->term)
        flows[2] += p->L * (1 - q) * MAX(guarantee(p) - p->A, 0);
    flows[3] += p->L * p->Fr;
    flows[4] += p->L * p->Fb;
    flows[ORACLE_FLOWS] += p->L;

    if (p->A > 0) {
        const double dynamic = 1 - c->slope * (guarantee(p) / p->A - c->trigger);
        l = (1 - pow(1 - c->lapse[p->y], p->dt)) * (p->withdrawing ? c->withdrawal_factor : 1) *
            MIN(c->cap, MAX(c->floor, dynamic));
    }
    p->L *= (1 - q) * (1 - MIN(l, 1));
}

void annuity_oracle_project(const OracleCohort *c, const double *growth, const double *last_growth,
                            double (*steps)[ORACLE_FLOWS + 1])
{
    Path p = {.c = c, .B = c->B, .G = c->G, .H = c->H, .L = c->L, .u = c->u, .g = c->g, .s = c->s};

    for (int i = 0; i < c->funds; i++)
        p.A += c->held[i];
    for (int i = 0; i < c->funds; i++)
        p.mix[i] = p.A > 0 ? c->held[i] / p.A : i == 0;

    for (int k = 1; k <= c->N; k++) {
        p.n = c->d + k;
        p.y = (p.n - 1) / c->m;
        p.x = c->issue_age + p.y;
        p.dt = k == c->N ? c->last_months / 12.0 : 1.0 / c->m;
        if (p.A == 0 && !c->gmab && !c->none && p.x >= c->income_age)
            pay_empty_account(&p);
        p.withdrawing = p.y >= p.s;
        beginning(&p, grow(&p, k == c->N ? last_growth : growth + (k - 1) * c->funds));
        middle(&p);
        end(&p, steps[k - 1]);
    }
}
