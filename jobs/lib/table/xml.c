#include "jobs/lib/table/xml.h"

#include <expat.h>
#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_BYTES_BETWEEN_TAGS = 16 << 20
};

struct Xml {
    XML_Parser parser;
    XmlHandlers handlers;
    void *context;
    const char **attributes;
    GString *text;
    int depth;
    size_t bytes_since_tag; /* in whole pieces */
    char *fault;
};

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');

    return colon ? colon + 1 : name;
}

const char *xml_attribute(const Xml *xml, const char *name)
{
    for (const char **pair = xml->attributes; *pair; pair += 2) {
        if (strcmp(local_name(pair[0]), name) == 0)
            return pair[1];
    }
    return "";
}

void xml_stop(Xml *xml, const char *format, ...)
{
    va_list values;

    if (xml->fault)
        return;
    va_start(values, format);
    xml->fault = g_strdup_vprintf(format, values);
    va_end(values);
    XML_StopParser(xml->parser, XML_FALSE);
}

static void pass_tag(Xml *xml)
{
    g_string_truncate(xml->text, 0);
    xml->bytes_since_tag = 0;
}

static void open_element(void *context, const char *name, const char **attributes)
{
    Xml *xml = context;

    xml->attributes = attributes;
    if (++xml->depth > MAX_DEPTH)
        xml_stop(xml, "its XML nests more than %d deep", MAX_DEPTH);
    if (xml->handlers.open && !xml->fault)
        xml->handlers.open(xml, local_name(name), xml->context);
    pass_tag(xml);
}

static void close_element(void *context, const char *name)
{
    Xml *xml = context;

    xml->depth--;
    if (xml->handlers.close && !xml->fault)
        xml->handlers.close(xml, local_name(name), xml->text->str, xml->context);
    pass_tag(xml);
}

static void take_text(void *context, const char *text, int size)
{
    g_string_append_len(((Xml *)context)->text, text, size);
}

static void refuse_doctype(void *context, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                           const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    xml_stop(context, "its XML has a DOCTYPE, which the format does not use");
}

Xml *xml_new(XmlHandlers handlers, void *context)
{
    Xml *xml = g_new(Xml, 1);

    *xml = (Xml){XML_ParserCreate(NULL), handlers, context, .text = g_string_new(NULL)};
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, open_element, close_element);
    XML_SetCharacterDataHandler(xml->parser, take_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, refuse_doctype);
    return xml;
}

bool xml_feed(Xml *xml, const char *bytes, size_t size, bool is_last)
{
    xml->bytes_since_tag += size;
    if (xml->bytes_since_tag > MAX_BYTES_BETWEEN_TAGS)
        xml_stop(xml, "its XML has a tag or a text of over 16 MiB");
    else if (XML_Parse(xml->parser, bytes, (int)size, is_last) != XML_STATUS_OK && !xml->fault)
        xml->fault = g_strconcat("its XML is broken: ", XML_ErrorString(XML_GetErrorCode(xml->parser)), NULL);
    return !xml->fault;
}

const char *xml_fault(const Xml *xml)
{
    return xml->fault;
}

size_t xml_line(const Xml *xml)
{
    return XML_GetCurrentLineNumber(xml->parser);
}

void xml_free(Xml *xml)
{
    if (!xml)
        return;
    XML_ParserFree(xml->parser);
    g_string_free(xml->text, TRUE);
    g_free(xml->fault);
    g_free(xml);
}
