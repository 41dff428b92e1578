/* SHA-256 in hex: the name of every upload, plan, program and resident buffer. */
#pragma once

#include <nettle/sha2.h>
#include <stddef.h>

typedef struct Digest {
    char hex[2 * SHA256_DIGEST_SIZE + 1];
} Digest;

Digest digest_of(const void *bytes, size_t size);

/* Ends a hash that was fed with nettle's sha256_init() and sha256_update(). */
Digest digest_finish(struct sha256_ctx *hash);
