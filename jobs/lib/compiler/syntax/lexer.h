/* From a program's text to its tokens. */
#pragma once

#include <stdint.h>

#include "jobs/lib/compiler/source.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_NAME,
    TOKEN_CONSTANT,
    TOKEN_FIELD,
    TOKEN_SYMBOL,
    TOKEN_TEXT,
    TOKEN_MORE_TEXT, /* from the brace that ends a #{...} */
    TOKEN_KEYWORD,
    TOKEN_MARK, /* an operator or punctuation */
} TokenKind;

typedef struct Token {
    TokenKind kind;
    Place place;
    const char *text; /* a symbol's has no colon, a number's no underscores, and a text's no quotes */

    bool is_open; /* a text that stops at a #{ */

    /* Ruby reads `size -1` as a call with an argument, so the parser must know of spaces. */
    bool space_before;
    bool space_after;
} Token;

/* The tokens, of which the last is TOKEN_END, or NULL. The source ends at its NUL. */
GArray *lex(const char *source, Pool *pool, Error *err);
