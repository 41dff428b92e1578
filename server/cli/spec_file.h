/* A spec as the command line names it: a file or standard input, with changes, and files beside it. */
#pragma once

#include "base/error.h"

typedef struct SpecFile {
    json_t *spec; /* a job's, or a sweep's */
    char *folder; /* that {"path": NAME} is relative to */
} SpecFile;

/* --set and --vary, which spec_file_load() applies. */
extern const GOptionEntry spec_file_flags[];

/* "-" is standard input, and "KIND/NAME" an example unless there is such a file. */
MUST_CHECK bool spec_file_load(SpecFile *file, const char *path, Error *err);

GBytes *spec_file_text(const SpecFile *file);

void spec_file_clear(SpecFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpecFile, spec_file_clear)

/* Gets the content of a file that the spec names by path, under its id. */
typedef bool (*Uploader)(const char *id, GBytes *content, void *context, Error *err);

/* Uploads each {"path": NAME}, and puts {"file": ID} in its place. */
MUST_CHECK bool spec_file_upload(SpecFile *file, Uploader upload, void *context, Error *err);
