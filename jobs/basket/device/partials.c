#include "jobs/basket/device/partials.h"

#include <math.h>

/* An input nearer to 0 than this is bumped as if it were this. */
#define LEAST_BUMP_SCALE 0.1

static Duty duty_of(const Setup *setup, Stage stage)
{
    const Duty full = basket_full_duty(setup);

    if (stage == STAGE_GAMMA || stage == STAGE_BUMP)
        return (Duty){.sweeps = stage == STAGE_GAMMA};
    return stage == STAGE_SIMULATE && basket_has_two_passes(setup) ? (Duty){.keep = full.keep} : full;
}

size_t basket_stage_width(const Setup *setup, Stage stage)
{
    const Duty duty = duty_of(setup, stage);

    /* The spots are the first inputs. */
    if (stage == STAGE_GAMMA)
        return setup->instruments + setup->assets;
    return basket_figure_count(setup, duty.sweeps, duty.tangents);
}

uint basket_moved_input(const Model *model, Stage stage, uint variant)
{
    return stage == STAGE_GAMMA ? variant / 2 : model->bumped[variant / 2];
}

double basket_move_size(const Model *model, Stage stage, uint variant)
{
    const double value = model->inputs[basket_moved_input(model, stage, variant)];

    if (stage == STAGE_GAMMA)
        return model->setup->gamma_size * value;
    return model->setup->bump_size * fmax(fabs(value), LEAST_BUMP_SCALE);
}

static double *inputs_of(const Model *model, Stage stage, uint variant)
{
    double *inputs = g_memdup2(model->inputs, model->setup->inputs * sizeof *inputs);

    if (stage == STAGE_GAMMA || stage == STAGE_BUMP)
        inputs[basket_moved_input(model, stage, variant)] +=
            (variant % 2 ? -1 : 1) * basket_move_size(model, stage, variant);
    return inputs;
}

/* A bump is not checked against any range, but a spot must have a logarithm and a correlation a factor. */
static Market *market_if_sound(const Model *model, const double *inputs)
{
    for (uint asset = 0; asset < model->setup->assets; asset++) {
        if (inputs[asset] <= 0)
            return NULL;
    }

    g_autoptr(Market) market = basket_market_new(model, inputs);
    return market->has_factor ? g_steal_pointer(&market) : NULL;
}

/* Neighbouring shards of one variant, which run as one order. */
typedef struct Group {
    uint variant;
    GArray *sizes; /* of each shard, in pieces */
    GArray *pieces;
} Group;

static void group_clear(Group *group)
{
    g_array_unref(group->sizes);
    g_array_unref(group->pieces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)

static void add_shard(const Group *group, const Setup *setup, const Pass *pass, Range parts)
{
    const guint before = group->pieces->len;

    for (uint64_t number = parts.first; number < parts.first + parts.count; number++) {
        const Part part = basket_part(setup, pass, number);

        for (Piece piece = part.piece; piece.batch < part.piece.batch + part.batches; piece.batch++)
            g_array_append_val(group->pieces, piece);
    }

    const guint added = group->pieces->len - before;
    g_array_append_val(group->sizes, added);
}

static Group take_group(const Setup *setup, const Pass *pass, uint64_t first, uint64_t end)
{
    const uint64_t each = basket_shard_count(setup, pass) / pass->variants;
    const Group group = {(uint)(first / each), g_array_new(FALSE, FALSE, sizeof(guint)),
                         g_array_new(FALSE, FALSE, sizeof(Piece))};

    for (uint64_t shard = first; shard < end && shard / each == group.variant; shard++)
        add_shard(&group, setup, pass, basket_parts_of(setup, pass, shard));
    return group;
}

/* The first shard bears the whole group's cost. */
static void share_out(const Group *group, const double *figures, size_t width, Cost cost, GPtrArray *partials)
{
    for (guint i = 0; i < group->sizes->len; i++) {
        const size_t count = g_array_index(group->sizes, guint, i) * width;
        Arrays *partial = arrays_new();

        ARRAYS_COPY(partial, "figures", figures, count);
        *ARRAYS_ADD(partial, "cost", Cost, 1) = i == 0 ? cost : (Cost){0};
        g_ptr_array_add(partials, partial);
        figures += count;
    }
}

GPtrArray *basket_make_partials(const Model *model, const Arrays *arguments, Range shards, Device *device,
                                GQueue *kept, Sink *out, Error *err)
{
    const Pass *pass = ARRAYS_GET(arguments, "pass", Pass);
    g_autoptr(GPtrArray) partials = g_ptr_array_new_with_free_func((GDestroyNotify)arrays_free);

    while (partials->len < shards.count) {
        g_auto(Group) group =
            take_group(model->setup, pass, shards.first + partials->len, shards.first + shards.count);
        g_autofree double *inputs = inputs_of(model, pass->stage, group.variant);
        g_autoptr(Market) market = market_if_sound(model, inputs);
        const Order order = {
            .market = market,
            .duty = duty_of(model->setup, pass->stage),
            .seeds = ARRAYS_GET(arguments, "seeds", double),
            .pieces = (Piece *)group.pieces->data,
            .count = group.pieces->len,
            .width = basket_stage_width(model->setup, pass->stage),
            .kept = kept,
        };
        g_autofree double *figures = g_new(double, order.count *order.width);
        Cost cost = {0};

        for (size_t i = 0; !market && i < order.count * order.width; i++)
            figures[i] = NAN;
        if (market && !basket_run_order(&order, device, out, figures, &cost, err))
            return NULL;
        share_out(&group, figures, order.width, cost, partials);
    }
    return g_steal_pointer(&partials);
}
