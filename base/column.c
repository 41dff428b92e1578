#include "base/column.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static const char *const type_names[] = {
    [COLUMN_REAL] = "number",
    [COLUMN_INTEGER] = "integer",
    [COLUMN_FLAG] = "boolean",
    [COLUMN_TEXT] = "string",
};

const char *column_type_name(ColumnType type)
{
    return type_names[type];
}

bool column_type_parse(const char *name, ColumnType *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(type_names); i++) {
        if (g_strcmp0(name, type_names[i]) == 0) {
            *type = (ColumnType)i;
            return true;
        }
    }
    return false;
}

static Cell column_cell(const Column *column, size_t row)
{
    Cell cell = {.type = column->type, .missing = column->missing && column->missing[row]};

    if (cell.missing)
        return cell;
    switch (column->type) {
    case COLUMN_REAL:
        cell.real = ((const double *)column->values)[row];
        break;
    case COLUMN_INTEGER:
        cell.integer = ((const int64_t *)column->values)[row];
        break;
    case COLUMN_FLAG:
        cell.flag = ((const bool *)column->values)[row];
        break;
    case COLUMN_TEXT:
        cell.text = ((const char *const *)column->values)[row];
        cell.missing = !cell.text;
        break;
    }
    return cell;
}

static size_t fixed_width(ColumnType type)
{
    return type == COLUMN_FLAG ? sizeof(bool) : sizeof(int64_t);
}

static void append_cell(GByteArray *present, GByteArray *values, Cell cell)
{
    const uint8_t has_value = !cell.missing;

    g_byte_array_append(present, &has_value, 1);
    if (cell.type == COLUMN_TEXT) {
        const char *text = cell.missing ? "" : cell.text;
        g_byte_array_append(values, (const uint8_t *)text, (guint)strlen(text) + 1);
    } else {
        g_byte_array_append(values, (const uint8_t *)&cell.integer, (guint)fixed_width(cell.type));
    }
}

void chunk_append(GByteArray *present, GByteArray *values, const Column *column, size_t first, size_t rows)
{
    if (column->type == COLUMN_TEXT || column->missing) {
        for (size_t row = first; row < first + rows; row++)
            append_cell(present, values, column_cell(column, row));
        return;
    }

    const size_t width = fixed_width(column->type);
    g_byte_array_set_size(present, (guint)(present->len + rows));
    memset(present->data + present->len - rows, 1, rows);
    g_byte_array_append(values, (const uint8_t *)column->values + first * width, (guint)(rows * width));
}

bool chunk_decode(const uint8_t *chunk, size_t size, ColumnType type, size_t rows, Cell *cells)
{
    size_t offset = rows;

    for (size_t row = 0; row < rows; row++) {
        if (offset >= size)
            return false;

        const char *value = (const char *)chunk + offset;
        const size_t width = type == COLUMN_TEXT ? strnlen(value, size - offset) + 1 : fixed_width(type);
        if (width > size - offset)
            return false;

        cells[row] = (Cell){.type = type, .missing = !chunk[row]};
        if (type == COLUMN_TEXT)
            cells[row].text = value;
        else if (type == COLUMN_FLAG)
            cells[row].flag = *value != 0;
        else
            memcpy(&cells[row].integer, value, width);
        offset += width;
    }
    return offset == size;
}
