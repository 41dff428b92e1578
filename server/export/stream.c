#include "server/export/stream.h"

typedef struct BlobStream {
    Stream stream;
    Store *store;
    Blob blob;
    uint64_t offset;
} BlobStream;

void stream_free(Stream *stream)
{
    if (stream && stream->clear)
        stream->clear(stream);
    g_free(stream);
}

static bool next_piece(Stream *stream, GString *out, Error *err)
{
    BlobStream *self = (BlobStream *)stream;

    if (self->offset == self->blob.bytes)
        return true;

    g_autoptr(GBytes) piece = store_read_piece(self->store, &self->blob, self->offset, err);
    if (!piece)
        return false;
    g_string_append_len(out, g_bytes_get_data(piece, NULL), (gssize)g_bytes_get_size(piece));
    self->offset += g_bytes_get_size(piece);
    return true;
}

Stream *blob_stream(Store *store, const Blob *blob)
{
    BlobStream *self = g_new(BlobStream, 1);

    *self = (BlobStream){{next_piece, NULL}, store, *blob, 0};
    return &self->stream;
}
