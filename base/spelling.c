#include "base/spelling.h"

#include <glib.h>
#include <string.h>

enum {
    MAX_LETTERS = 64
};

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

size_t spelling_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, MAX_LETTERS);
    const size_t columns = strnlen(b, MAX_LETTERS);
    unsigned char cost[MAX_LETTERS + 1][MAX_LETTERS + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (unsigned char)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

/* "discount" means "discount_factor", however many letters it lacks. */
static size_t remoteness(const char *word, const char *name)
{
    const size_t distance = spelling_distance(word, name);
    const bool part = strlen(word) >= 4 && strlen(name) >= 4 && (strstr(name, word) || strstr(word, name));

    return part ? MIN(distance, 2) : distance;
}

const char *spelling_nearest(const char *word, const char *const *names)
{
    const char *nearest = NULL;

    for (; *names; names++) {
        if (!nearest || remoteness(word, *names) < remoteness(word, nearest))
            nearest = *names;
    }
    return nearest;
}

bool spelling_is_slip(const char *word, const char *name)
{
    const size_t length = strlen(name);
    const size_t allowed = length >= 9 ? 2 : length >= 4;

    return spelling_distance(word, name) <= allowed;
}
