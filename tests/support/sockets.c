#include "tests/support/sockets.h"

#include <netinet/in.h>
#include <string.h>

int socket_open(const Daemon *daemon, const char *text)
{
    const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)g_ascii_strtoull(strrchr(daemon->url, ':') + 1, NULL, 10)),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };

    assert_int_equal(connect(connection, (const struct sockaddr *)&address, sizeof address), 0);
    assert_true(socket_send(connection, text, strlen(text)));
    return connection;
}

bool socket_send(int socket, const void *bytes, size_t size)
{
    return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

const char *socket_answer(int socket)
{
    char text[1024];
    const ssize_t size = recv(socket, text, sizeof text, 0);

    return kept(g_strndup(text, (size_t)MAX(size, 0)));
}
