#include "server/http/access.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <string.h>

#include "base/digest.h"
#include "base/text_file.h"

enum {
    LEAST_TOKEN_BYTES = 16
};

struct Access {
    char *token_file;
    bool is_local;
    pthread_mutex_t lock;
    GHashTable *callers; /* by the hash of their token, so that a lookup's time says nothing of a token */
};

/* A comment begins a word, since a token may have a "#" within it. */
static char *without_comment(char *line)
{
    for (char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
        if (mark == line || g_ascii_isspace(mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    return line;
}

static gboolean is_unnamed(void *token G_GNUC_UNUSED, void *caller, void *unused G_GNUC_UNUSED)
{
    return strcmp(((const Caller *)caller)->owner, "default") == 0;
}

/* What would give a line another meaning than its writer thinks; or NULL. */
static const char *find_slip(GHashTable *callers, const char *token, const char *name, const char *role)
{
    if (strlen(token) < LEAST_TOKEN_BYTES)
        return "a token must have at least 16 characters, and comes first; `openssl rand -hex 24` makes one";
    if (!name && g_hash_table_find(callers, is_unnamed, NULL))
        return "this token has no name, and would share its jobs with an earlier one; write TOKEN NAME, with "
               "no # between";
    if (name && !role && g_ascii_strcasecmp(name, "admin") == 0)
        return "here admin is a name and not a role; write TOKEN NAME admin";
    return NULL;
}

static bool add_token(GHashTable *callers, char *line, const char *path, int number, Error *err)
{
    char *rest = NULL;
    const char *token = strtok_r(without_comment(line), " \t\r", &rest);
    const char *name = strtok_r(NULL, " \t\r", &rest);
    const char *role = strtok_r(NULL, " \t\r", &rest);

    if (!token)
        return true;
    if ((role && strcmp(role, "admin") != 0) || strtok_r(NULL, " \t\r", &rest))
        return fail(err, ERROR_INVALID, "%s, line %d: expected TOKEN [NAME [admin]]", path, number);

    const char *slip = find_slip(callers, token, name, role);
    if (slip)
        return fail(err, ERROR_INVALID, "%s, line %d: %s", path, number, slip);

    const Caller caller = {g_intern_string(name ? name : "default"), role != NULL};
    if (!g_hash_table_insert(callers, g_strdup(digest_of(token, strlen(token)).hex),
                             g_memdup2(&caller, sizeof caller)))
        return fail(err, ERROR_INVALID, "%s, line %d: this token is on an earlier line too", path, number);
    return true;
}

static GHashTable *read_tokens(const char *path, Error *err)
{
    g_autoptr(GHashTable) callers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *text = text_file_read(path, err);

    if (!text)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (int i = 0; lines[i]; i++) {
        if (!add_token(callers, lines[i], path, i + 1, err))
            return NULL;
    }
    if (g_hash_table_size(callers) == 0) {
        fail(err, ERROR_INVALID, "%s has no token; a line is TOKEN [NAME [admin]]", path);
        return NULL;
    }
    return g_steal_pointer(&callers);
}

bool access_reload(Access *access, Error *err)
{
    if (!access->token_file)
        return true;

    GHashTable *callers = read_tokens(access->token_file, err);
    if (!callers)
        return false;
    pthread_mutex_lock(&access->lock);
    g_clear_pointer(&access->callers, g_hash_table_unref);
    access->callers = callers;
    pthread_mutex_unlock(&access->lock);
    return true;
}

Access *access_new(const char *token_file, bool is_local, Error *err)
{
    Access *access = g_new0(Access, 1);

    access->token_file = g_strdup(token_file);
    access->is_local = is_local;
    pthread_mutex_init(&access->lock, NULL);
    if (access_reload(access, err))
        return access;
    access_free(access);
    return NULL;
}

void access_free(Access *access)
{
    if (!access)
        return;
    g_clear_pointer(&access->callers, g_hash_table_unref);
    g_free(access->token_file);
    g_free(access);
}

/* A page can rebind a name to this machine, but not a number. Beyond loopback, any number will do. */
static bool is_own_host(const char *authority, bool is_local)
{
    g_autofree char *url = g_strconcat("http://", authority, NULL);
    g_autofree char *host = NULL;
    struct in_addr address;

    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
        return false;
    if (g_ascii_strcasecmp(host, "localhost") == 0 || strcmp(host, "::1") == 0)
        return true;
    if (!is_local)
        return g_hostname_is_ip_address(host) || g_ascii_strcasecmp(host, g_get_host_name()) == 0;
    return inet_pton(AF_INET, host, &address) == 1 &&
           ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool access_check_site(const Access *access, const char *host, const char *origin, Error *err)
{
    const char *scheme_end = origin ? strstr(origin, "://") : NULL;

    if (origin && (!host || !scheme_end || g_ascii_strcasecmp(scheme_end + strlen("://"), host) != 0))
        return fail(err, ERROR_INVALID, "requests from pages of another origin (%.100s) are refused", origin);
    if (host && !access->token_file && !is_own_host(host, access->is_local))
        return fail(
            err, ERROR_INVALID,
            "the Host %.100s is refused: without --token-file, reach the daemon as localhost or by its "
            "address",
            host);
    return true;
}

bool access_identify(Access *access, const char *authorization, Caller *caller, Error *err)
{
    static const char scheme[] = "Bearer ";

    if (!access->token_file) {
        *caller = (Caller){g_intern_static_string("default"), true};
        return true;
    }
    if (!authorization || g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return fail(err, ERROR_INVALID, "this daemon needs the header Authorization: Bearer TOKEN");

    g_autofree char *token = g_strstrip(g_strdup(authorization + strlen(scheme)));
    const Digest digest = digest_of(token, strlen(token));

    pthread_mutex_lock(&access->lock);
    const Caller *known = g_hash_table_lookup(access->callers, digest.hex);
    if (known)
        *caller = *known;
    pthread_mutex_unlock(&access->lock);
    return known || fail(err, ERROR_INVALID, "the token is not one of this daemon's");
}
