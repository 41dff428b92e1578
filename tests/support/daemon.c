#include "tests/support/daemon.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "server/store/pages.h"

enum {
    START_SECONDS = 120,
    CALL_SECONDS = 600,
    POLL_MICROSECONDS = 5000
};

static size_t collect(const char *bytes, size_t size, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)(size * count));
    return size * count;
}

static struct curl_slist *headers_for(const Daemon *daemon, const Call *call)
{
    struct curl_slist *list = NULL;

    if (daemon->token)
        list = curl_slist_append(list, text_of("Authorization: Bearer %s", daemon->token));
    for (const char *const *header = call->headers; header && *header; header++)
        list = curl_slist_append(list, *header);
    return list;
}

Reply daemon_call(Daemon *daemon, Call call)
{
    CURL *curl = daemon->curl = daemon->curl ? daemon->curl : kept(curl_easy_init());
    struct curl_slist *sent_headers = headers_for(daemon, &call);
    GString *body = g_string_new(NULL);
    GString *headers = g_string_new(NULL);
    Reply reply = {0};

    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, text_of("%s%s", daemon->url, call.path));
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (g_getenv("CURL_CA_BUNDLE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, g_getenv("CURL_CA_BUNDLE"));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, sent_headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)CALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, headers);
    if (call.body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                         (curl_off_t)(call.size ? call.size : strlen(call.body)));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body);
    }
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_slist_free_all(sent_headers);

    reply.size = body->len;
    reply.body = kept(g_string_free(body, FALSE));
    reply.headers = kept(g_string_free(headers, FALSE));
    reply.json = kept_json(json_loadb(reply.body, reply.size, 0, NULL));
    return reply;
}

json_t *expect(long status, Reply reply)
{
    if (reply.status != status)
        fail_test("the status is %ld, not %ld: %.2000s", reply.status, status, reply.body);
    return reply.json;
}

const char *daemon_journal(const Daemon *daemon)
{
    return content_at(daemon->journal);
}

static const char *announced_url(const Daemon *daemon)
{
    static const char mark[] = "\"url\":\"";
    const char *start = strstr(daemon_journal(daemon), mark);

    return start ? kept(g_strndup(start + strlen(mark), strcspn(start + strlen(mark), "\""))) : NULL;
}

static void await_ready(Daemon *daemon)
{
    const double deadline = clock_seconds() + START_SECONDS;

    for (daemon->url = NULL;
         !daemon->url || (!daemon->may_be_unready && GET(daemon, "/readyz").status != 200);
         g_usleep(POLL_MICROSECONDS)) {
        if (clock_seconds() > deadline || waitpid(daemon->pid, NULL, WNOHANG) != 0)
            fail_test("the daemon did not start: %s", daemon_journal(daemon));
        daemon->url = announced_url(daemon);
    }
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void daemon_resume(Daemon *daemon)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) environment = environment_with((const char *const *)daemon->variables);
    const int journal = open(daemon->journal, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);

    g_strv_builder_add_many(builder, daemon->binary, "serve", "--listen=127.0.0.1:0", "--data", daemon->data,
                            NULL);
    if (daemon->flags)
        g_strv_builder_addv(builder, (const char **)daemon->flags);

    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    assert_true(g_spawn_async_with_fds(NULL, arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                       die_with_parent, NULL, &daemon->pid, -1, journal, journal, NULL));
    close(journal);
    await_ready(daemon);
}

Daemon *daemon_start(const char *const *flags, const char *const *variables)
{
    Daemon *daemon = kept(g_new0(Daemon, 1));
    const char *folder = scratch_folder();

    daemon->data = text_of("%s/data", folder);
    daemon->journal = text_of("%s/journal", folder);
    daemon->binary = throng_binary();
    daemon->flags = g_strdupv((char **)flags);
    daemon->variables = g_strdupv((char **)variables);
    daemon_resume(daemon);
    return daemon;
}

Daemon *shared_daemon(void)
{
    static Daemon *daemon;

    if (!daemon)
        daemon = daemon_start(NULL, NULL);
    return daemon;
}

int daemon_stop(Daemon *daemon, int signal_number)
{
    int status = 0;

    assert_true(daemon->pid > 0);
    kill(daemon->pid, signal_number);
    waitpid(daemon->pid, &status, 0);
    daemon->pid = 0;
    if (signal_number == SIGTERM && status != 0)
        fail_test("the daemon stopped with status %d: %s", status, daemon_journal(daemon));
    return status;
}

const char *daemon_query(const Daemon *daemon, const char *sql)
{
    sqlite3 *db;
    sqlite3_stmt *statement;

    assert_int_equal(
        sqlite3_open_v2(text_of("%s/throng.db", daemon->data), &db, SQLITE_OPEN_READWRITE, pages_vfs()),
        SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);

    const char *value =
        sqlite3_step(statement) == SQLITE_ROW ? text_of("%s", sqlite3_column_text(statement, 0)) : "";
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return value;
}
