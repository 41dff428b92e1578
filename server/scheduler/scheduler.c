#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/json.h"
#include "server/scheduler/pool.h"
#include "server/worker/wire.h"

static const char *const state_names[] = {
    [SLOT_STARTING] = "starting", [SLOT_IDLE] = "idle", [SLOT_BUSY] = "busy", [SLOT_UNHEALTHY] = "unhealthy"};

void pool_lock(Scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
}

void pool_unlock(Scheduler *scheduler)
{
    pthread_mutex_unlock(&scheduler->lock);
}

void pool_unlock_changed(Scheduler *scheduler)
{
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
}

void pool_wait(Scheduler *scheduler, double seconds)
{
    const struct timespec deadline = clock_deadline(seconds);

    pthread_cond_clockwait(&scheduler->changed, &scheduler->lock, CLOCK_MONOTONIC, &deadline);
}

/* The pool */

static json_t *survey_machine(Error *err)
{
    g_autoptr(Link) link = link_start("--list", &(Exchange){.silence_seconds = 60}, err);

    return link ? json_deep_copy(link_greeting(link)) : NULL;
}

json_t *scheduler_find_devices(Error *err)
{
    json_auto_t *survey = survey_machine(err);

    return json_incref(json_object_get(survey, "devices"));
}

static bool answers_to(const json_t *device, const char *name)
{
    return json_text_is(device, "id", name) || json_text_is(device, "type", name);
}

static bool any_answers_to(const json_t *devices, const char *name)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        if (answers_to(json_array_get(devices, i), name))
            return true;
    }
    return false;
}

static void add_slot(Scheduler *scheduler, const json_t *device)
{
    Slot *slot = &scheduler->slots[scheduler->slot_count++];

    *slot = (Slot){.scheduler = scheduler, .info = wire_to_device(device)};
    g_autofree char *pin = g_strjoin("|", slot->info.name, slot->info.driver, scheduler->build, NULL);
    slot->pin = g_intern_string(pin);
}

static bool fill_pool(Scheduler *scheduler, const json_t *devices, Error *err)
{
    const char *fallback = any_answers_to(devices, "gpu") ? "gpu" : "cpu0";
    g_auto(GStrv) names =
        g_strsplit(scheduler->settings->devices ? scheduler->settings->devices : fallback, ",", 0);

    for (char **name = names; *name; name++) {
        if (!any_answers_to(devices, g_strstrip(*name)))
            return fail(err, ERROR_INVALID, "there is no device \"%s\"; `throng devices` lists them", *name);
    }
    scheduler->slots = g_new(Slot, json_array_size(devices));
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);

        if (g_strv_contains((const char *const *)names, json_get_text(device, "id")) ||
            g_strv_contains((const char *const *)names, json_get_text(device, "type")))
            add_slot(scheduler, device);
    }
    return scheduler->slot_count > 0 || fail(err, ERROR_INVALID, "the list of devices is empty");
}

static bool take_up_store(Scheduler *scheduler, Error *err)
{
    g_autoptr(GArray) tickets = store_recover(scheduler->store, err);

    for (guint i = 0; tickets && i < tickets->len; i++)
        queue_add(scheduler->queue, &g_array_index(tickets, Ticket, i));
    return tickets != NULL;
}

Scheduler *scheduler_new(Store *store, const Settings *settings, Error *err)
{
    json_auto_t *survey = survey_machine(err);

    if (!survey)
        return NULL;

    Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->store = store;
    scheduler->settings = settings;
    scheduler->build = g_strdup(json_get_text(survey, "build"));
    scheduler->queue = queue_new();
    pthread_mutex_init(&scheduler->admission, NULL);
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->changed, NULL);
    if (fill_pool(scheduler, json_object_get(survey, "devices"), err) && take_up_store(scheduler, err))
        return scheduler;
    scheduler_free(scheduler);
    return NULL;
}

void scheduler_start(Scheduler *scheduler)
{
    scheduler->started = true;
    for (size_t i = 0; i < scheduler->slot_count; i++)
        pthread_create(&scheduler->slots[i].thread, NULL, slot_run, &scheduler->slots[i]);
}

void scheduler_free(Scheduler *scheduler)
{
    pool_lock(scheduler);
    scheduler->stopping = true;
    pool_unlock_changed(scheduler);

    for (size_t i = 0; scheduler->started && i < scheduler->slot_count; i++)
        pthread_join(scheduler->slots[i].thread, NULL);
    queue_free(scheduler->queue);
    g_free(scheduler->slots);
    g_free(scheduler->build);
    g_free(scheduler);
}

static json_t *describe_slot(const Slot *slot, const Caller *caller)
{
    const Ticket *ticket = slot->attempt ? &slot->attempt->ticket : NULL;
    const bool may_name = ticket && (caller->is_admin || strcmp(caller->owner, ticket->owner) == 0);
    json_t *device = wire_from_device(&slot->info);

    json_object_update_new(device, json_pack("{s:s, s:s?, s:o, s:I, s:I}", "state", state_names[slot->state],
                                             "job", may_name ? ticket->id.text : NULL, "worker_pid",
                                             slot->worker_pid ? json_integer(slot->worker_pid) : json_null(),
                                             "resident_bytes", (json_int_t)slot->resident_bytes,
                                             "workers_lost", (json_int_t)slot->workers_lost));
    return device;
}

json_t *scheduler_devices(Scheduler *scheduler, const Caller *caller)
{
    json_t *devices = json_array();

    pool_lock(scheduler);
    for (size_t i = 0; i < scheduler->slot_count; i++)
        json_array_append_new(devices, describe_slot(&scheduler->slots[i], caller));
    pool_unlock(scheduler);
    return devices;
}

bool scheduler_is_ready(Scheduler *scheduler)
{
    bool is_ready = false;

    pool_lock(scheduler);
    for (size_t i = 0; i < scheduler->slot_count; i++)
        is_ready |= scheduler->slots[i].state == SLOT_IDLE || scheduler->slots[i].state == SLOT_BUSY;
    pool_unlock(scheduler);
    return is_ready;
}
