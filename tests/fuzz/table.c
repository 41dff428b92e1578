/* Any bytes are a table of finite numbers and valid text, or are refused with a cause. */
#include "jobs/lib/table/table.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/upload.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_cell(Table *table, size_t column, size_t way)
{
    const char *text = "";
    double number = 0;
    int64_t integer = 0;
    bool flag = false;
    Date date = {0};

    switch (way % 5) {
    case 0:
        table_text(table, column, &text);
        break;
    case 1:
        table_number(table, column, &number);
        break;
    case 2:
        table_integer(table, column, -1000, 1000, &integer);
        break;
    case 3:
        table_flag(table, column, &flag);
        break;
    default:
        table_date(table, column, &date);
    }
    if (!isfinite(number) || llabs(integer) > 1000 || !g_utf8_validate(text, -1, NULL))
        abort();
}

/* The size picks the layout and how each column is read, so that a seed is a plain file. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const aliases[] = {"policy no", "plan", NULL};
    static const TableColumn columns[] = {
        {.name = "id", .aliases = aliases}, {.name = "rate", .hint = "fee|rate"}, {.name = "time"}};
    const bool headerless = size % 7 == 0;
    const TableLayout layout = {.columns = columns,
                                .count = headerless ? 0 : G_N_ELEMENTS(columns),
                                .max_rows = 100,
                                .headerless = headerless};
    g_autoptr(GBytes) content = g_bytes_new(data, size);
    json_auto_t *reports = json_array();
    json_auto_t *value = json_pack("{s:s}", "file", "any");
    Upload upload = {{fetch_upload}, content};
    Spec spec = {.tables = reports, .files = &upload.files};
    g_auto(Error) err = {0};
    g_autoptr(Table) table = table_open(&spec, value, "/table", &layout, &err);

    while (table && table_next(table)) {
        for (size_t column = 0; column + size % 2 < table_width(table); column++) /* One may go unread. */
            read_cell(table, column, size + column);
    }
    if ((table && table_finish(table)) != (error_count(&err) == 0))
        abort();
    return 0;
}
