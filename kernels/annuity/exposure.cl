/* Sums over cohorts and over steps of one policy year, weighted by in-force. The rates that they share are
 * applied once, to these, by find_flows(). With no ledger only two sums are wanted, which saves registers.
 *
 * With SHARED_PATHS they are not sums, but the record of one contract's step that legs.cl reads. */
enum {
#if LEDGER
    EXPOSED_ACCOUNT,
    EXPOSED_GUARANTEE_FEE,
    EXPOSED_SHORTFALL,
    EXPOSED_AT_DEATH,
#elif SHARED_PATHS
    EXPOSED_FEES,
    EXPOSED_SHORTFALL,
    EXPOSED_AT_DEATH,
    EXPOSED_TO_LAPSE, /* the factor on the lapse rate */
#else
    EXPOSED_CLAIMS,
    EXPOSED_FEES,
#endif
    EXPOSURES
};

typedef struct Exposure {
    real of[EXPOSURES];
} Exposure;

#if LEDGER
INLINE void expose_fees(Exposure *exposure, const Terms *terms, real charged, real guarantee_fee, real weight)
{
    exposure->of[EXPOSED_ACCOUNT] += weight * charged;
    exposure->of[EXPOSED_GUARANTEE_FEE] += weight * guarantee_fee;
}

INLINE void expose_shortfall(Exposure *exposure, const Terms *terms, real shortfall, real weight)
{
    exposure->of[EXPOSED_SHORTFALL] += weight * shortfall;
}

INLINE void expose_death(Exposure *exposure, const Terms *terms, real at_death, real weight)
{
    if (terms->has_death_base)
        exposure->of[EXPOSED_AT_DEATH] += weight * at_death;
}

/* All but the claims at maturity. */
INLINE void find_flows(const Exposure *exposure, const Terms *terms, real flows[FLOWS])
{
    const real account = exposure->of[EXPOSED_ACCOUNT];

    flows[WITHDRAWAL_CLAIMS] = (1 - terms->death_rate) * exposure->of[EXPOSED_SHORTFALL];
    flows[DEATH_CLAIMS] = terms->death_rate * exposure->of[EXPOSED_AT_DEATH];
    flows[RIDER_FEES] = terms->rider_on_account * account + exposure->of[EXPOSED_GUARANTEE_FEE];
    flows[BASE_FEES] = terms->seldom->base_on_account * account;
}
#elif SHARED_PATHS
INLINE void expose_fees(Exposure *exposure, const Terms *terms, real charged, real guarantee_fee, real weight)
{
    exposure->of[EXPOSED_FEES] = terms->rider_on_account * charged + guarantee_fee;
}

INLINE void expose_shortfall(Exposure *exposure, const Terms *terms, real shortfall, real weight)
{
    exposure->of[EXPOSED_SHORTFALL] = shortfall;
}

INLINE void expose_death(Exposure *exposure, const Terms *terms, real at_death, real weight)
{
    if (terms->has_death_base)
        exposure->of[EXPOSED_AT_DEATH] = at_death;
}

/* The legs have booked them. */
INLINE void find_flows(const Exposure *exposure, const Terms *terms, real flows[FLOWS])
{
}
#else
INLINE void expose_fees(Exposure *exposure, const Terms *terms, real charged, real guarantee_fee, real weight)
{
    exposure->of[EXPOSED_FEES] += weight * (terms->rider_on_account * charged + guarantee_fee);
}

INLINE void expose_shortfall(Exposure *exposure, const Terms *terms, real shortfall, real weight)
{
    exposure->of[EXPOSED_CLAIMS] += weight * ((1 - terms->death_rate) * shortfall);
}

INLINE void expose_death(Exposure *exposure, const Terms *terms, real at_death, real weight)
{
    if (terms->has_death_base)
        exposure->of[EXPOSED_CLAIMS] += weight * (terms->death_rate * at_death);
}

INLINE void find_flows(const Exposure *exposure, const Terms *terms, real flows[FLOWS])
{
    flows[WITHDRAWAL_CLAIMS] = exposure->of[EXPOSED_CLAIMS];
    flows[RIDER_FEES] = exposure->of[EXPOSED_FEES];
    flows[DEATH_CLAIMS] = flows[BASE_FEES] = 0;
}
#endif

INLINE void expose_to_lapse(Exposure *exposure, real factor)
{
#if SHARED_PATHS
    exposure->of[EXPOSED_TO_LAPSE] = factor;
#endif
}

INLINE void expose(Exposure *exposure, const Terms *terms, const Detail *detail, real weight)
{
    expose_fees(exposure, terms, detail->charged, detail->guarantee_fee, weight);
    expose_death(exposure, terms, detail->at_death, weight);
    expose_to_lapse(exposure, detail->lapse_rate);
    if (terms->guarantee != GUARANTEE_DEATH_BASE)
        expose_shortfall(exposure, terms, detail->shortfall, weight);
}
