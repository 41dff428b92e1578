/* The table reader, on tables as people save them. */
#include <math.h>
#include <string.h>

#include "jobs/lib/table/table.h"
#include "tests/support/testing.h"
#include "tests/support/upload.h"

enum {
    ID,
    AMOUNT,
    START,
    ACTIVE
};

static const TableColumn COLUMNS[] = {
    {.name = "id", .required = true}, {.name = "amount"}, {.name = "start_date"}, {.name = "active"}};
static const TableLayout LAYOUT = {.columns = COLUMNS, .count = G_N_ELEMENTS(COLUMNS), .max_rows = 100};

static json_t *declared_row(Table *table)
{
    const char *id = "";
    double amount = -1;
    Date start = {0};
    bool active = false;

    table_text(table, ID, &id);
    table_number(table, AMOUNT, &amount);
    table_date(table, START, &start);
    table_flag(table, ACTIVE, &active);
    return json_pack("[s, f, i, b]", id, amount, start.year * 10000 + start.month * 100 + start.day, active);
}

static json_t *numeric_row(Table *table)
{
    json_t *row = json_array();

    for (size_t column = 0; column < table_width(table); column++) {
        double value = -1;
        table_number(table, column, &value);
        json_array_append_new(row, json_real(value));
    }
    return row;
}

/* Gives {"rows", "headers": those that are numbers, "report", "faults"}. */
static json_t *read_value(const json_t *value, Files *files, const TableLayout *layout)
{
    g_auto(Error) err = {0};
    Spec spec = {.tables = kept_json(json_array()), .files = files};
    g_autoptr(Table) table = table_open(&spec, value, "/t", layout, &err);
    json_t *rows = json_array();
    json_t *headers = json_array();
    double header;

    for (size_t column = 0; table && column < table_width(table); column++) {
        if (table_header_number(table, column, &header))
            json_array_append_new(headers, json_real(header));
    }
    while (table && table_next(table))
        json_array_append_new(rows, layout->count ? declared_row(table) : numeric_row(table));

    const bool accepted = table && table_finish(table);
    assert_true(accepted == (error_count(&err) == 0));
    return kept_json(json_pack("{s:o, s:o, s:O?, s:O?}", "rows", rows, "headers", headers, "report",
                               json_array_get(spec.tables, 0), "faults", err.faults));
}

static json_t *read_bytes(const char *bytes, size_t size, const TableLayout *layout)
{
    g_autoptr(GBytes) content = g_bytes_new(bytes, size);
    Upload upload = {{fetch_upload}, content};

    return read_value(json_of("{'file': 'x'}"), &upload.files, layout);
}

static json_t *read_text(const char *text, const TableLayout *layout)
{
    return read_bytes(text, strlen(text), layout);
}

static void assert_rows(const json_t *read, const json_t *expected)
{
    if (!json_is_null(at(read, "/faults")))
        fail_test("refused: %s", dumped(at(read, "/faults")));
    assert_json_equal(at(read, "/rows"), expected);
}

static void assert_fault(const char *text, const char *words)
{
    assert_contains(dumped(at(read_text(text, &LAYOUT), "/faults")), words);
}

TEST(every_way_of_saving_reads_alike)
{
    static const char *const files[] = {
        "id,amount,start_date,active\na,1234.5,2020-04-03,true\nb,-2,2021-12-31,false\n",
        "\xEF\xBB\xBFID,Amount,Start Date,ACTIVE\r\na,\"1,234.50\",4/3/2020,Y\r\n\r\nb,(2),12/31/2021,N",
        ("Bestand, Stand 2025;;;\n;;;\nid;amount;start_date;active\na;1.234,50 \u20AC;03.04.2020;WAHR\n"
         "b;-2,00 \u20AC;31.12.2021;FALSCH\n;;;\n"),
        "sep=|\nactive|start-date|amount|id\nyes|3 Apr 2020|$1,234.5|a\nno|December 31, 2021|-$2|b\n",
        "# Exported\rid\tamount\tstartDate\tactive\t\r a \t123450%\t20200403\t1\t\rb\t2-\t2021/12/31\t0\t\r",
        ("id, amount, note, start_date, active\na, 1.2345E+3, \"M\xFCller,\n\"\"Sr\"\"\", 2020-04-03 0:00, "
         "y\n"
         "b, \u22122, x;y, 2021-12-31T10:00Z,\n"),
        "id;amount;start_date;active\na;1234,5;43924;1\nb;-2;44561,75;0\n",
    };
    const json_t *expected = json_of("[['a', 1234.5, 20200403, true], ['b', -2, 20211231, false]]");

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_rows(read_text(files[i], &LAYOUT), expected);
    assert_rows(
        read_value(json_of("[{'id': 'a', 'amount': 1234.5, 'start_date': '2020-04-03', 'active': true},"
                           " {'id': 'b', 'amount': '-200%%', 'start_date': 20211231, 'active': null}]"),
                   NULL, &LAYOUT),
        expected);

    size_t size;
    g_autofree char *wide = g_convert(files[0], -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    assert_rows(read_bytes(wide, size, &LAYOUT), expected);
}

TEST(a_later_row_or_another_column_settles_a_number)
{
    const TableLayout any = {.max_rows = 9};

    assert_rows(read_text("a;b\n1.234;1\n2,5;1\n", &any), json_of("[[1234, 1], [2.5, 1]]"));
    assert_rows(read_text("a;b\n1.234;1\n2.5;1\n", &any), json_of("[[1.234, 1], [2.5, 1]]"));
    assert_rows(read_text("a;b\n1.234;0,5\n", &any), json_of("[[1234, 0.5]]"));
    assert_rows(read_text("a;b\n1,234;1\n", &any), json_of("[[1.234, 1]]"));
    assert_rows(read_text("a,b\n\"1,234\",1.234\n", &any), json_of("[[1234, 1.234]]"));
    assert_rows(read_text("a,b\n\"1,234\",\"0,5\"\n", &any), json_of("[[1.234, 0.5]]"));
    assert_rows(read_text("a,b\n1.234,1\n2,\"0,5\"\n", &any), json_of("[[1234, 1], [2, 0.5]]"));
}

TEST(a_code_does_not_pass_for_a_decimal_mark)
{
    assert_fault("id;amount;month\na;100.000;06.2026\n", "could be 100 or 100000");
    assert_fault("id\tamount\n12.5\t100.000\n", "could be 100 or 100000");
    assert_rows(read_text("id,amount,riders\na,1.125,\"1,2\"\n", &LAYOUT),
                json_of("[['a', 1.125, 0, false]]"));
    assert_rows(read_text("id;amount;share\na;1.125;0,5\n", &LAYOUT), json_of("[['a', 1125, 0, false]]"));
}

TEST(the_accounting_format_is_read)
{
    assert_rows(read_text("id,amount\na, $-   \nb, $ -\nc,\" $  (1,200.50)\"\n", &LAYOUT),
                json_of("[['a', 0, 0, false], ['b', 0, 0, false], ['c', -1200.5, 0, false]]"));
    assert_rows(read_text("id;amount\na; -   \u20AC \nb;-   1.200,50 \u20AC\n", &LAYOUT),
                json_of("[['a', 0, 0, false], ['b', -1200.5, 0, false]]"));
}

TEST(what_is_ambiguous_or_wrong_is_refused_with_its_place)
{
    const json_t *fault = at(read_text("Title\n\nid;Amount\na;1\nb;1.234\n", &LAYOUT), "/faults/0");

    assert_string_equal(text_at(fault, "/pointer"), "/t");
    assert_int_equal(number_at(fault, "/row"), 5);
    assert_string_equal(text_at(fault, "/column"), "Amount");
    assert_contains(text_at(fault, "/detail"), "could be 1.234 or 1234");

    assert_fault("id;amount\na;1,5\nb;2.5\n", "has a decimal point, but row 2");
    assert_contains(dumped(read_value(json_of("[{'id': 'a', 'amount': '0,5'}, {'id': 'b', 'amount': 1.234}]"),
                                      NULL, &LAYOUT)),
                    "has a decimal point, but row 1");
    assert_fault("id,start_date\na,03/04/2020\n", "day or the month first");
    assert_fault("id,start_date\na,13/04/2020\nb,04/13/2020\n", "has the month first, but row 2");
    assert_fault("id,start_date\na,3/14/58\n", "four-digit year");
    assert_fault("id,start_date\na,2021-02-29\n", "not a date");
    assert_fault("id,start_date\na,1958\n", "a day, a month and");
    assert_fault("id,start_date\na,202003\n", "a day, a month and");
    assert_fault("id,start_date\na,2020.03\n", "a day, a month and");
    assert_fault("id,active\na,maybe\n", "true or false");
    assert_fault("id,amount\n,1\n", "needs a value");
    assert_fault("id,amount\nM\xFCller,1\n", "not UTF-8");
}

TEST(text_that_only_resembles_a_number_is_none)
{
    static const char *const texts[] = {"",      "-",    ".",   "nan",  "inf",   "1e999", "0x10",   "1,23,4",
                                        "1.2.3", "1 2",  "--1", "-(1)", "(1",    "5%%",   "$5%",    "1e",
                                        "12 kg", "#N/A", "1-2", "e5",   "1,2.5", "$",     "0,123.5"};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const Readings readings = number_readings(texts[i]);
        if (readings_exist(&readings))
            fail_test("\"%s\" was read as a number", texts[i]);
    }
}

TEST(no_row_is_dropped_or_shifted_silently)
{
    assert_fault("id,amount\na,1,234\n", "row 2: has 3 cells");
    assert_fault("id,amount,\na,1,234\n", "no header above it");
    assert_fault("id,amount,active\na,1\n", "row 2: has only 2");
    assert_fault("id,amount\n\"a,1\nb,2\n", "row 2: a quote");
    assert_fault("id,amount\n\"a\"x,1\n\"b\",2\n", "row 2: has a stray quote");
    assert_fault("a,1\nid,amount\nb,2\n", "row 1: looks like data");
    assert_fault("id,amount\na,1\nTotal,1\n", "row 3: looks like a row of totals");
    assert_fault(",id,amount\n,a,1\n,Total:,1\n", "row 3: looks like a row of totals");
    assert_fault("id,amount,active\na,1,Y\nTotal,1,2\nb,1,N\n", "(the row looks like a total)");
    assert_fault("id;amount\na;1\nGesamt;1\n", "row 3: looks like a row of totals");
    assert_contains(dumped(read_text("NaN,NaN\n1,2\n", &(TableLayout){.max_rows = 9, .headerless = true})),
                    "is not a number");
    assert_fault("id,amount\n", "has no rows");
    assert_fault(" \n,,\n", "empty");
    assert_fault("", "empty");
    assert_fault("\xD0\xCF\x11\xE0", ".xls workbook");
    assert_contains(dumped(read_bytes("i\0d\0", 4, &LAYOUT)), "NUL byte");
    assert_contains(dumped(read_text("x\n1\n2\n3\n", &(TableLayout){.max_rows = 2})), "at most 2 rows");
}

TEST(headers_are_checked_and_reported)
{
    assert_json_equal(at(read_text("colour,id,amount\nred,a,1\n", &LAYOUT), "/report"),
                      json_of("{'pointer': '/t', 'rows': 1, 'ignored_columns': ['colour'],"
                              " 'defaulted_columns': ['start_date', 'active']}"));
    assert_fault("id,amonut\na,1\n", "looks like \\\"amount");
    assert_fault("id,Amount (%)\na,1\n", "looks like \\\"amount");
    assert_fault("id,amount,Amount\na,1,2\n", "appears 2 times");
    assert_fault("name,amount\na,1\n", "no column \\\"id\\\"; the header has: name, amount");
}

TEST(the_layout_can_rename_columns_and_fix_the_date_order)
{
    const TableColumn renamed[] = {{"id", true, .header = "Policy No"}, COLUMNS[1], COLUMNS[2], COLUMNS[3]};
    const TableLayout layout = {.columns = renamed, .count = 4, .max_rows = 9, .date_order = "mdy"};

    assert_rows(read_text("id,policy_no,start_date\nx,007,03/04/2020\n", &layout),
                json_of("[['007', -1, 20200304, false]]"));
    assert_contains(dumped(read_text("policy_no,start_date\na,13/04/2020\n", &layout)), "in the order mdy");
}

TEST(matrices_and_bare_numbers_need_no_declared_columns)
{
    const json_t *matrix =
        read_text("Surface\n;80;1.000;92,5\n0,5;25%;20,5%;1\n", &(TableLayout){.max_rows = 9});

    assert_rows(matrix, json_of("[[0.5, 0.25, 0.205, 1]]"));
    assert_json_equal(at(matrix, "/headers"), json_of("[80, 1000, 92.5]"));
    assert_rows(read_text("Equity\n1,5;2,5\n3,5;4\n", &(TableLayout){.max_rows = 9, .headerless = true}),
                json_of("[[1.5, 2.5], [3.5, 4]]"));
}

TEST(numbers_are_rounded_as_strtod_rounds_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 20000; i++) {
        const double value = g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -8, 12));
        g_autofree char *text = g_strdup_printf("%.*g", g_rand_int_range(random, 1, 18), value);
        const Readings readings = number_readings(text);

        assert_true(readings.valid[DECIMAL_POINT]);
        assert_true(readings.value[DECIMAL_POINT] == g_ascii_strtod(text, NULL));
    }
}

static char *random_text(GRand *random, const char *alphabet, int length)
{
    char *text = g_malloc0((size_t)length + 1);

    for (int i = 0; i < length; i++)
        text[i] = alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))];
    return text;
}

TEST(any_quoted_text_comes_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int trial = 0; trial < 300; trial++) {
        const char delimiter = ",;\t"[trial % 3];
        g_autoptr(GString) file = g_string_new(NULL);
        json_t *expected = kept_json(json_array());

        g_string_printf(file, "id%camount\n", delimiter);
        for (int row = 0; row < 1 + trial % 7; row++) {
            g_autofree char *middle = random_text(random, "ab ,;\t\"\n", 8);
            g_autoptr(GString) quoted = g_string_new(middle);

            g_string_replace(quoted, "\"", "\"\"", 0);
            g_string_append_printf(file, "\"<%s>\"%c%d%s", quoted->str, delimiter, row,
                                   trial % 2 ? "\r\n" : "\n");
            json_array_append_new(expected,
                                  json_pack("[s, i, i, b]", text_of("<%s>", middle), row, 0, false));
        }
        assert_rows(read_text(file->str, &LAYOUT), expected);
    }
}

/* read_value() asserts that a table is accepted exactly when no fault is given. */
TEST(noise_is_read_or_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (int trial = 0; trial < 3000; trial++) {
        g_autofree char *noise = random_text(random, "0123,,;;.\t\"\n\n\r -/%e(\xC2\xA0", trial % 60);
        const TableLayout loose = {.max_rows = 9, .headerless = trial % 2};

        read_text(text_of("id,amount,start_date\n%s", noise), &LAYOUT);
        read_text(noise, &loose);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_reads_alike),
        cmocka_unit_test(a_later_row_or_another_column_settles_a_number),
        cmocka_unit_test(a_code_does_not_pass_for_a_decimal_mark),
        cmocka_unit_test(the_accounting_format_is_read),
        cmocka_unit_test(what_is_ambiguous_or_wrong_is_refused_with_its_place),
        cmocka_unit_test(text_that_only_resembles_a_number_is_none),
        cmocka_unit_test(no_row_is_dropped_or_shifted_silently),
        cmocka_unit_test(headers_are_checked_and_reported),
        cmocka_unit_test(the_layout_can_rename_columns_and_fix_the_date_order),
        cmocka_unit_test(matrices_and_bare_numbers_need_no_declared_columns),
        cmocka_unit_test(numbers_are_rounded_as_strtod_rounds_them),
        cmocka_unit_test(any_quoted_text_comes_back),
        cmocka_unit_test(noise_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
