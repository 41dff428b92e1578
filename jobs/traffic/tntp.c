/* The network files of the Transportation Networks collection: metadata in <>, comments after ~, then a
 * link a line. */
#include <string.h>

#include "jobs/traffic/links.h"

enum {
    FROM,
    TO,
    CAPACITY,
    LENGTH,
    MINUTES,
    FIELDS,
    MAX_LINE_BYTES = 1 << 16
};

static const char *const field_names[FIELDS] = {"from", "to", "capacity", "length", "free-flow time"};

typedef struct Reader {
    const char *at;
    const char *end;
    size_t line;
    size_t links;
    bool has_semicolons; /* some link so far has ended in one */
    Error *err;
} Reader;

static Reader reader_of(GBytes *text, Error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t size;
    const char *start = g_bytes_get_data(text, &size);
    const bool is_marked = size >= 3 && memcmp(start, byte_order_mark, 3) == 0;

    return size > 0 ? (Reader){.at = start + (is_marked ? 3 : 0), .end = start + size, .err = err}
                    : (Reader){0};
}

bool is_tntp(GBytes *text)
{
    Reader reader = reader_of(text, NULL);

    while (reader.at < reader.end && g_ascii_isspace(*reader.at))
        reader.at++;
    return reader.at < reader.end && *reader.at == '<';
}

G_GNUC_PRINTF(2, 3) static bool refuse_line(const Reader *reader, const char *format, ...)
{
    va_list arguments;

    if (error_count(reader->err) >= MAX_FAULTS)
        return false;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    refuse(reader->err, LINKS_POINTER, "line %zu: %s", reader->line, detail);
    error_locate(reader->err, "row", json_integer((json_int_t)reader->line));
    return false;
}

/* The next line without its surrounding blanks, cut at MAX_LINE_BYTES. The caller frees it. */
static char *next_line(Reader *reader)
{
    const char *start = reader->at;

    while (reader->at < reader->end && *reader->at != '\n' && *reader->at != '\r')
        reader->at++;

    char *line = g_strndup(start, MIN(reader->at - start, MAX_LINE_BYTES));
    const bool is_pair = reader->end - reader->at >= 2 && memcmp(reader->at, "\r\n", 2) == 0;
    reader->at += is_pair ? 2 : reader->at < reader->end;
    reader->line++;
    return g_strstrip(line);
}

static bool read_measure(const Reader *reader, char **fields, int field, double *value)
{
    char *end;

    *value = g_ascii_strtod(fields[field], &end);
    if (*end || !(*value >= 0 && *value <= MAX_LINK_MEASURE))
        return refuse_line(reader,
                           "the %s must be a number from 0 to 1e12, with a point for decimals, not \"%.40s\"",
                           field_names[field], fields[field]);
    return true;
}

static bool read_link(const Reader *reader, char *line, Link *link)
{
    char *fields[FIELDS];
    char *rest = NULL;

    if (!g_utf8_validate(line, -1, NULL))
        return refuse_line(reader, "is not UTF-8 text; save the file as UTF-8");
    for (int i = 0; i < FIELDS; i++) {
        fields[i] = strtok_r(i == 0 ? line : NULL, " \t;", &rest);
        if (!fields[i])
            return refuse_line(reader,
                               "has no %s; a link begins with from, to, capacity, length and free-flow time",
                               field_names[i]);
    }
    *link = (Link){.from = fields[FROM], .to = fields[TO], .is_directed = true};
    return read_measure(reader, fields, LENGTH, &link->length) &&
           read_measure(reader, fields, MINUTES, &link->minutes);
}

/* A file may do without the `;` altogether. But links must not be lost to a cut or to joined lines. */
static bool check_ending(Reader *reader, const char *line)
{
    const char *semicolon = strchr(line, ';');
    const char *after = semicolon ? semicolon + strspn(semicolon, "; \t") : "";

    if (g_ascii_isdigit(*after))
        return refuse_line(reader,
                           "goes on after its `;`; give each link a line, with blanks between its fields");
    if (!semicolon && reader->has_semicolons && reader->at == reader->end)
        return refuse_line(reader, "has no `;`, unlike the links above, so the file seems to be cut short; "
                                   "get the whole file, or add the `;`");
    reader->has_semicolons |= semicolon != NULL;
    return true;
}

bool tntp_read(GBytes *text, LinkTaker take, void *context, Error *err)
{
    const size_t faults = error_count(err);
    Reader reader = reader_of(text, err);

    while (reader.at < reader.end && error_count(err) < MAX_FAULTS) {
        g_autofree char *line = next_line(&reader);
        Link link;

        if (!*line || *line == '<' || *line == '~')
            continue;
        if (++reader.links > MAX_LINKS)
            return refuse_line(&reader, "a network may have at most %d links", MAX_LINKS);
        if (check_ending(&reader, line) && read_link(&reader, line, &link))
            take(&link, context);
    }
    if (reader.links == 0)
        return refuse(err, LINKS_POINTER, "begins with <, so it is read as TNTP, and it has no links");
    return error_count(err) == faults;
}
