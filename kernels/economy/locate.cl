/* The grid point at or below an agent's wealth. The grid is a power curve, so floats can tell it without a
 * lookup, for all but the few agents so near a point that the grid itself must be asked. */

typedef struct Curve {
    Table grid;
    uint last_cell;
    double share; /* of the whole range, in a unit of wealth */
    float root;   /* one over the curvature */
} Curve;

/* More than the relative error of a place worked out below. */
#define LOCATE_MARGIN 4e-6F

INLINE floats rough_log2(floats x)
{
    const ints exponent = (WIDE(as_int)(x) - as_int(M_SQRT1_2_F)) >> 23;
    const floats fraction = WIDE(as_float)(WIDE(as_int)(x) - (exponent << 23));
    const floats s = (fraction - 1) / (fraction + 1);
    const floats z = s * s;

    return to_floats(exponent) +
           s * ((0.43425594F * z + 0.57658454F) * (z * z) + (0.96180076F * z + 2.88539008F));
}

INLINE floats rough_exp2(floats x)
{
    const floats rounded = x + 0x1.8p23F;
    const floats r = x - (rounded - 0x1.8p23F);
    const floats z = r * r;
    const floats small = ((0.00132765F * r + 0.00967554F) * z + (0.05550713F * r + 0.24022120F)) * z +
                         (0.69314697F * r + 1.00000007F);

    return WIDE(as_float)(WIDE(as_int)(small) + (WIDE(as_int)(rounded) << 23));
}

/* In stages, each short enough for a CPU to overlap its turns. */
INLINE void locate_block(Curve curve, global const Wealth *wealth, uint *points)
{
    const float cells = curve.last_cell + 1;
    float logs[AGENT_BLOCK];
    int doubts[AGENT_BLOCK];

    for (uint i = 0; i < AGENT_BLOCK; i += LANES)
        store_lanes(rough_log2(to_floats(to_doubles(load_lanes(wealth + i)) * curve.share + 0x1p-120)),
                    logs + i);
    for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
        const floats along = rough_exp2(load_lanes(logs + i) * curve.root);
        const ints least = min(to_ints(along * (cells * (1 - LOCATE_MARGIN))), (int)curve.last_cell);

        store_lanes(to_uints(least), points + i);
        store_lanes(least - to_ints(along * (cells * (1 + LOCATE_MARGIN))), doubts + i);
    }
    for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
        if (!any_lane(to_mask(load_lanes(doubts + i) < 0)))
            continue;
#pragma clang loop vectorize(disable)
        for (uint k = i; k < i + LANES; k++)
            points[k] +=
                points[k] < curve.last_cell && curve.grid[points[k] + 1] - curve.grid[0] <= wealth[k];
    }
}
