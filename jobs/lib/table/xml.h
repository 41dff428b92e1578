/* XML as a stream of elements, parsed by expat. Names come without their namespace's prefix.
 *
 * A DOCTYPE, deep nesting and a very long tag or text are faults, so memory does not grow with the input. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Xml Xml;

/* Either may be NULL. `text` is what stands since the latest tag, and may be changed in place. */
typedef struct XmlHandlers {
    void (*open)(Xml *xml, const char *name, void *context);
    void (*close)(Xml *xml, const char *name, char *text, void *context);
} XmlHandlers;

Xml *xml_new(XmlHandlers handlers, void *context);

/* Parses the next piece. False once there is a fault. */
bool xml_feed(Xml *xml, const char *bytes, size_t size, bool is_last);

/* Of the element that is being opened; "" when it has none of that name. */
const char *xml_attribute(const Xml *xml, const char *name);

/* Ends the parse with a fault of the handler's own. No handler is called afterwards. */
void xml_stop(Xml *xml, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *xml_fault(const Xml *xml);
size_t xml_line(const Xml *xml);

void xml_free(Xml *xml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Xml, xml_free)
