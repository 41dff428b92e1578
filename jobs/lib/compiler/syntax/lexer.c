#include "jobs/lib/compiler/syntax/lexer.h"

#include <string.h>

static const char keywords[] =
    "BEGIN END __ENCODING__ __END__ __FILE__ __LINE__ alias and begin break case class def defined? do else "
    "elsif end ensure false for if in module next nil not or redo rescue retry return self super then true "
    "undef unless until when while yield";

/* Longest first. Those outside the subset are here so that they are refused by name, not misread. */
static const char *const marks[] = {
    "...", "**=", "<=>", "===", "<<=", ">>=", "&&=", "||=", "..", "**", "<<", ">>", "<=", ">=", "==",
    "!=",  "&&",  "||",  "+=",  "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^=", "::", "&.", "=>", "->",
    "=~",  "!~",  "+",   "-",   "*",   "/",   "%",   "&",   "|",  "^",  "<",  ">",  "!",  "=",  "?",
    ":",   ";",   ",",   ".",   "(",   ")",   "[",   "]",   "{",  "}",  "~",  NULL,
};

/* Ruby that no token of the subset spells, by how it begins. */
static const struct {
    const char *start;
    const char *detail;
} foreign_starts[] = {
    {"=begin", "=begin comments are not supported; put # before each line"},
    {"\\", "a backslash cannot join lines; end the line with an operator or a comma instead"},
    {"$", "there are no global variables; use a constant, or a field of an object"},
    {"@@", "there are no class variables; use a constant, or a field of an object"},
};

typedef struct Lexer {
    const char *source;
    const char *at;
    Place place;
    Pool *pool;
    Error *err;
    GString *braces; /* that are open: # for one in a text, and { for any other */
} Lexer;

static void advance(Lexer *lexer, size_t bytes)
{
    for (; bytes > 0; bytes--, lexer->at++) {
        if (*lexer->at == '\n')
            lexer->place = (Place){lexer->place.line + 1, 1};
        else if ((*lexer->at & 0xC0) != 0x80)
            lexer->place.column++;
    }
}

static bool refuse_here(Lexer *lexer, const char *detail)
{
    return source_fault(lexer->err, ERROR_INVALID, lexer->place, detail);
}

static bool take(Lexer *lexer, Token *token, TokenKind kind, size_t bytes)
{
    token->kind = kind;
    token->text = pool_keep(lexer->pool, g_strndup(lexer->at, bytes));
    advance(lexer, bytes);
    return true;
}

static bool starts_name(char c)
{
    return g_ascii_isalpha(c) || c == '_';
}

static bool continues_name(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static size_t name_length(const char *at)
{
    size_t length = 0;

    while (continues_name(at[length]))
        length++;
    return length;
}

static size_t method_name_length(const char *at)
{
    const size_t length = name_length(at);

    return length + ((at[length] == '?' || at[length] == '!') && at[length + 1] != '=');
}

static const char *past_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || (at[0] == '\r' && at[1] == '\n'))
        at++;
    return at;
}

/* The dot that begins the next line of code, when only comment lines come between; else NULL. */
static const char *leading_dot(const char *newline)
{
    const char *at = past_blanks(newline + 1);

    while (*at == '#' && *(at = strchrnul(at, '\n')))
        at = past_blanks(at + 1);
    return at[0] == '.' && at[1] != '.' ? at : NULL;
}

static void skip_space(Lexer *lexer, bool after_newline)
{
    const char *at = past_blanks(lexer->at);

    if (*at == '#')
        at = strchrnul(at, '\n');
    if (*at == '\n' && !after_newline && leading_dot(at))
        at = leading_dot(at);
    advance(lexer, at - lexer->at);
}

static const char *past_digits(const char *at)
{
    while (g_ascii_isdigit(*at))
        at += at[1] == '_' && g_ascii_isdigit(at[2]) ? 2 : 1;
    return at;
}

static bool lex_number(Lexer *lexer, Token *token)
{
    const char *whole_end = past_digits(lexer->at);
    const char *end = whole_end;

    if (end[0] == '.' && g_ascii_isdigit(end[1]))
        end = past_digits(end + 1);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = g_ascii_isdigit(*exponent) ? past_digits(exponent) : end;
    }
    if (continues_name(*end) || (*lexer->at == '0' && whole_end > lexer->at + 1))
        return refuse_here(lexer, "this is not a decimal number; write one such as 12, 1_000, 0.5 or 1e-3");

    GString *digits = g_string_new_len(lexer->at, end - lexer->at);
    g_string_replace(digits, "_", "", 0);
    token->kind = end == whole_end ? TOKEN_INTEGER : TOKEN_FLOAT;
    token->text = pool_keep(lexer->pool, g_string_free(digits, FALSE));
    advance(lexer, end - lexer->at);
    return true;
}

/* The character that a backslash and `c` stand for in double quotes, or NUL. */
static char unescaped(char c)
{
    if (c == 'n' || c == 't')
        return c == 'n' ? '\n' : '\t';
    return c == '"' || c == '\\' || c == '#' || c == '\'' ? c : '\0';
}

static bool lex_text(Lexer *lexer, Token *token)
{
    const bool goes_on = *lexer->at == '}';
    const char quote = goes_on ? '"' : *lexer->at;
    g_autoptr(GString) text = g_string_new(NULL);

    for (advance(lexer, 1); *lexer->at != quote; advance(lexer, 1)) {
        const char *at = lexer->at;

        if (*at == '\0' || *at == '\n')
            return source_fault(lexer->err, ERROR_INVALID, token->place,
                                "this text has no closing quote on its line; add one");
        token->is_open = quote == '"' && at[0] == '#' && at[1] == '{';
        if (token->is_open)
            break;
        if (quote == '"' && at[0] == '#' && (at[1] == '@' || at[1] == '$'))
            return refuse_here(lexer, "a value goes into text between braces; write #{@name}");
        if (quote == '"' && at[0] == '\\' && !unescaped(at[1]))
            return refuse_here(lexer, "this escape is not supported; use \\n, \\t, \\\" or \\\\");

        const bool escape = at[0] == '\\' && (quote == '"' || at[1] == '\'' || at[1] == '\\');
        g_string_append_c(text, escape ? unescaped(at[1]) : at[0]);
        advance(lexer, escape);
    }
    advance(lexer, 1 + token->is_open);
    if (token->is_open)
        g_string_append_c(lexer->braces, '#');
    token->kind = goes_on ? TOKEN_MORE_TEXT : TOKEN_TEXT;
    token->text = pool_text(lexer->pool, "%s", text->str);
    return true;
}

static bool lex_word(Lexer *lexer, Token *token)
{
    const size_t length = method_name_length(lexer->at);
    const bool constant = g_ascii_isupper(*lexer->at) && length == name_length(lexer->at);

    take(lexer, token, constant ? TOKEN_CONSTANT : TOKEN_NAME, length);
    if (is_one_of(token->text, keywords))
        token->kind = TOKEN_KEYWORD;
    return true;
}

/* In `day:day` and `f(x):y` the colon belongs to what comes before it. */
static bool starts_symbol(const Lexer *lexer)
{
    const char before = lexer->at > lexer->source ? lexer->at[-1] : ' ';

    const bool is_operator =
        lexer->at[0] == ':' && lexer->at[1] && strchr("+-*/&|^", lexer->at[1]) && lexer->at[2] == ')';

    return lexer->at[0] == ':' && (starts_name(lexer->at[1]) || is_operator) && !continues_name(before) &&
           before != ')' && before != ']';
}

static const char *foreign_detail(const Lexer *lexer)
{
    if (lexer->at[0] == '.' && g_ascii_isdigit(lexer->at[1]))
        return "a Float needs a digit before its point; write 0.5, not .5";
    /* In x=beginning the `=` is an assignment. */
    if (lexer->at[0] == '=' && lexer->place.column > 1)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_starts); i++) {
        if (strncmp(lexer->at, foreign_starts[i].start, strlen(foreign_starts[i].start)) == 0)
            return foreign_starts[i].detail;
    }
    return NULL;
}

static bool lex_mark(Lexer *lexer, Token *token)
{
    const char *detail = foreign_detail(lexer);

    if (detail)
        return refuse_here(lexer, detail);
    for (const char *const *mark = marks; *mark; mark++) {
        if (strncmp(lexer->at, *mark, strlen(*mark)) == 0)
            return take(lexer, token, TOKEN_MARK, strlen(*mark));
    }

    const gunichar character = g_utf8_get_char(lexer->at);
    char shown[8] = "";
    if (g_unichar_isgraph(character))
        g_unichar_to_utf8(character, shown);
    return refuse_here(lexer, pool_text(lexer->pool,
                                        "the character %s%sU+%04X can stand only in a comment or in quotes; "
                                        "remove it, or type its plain ASCII form",
                                        shown, *shown ? " " : "", character));
}

/* Keeps count of braces, and gives whether the next character is one that goes back into a text. */
static bool resumes_text(Lexer *lexer)
{
    GString *braces = lexer->braces;

    if (*lexer->at == '{')
        g_string_append_c(braces, '{');
    if (*lexer->at != '}' || braces->len == 0)
        return false;

    const char opener = braces->str[braces->len - 1];
    g_string_truncate(braces, braces->len - 1);
    return opener == '#';
}

static bool lex_token(Lexer *lexer, Token *token)
{
    const char *at = lexer->at;

    if (*at == '\0')
        return take(lexer, token, TOKEN_END, 0);
    if (*at == '\n')
        return take(lexer, token, TOKEN_NEWLINE, 1);
    if (g_ascii_isdigit(*at))
        return lex_number(lexer, token);
    if (starts_name(*at))
        return lex_word(lexer, token);
    if (*at == '"' || *at == '\'' || resumes_text(lexer))
        return lex_text(lexer, token);
    if (*at == '@' && starts_name(at[1]))
        return take(lexer, token, TOKEN_FIELD, 1 + name_length(at + 1));
    if (starts_symbol(lexer)) {
        advance(lexer, 1);
        return take(lexer, token, TOKEN_SYMBOL, MAX(method_name_length(lexer->at), 1));
    }
    return lex_mark(lexer, token);
}

static bool check_text(Lexer lexer)
{
    const char *at;

    if (!g_utf8_validate(lexer.source, -1, &at)) {
        advance(&lexer, at - lexer.source);
        return refuse_here(&lexer, "the source is not UTF-8 text here; save it as UTF-8");
    }
    /* Ruby ends no line there, so a comment would swallow the rest of the program. */
    for (at = lexer.source; (at = strchr(at, '\r')); at++) {
        if (at[1] != '\n') {
            advance(&lexer, at - lexer.source);
            return refuse_here(&lexer,
                               "this line ends in a bare CR; save the source with LF or CRLF line ends");
        }
    }
    return true;
}

GArray *lex(const char *source, Pool *pool, Error *err)
{
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    g_autoptr(GString) braces = g_string_new(NULL);
    Lexer lexer = {
        .braces = braces, .source = source, .at = source, .place = {1, 1}, .pool = pool, .err = err};
    Token token = {.kind = TOKEN_NEWLINE};

    if (!check_text(lexer))
        return NULL;
    while (token.kind != TOKEN_END) {
        const char *start = lexer.at;

        skip_space(&lexer, token.kind == TOKEN_NEWLINE);
        token = (Token){.place = lexer.place, .space_before = lexer.at > start};
        if (!lex_token(&lexer, &token))
            return NULL;
        token.space_after = g_ascii_isspace(*lexer.at);
        g_array_append_val(tokens, token);
    }
    return g_steal_pointer(&tokens);
}
