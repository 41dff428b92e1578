/* The lines of an edge list as cells of text, whether it is a text file, a sheet or rows in the spec. */
#pragma once

#include "jobs/spec.h"

enum {
    MAX_EDGES = 10000000
};

typedef struct EdgeLine {
    size_t row;
    size_t count;
    size_t first; /* among the cells */
} EdgeLine;

typedef struct EdgeLines {
    GArray *lines; /* none is blank */
    GPtrArray *cells;
    GStringChunk *texts;
    const char *pointer;
    Error *err;
} EdgeLines;

/* Clear them afterwards, whether or not this succeeds. */
MUST_CHECK bool edge_lines_read(EdgeLines *lines, Spec *spec, const json_t *value, const char *pointer,
                                Error *err);
void edge_lines_clear(EdgeLines *lines);

/* "" past the line's end. */
const char *edge_cell(const EdgeLines *lines, size_t line, size_t column);

/* Gives false. */
bool edge_refuse(const EdgeLines *lines, size_t row, const char *format, ...) G_GNUC_PRINTF(3, 4);
