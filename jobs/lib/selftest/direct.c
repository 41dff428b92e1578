#include "jobs/lib/selftest/direct.h"

#include "base/json.h"
#include "jobs/prepare.h"

typedef struct Collector {
    Sink sink;
    DirectRun *run;
    json_t *result;
    Arrays *partial; /* of the shard that was last run */
} Collector;

/* The sink */

static void drop_entry(Sink *sink G_GNUC_UNUSED, json_t *entry)
{
    json_decref(entry);
}

static void drop_artifact(Sink *sink G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                          const void *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED)
{
}

static bool show_life(Sink *sink, double fraction G_GNUC_UNUSED, Error *err)
{
    Sink *watcher = ((Collector *)sink)->run->watcher;

    return !watcher || sink_heartbeat(watcher, err);
}

static void keep_partial(Sink *sink, uint64_t shard G_GNUC_UNUSED, const Arrays *partial)
{
    for (size_t i = 0; i < arrays_length(partial); i++) {
        const Array *array = arrays_at(partial, i);

        arrays_copy(((Collector *)sink)->partial, array->name, array->data, array->element_size,
                    array->count);
    }
}

static void keep_summary(Sink *sink, const json_t *summary)
{
    json_object_set_new(((Collector *)sink)->result, "summary", json_deep_copy(summary));
}

static json_t *cell_of(const Column *column, size_t row)
{
    if (column->missing && column->missing[row])
        return json_null();
    if (column->type == COLUMN_REAL)
        return json_real_or_null(((const double *)column->values)[row]);
    if (column->type == COLUMN_INTEGER)
        return json_integer(((const int64_t *)column->values)[row]);
    return json_null(); /* Flags and texts are no arithmetic's results. */
}

static bool keep_rows(Sink *sink, const char *name, const Column *columns, size_t count, size_t rows,
                      Error *err G_GNUC_UNUSED)
{
    const Collector *self = (Collector *)sink;
    json_t *all = json_object_get(self->result, "series");

    json_set_default(all, name, json_object());
    for (size_t i = 0; self->run->keeps_series && i < count; i++) {
        json_t *series = json_object_get(all, name);

        json_set_default(series, columns[i].name, json_array());
        for (size_t row = 0; row < rows; row++)
            json_array_append_new(json_object_get(series, columns[i].name), cell_of(&columns[i], row));
    }
    return true;
}

/* The steps */

static bool run_task(Collector *self, const Kind *kind, const Arrays *plan, const Round *round,
                     uint64_t shard, Error *err)
{
    DirectRun *run = self->run;
    const bool ran = kind->run(plan, round, (Range){shard, 1}, run->device, &self->sink, err) &&
                     device_finish(run->device, err);
    const DeviceStats costs = device_end_task(run->device, ran);

    device_stats_add(&run->costs, &costs);
    return ran;
}

static bool run_rounds(Collector *self, const Kind *kind, const Arrays *plan, Error *err)
{
    g_autoptr(Arrays) state = arrays_new();

    for (;;) {
        g_autoptr(Arrays) arguments = arrays_new();
        Round round = {.arguments = arguments, .progress_to = 1};

        if (!kind->advance(plan, state, &round, &self->sink, err))
            return false;
        if (round.shards == 0)
            return true;
        for (uint64_t shard = 0; shard < round.shards; shard++) {
            g_autoptr(Arrays) partial = self->partial = arrays_new();

            if (!run_task(self, kind, plan, &round, shard, err) ||
                !kind->fold(plan, &round, shard, partial, state, &self->sink, err))
                return false;
        }
    }
}

json_t *direct_run(DirectRun *run, const json_t *spec, Error *err)
{
    json_auto_t *resolved = json_deep_copy(spec);
    json_auto_t *result = json_pack("{s:{}}", "series");
    Collector self = {
        {drop_entry, show_life, keep_partial, keep_summary, keep_rows, drop_artifact}, run, .result = result};
    g_autoptr(Arrays) no_arguments = arrays_new();
    g_auto(Prepared) prepared = {0};

    if (!spec_prepare(resolved, NULL, &prepared, err))
        return NULL;

    const Kind *kind = kind_find(json_get_text(resolved, "kind"));
    const bool ran = prepared.estimate.shards > 0
                         ? run_rounds(&self, kind, prepared.plan, err)
                         : run_task(&self, kind, prepared.plan, &(Round){.arguments = no_arguments}, 0, err);
    return ran ? json_incref(result) : NULL;
}
