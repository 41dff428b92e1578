/* Listening: the socket, TLS and libmicrohttpd's threads. */
#include <errno.h>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text_file.h"
#include "server/http/intake.h"
#include "server/http/request.h"

enum {
    HTTP_THREADS = 4,
    CONNECTION_MEMORY_BYTES = 32 << 10
};

typedef struct addrinfo Address;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Address, freeaddrinfo)

static Address *resolve(const char *listen, char **host, Error *err)
{
    g_autofree char *url = g_strconcat("http://", listen[0] == ':' ? "0.0.0.0" : "", listen, NULL);
    const Address hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE | AI_NUMERICSERV};
    Address *address = NULL;
    int port = -1;

    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, host, &port, NULL) || port < 0) {
        fail(err, ERROR_INVALID, "--listen must be HOST:PORT, such as 127.0.0.1:8080; got \"%s\"", listen);
        return NULL;
    }

    g_autofree char *service = g_strdup_printf("%d", port);
    const int status = getaddrinfo(*host, service, &hints, &address);
    if (status != 0)
        fail(err, ERROR_INVALID, "cannot listen on %s: %s", listen, gai_strerror(status));
    return address;
}

static bool is_loopback(const Address *address)
{
    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address->ai_addr)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address->ai_addr)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
}

/* Ours rather than the library's, so that a failure can say why. Gives -1 on one. */
static int open_socket(const Address *address, const char *name, Error *err)
{
    const int yes = 1;
    const int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    fail(err, ERROR_UNAVAILABLE, "cannot listen on %s: %s", name, g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool load_tls(Server *server, const Settings *settings, Error *err)
{
    if (!settings->tls_cert && !settings->tls_key)
        return true;
    if (!settings->tls_cert || !settings->tls_key)
        return fail(err, ERROR_INVALID, "HTTPS needs both --tls-cert and --tls-key");
    server->tls_cert = text_file_read(settings->tls_cert, err);
    server->tls_key = text_file_read(settings->tls_key, err);
    return server->tls_cert && server->tls_key;
}

/* The usual soft limit, 1,024, is below the default number of connections. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool start_daemon(Server *server, int listener, Error *err)
{
    const Settings *settings = server->service->settings;
    const unsigned flags =
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (server->tls_cert ? MHD_USE_TLS : 0);
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, MIN(HTTP_THREADS, settings->max_connections), NULL},
        {MHD_OPTION_CONNECTION_LIMIT, settings->max_connections, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, settings->idle_seconds, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {server->tls_cert ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, server->tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, server->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };

    allow_all_descriptors();
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, intake_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                         intake_finished, server, MHD_OPTION_NOTIFY_CONNECTION, pace_note_connection,
                         server->pace, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon)
        return true;
    if (server->tls_cert)
        return fail(err, ERROR_INVALID, "cannot start HTTPS: %s and %s must be a PEM certificate and its key",
                    settings->tls_cert, settings->tls_key);
    return fail(err, ERROR_INTERNAL, "cannot start the HTTP server");
}

static bool start_listening(Server *server, Error *err)
{
    const Settings *settings = server->service->settings;
    g_autofree char *host = NULL;
    g_autoptr(Address) address = resolve(settings->listen, &host, err);

    if (!address || !load_tls(server, settings, err))
        return false;
    if (!is_loopback(address) && !settings->token_file && !settings->no_auth)
        return fail(err, ERROR_INVALID,
                    "%s can be reached from other machines: give --token-file, or --no-auth to let anyone in",
                    settings->listen);
    server->access = access_new(settings->token_file, is_loopback(address), err);

    const int listener = server->access ? open_socket(address, settings->listen, err) : -1;
    if (listener < 0 || !start_daemon(server, listener, err))
        return false;
    server->url =
        g_uri_join(G_URI_FLAGS_NONE, server->tls_cert ? "https" : "http", NULL, host,
                   MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port, "", NULL, NULL);
    return true;
}

Server *server_start(Service *service, Error *err)
{
    Server *server = g_new(Server, 1);

    *server = (Server){.service = service, .waits = waits_new(), .metrics = metrics_new()};
    server->bodies = bodies_new((uint64_t)service->settings->max_spec_bytes);
    server->pace = pace_new((double)service->settings->idle_seconds);
    store_listen(service->store, waits_announce, server->waits);
    if (start_listening(server, err))
        return server;
    store_listen(service->store, NULL, NULL);
    server_free(server);
    return NULL;
}

const char *server_url(const Server *server)
{
    return server->url;
}

bool server_reload(Server *server, Error *err)
{
    return access_reload(server->access, err);
}

/* The library aborts if it is stopped with a connection suspended, so all are resumed first, and given a
 * moment to send their answers. */
void server_stop(Server *server)
{
    waits_close(server->waits);
    preparer_stop(server->service->preparer);
    g_usleep(G_USEC_PER_SEC / 20);
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
}

void server_free(Server *server)
{
    waits_free(server->waits);
    pace_free(server->pace);
    bodies_free(server->bodies);
    metrics_free(server->metrics);
    access_free(server->access);
    g_free(server->tls_cert);
    g_free(server->tls_key);
    g_free(server->url);
    g_free(server);
}
