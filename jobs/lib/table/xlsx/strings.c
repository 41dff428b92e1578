#include "jobs/lib/table/xlsx/strings.h"

#include <string.h>

enum {
    MAX_STRING_BYTES = 1 << 20
};

void rich_text_open(RichText *rich, const char *name)
{
    rich->in_phonetic |= strcmp(name, "rPh") == 0;
}

void rich_text_close(RichText *rich, Xml *xml, const char *name, const char *text)
{
    rich->in_phonetic &= strcmp(name, "rPh") != 0;
    if (strcmp(name, "t") != 0 || rich->in_phonetic)
        return;
    if (rich->text->len + strlen(text) > MAX_STRING_BYTES) {
        xml_stop(xml, "a cell holds over 1 MiB of text");
        return;
    }

    /* Excel writes a carriage return thus, since XML would turn it into a line feed. */
    for (const char *escape; (escape = strstr(text, "_x000D_")); text = escape + strlen("_x000D_"))
        g_string_append_len(rich->text, text, escape - text);
    g_string_append(rich->text, text);
}

typedef struct Gathering {
    SharedStrings *strings;
    RichText item;
} Gathering;

static void open_item(Xml *xml G_GNUC_UNUSED, const char *name, void *context)
{
    rich_text_open(&((Gathering *)context)->item, name);
}

static void close_item(Xml *xml, const char *name, char *text, void *context)
{
    Gathering *gathering = context;
    GString *item = gathering->item.text;
    const guint32 start = (guint32)gathering->strings->bytes->len;

    rich_text_close(&gathering->item, xml, name, text);
    if (strcmp(name, "si") != 0)
        return;
    g_array_append_val(gathering->strings->starts, start);
    g_string_append_len(gathering->strings->bytes, item->str, (gssize)item->len + 1);
    g_string_truncate(item, 0);
}

bool shared_strings_read(Package *package, const char *part, SharedStrings *strings)
{
    g_autoptr(GString) item = g_string_new(NULL);
    Gathering gathering = {strings, {.text = item}};

    return package_parse(package, part, (XmlHandlers){open_item, close_item}, &gathering);
}

const char *shared_string(const SharedStrings *strings, const char *number)
{
    guint64 index;

    if (!g_ascii_string_to_unsigned(number, 10, 0, G_MAXUINT, &index, NULL) || index >= strings->starts->len)
        return NULL;
    return strings->bytes->str + g_array_index(strings->starts, guint32, index);
}
