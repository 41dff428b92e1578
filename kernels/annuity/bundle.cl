/* What the lanes are.
 *
 * Usually they are scenarios of one policy. When there are too few scenarios to fill them, the host defines
 * ACROSS_POLICIES as 1, and they are a bundle of policies in one scenario: neighbours in the sort that differ
 * only in their amounts. Either way, all lanes share every test on age, year and plan. */

typedef struct Bundle {
    global const Policy *first;
    int size; /* lanes past this repeat the last policy */
} Bundle;

/* The bundle that starts at a policy, with `left` policies in all from there on. */
INLINE Bundle bundle_at(global const Policy *first, int left)
{
    Bundle bundle = {first, 1};

    while (ACROSS_POLICIES && bundle.size < min(left, LANES) && policies_alike(*first, first[bundle.size]))
        bundle.size++;
    return bundle;
}

typedef struct Amounts {
    doubles count; /* 0 in a lane that only repeats a policy */
    doubles premium;
    doubles benefit_base;
    doubles balance;
    doubles death_base;
} Amounts;

INLINE Amounts bundle_amounts(Bundle bundle)
{
    double count[LANES], premium[LANES], benefit_base[LANES], balance[LANES], death_base[LANES];

#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        global const Policy *policy = &bundle.first[min(lane, bundle.size - 1)];

        count[lane] = ACROSS_POLICIES && lane >= bundle.size ? 0 : policy->count;
        premium[lane] = policy->premium;
        benefit_base[lane] = policy->benefit_base;
        balance[lane] = policy->balance;
        death_base[lane] = policy->death_base;
    }

    const Amounts amounts = {load_lanes(count), load_lanes(premium), load_lanes(benefit_base),
                             load_lanes(balance), load_lanes(death_base)};
    return amounts;
}

/* What each lane holds of a fund, before any shift. `holdings` is [place][fund]. */
INLINE doubles bundle_holding(Bundle bundle, const Work *work, global const double *holdings, int fund)
{
    double held[LANES];

#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        held[lane] = holdings[(size_t)bundle.first[min(lane, bundle.size - 1)].place * work->funds + fund];
    return load_lanes(held);
}

INLINE real load_market(global const real1 *address)
{
    return ACROSS_POLICIES ? (real)*address : load_lanes(address);
}

/* Adds to the sums of the work-item's scenarios. A bundle's policies are first summed in `real`. */
INLINE void add_by_scenario(global double *sums, doubles amount)
{
#if ACROSS_POLICIES
    *sums += lanes_sum(to_real(amount));
#else
    store_lanes(load_lanes(sums) + amount, sums);
#endif
}

/* Stores a value for each of the bundle's policies, `stride` apart, in each of the work-item's scenarios. */
INLINE void store_by_policy(Bundle bundle, doubles value, global double *out, size_t stride)
{
#if ACROSS_POLICIES
    double values[LANES];

    store_lanes(value, values);
    for (int lane = 0; lane < bundle.size; lane++)
        out[lane * stride] = values[lane];
#else
    store_lanes(value, out);
#endif
}
