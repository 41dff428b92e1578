/* Routes for uploads. */
#include "server/http/routes.h"

bool post_file(Request *request, Error *err)
{
    const Blob blob = blob_seal(request->upload);

    if (!store_add_file(request->store, &request->caller, request->upload, err))
        return false;

    g_autofree char *location = g_strconcat("/v1/files/", blob.digest.hex, NULL);
    reply_json(request, MHD_HTTP_CREATED,
               json_pack("{s:s, s:I}", "id", blob.digest.hex, "bytes", (json_int_t)blob.bytes));
    reply_add_header(request, MHD_HTTP_HEADER_LOCATION, location);
    return true;
}

bool get_files(Request *request, Error *err)
{
    Listing listing;

    return request_listing(request, &listing, err) &&
           reply_json(request, MHD_HTTP_OK,
                      store_list_files(request->store, &request->caller, &listing, err));
}

bool get_file(Request *request, Error *err)
{
    Blob blob;

    return store_find_file(request->store, &request->caller, request_part(request, 0), &blob, err) &&
           reply_stream(request, "application/octet-stream", blob.bytes, blob_stream(request->store, &blob));
}

bool delete_file(Request *request, Error *err)
{
    return store_delete_file(request->store, &request->caller, request_part(request, 0), err) &&
           reply_deleted(request, "file");
}
