#include "server/scheduler/recorder.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"

/* Little is held, so that the disk starts on a large result early and its last sync is short. */
enum {
    MAX_HELD_BYTES = 512 << 10
};
static const double WRITE_SECONDS = 0.2;

static void log_entry_clear(void *entry)
{
    g_free(((LogEntry *)entry)->json);
}

static void chunks_clear(void *pointer)
{
    Chunks *chunks = pointer;

    g_free(chunks->series);
    g_free(chunks->columns);
    g_ptr_array_unref(chunks->data);
}

void recorder_open(Recorder *recorder, Store *store, const Job *job, uint64_t max_result_bytes)
{
    *recorder = (Recorder){
        .store = store,
        .job = *job,
        .output = {.log = g_array_new(FALSE, FALSE, sizeof(LogEntry)),
                   .chunks = g_array_new(FALSE, FALSE, sizeof(Chunks))},
        .max_result_bytes = max_result_bytes,
        .last_write = clock_seconds(),
        .clock_origin = clock_seconds() - job->tally.run_seconds,
    };
    g_array_set_clear_func(recorder->output.log, log_entry_clear);
    g_array_set_clear_func(recorder->output.chunks, chunks_clear);
    pthread_mutex_init(&recorder->lock, NULL);
}

void recorder_close(Recorder *recorder)
{
    g_array_unref(recorder->output.log);
    g_array_unref(recorder->output.chunks);
    g_free(recorder->output.summary);
    job_clear(&recorder->job);
    pthread_mutex_destroy(&recorder->lock);
}

double recorder_seconds(const Recorder *recorder)
{
    return clock_seconds() - recorder->clock_origin;
}

static bool write_held(Recorder *recorder, Error *err)
{
    recorder->job.tally.run_seconds = recorder_seconds(recorder);
    if (!store_record(recorder->store, &recorder->job, &recorder->output, err))
        return false;
    g_array_set_size(recorder->output.log, 0);
    g_array_set_size(recorder->output.chunks, 0);
    g_clear_pointer(&recorder->output.summary, g_free);
    recorder->output.bytes = 0;
    recorder->last_write = clock_seconds();
    return true;
}

static bool write_if_due(Recorder *recorder, Error *err)
{
    const bool is_due =
        recorder->output.bytes > MAX_HELD_BYTES || clock_seconds() - recorder->last_write > WRITE_SECONDS;

    return !is_due || write_held(recorder, err);
}

/* A link ticks while it waits for a frame's bytes, so the lock may be this very thread's. */
bool recorder_tick(Recorder *recorder, Error *err)
{
    if (pthread_mutex_trylock(&recorder->lock) != 0)
        return true;

    const bool written = write_if_due(recorder, err);
    pthread_mutex_unlock(&recorder->lock);
    return written;
}

/* Frames */

static bool take_log(Recorder *recorder, Link *link, const json_t *frame G_GNUC_UNUSED, Error *err)
{
    const LogEntry entry = {clock_unix_ms(), link_read_text(link, err)};

    if (!entry.json)
        return false;
    g_array_append_val(recorder->output.log, entry);
    recorder->output.bytes += strlen(entry.json);
    return true;
}

static bool take_summary(Recorder *recorder, Link *link, const json_t *frame G_GNUC_UNUSED, Error *err)
{
    g_free(recorder->output.summary);
    recorder->output.summary = link_read_text(link, err);
    return recorder->output.summary != NULL;
}

static bool take_rows(Recorder *recorder, Link *link, const json_t *frame, Error *err)
{
    const json_t *sizes = json_object_get(frame, "sizes");
    g_autoptr(GBytes) payload = channel_read_rest(link_channel(link), err);
    size_t offset = (size_t)json_get_integer(frame, "start");

    if (!payload)
        return false;
    if (offset > g_bytes_get_size(payload))
        return fail(err, ERROR_WORKER, "the worker sent fewer columns than it said");

    const Chunks chunks = {
        .series = g_strdup(json_get_text(frame, "series")),
        .columns = offset > 0 ? g_strndup(g_bytes_get_data(payload, NULL), offset) : NULL,
        .rows = json_get_integer(frame, "rows"),
        .data = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    g_array_append_val(recorder->output.chunks, chunks);
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const size_t size = (size_t)json_integer_value(json_array_get(sizes, i));

        if (size > g_bytes_get_size(payload) - offset)
            return fail(err, ERROR_WORKER, "the worker sent fewer rows than it said");
        g_ptr_array_add(chunks.data, g_bytes_new_from_bytes(payload, offset, size));
        offset += size;
    }
    recorder->output.bytes += offset;
    return true;
}

static bool take_progress(Recorder *recorder, Link *link G_GNUC_UNUSED, const json_t *frame,
                          Error *err G_GNUC_UNUSED)
{
    if (json_get_number(frame, "fraction") > 0)
        recorder->job.tally.progress = json_get_number(frame, "fraction");
    return true;
}

static bool take_artifact(Recorder *recorder, Link *link, const json_t *frame, Error *err)
{
    g_autoptr(BlobWriter) content = link_read_blob(link, recorder->store, err);

    return content &&
           store_add_artifact(recorder->store, &recorder->job, json_get_text(frame, "name"), content, err);
}

/* What the job logged before the checkpoint is written first, since it will not be logged again. */
static bool take_checkpoint(Recorder *recorder, Link *link, const json_t *frame G_GNUC_UNUSED, Error *err)
{
    g_autoptr(BlobWriter) checkpoint = link_read_blob(link, recorder->store, err);

    return checkpoint && write_held(recorder, err) &&
           store_save_checkpoint(recorder->store, &recorder->job, checkpoint, err);
}

/* Counts a frame's payload before any of it is read. */
static bool count_result(Recorder *recorder, Link *link, const json_t *frame, Error *err)
{
    uint64_t *bytes = &recorder->job.tally.result_bytes;

    *bytes += json_text_is(frame, "op", "checkpoint") ? 0 : channel_unread(link_channel(link));
    return *bytes <= recorder->max_result_bytes ||
           fail(err, ERROR_FAILED,
                "the job's result and log passed %" G_GUINT64_FORMAT
                " bytes, the most that this daemon stores for one job (--max-result-bytes); record less",
                recorder->max_result_bytes);
}

static const struct {
    const char *op;
    bool (*take)(Recorder *recorder, Link *link, const json_t *frame, Error *err);
} takers[] = {
    {"log", take_log},           {"summary", take_summary},   {"rows", take_rows},
    {"progress", take_progress}, {"artifact", take_artifact}, {"checkpoint", take_checkpoint},
};

bool recorder_take_frame(Recorder *recorder, Link *link, const json_t *frame, Error *err)
{
    if (json_text_is(frame, "op", "need_plan"))
        return link_answer_blob(link, recorder->store, &recorder->job.plan, err);
    if (json_text_is(frame, "op", "need_checkpoint"))
        return link_answer_blob(link, recorder->store, &recorder->job.checkpoint, err);

    for (size_t i = 0; i < G_N_ELEMENTS(takers); i++) {
        if (!json_text_is(frame, "op", takers[i].op))
            continue;
        pthread_mutex_lock(&recorder->lock);
        const bool taken = count_result(recorder, link, frame, err) &&
                           takers[i].take(recorder, link, frame, err) && write_if_due(recorder, err);
        pthread_mutex_unlock(&recorder->lock);
        return taken;
    }
    return fail(err, ERROR_WORKER, "the worker sent a frame of the unknown type %s",
                json_get_text(frame, "op"));
}

/* The tally */

void recorder_note_progress(Recorder *recorder, double progress, uint64_t shards)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->job.tally.progress = progress;
    recorder->job.tally.shards = shards;
    pthread_mutex_unlock(&recorder->lock);
}

void recorder_note_device(Recorder *recorder, const char *id)
{
    json_t *devices = recorder->job.tally.devices;
    bool is_known = false;

    pthread_mutex_lock(&recorder->lock);
    for (size_t i = 0; i < json_array_size(devices); i++)
        is_known |= strcmp(json_string_value(json_array_get(devices, i)), id) == 0;
    if (!is_known)
        json_array_append_new(devices, json_string(id));
    pthread_mutex_unlock(&recorder->lock);
}

void recorder_note_costs(Recorder *recorder, const DeviceStats *costs)
{
    Tally *tally = &recorder->job.tally;

    pthread_mutex_lock(&recorder->lock);
    tally->kernel_seconds += costs->kernel_seconds;
    tally->programs_built += costs->programs_built;
    tally->buffers_allocated += costs->buffers_allocated;
    tally->bytes_uploaded += costs->bytes_uploaded;
    pthread_mutex_unlock(&recorder->lock);
}

bool recorder_settle(Recorder *recorder, const char *state, const Error *failure, Error *err)
{
    recorder->job.tally.run_seconds = recorder_seconds(recorder);
    return store_settle(recorder->store, &recorder->job, &recorder->output, state, failure, err);
}
