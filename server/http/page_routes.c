/* Routes for the dashboard's files, which are built into the program and need no token. */
#include "base/embedded.h"
#include "server/http/routes.h"

/* No inline script or style, no other origin, and no text that the browser would parse as markup. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

static const struct {
    const char *suffix;
    const char *type;
} asset_types[] = {
    {".html", "text/html; charset=utf-8"},     {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"}, {".svg", "image/svg+xml"},
    {"", "application/octet-stream"},
};

static bool reply_asset(Request *request, const char *name, Error *err)
{
    g_autofree char *path = g_strconcat("clients/web/", name, NULL);
    const Embedded *file = embedded_find(path);
    size_t type = 0;

    if (!file)
        return fail(err, ERROR_NOT_FOUND, "the dashboard has no file %.200s", name);
    while (!g_str_has_suffix(name, asset_types[type].suffix))
        type++;
    reply_text(request, MHD_HTTP_OK, asset_types[type].type,
               g_string_new_len(file->text, file->end - file->text));
    reply_add_header(request, "Content-Security-Policy", content_policy);
    return true;
}

bool get_dashboard(Request *request, Error *err)
{
    return reply_asset(request, "index.html", err);
}

bool get_asset(Request *request, Error *err)
{
    g_autofree char *name = g_strconcat(request_part(request, 0), "/", request_part(request, 1), NULL);

    return reply_asset(request, name, err);
}
