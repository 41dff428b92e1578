#include "server/worker/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"

enum {
    BUFFER_BYTES = 64 << 10,
    MAX_HEADER_BYTES = 16 << 20,
    PATIENCE_MS = 50
};

struct Channel {
    int input;
    int output;
    Patience patience;
    void *context;
    Error failure;
    double last_traffic;
    uint64_t unread;
    size_t in_start;
    size_t in_end;
    size_t out_end;
    uint8_t in[BUFFER_BYTES];
    uint8_t out[BUFFER_BYTES];
};

Channel *channel_new(int input, int output, Patience patience, void *context)
{
    Channel *channel = g_new0(Channel, 1);

    channel->input = input;
    channel->output = output;
    channel->patience = patience;
    channel->context = context;
    channel->last_traffic = clock_seconds();
    if (patience) {
        fcntl(input, F_SETFL, O_NONBLOCK);
        fcntl(output, F_SETFL, O_NONBLOCK);
    }
    return channel;
}

void channel_free(Channel *channel)
{
    if (!channel)
        return;
    close(channel->input);
    close(channel->output);
    error_clear(&channel->failure);
    g_free(channel);
}

bool channel_is_broken(const Channel *channel)
{
    return channel->failure.code != ERROR_NONE;
}

double channel_silence(const Channel *channel)
{
    return clock_seconds() - channel->last_traffic;
}

static bool report(const Channel *channel, Error *err)
{
    if (channel_is_broken(channel))
        return fail(err, channel->failure.code, "%s", error_detail(&channel->failure));
    return true;
}

/* The bytes that a read() or write() moved, after waiting if it could move none. */
static size_t settle(Channel *channel, ssize_t moved, struct pollfd wanted)
{
    if (moved > 0) {
        channel->last_traffic = clock_seconds();
        return (size_t)moved;
    }
    if (moved == 0 || (errno != EAGAIN && errno != EINTR))
        fail(&channel->failure, ERROR_WORKER, "the worker closed its pipe");
    else if (poll(&wanted, 1, PATIENCE_MS) == 0 && channel->patience)
        channel->patience(channel->context, &channel->failure);
    return 0;
}

/* Writing */

static void write_through(Channel *channel, const uint8_t *bytes, size_t size)
{
    const struct pollfd wanted = {.fd = channel->output, .events = POLLOUT};

    for (size_t done = 0; done < size && !channel_is_broken(channel);)
        done += settle(channel, write(channel->output, bytes + done, MIN(size - done, PIECE_BYTES)), wanted);
}

static void drain(Channel *channel)
{
    write_through(channel, channel->out, channel->out_end);
    channel->out_end = 0;
}

void channel_write(Channel *channel, const void *bytes, size_t size)
{
    if (size > BUFFER_BYTES - channel->out_end)
        drain(channel);
    if (size > BUFFER_BYTES) {
        write_through(channel, bytes, size);
    } else if (size > 0) {
        memcpy(channel->out + channel->out_end, bytes, size);
        channel->out_end += size;
    }
}

void channel_send(Channel *channel, const char *op, json_t *fields, uint64_t payload_bytes)
{
    json_auto_t *header = fields ? fields : json_object();

    json_object_set_new(header, "op", json_string(op));
    g_autofree char *text = json_dumps(header, JSON_COMPACT);
    const uint32_t header_bytes = (uint32_t)strlen(text);

    channel->last_traffic = clock_seconds();
    channel_write(channel, &header_bytes, sizeof header_bytes);
    channel_write(channel, &payload_bytes, sizeof payload_bytes);
    channel_write(channel, text, header_bytes);
}

void channel_send_bytes(Channel *channel, const char *op, json_t *fields, const void *payload, size_t size)
{
    channel_send(channel, op, fields, size);
    channel_write(channel, payload, size);
}

bool channel_flush(Channel *channel, Error *err)
{
    drain(channel);
    return report(channel, err);
}

/* Reading */

static size_t read_some(Channel *channel, uint8_t *bytes, size_t size)
{
    const struct pollfd wanted = {.fd = channel->input, .events = POLLIN};

    if (channel->in_start == channel->in_end) {
        if (size >= BUFFER_BYTES)
            return settle(channel, read(channel->input, bytes, size), wanted);
        channel->in_start = 0;
        channel->in_end = settle(channel, read(channel->input, channel->in, BUFFER_BYTES), wanted);
    }

    const size_t taken = MIN(size, channel->in_end - channel->in_start);
    memcpy(bytes, channel->in + channel->in_start, taken);
    channel->in_start += taken;
    return taken;
}

static bool read_whole(Channel *channel, void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !channel_is_broken(channel);)
        done += read_some(channel, (uint8_t *)bytes + done, size - done);
    return !channel_is_broken(channel);
}

bool channel_has_input(Channel *channel, int milliseconds)
{
    struct pollfd wanted = {.fd = channel->input, .events = POLLIN};

    return channel->in_start < channel->in_end || poll(&wanted, 1, milliseconds) > 0;
}

static void skip_payload(Channel *channel)
{
    uint8_t unwanted[4096];

    while (channel->unread > 0 && !channel_is_broken(channel))
        channel->unread -= read_some(channel, unwanted, MIN(channel->unread, sizeof unwanted));
}

static json_t *read_header(Channel *channel)
{
    uint32_t size = 0;

    if (!read_whole(channel, &size, sizeof size) ||
        !read_whole(channel, &channel->unread, sizeof channel->unread) || size > MAX_HEADER_BYTES)
        return NULL;

    g_autofree char *text = g_malloc(size + 1);
    return read_whole(channel, text, size) ? json_loadb(text, size, 0, NULL) : NULL;
}

json_t *channel_receive(Channel *channel, Error *err)
{
    skip_payload(channel);

    json_auto_t *header = read_header(channel);
    if (!channel_is_broken(channel) && !json_get_text(header, "op"))
        fail(&channel->failure, ERROR_WORKER, "the worker sent something that is not a frame");
    return report(channel, err) ? json_incref(header) : NULL;
}

uint64_t channel_unread(const Channel *channel)
{
    return channel->unread;
}

bool channel_read(Channel *channel, void *bytes, size_t size, Error *err)
{
    if (size > channel->unread)
        fail(&channel->failure, ERROR_WORKER, "a frame is shorter than it should be");
    else if (read_whole(channel, bytes, size))
        channel->unread -= size;
    return report(channel, err);
}

GBytes *channel_read_rest(Channel *channel, Error *err)
{
    const size_t size = channel->unread;
    g_autofree void *bytes = g_try_malloc(MAX(size, 1));

    if (!bytes) {
        fail(err, ERROR_WORKER, "there is no memory for a frame of %zu bytes", size);
        return NULL;
    }
    return channel_read(channel, bytes, size, err) ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}
