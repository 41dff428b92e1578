/* A thread of its own does the writing, since standard error may be a pipe that nobody reads. */
#include "server/journal.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"

enum {
    MAX_HELD_BYTES = 1 << 20
};
static const double FLUSH_SECONDS = 1;

static const char *const level_names[] = {"debug", "info", "warning", "error", "off"};
static JournalLevel least = JOURNAL_OFF;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    GString *held;
    json_int_t dropped;
    bool is_writing;
} lines = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/* Takes the fields. The caller frees the line. */
static char *line_of(JournalLevel level, const char *event, json_t *fields)
{
    json_auto_t *entry = json_pack("{s:s, s:s, s:s}", "time", clock_format(clock_unix_ms()).text, "level",
                                   level_names[level], "event", event);
    GString *line = g_string_new(NULL);

    json_object_update_new(entry, fields);
    json_write(line, entry, JSON_STYLE_COMPACT);
    return g_string_free(g_string_append_c(line, '\n'), FALSE);
}

static GString *await_lines(void)
{
    pthread_mutex_lock(&lines.lock);
    lines.is_writing = false;
    pthread_cond_broadcast(&lines.changed);
    while (lines.held->len == 0 && lines.dropped == 0)
        pthread_cond_wait(&lines.changed, &lines.lock);

    GString *text = lines.held;
    if (lines.dropped > 0) {
        g_autofree char *count =
            line_of(JOURNAL_ERROR, "log_dropped", json_pack("{s:I}", "lines", lines.dropped));
        g_string_append(text, count);
    }
    lines.held = g_string_new(NULL);
    lines.dropped = 0;
    lines.is_writing = true;
    pthread_mutex_unlock(&lines.lock);
    return text;
}

/* Not through stdio, whose lock exit() would wait for. */
static void *keep_writing(void *unused G_GNUC_UNUSED)
{
    for (;;) {
        g_autoptr(GString) text = await_lines();

        for (ssize_t done = 0, step = 0; done < (ssize_t)text->len && step >= 0; done += step)
            step = write(STDERR_FILENO, text->str + done, text->len - (size_t)done);
    }
    return NULL;
}

bool journal_start(const char *level)
{
    for (size_t i = 0; i < G_N_ELEMENTS(level_names); i++) {
        pthread_t writer;

        if (g_strcmp0(level, level_names[i]) != 0)
            continue;
        least = (JournalLevel)i;
        lines.held = g_string_new(NULL);
        pthread_create(&writer, NULL, keep_writing, NULL);
        pthread_detach(writer);
        return true;
    }
    return false;
}

void journal_flush(void)
{
    const struct timespec deadline = clock_deadline(FLUSH_SECONDS);

    pthread_mutex_lock(&lines.lock);
    while (lines.held && (lines.held->len > 0 || lines.is_writing) &&
           pthread_cond_clockwait(&lines.changed, &lines.lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&lines.lock);
}

bool journal_wants(JournalLevel level)
{
    return level >= least;
}

void journal(JournalLevel level, const char *event, const char *format, ...)
{
    if (!journal_wants(level))
        return;

    va_list values;
    va_start(values, format);
    g_autofree char *line = line_of(level, event, json_vpack_ex(NULL, 0, format, values));
    va_end(values);

    pthread_mutex_lock(&lines.lock);
    if (lines.held->len < MAX_HELD_BYTES)
        g_string_append(lines.held, line);
    else
        lines.dropped++;
    pthread_mutex_unlock(&lines.lock);
    pthread_cond_broadcast(&lines.changed);
}
