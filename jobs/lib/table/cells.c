#include "jobs/lib/table/cells.h"

#include <csv.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/xlsx/xlsx.h"

#define NO_BREAK_SPACE "\xC2\xA0"

struct CellReader {
    GBytes *content;
    char *pointer;
    char delimiter;
    bool is_sheet;
    bool has_quotes;   /* anywhere in the file */
    const char *start; /* past any byte-order mark and "sep=" line */
    const char *next;
    const char *end;
    struct csv_parser parser;
    char *next_sheet;
    bool row_ended;
    GString *text;    /* the row's cells, each with a NUL after it */
    GPtrArray *cells; /* into text */
    CellRow row;
};

char *cell_trim(char *text)
{
    char *end = text + strlen(text);

    while (g_ascii_isspace(*text) || strncmp(text, NO_BREAK_SPACE, 2) == 0)
        text += g_ascii_isspace(*text) ? 1 : 2;
    while (end > text &&
           (g_ascii_isspace(end[-1]) || (end - text > 1 && !strncmp(end - 2, NO_BREAK_SPACE, 2))))
        end -= g_ascii_isspace(end[-1]) ? 1 : 2;
    *end = '\0';
    return text;
}

/* libcsv's own test would take a tab delimiter for padding. */
static int is_padding(unsigned char c)
{
    return c == ' ';
}

static CellReader *reader_new(GBytes *content, const char *start, char delimiter, const char *pointer)
{
    CellReader *reader = g_new0(CellReader, 1);
    size_t size;
    const char *data = g_bytes_get_data(content, &size);

    reader->content = g_bytes_ref(content);
    reader->pointer = g_strdup(pointer);
    reader->delimiter = delimiter;
    reader->start = reader->next = start;
    reader->end = data + size;
    reader->has_quotes = memchr(start, '"', (size_t)(reader->end - start)) != NULL;
    reader->text = g_string_new(NULL);
    reader->cells = g_ptr_array_new();

    /* Strict, because a lenient parser lets one stray quote swallow the rows after it. */
    csv_init(&reader->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&reader->parser, (unsigned char)delimiter);
    csv_set_space_func(&reader->parser, is_padding);
    csv_set_blk_size(&reader->parser, 1 << 16);
    return reader;
}

CellReader *cells_reopen(const CellReader *reader)
{
    CellReader *second = reader_new(reader->content, reader->start, reader->delimiter, reader->pointer);

    second->is_sheet = reader->is_sheet;
    return second;
}

void cells_free(CellReader *reader)
{
    if (!reader)
        return;
    csv_free(&reader->parser);
    g_ptr_array_unref(reader->cells);
    g_string_free(reader->text, TRUE);
    g_bytes_unref(reader->content);
    g_free(reader->next_sheet);
    g_free(reader->pointer);
    g_free(reader);
}

char cells_delimiter(const CellReader *reader)
{
    return reader->delimiter;
}

bool cells_are_of_sheet(const CellReader *reader)
{
    return reader->is_sheet;
}

const char *cells_next_sheet(const CellReader *reader)
{
    return reader->next_sheet;
}

bool cells_may_hold(const CellReader *reader, char c)
{
    return c != reader->delimiter || reader->has_quotes;
}

/* Rows */

static void take_cell(void *text, size_t size, void *context)
{
    CellReader *reader = context;

    g_string_append_len(reader->text, size ? text : "", (gssize)size);
    g_string_append_c(reader->text, '\0');
    reader->row.count++;
}

static void take_row_end(int terminator G_GNUC_UNUSED, void *context)
{
    ((CellReader *)context)->row_ended = true;
}

static bool refuse_row(CellReader *reader, Error *err, const char *cause)
{
    refuse(err, reader->pointer, "row %zu: %s", reader->row.number, cause);
    error_locate(err, "row", json_integer((json_int_t)reader->row.number));
    reader->next = reader->end;
    return false;
}

/* Moves past one line and returns its length without the line end. Gives up on one that is too long. */
static size_t skip_line(const char **next, const char *end)
{
    const char *start = *next;
    const char *limit = start + MIN(end - start, MAX_ROW_BYTES + 1);
    const char *at = start;

    while (at < limit && *at != '\n' && *at != '\r')
        at++;
    *next = at < end ? at + 1 + (at[0] == '\r' && at + 1 < end && at[1] == '\n') : end;
    return (size_t)(at - start);
}

static bool check_line(CellReader *reader, const char *row_start, const char *line, size_t length, Error *err)
{
    if (reader->next - row_start > MAX_ROW_BYTES)
        return refuse_row(reader, err, "is longer than 16 MiB; is a quote (\") left open?");
    if (memchr(line, '\0', length))
        return refuse_row(reader, err, "has a NUL byte, so is not CSV text; save it as CSV UTF-8");
    return true;
}

static bool feed(CellReader *reader, const char *bytes, size_t size)
{
    return csv_parse(&reader->parser, bytes, size, take_cell, take_row_end, reader) == size;
}

/* libcsv pushes cells at us. Fed a line at a time, it never runs ahead of the row that was asked for. */
static bool parse_row(CellReader *reader, Error *err)
{
    const char *row_start = reader->next;

    g_string_truncate(reader->text, 0);
    reader->row = (CellRow){.number = reader->row.number + 1};
    for (reader->row_ended = false; !reader->row_ended;) {
        if (reader->next == reader->end)
            return refuse_row(reader, err, "a quote (\") is opened and never closed");

        const char *line = reader->next;
        const size_t length = skip_line(&reader->next, reader->end);
        if (!check_line(reader, row_start, line, length, err))
            return false;
        if (!feed(reader, line, length) || !feed(reader, "\n", 1))
            return refuse_row(reader, err,
                              "has a stray quote (\"); quote the cell and double those inside it");
    }
    return reader->row.count <= MAX_ROW_CELLS || refuse_row(reader, err, "has more than 16,384 cells");
}

static void index_cells(CellReader *reader)
{
    CellRow *row = &reader->row;
    char *text = reader->text->str;

    g_ptr_array_set_size(reader->cells, (gint)row->count);
    row->cells = (char **)reader->cells->pdata;
    for (size_t i = 0; i < row->count; i++) {
        const size_t length = strlen(text);

        row->cells[i] = cell_trim(text);
        if (*row->cells[i])
            row->width = i + 1;
        text += length + 1;
    }
}

const CellRow *cells_next(CellReader *reader, Error *err)
{
    while (reader->next < reader->end && parse_row(reader, err)) {
        index_cells(reader);
        if (reader->row.width > 0)
            return &reader->row;
    }
    return NULL;
}

const CellRow *cells_next_line(CellReader *reader, Error *err)
{
    const char *line = reader->next;

    if (line == reader->end)
        return NULL;

    const size_t length = skip_line(&reader->next, reader->end);
    g_string_truncate(reader->text, 0);
    reader->row = (CellRow){.number = reader->row.number + 1};
    if (!check_line(reader, line, line, length, err))
        return NULL;
    take_cell((char *)line, length, reader);
    g_ptr_array_set_size(reader->cells, 1);
    reader->row.cells = (char **)reader->cells->pdata;
    reader->row.cells[0] = reader->text->str;
    return &reader->row;
}

/* Opening */

static bool starts_with(GBytes *content, const char *at, const char *prefix)
{
    size_t size;
    const char *data = g_bytes_get_data(content, &size);

    return (size_t)(data + size - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

/* Counts the first rows that the delimiter splits, and again those that it splits like the row before. */
static size_t delimiter_score(GBytes *content, const char *start, char delimiter)
{
    g_autoptr(CellReader) reader = reader_new(content, start, delimiter, "");
    g_auto(Error) ignored = {0};
    const CellRow *row;
    size_t score = 0;
    size_t previous = 0;

    for (size_t i = 0; i < SAMPLE_ROWS && (row = cells_next(reader, &ignored)); i++) {
        if (row->count > 1)
            score += 1 + (row->count == previous);
        previous = row->count;
    }
    return score;
}

/* A comma loses ties, since it also turns up inside the numbers of files that the others delimit. */
static char find_delimiter(GBytes *content, const char *start)
{
    char best = ',';
    size_t best_score = 0;

    for (const char *candidate = "\t;,"; *candidate; candidate++) {
        const size_t score = delimiter_score(content, start, *candidate);
        if (score > best_score) {
            best = *candidate;
            best_score = score;
        }
    }
    return best;
}

static GBytes *from_utf16(GBytes *content, const char *pointer, Error *err)
{
    g_autoptr(GError) cause = NULL;
    size_t size;
    const char *data = g_bytes_get_data(content, &size);
    char *text = g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, &cause);

    if (!text) {
        refuse(err, pointer, "is not valid UTF-16 (%s); save it as CSV UTF-8", cause->message);
        return NULL;
    }
    return g_bytes_new_take(text, size);
}

static CellReader *open_text(GBytes *content, const char *pointer, Error *err)
{
    size_t size;
    const char *start = g_bytes_get_data(content, &size);

    if (size == 0) {
        refuse(err, pointer, "the file is empty");
        return NULL;
    }
    if (starts_with(content, start, "\xD0\xCF\x11\xE0")) {
        refuse(err, pointer, "is an .xls workbook, or one with a password; save it as .xlsx with none");
        return NULL;
    }

    const char *end = start + size;
    if (starts_with(content, start, "\xEF\xBB\xBF"))
        start += 3;

    const char *second_line = start;
    if (starts_with(content, start, "sep=") && skip_line(&second_line, end) == strlen("sep=;"))
        return reader_new(content, second_line, start[4], pointer);
    return reader_new(content, start, find_delimiter(content, start), pointer);
}

GBytes *cells_as_utf8(GBytes *content, const char *pointer, Error *err)
{
    const char *start = g_bytes_get_data(content, NULL);

    if (start && (starts_with(content, start, "\xFF\xFE") || starts_with(content, start, "\xFE\xFF")))
        return from_utf16(content, pointer, err);
    return g_bytes_ref(content);
}

static CellReader *open_sheet(GBytes *workbook, const char *sheet, const char *pointer, Error *err)
{
    g_autofree char *next_sheet = NULL;
    g_autoptr(GBytes) text = xlsx_as_csv(workbook, sheet, &next_sheet, pointer, err);
    CellReader *reader = text ? reader_new(text, g_bytes_get_data(text, NULL), ',', pointer) : NULL;

    if (reader) {
        reader->is_sheet = true;
        reader->next_sheet = g_steal_pointer(&next_sheet);
    }
    return reader;
}

CellReader *cells_open(Spec *spec, const json_t *value, const char *pointer, Error *err)
{
    g_autoptr(GBytes) content = spec_read_file(spec, value, pointer, err);
    const char *sheet = json_get_text(value, "sheet");

    if (!content)
        return NULL;
    if (xlsx_is_archive(content))
        return open_sheet(content, sheet, pointer, err);
    if (sheet) {
        refuse(err, pointer, "has a `sheet`, but the file is not an .xlsx workbook");
        return NULL;
    }

    g_autoptr(GBytes) text = cells_as_utf8(content, pointer, err);
    return text ? open_text(text, pointer, err) : NULL;
}

bool cell_is_failed_formula(const char *cell)
{
    return cell[0] == '#' && g_regex_match_simple("^#(N/A|NV|\\S+[!?])$", cell, G_REGEX_RAW, 0);
}
