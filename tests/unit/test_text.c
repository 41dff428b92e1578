/* Values written as JSON and CSV, and pointers into them. */
#include <math.h>
#include <string.h>

#include "base/pointer.h"
#include "base/spelling.h"
#include "server/export/cells.h"
#include "tests/support/testing.h"

TEST(any_double_survives_a_round_trip)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 20000; i++) {
        const uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        g_autoptr(GString) text = g_string_new(NULL);
        double value;

        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value))
            continue;
        json_write_number(text, value);
        assert_near(g_ascii_strtod(text->str, NULL), value, 0);
    }
}

TEST(numbers_are_written_as_people_write_them)
{
    assert_string_equal(dumped(json_of("[0.1, 1e-7, 2.0, 3]")), "[0.1,1e-07,2.0,3]");
}

TEST(equal_values_have_equal_canonical_text)
{
    const char *one = kept(json_to_text(json_of("{'b': 1.0, 'a': [1e3]}"), JSON_STYLE_CANONICAL));

    assert_string_equal(one, kept(json_to_text(json_of("{'a': [1000], 'b': 1}"), JSON_STYLE_CANONICAL)));
}

static const char *as_csv(const char *text)
{
    GString *out = g_string_new(NULL);

    csv_write_text(out, text);
    return kept(g_string_free(out, FALSE));
}

TEST(csv_text_stays_text)
{
    assert_string_equal(as_csv("plain"), "plain");
    assert_string_equal(as_csv("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
    assert_string_equal(as_csv("=1+1"), "'=1+1");
    assert_string_equal(as_csv(" @SUM(A1)"), "' @SUM(A1)");
    assert_string_equal(as_csv("-2+3"), "'-2+3");
    assert_string_equal(as_csv("x;=1"), "\"x;=1\"");
}

TEST(a_chunk_keeps_values_and_nulls)
{
    const char *const names[] = {"Zoë", NULL, ""};
    const Column column = {"name", COLUMN_TEXT, names, NULL};
    g_autoptr(GByteArray) chunk = g_byte_array_new();
    g_autoptr(GByteArray) values = g_byte_array_new();
    Cell cells[3];

    chunk_append(chunk, values, &column, 0, 3);
    g_byte_array_append(chunk, values->data, values->len);
    assert_true(chunk_decode(chunk->data, chunk->len, COLUMN_TEXT, 3, cells));
    assert_string_equal(cells[0].text, "Zoë");
    assert_true(cells[1].missing);
    assert_false(cells[2].missing);
    for (size_t size = 0; size < chunk->len; size++)
        assert_false(chunk_decode(chunk->data, size, COLUMN_TEXT, 3, cells));
}

TEST(a_pointer_makes_objects_but_not_items)
{
    json_t *document = json_of("{'list': [1, 2], 'n': 1}");
    g_auto(Error) err = {0};

    assert_true(pointer_set(document, "/a~1b/c", json_integer(3), &err));
    assert_true(pointer_set(document, "/list/1", json_integer(4), &err));
    assert_false(pointer_set(document, "/list/2", json_integer(5), &err));
    assert_false(pointer_set(document, "/n/x", json_integer(5), &err));
    assert_json_equal(document, json_of("{'list': [1, 4], 'n': 1, 'a/b': {'c': 3}}"));
}

TEST(spelling_counts_a_swap_once)
{
    assert_int_equal(spelling_distance("kitten", "sitting"), 3);
    assert_int_equal(spelling_distance("Ptahs", "paths"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_double_survives_a_round_trip),
        cmocka_unit_test(numbers_are_written_as_people_write_them),
        cmocka_unit_test(equal_values_have_equal_canonical_text),
        cmocka_unit_test(csv_text_stays_text),
        cmocka_unit_test(a_chunk_keeps_values_and_nulls),
        cmocka_unit_test(a_pointer_makes_objects_but_not_items),
        cmocka_unit_test(spelling_counts_a_swap_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
