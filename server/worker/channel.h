/* Frames between the daemon and a worker. docs/internals/architecture.md lists them.
 *
 * A frame is a 4-byte header length, an 8-byte payload length, a JSON header with an "op", and the payload,
 * which both ends stream. Errors are sticky: after one, every call does nothing or fails. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* The most of a payload that either end should hold at once. */
enum {
    PIECE_BYTES = 1 << 20
};

typedef struct Channel Channel;

/* Asked often while the other end keeps a frame waiting; false breaks the channel. */
typedef bool (*Patience)(void *context, Error *err);

/* Owns the descriptors. With no patience it waits for ever. */
Channel *channel_new(int input, int output, Patience patience, void *context);
void channel_free(Channel *channel);

/* Starts a frame, whose payload must then be written whole. Takes `fields`, an object or NULL. */
void channel_send(Channel *channel, const char *op, json_t *fields, uint64_t payload_bytes);
void channel_write(Channel *channel, const void *bytes, size_t size);
void channel_send_bytes(Channel *channel, const char *op, json_t *fields, const void *payload, size_t size);
MUST_CHECK bool channel_flush(Channel *channel, Error *err);

/* Whether a frame, or the end of input, arrives within the time. */
bool channel_has_input(Channel *channel, int milliseconds);

/* The next frame's header, after skipping what is left of the last one's payload. */
json_t *channel_receive(Channel *channel, Error *err);

/* The payload of the frame last received. */
uint64_t channel_unread(const Channel *channel);
MUST_CHECK bool channel_read(Channel *channel, void *bytes, size_t size, Error *err);
GBytes *channel_read_rest(Channel *channel, Error *err);

bool channel_is_broken(const Channel *channel);

/* Seconds since a byte last passed either way. */
double channel_silence(const Channel *channel);
