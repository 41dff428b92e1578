#include "base/version.h"

#include <glib.h>

enum {
    BUILD_DIGITS = 16
};

Digest build_hash(void)
{
    g_autoptr(GMappedFile) program = g_mapped_file_new("/proc/self/exe", FALSE, NULL);
    Digest hash = digest_of(g_mapped_file_get_contents(program), g_mapped_file_get_length(program));

    hash.hex[BUILD_DIGITS] = '\0';
    return hash;
}
