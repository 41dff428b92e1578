/* Workbooks made from XML, for tests of their reader. A header alone, for the fuzzers' sake. */
#pragma once

#include <glib.h>
#include <string.h>
#include <zip.h>

/* The parts that vary. The workbook's sheets may have the ids "one", "two" and "chart". */
enum {
    PART_WORKBOOK,
    PART_STYLES,
    PART_STRINGS,
    PART_SHEET_ONE,
    PART_SHEET_TWO,
    WORKBOOK_PARTS
};

static inline void archive_add(zip_t *archive, const char *name, const char *text)
{
    const zip_int64_t index =
        zip_file_add(archive, name, zip_source_buffer(archive, text, strlen(text), 0), 0);

    zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
}

/* A part that is NULL has nothing in it. */
static inline GBytes *workbook_of(const char *const parts[WORKBOOK_PARTS])
{
    static const char *const names[] = {"xl/workbook.xml", "xl/styles.xml", "xl/strings.xml",
                                        "xl/sheets/one.xml", "xl/sheets/two.xml"};
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_stat_t whole;

    archive_add(archive, "_rels/.rels", "<Relationship Type='x/officeDocument' Target='xl/workbook.xml'/>");
    archive_add(archive, "xl/_rels/workbook.xml.rels",
                "<Relationships><Relationship Id='one' Type='x/worksheet' Target='sheets/one.xml'/>"
                "<Relationship Id='two' Type='x/worksheet' Target='/xl/sheets/two.xml'/>"
                "<Relationship Id='chart' Type='x/chartsheet' Target='chart.xml'/>"
                "<Relationship Id='a' Type='x/styles' Target='../xl/styles.xml'/>"
                "<Relationship Id='b' Type='x/sharedStrings' Target='strings.xml'/></Relationships>");
    for (int i = 0; i < WORKBOOK_PARTS; i++)
        archive_add(archive, names[i], parts[i] ? parts[i] : "<empty/>");
    zip_source_keep(memory);
    zip_close(archive);

    zip_source_stat(memory, &whole);
    char *bytes = g_malloc(whole.size);
    zip_source_open(memory);
    zip_source_read(memory, bytes, whole.size);
    zip_source_close(memory);
    zip_source_free(memory);
    return g_bytes_new_take(bytes, whole.size);
}
