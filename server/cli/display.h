/* Jobs and results as a person at a terminal reads them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Each table's rows, and the columns that were ignored or defaulted. */
void display_tables(FILE *out, const json_t *tables);

/* The summary as an indented list, with each number's standard error beside it, then the series and
 * artifacts. Its warnings are left to display_warnings(). */
void display_result(FILE *out, const json_t *result);

void display_warnings(FILE *out, const json_t *warnings);

/* A new list of the warnings in a sweep's table, each after the numbers of the rows that have it. */
json_t *warnings_of_sweep(const json_t *columns);

/* A sweep's table: all of it, or the columns that fit. */
void display_sweep(FILE *out, const json_t *columns, bool show_all);

void display_jobs(FILE *out, const json_t *jobs);
void display_log_entry(FILE *out, const json_t *entry);

/* Redraws one line: a bar, and the latest log entry, which may be NULL. */
void display_progress(FILE *out, double progress, double seconds, const json_t *entry);
void display_clear_progress(FILE *out);

/* In the place of that line, for a job's "queue". */
void display_wait(FILE *out, double seconds, const json_t *queue);
