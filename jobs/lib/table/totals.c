/* Rows that call themselves totals. */
#include <string.h>

#include "jobs/lib/table/internal.h"

static bool is_word_for_total(const char *label, size_t length)
{
    static const char *const words[] = {
        "total", "totals", "grand total",   "subtotal", "sub-total", "sub total",     "sous-total",
        "sum",   "summe",  "zwischensumme", "gesamt",   "ergebnis",  "gesamtergebnis"};

    length -= length > 0 && label[length - 1] == ':';
    for (size_t i = 0; length >= strlen("sum") && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strncasecmp(label, words[i], length) == 0 && words[i][length] == '\0')
            return true;
    }
    return false;
}

/* In a matrix whose rows are named like its columns, "Total" is one more name. */
bool table_starts_with_total(const Table *table)
{
    size_t first = 0;

    if (rows_are_inline(table->rows))
        return false;
    while (*table->row->cells[first] == '\0') /* A file's blank rows never come here. */
        first++;

    const char *label = table->row->cells[first];
    bool total = is_word_for_total(label, strlen(label));
    for (size_t i = 0; total && i < table->width; i++)
        total = g_ascii_strcasecmp(label, table_header(table, i)) != 0;
    return total;
}

static bool ends_with_total(const char *label)
{
    const char *space = strrchr(label, ' ');
    const char *word = space ? space + 1 : label;

    return is_word_for_total(word, strlen(word));
}

const char *table_total_label(const Table *table, size_t label_column)
{
    const char *label = table_peek(table, label_column);

    if (is_word_for_total(label, strcspn(label, " ")) || ends_with_total(label))
        return label;
    for (size_t i = table->layout.count; i < table->width; i++) {
        if (ends_with_total(table_peek(table, i)))
            return table_peek(table, i);
    }
    return table_starts_with_total(table) ? "Total" : NULL;
}
