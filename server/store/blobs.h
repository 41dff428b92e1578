/* Large bytes, kept and moved in pieces: uploads, plans, checkpoints and artifacts. */
#pragma once

#include "base/digest.h"
#include "server/store/store.h"

typedef struct Blob {
    int64_t id;
    uint64_t bytes;
    Digest digest;
} Blob;

/* A blob being written. Unless it is handed to a function that keeps it, freeing it leaves nothing. */
typedef struct BlobWriter BlobWriter;

BlobWriter *blob_writer_new(Store *store);
MUST_CHECK bool blob_write(BlobWriter *writer, const void *bytes, size_t size, Error *err);
void blob_writer_free(BlobWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlobWriter, blob_writer_free)

/* Ends the writing, and gives the hash and size. The id is not yet known. */
Blob blob_seal(BlobWriter *writer);

/* A copy of what was written, or NULL if that is more than `most` bytes, which must be within one piece. */
GBytes *blob_writer_copy(const BlobWriter *writer, size_t most);

/* The piece that starts at `offset`, which is 0 or where the last one ended. */
GBytes *store_read_piece(Store *store, const Blob *blob, uint64_t offset, Error *err);

/* Uploads, named by their hash. Adding one that the owner has already replaces it only if it is damaged. */
MUST_CHECK bool store_add_file(Store *store, const Caller *caller, BlobWriter *writer, Error *err);
MUST_CHECK bool store_find_file(Store *store, const Caller *caller, const char *id, Blob *blob, Error *err);
MUST_CHECK bool store_delete_file(Store *store, const Caller *caller, const char *id, Error *err);
