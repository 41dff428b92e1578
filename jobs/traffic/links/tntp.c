/* The network files of the Transportation Networks collection: metadata in <>, comments after ~, then a
 * link a line. */
#include <math.h>
#include <string.h>

#include "jobs/traffic/links/links.h"

enum {
    FROM,
    TO,
    CAPACITY,
    LENGTH,
    TIME,
    FIELDS,
    MAX_LINE_BYTES = 1 << 16,
    MAX_HEADER_LINES = 1000
};

static const char *const field_names[FIELDS] = {"from", "to", "capacity", "length", "free-flow time"};

typedef struct Reader {
    const char *at;
    const char *end;
    size_t line;
    size_t links;
    int64_t promised_links; /* -1 when the metadata has no count */
    bool has_semicolons;    /* some link so far has ended in one */
    Error *err;
} Reader;

static Reader reader_of(GBytes *text, Error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t size;
    const char *start = g_bytes_get_data(text, &size);
    const bool is_marked = size >= 3 && memcmp(start, byte_order_mark, 3) == 0;

    return size > 0 ? (Reader){.at = start + (is_marked ? 3 : 0),
                               .end = start + size,
                               .promised_links = -1,
                               .err = err}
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

/* The next line without its surrounding blanks, cut at MAX_LINE_BYTES. A no-break space, as in text that was
 * pasted from a page, becomes a plain one. The caller frees it. */
static char *next_line(Reader *reader)
{
    const char *start = reader->at;

    while (reader->at < reader->end && *reader->at != '\n' && *reader->at != '\r')
        reader->at++;

    g_autofree char *line = g_strndup(start, MIN(reader->at - start, MAX_LINE_BYTES));
    char *plain = g_str_is_ascii(line) ? NULL : g_utf8_normalize(line, -1, G_NORMALIZE_NFKC);
    const bool is_pair = reader->end - reader->at >= 2 && memcmp(reader->at, "\r\n", 2) == 0;
    reader->at += is_pair ? 2 : reader->at < reader->end;
    reader->line++;
    return g_strstrip(plain ? plain : g_steal_pointer(&line));
}

/* What the pattern's group matches in the line, in lower case, or NULL. The caller frees it. */
static char *find_in(const char *line, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(regex, line, 0, &match))
        return NULL;

    g_autofree char *found = g_match_info_fetch(match, 1);
    return g_ascii_strdown(g_strstrip(found), -1);
}

static const char *unit_named(const char *word)
{
    static const char *const spellings[][2] = {
        {"mi", "^mi(les?)?$"},       {"km", "^(kms?|kilomet(er|re)s?)$"},
        {"m", "^(m|met(er|re)s?)$"}, {"ft", "^(ft|feet|foot)$"},
        {"min", "^min(ute)?s?$"},    {"h", "^(h|hrs?|hours?)$"},
        {"s", "^(s|sec(ond)?s?)$"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (g_regex_match_simple(spellings[i][1], word, G_REGEX_RAW, 0))
            return spellings[i][0];
    }
    return NULL;
}

/* As in "Length (ft)" or "length_km". What stands in brackets is a unit, even one that is not known here. */
static void read_unit(Links *links, const char *line, const char *measure, const char **unit)
{
    g_autofree char *in_brackets =
        g_strdup_printf("%s[ _]*[(\\[](?:in )?([a-z0-9 ./]{1,20}?)\\.?[)\\]]", measure);
    g_autofree char *beside = g_strdup_printf("%s(?:[ _]units?)?[>:]?[ _]+(?:in )?([a-z]+)", measure);
    g_autofree char *bracketed = find_in(line, in_brackets);
    g_autofree char *word = bracketed ? g_strdup(bracketed) : find_in(line, beside);

    if (word && unit_named(word))
        *unit = unit_named(word);
    else if (bracketed && !*unit)
        *unit = g_string_chunk_insert(links->texts, bracketed);
}

static void read_metadata(Reader *reader, Links *links, const char *line)
{
    g_autofree char *count = find_in(line, "^<NUMBER OF LINKS>\\s*([0-9]{1,12})(?![0-9.,]*[0-9])");

    if (count)
        reader->promised_links = g_ascii_strtoll(count, NULL, 10);
    read_unit(links, line, "(?:length|distance)s?", &links->length_unit);
    read_unit(links, line, "(?:times?|fftt?)", &links->time_unit);
}

static bool read_measure(const Reader *reader, char **fields, int field, double *value)
{
    char *end;

    *value = g_ascii_strtod(fields[field], &end);
    if (*end || !(*value >= 0 && (*value <= MAX_LINK_MEASURE || isinf(*value))))
        return refuse_line(
            reader, "the %s must be inf or a number from 0 to 1e12, with a point for decimals, not \"%.40s\"",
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
    *link = (Link){.from = fields[FROM], .to = fields[TO], .uses = FOR_ALL};
    if (!read_measure(reader, fields, LENGTH, &link->length) ||
        !read_measure(reader, fields, TIME, &link->time))
        return false;
    if (isinf(link->length) || isinf(link->time))
        *link = (Link){.from = link->from, .to = link->to};
    return true;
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

static bool check_count(const Reader *reader)
{
    if (reader->links == 0)
        return refuse(reader->err, LINKS_POINTER,
                      "begins with <, so it is read as TNTP, and it has no links");
    if (reader->promised_links >= 0 && (size_t)reader->promised_links != reader->links)
        return refuse(reader->err, LINKS_POINTER,
                      "has %zu links, but its <NUMBER OF LINKS> is %" G_GINT64_FORMAT
                      "; %scorrect that number",
                      reader->links, reader->promised_links,
                      reader->links < (size_t)reader->promised_links ? "get the whole file, or " : "");
    return true;
}

bool tntp_read(GBytes *text, Links *links, Error *err)
{
    const size_t faults = error_count(err);
    Reader reader = reader_of(text, err);

    while (reader.at < reader.end && error_count(err) < MAX_FAULTS) {
        g_autofree char *line = next_line(&reader);
        Link link = {0};

        if (*line && reader.links == 0 && reader.line <= MAX_HEADER_LINES && strchr("<~", *line))
            read_metadata(&reader, links, line);
        if (!*line || *line == '<' || *line == '~')
            continue;
        if (++reader.links > MAX_LINKS)
            return refuse_line(&reader, "a network may have at most %d links", MAX_LINKS);
        if (check_ending(&reader, line) && read_link(&reader, line, &link))
            links_add(links, link);
    }
    return error_count(err) == faults && check_count(&reader);
}
