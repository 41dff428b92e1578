#include "server/cli/client.h"

#include <curl/curl.h>
#include <stdarg.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text_file.h"

enum {
    CONNECT_SECONDS = 10,
    RETRY_SECONDS = 60
};

struct Client {
    CURL *curl;
    char *url;
    bool has_answered;
    char cause[CURL_ERROR_SIZE];
};

static struct {
    char *url;
    char *token_file;
    char *ca_file;
} options;

const GOptionEntry client_flags[] = {
    {"url", 0, 0, G_OPTION_ARG_STRING, &options.url, "The daemon (THRONG_URL, or http://127.0.0.1:8080)",
     "URL"},
    {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &options.token_file,
     "A file that holds your token (or set THRONG_TOKEN to the token)", "FILE"},
    {"ca-file", 0, 0, G_OPTION_ARG_FILENAME, &options.ca_file, "The certificate to trust (CURL_CA_BUNDLE)",
     "FILE"},
    {0},
};

static bool set_token(CURL *curl, Error *err)
{
    g_autofree char *text =
        options.token_file ? text_file_read(options.token_file, err) : g_strdup(g_getenv("THRONG_TOKEN"));

    if (text) {
        g_strstrip(text)[strcspn(text, " \t\r\n")] = '\0';
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, text);
    }
    return text || !options.token_file;
}

/* A proxy could not reach such a daemon, and would be sent the token. */
static bool is_this_machine(const char *url)
{
    g_autofree char *whole = g_strconcat(strstr(url, "://") ? "" : "http://", url, NULL);
    g_autofree char *host = NULL;

    return g_uri_split_network(whole, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
           g_regex_match_simple("^((.+\\.)?localhost\\.?|127(\\.\\d+){1,3}|0\\.0\\.0\\.0|::1?)$", host,
                                G_REGEX_CASELESS, 0);
}

Client *client_new(Error *err)
{
    g_autoptr(Client) client = g_new0(Client, 1);
    const char *url = options.url ? options.url : g_getenv("THRONG_URL");
    const char *ca_file = options.ca_file ? options.ca_file : g_getenv("CURL_CA_BUNDLE");

    client->url = g_strdup(url && *url ? url : "http://127.0.0.1:8080");
    if (g_str_has_suffix(client->url, "/"))
        client->url[strlen(client->url) - 1] = '\0';
    client->curl = curl_easy_init();
    curl_easy_setopt(client->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(client->curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(client->curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(client->curl, CURLOPT_ERRORBUFFER, client->cause);
    if (is_this_machine(client->url))
        curl_easy_setopt(client->curl, CURLOPT_NOPROXY, "*");
    if (ca_file)
        curl_easy_setopt(client->curl, CURLOPT_CAINFO, ca_file);
    return set_token(client->curl, err) ? g_steal_pointer(&client) : NULL;
}

void client_free(Client *client)
{
    curl_easy_cleanup(client->curl);
    g_free(client->url);
    g_free(client);
}

char *client_path(const char *pattern, ...)
{
    g_auto(GStrv) pieces = g_strsplit(pattern, "%s", 0);
    GString *path = g_string_new(pieces[0]);
    va_list arguments;

    va_start(arguments, pattern);
    for (char **piece = pieces + 1; *piece; piece++) {
        g_string_append_uri_escaped(path, va_arg(arguments, const char *), NULL, FALSE);
        g_string_append(path, *piece);
    }
    va_end(arguments);
    return g_string_free(path, FALSE);
}

/* An answer's body goes to `out` if there is one and the call succeeded, and otherwise to `text`. */
typedef struct Answer {
    CURL *curl;
    FILE *out;
    GString *text;
    long status;
} Answer;

static size_t receive(const char *bytes, size_t size, size_t count, void *context)
{
    Answer *answer = context;

    curl_easy_getinfo(answer->curl, CURLINFO_RESPONSE_CODE, &answer->status);
    if (answer->out && answer->status == 200)
        return fwrite(bytes, size, count, answer->out);
    g_string_append_len(answer->text, bytes, (gssize)(size * count));
    return size * count;
}

static ErrorCode code_of(long status)
{
    if (status == 404)
        return ERROR_NOT_FOUND;
    return status < 500 && status != 409 && status != 429 ? ERROR_INVALID : ERROR_FAILED;
}

static bool relay_problem(const Client *client, const Answer *answer, Error *err)
{
    json_auto_t *problem = json_loads(answer->text->str, 0, NULL);
    json_t *faults = json_object_get(problem, "errors");

    if (answer->status == 401)
        return fail(err, ERROR_INVALID, "%s wants a valid token: set THRONG_TOKEN, or give --token-file",
                    client->url);
    if (!json_get_text(json_array_get(faults, 0), "detail"))
        return fail(err, ERROR_FAILED, "%s answered %ld, and not as Throng would", client->url,
                    answer->status);

    json_auto_t *whole = json_pack("{s:i, s:O}", "code", code_of(answer->status), "faults", faults);
    return error_from_json(err, whole);
}

/* A download that has begun cannot be taken back. */
static bool is_worth_repeating(const Client *client, CURLcode outcome, const Answer *answer)
{
    if (outcome == CURLE_OK)
        return answer->status == 503;
    return client->has_answered && !(answer->out && answer->status == 200);
}

static bool perform(Client *client, char *path, Answer *answer, Error *err)
{
    g_autofree char *owned = path;
    g_autofree char *url = g_strconcat(client->url, owned, NULL);
    double give_up_at = 0;
    CURLcode outcome;

    answer->curl = client->curl;
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, answer);
    for (;; g_usleep(G_USEC_PER_SEC / 2)) {
        g_string_truncate(answer->text, 0);
        outcome = curl_easy_perform(client->curl);
        curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &answer->status);
        give_up_at = give_up_at > 0 ? give_up_at : clock_seconds() + RETRY_SECONDS;
        if (!is_worth_repeating(client, outcome, answer) || clock_seconds() > give_up_at)
            break;
    }
    if (outcome == CURLE_COULDNT_CONNECT)
        return fail(err, ERROR_UNAVAILABLE, "no daemon answers at %s; start `throng serve`, or give --url",
                    client->url);
    if (outcome != CURLE_OK)
        return fail(err, ERROR_UNAVAILABLE, "the call to %s failed: %s", client->url, client->cause);
    client->has_answered = true;
    return answer->status / 100 == 2 || relay_problem(client, answer, err);
}

static json_t *perform_for_json(Client *client, char *path, Error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Answer answer = {.text = text};

    if (!perform(client, path, &answer, err))
        return NULL;

    json_t *json = json_loads(text->str, 0, NULL);
    if (!json)
        relay_problem(client, &answer, err);
    return json;
}

json_t *client_get(Client *client, char *path, Error *err)
{
    curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    return perform_for_json(client, path, err);
}

json_t *client_post(Client *client, char *path, GBytes *body, Error *err)
{
    g_autofree char *key = g_uuid_string_random();
    g_autofree char *header = g_strconcat("Idempotency-Key: ", key, NULL);
    struct curl_slist *headers = curl_slist_append(NULL, header);
    size_t size = 0;
    const void *bytes = body ? g_bytes_get_data(body, &size) : NULL;

    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, bytes ? bytes : "");

    json_t *json = perform_for_json(client, path, err);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return json;
}

bool client_download(Client *client, char *path, FILE *out, Error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);

    curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    return perform(client, path, &(Answer){.out = out, .text = text}, err);
}

bool client_delete(Client *client, char *path, Error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);

    curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, "DELETE");

    const bool deleted = perform(client, path, &(Answer){.text = text}, err);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, NULL);
    return deleted;
}
