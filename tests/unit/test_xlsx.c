/* Workbooks, from XML in the forms that their writers choose. tests/models/test_annuity_files.c has real
 * ones. */
#include "jobs/lib/table/cells.h"
#include "jobs/lib/table/table.h"
#include "tests/support/archive.h"
#include "tests/support/testing.h"
#include "tests/support/upload.h"

static const char SHEETS[] = "<sheet name='First' r:id='one'/><sheet name='Ärger' r:id='two'/>";

static const char STYLES[] =
    "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='yyyy\\-mm\\-dd'/>"
    "<numFmt numFmtId='165' formatCode='[Red]#,##0 \"days\"_m'/><numFmt numFmtId='166' formatCode='0.000%'/>"
    "<numFmt numFmtId='167' formatCode='0.00\"%\"'/></numFmts><cellStyleXfs><xf "
    "numFmtId='14'/></cellStyleXfs>"
    "<cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='9'/>"
    "<xf numFmtId='166'/><xf numFmtId='167'/></cellXfs></styleSheet>";

static const char STRINGS[] = "<sst><si><t>a, \"b\"_x000D_\nc</t></si><si><t/></si>"
                              "<si><r><t>東</t></r><r><t>京</t></r><rPh><t>とうきょう</t></rPh></si></sst>";

static GBytes *workbook(const char *contents, const char *rows)
{
    const char *parts[] = {
        text_of("<workbook>%s</workbook>", contents), STYLES, STRINGS,
        text_of("<worksheet><sheetData>%s</sheetData><from><row>3</row></from></worksheet>", rows),
        "<x:sheetData><x:row><x:c><x:v>2</x:v></x:c></x:row></x:sheetData>"};

    return workbook_of(parts);
}

/* Takes the content. Gives the cells by row number, or the fault. */
static json_t *read_cells(GBytes *content, const char *sheet)
{
    Upload upload = {{fetch_upload}, content};
    Spec spec = {.files = &upload.files};
    g_auto(Error) err = {0};
    g_autoptr(CellReader) cells =
        cells_open(&spec, kept_json(json_pack("{s:s, s:s*}", "file", "x", "sheet", sheet)), "/t", &err);
    json_t *rows = kept_json(json_object());

    for (const CellRow *row; cells && (row = cells_next(cells, &err));) {
        json_t *texts = json_array();

        for (size_t i = 0; i < row->count; i++)
            json_array_append_new(texts, json_string(row->cells[i]));
        json_object_set_new(rows, text_of("%zu", row->number), texts);
    }
    g_bytes_unref(content);
    return error_count(&err) ? kept_json(json_string(error_detail(&err))) : rows;
}

static void assert_refusal(GBytes *content, const char *sheet, const char *words)
{
    const json_t *fault = read_cells(content, sheet);

    assert_true(json_is_string(fault));
    assert_contains(json_string_value(fault), words);
}

TEST(each_kind_of_cell_gives_its_stored_value)
{
    static const char *const cases[][2] = {
        {"<c t='s'><v>0</v></c>", "a, \"b\"\nc"},
        {"<c t='s'><v>2</v></c>", "東京"},
        {"<c t='inlineStr'><is><t>007</t></is></c>", "007"},
        {"<c t='b'><v>0</v></c>", "FALSE"},
        {"<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", "#DIV/0!"},
        {"<c t='str'><f>B1</f><v>1,5</v></c>", "1,5"},
        {"<c t='d'><v>2020-04-03T00:00:00</v></c>", "2020-04-03T00:00:00"},
        {"<c><v>12345678901234567890</v></c>", "12345678901234567890"},
        {"<c t='n'><v>1.001E3</v></c>", "1001"},
        {"<c><f>1/10</f><v>0.10000000000000001</v></c>", "0.1"},
        {"<c s='1'><v>43924.75</v></c>", "2020-04-03"},
        {"<c s='2'><v>1958.99999999999</v></c>", "1905-05-12"},
        {"<c s='3'><v>1234.56</v></c>", "1234.56"},
        {"<c s='4'><v>0.0575</v></c>", "5.75%"},
        {"<c s='5'><v>1</v></c>", "100%"},
        {"<c s='6'><v>0.05</v></c>", "0.05%"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const json_t *rows = read_cells(workbook(SHEETS, text_of("<row>%s</row>", cases[i][0])), NULL);
        assert_string_equal(text_at(rows, "/1/0"), cases[i][1]);
    }
}

TEST(cells_keep_their_places)
{
    const char *rows = "<row r='3'><c r='B3'><v>1</v></c><c s='1'/><c><v>2</v></c><c r='F3' s='1'/></row>"
                       "<row><c t='s'><v>1</v></c></row>"
                       "<row r='9'><c t='str'><f>\"\"</f><v></v></c><c r='AB9'><v>3</v></c></row>";
    const json_t *read = read_cells(workbook(SHEETS, rows), NULL);

    assert_int_equal(json_object_size(read), 2);
    assert_json_equal(at(read, "/3"), json_of("['', '1', '', '2']"));
    assert_string_equal(text_at(read, "/9/27"), "3");
}

TEST(a_workbook_may_count_its_days_from_1904)
{
    GBytes *content =
        workbook(text_of("<workbookPr date1904='true'/>%s", SHEETS), "<row><c s='1'><v>0</v></c></row>");

    assert_json_equal(read_cells(content, NULL), json_of("{'1': ['1904-01-01']}"));
}

TEST(the_sheet_is_the_one_named_or_the_first_in_view)
{
    const char *one = "<row><c><v>1</v></c></row>";
    const char *hidden = "<sheet name='Chart' r:id='chart'/><sheet name='Old' state='hidden' r:id='one'/>"
                         "<sheet name='New' state='visible' r:id='two'/>";

    assert_string_equal(text_at(read_cells(workbook(SHEETS, one), NULL), "/1/0"), "1");
    assert_string_equal(text_at(read_cells(workbook(SHEETS, one), "äRGER"), "/1/0"), "2");
    assert_string_equal(text_at(read_cells(workbook(hidden, one), NULL), "/1/0"), "2");
    assert_string_equal(text_at(read_cells(workbook(hidden, one), "Old"), "/1/0"), "1");
    assert_refusal(workbook(SHEETS, one), "Plans", "its sheets are \"First\", \"Ärger\"");
    assert_refusal(g_bytes_new_static("a,b", 3), "Plans", "not an .xlsx workbook");
}

TEST(a_formula_that_was_never_calculated_is_refused)
{
    const char *on_load = text_of("%s<calcPr fullCalcOnLoad='1'/>", SHEETS);
    const char *zero = "<row><c><f>B1*2</f><v>0</v></c><c><v>4</v></c></row>";

    assert_refusal(workbook(SHEETS, "<row r='4'><c r='C4'><f>1+1</f><v/></c></row>"), NULL,
                   "row 4, column 3");
    assert_refusal(workbook(on_load, zero), NULL, "have not been calculated");
    assert_string_equal(text_at(read_cells(workbook(SHEETS, zero), NULL), "/1/0"), "0");
}

/* Has the archive's directory and the part's own header claim another unpacked size. */
static GBytes *with_claimed_size(GBytes *content, const char *part, uint32_t claim)
{
    size_t size;
    char *bytes = g_bytes_unref_to_data(content, &size);
    char *in_header = memmem(bytes, size, part, strlen(part));
    char *in_directory = memmem(in_header + 1, size - (size_t)(in_header + 1 - bytes), part, strlen(part));

    claim = GUINT32_TO_LE(claim);
    memcpy(in_header - 8, &claim, sizeof claim);
    memcpy(in_directory - 22, &claim, sizeof claim);
    return g_bytes_new_take(bytes, size);
}

TEST(a_workbook_that_is_damaged_or_too_large_is_refused)
{
    g_autoptr(GString) nested = g_string_new(NULL);
    g_autoptr(GBytes) whole = workbook(SHEETS, "");

    for (int i = 0; i < 70; i++)
        g_string_append(nested, "<a>");
    assert_refusal(workbook(SHEETS, nested->str), NULL, "nests");
    assert_refusal(workbook(SHEETS, "<row>"), NULL, "XML is broken");
    assert_refusal(workbook(SHEETS, "<row r='2'/><row r='2'/>"), NULL, "row 2 is out of place");
    assert_refusal(workbook(SHEETS, "<row r='1048577'/>"), NULL, "out of place");
    assert_refusal(workbook(SHEETS, "<row><c r='XFE1'/></row>"), NULL, "a cell out of place");
    assert_refusal(workbook(SHEETS, "<row><c t='s'><v>3</v></c></row>"), NULL,
                   "a text that the workbook lacks");
    assert_refusal(workbook_of((const char *[WORKBOOK_PARTS]){"<!DOCTYPE a><a/>"}), NULL, "DOCTYPE");
    assert_refusal(g_bytes_new_from_bytes(whole, 0, 500), NULL, "damaged");
    assert_refusal(with_claimed_size(workbook(SHEETS, ""), "xl/sheets/one.xml", 1 << 30), NULL, "1 GiB");
    assert_refusal(with_claimed_size(workbook(SHEETS, ""), "xl/sheets/one.xml", 9), NULL, "damaged");
}

/* The first sheet's rows, and what follows them; then the second's rows. */
static GBytes *two_sheets(const char *rows, const char *after, const char *second)
{
    return workbook_of(
        (const char *[]){text_of("<workbook>%s</workbook>", SHEETS), STYLES, STRINGS,
                         text_of("<worksheet><sheetData>%s</sheetData>%s</worksheet>", rows, after),
                         text_of("<sheetData>%s</sheetData>", second)});
}

TEST(cells_merged_down_a_column_give_each_row_their_value)
{
    const char *rows = "<row><c t='s'><v>2</v></c></row><row><c/></row>"
                       "<row><c><v>7</v></c><c><v>1</v></c><c s='4'><v>0.05</v></c></row>"
                       "<row><c/><c><v>2</v></c></row>"
                       "<row><c><v>99</v></c><c><v>3</v></c></row>"
                       "<row><c/><c><v>4</v></c><c><v>8</v></c></row>";
    const char *merged = "<mergeCell ref='A1:C2'/><mergeCell ref='A3:A5'/><mergeCell ref='C3:C4'/>";

    assert_json_equal(read_cells(two_sheets(rows, merged, ""), NULL),
                      json_of("{'1': ['東京', '', ''], '3': ['7', '1', '5%%'], '4': ['7', '2', '5%%'],"
                              " '5': ['7', '3', ''], '6': ['', '4', '8']}"));
    assert_refusal(two_sheets(rows, "<mergeCell ref='XFE1:XFE2'/>", ""), NULL, "out of place");
}

/* Takes the content. Gives the sum of the numbers under the headers A and B, or the first fault. */
static json_t *sum_of_workbook(GBytes *taken, const char *value)
{
    const TableColumn columns[] = {{.name = "a", .required = true}, {.name = "b"}};
    const TableLayout layout = {.columns = columns, .count = 2, .max_rows = 9};
    g_autoptr(GBytes) content = taken;
    Upload upload = {{fetch_upload}, content};
    Spec spec = {.tables = kept_json(json_array()), .files = &upload.files};
    g_auto(Error) err = {0};
    g_autoptr(Table) table = table_open(&spec, json_of("%s", value), "/t", &layout, &err);
    double sum = 0;

    while (table && table_next(table)) {
        for (size_t column = 0; column < 2; column++) {
            double number = 0;
            table_number(table, column, &number);
            sum += number;
        }
    }
    return kept_json(table && table_finish(table) ? json_real(sum) : json_string(error_detail(&err)));
}

static json_t *sum_of_table(const char *rows)
{
    return sum_of_workbook(workbook(SHEETS, rows), "{'file': 'x'}");
}

TEST(a_table_that_may_go_on_in_the_next_sheet_needs_its_sheet_named)
{
    const char *first = "<row><c t='str'><v>A</v></c><c t='str'><v>B</v></c></row><row><c><v>1</v></c></row>";
    const char *other = "<row><c t='str'><v>A</v></c><c t='str'><v>Z</v></c></row><row><c><v>2</v></c></row>";

    assert_contains(dumped(sum_of_workbook(two_sheets(first, "", first), "{'file': 'x'}")), "same columns");
    assert_json_near(sum_of_workbook(two_sheets(first, "", first), "{'file': 'x', 'sheet': 'First'}"),
                     json_of("1"), 0);
    assert_json_near(sum_of_workbook(two_sheets(first, "", other), "{'file': 'x'}"), json_of("1"), 0);
}

TEST(a_number_has_one_reading_and_a_text_may_have_two)
{
    const char *top =
        "<row><c t='str'><v>A</v></c><c t='str'><v>B</v></c></row><row><c><v>1.234</v></c></row>"
        "<row><c s='4'><v>0.02125</v></c><c t='str'><v>42.900</v></c></row>";

    assert_contains(dumped(sum_of_table(top)), "could be 42.9 or 42900");
    assert_json_near(sum_of_table(text_of("%s<row><c><v>0</v></c><c t='str'><v>0,5</v></c></row>", top)),
                     json_of("%.17g", 1.234 + 0.02125 + 42900 + 0.5), 1e-15);
    assert_contains(dumped(sum_of_table("<row><c t='str'><v>Cover</v></c></row>")), "`sheet` names another");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_cell_gives_its_stored_value),
        cmocka_unit_test(cells_keep_their_places),
        cmocka_unit_test(a_workbook_may_count_its_days_from_1904),
        cmocka_unit_test(the_sheet_is_the_one_named_or_the_first_in_view),
        cmocka_unit_test(a_formula_that_was_never_calculated_is_refused),
        cmocka_unit_test(a_workbook_that_is_damaged_or_too_large_is_refused),
        cmocka_unit_test(cells_merged_down_a_column_give_each_row_their_value),
        cmocka_unit_test(a_table_that_may_go_on_in_the_next_sheet_needs_its_sheet_named),
        cmocka_unit_test(a_number_has_one_reading_and_a_text_may_have_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
