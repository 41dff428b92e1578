#pragma once

#include "base/error.h"

/* A small UTF-8 file's text, without any byte-order mark. The caller frees it. */
char *text_file_read(const char *path, Error *err);
