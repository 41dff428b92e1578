#include "base/digest.h"

#include <nettle/base16.h>

Digest digest_of(const void *bytes, size_t size)
{
    struct sha256_ctx hash;

    sha256_init(&hash);
    sha256_update(&hash, size, bytes);
    return digest_finish(&hash);
}

Digest digest_finish(struct sha256_ctx *hash)
{
    uint8_t raw[SHA256_DIGEST_SIZE];
    Digest digest = {0};

    sha256_digest(hash, sizeof raw, raw);
    base16_encode_update(digest.hex, sizeof raw, raw);
    return digest;
}
