/* Preferences: c^(1-γ) / (1-γ), or ln c, less disutility × n^(1 + 1/frisch) / (1 + 1/frisch).
 *
 * LABOR says whether households choose their hours. Otherwise each works one. */

INLINE real marginal_utility(real c, double risk_aversion)
{
    if (risk_aversion == 1)
        return 1 / c;
    if (risk_aversion == 2)
        return 1 / (c * c);
    if (risk_aversion == 3)
        return 1 / (c * c * c);
    return real_pow(c, -risk_aversion);
}

INLINE real consumption_for(real marginal, double risk_aversion)
{
    if (risk_aversion == 1)
        return 1 / marginal;
    if (risk_aversion == 2)
        return 1 / sqrt(marginal);
    return real_pow(marginal, -1 / risk_aversion);
}

INLINE real utility(real c, double risk_aversion)
{
    if (risk_aversion == 1)
        return log_of_normal(c);
    return c * marginal_utility(c, risk_aversion) * (1 / (1 - risk_aversion));
}

/* For x of at least 0. The usual Frisch elasticities, 1/2 and 1, need no logarithm. */
INLINE real frisch_power(real x, double exponent)
{
    if (exponent == 0.5)
        return sqrt(x);
    if (exponent == 1)
        return x;
    if (exponent == 2)
        return x * x;
    return real_pow(greater(x, DBL_MIN), exponent);
}

INLINE real disutility(Shape shape, real hours)
{
    const double inverse = 1 / shape.frisch;

    return LABOR ? shape.disutility / (1 + inverse) * hours * frisch_power(greater(hours, 0), inverse) : 0;
}

/* Those of a household that chooses its hours, at this marginal utility. */
INLINE real earnings_for(Shape shape, double pay, real marginal)
{
    return pay * frisch_power(marginal * (pay / shape.disutility), shape.frisch);
}

INLINE real hours_of(Budget budget, real cash, double level, real consumption, real saved)
{
    return LABOR ? budget_hours(budget, cash, level, consumption, saved) : 1;
}

/* The least consumption that counts in a row's utility. A row with nothing to live on at the limit has a
 * utility that falls without bound there, and that nobody reaches. But the histogram leaks a trace of mass to
 * points whose gaps are wide beside their wealth, so those count as the first point whose gaps are not. */
INLINE double utility_floor(Shape shape, Table consumption)
{
    return is_destitute(consumption[0], consumption[shape.first_resolved]) ? consumption[shape.first_resolved]
                                                                           : 0;
}
