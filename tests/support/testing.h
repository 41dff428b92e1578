/* What every test includes: cmocka, and JSON made easy to write and to look into.
 *
 * Whatever these functions return lasts until the program exits, so a test frees nothing. Tests run from
 * the project's root. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* cmocka's; base/error.h has the name */
#undef fail_msg

#include "base/error.h"
#include "base/json.h"

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* Ends the test as failed. */
G_GNUC_NORETURN void fail_test(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Keeps a value, or memory from g_malloc(), until exit. */
json_t *kept_json(json_t *value);
void *kept(void *memory);

const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Parses the text, with ' standing for ". */
json_t *json_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A copy of the document with the value, written as for json_of(), at the pointer. */
json_t *changed(const json_t *document, const char *pointer, const char *format, ...) G_GNUC_PRINTF(3, 4);

const char *dumped(const json_t *value);

/* What is at a JSON pointer. Each fails the test if there is no such thing. */
json_t *at(const json_t *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
double number_at(const json_t *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *text_at(const json_t *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A new folder, removed at exit, and a file written in a folder. */
const char *scratch_folder(void);
const char *write_file(const char *folder, const char *name, const char *content);

/* The standard normal distribution function, for closed forms. */
double normal_cdf(double x);

#define assert_near(actual, expected, tolerance) \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* Equal values, or with a tolerance, numbers that differ by at most that times the larger of 1 and their
 * size. */
#define assert_json_equal(actual, expected) check_json_near(actual, expected, 0, "", __FILE__, __LINE__)
#define assert_json_near(actual, expected, tolerance) \
    check_json_near(actual, expected, tolerance, "", __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *name, const char *file,
                int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_json_near(const json_t *actual, const json_t *expected, double tolerance, const char *pointer,
                     const char *file, int line);
