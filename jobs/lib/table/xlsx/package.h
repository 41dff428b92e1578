/* A workbook's zip archive: parts that are XML, and the relationships that lead from one to another. */
#pragma once

#include "base/error.h"
#include "jobs/lib/table/xml.h"

/* For all the parts that are read, together. A sheet of a million rows and 20 columns is within it. */
enum {
    MAX_UNPACKED_BYTES = 1 << 30
};

typedef struct Package Package;

/* The content, the pointer and the Error must outlive it. Every fault is refused at the pointer. */
Package *package_open(GBytes *content, const char *pointer, Error *err);

/* Parses a part, named by its path from the root, such as "/xl/workbook.xml". */
MUST_CHECK bool package_parse(Package *package, const char *part, XmlHandlers handlers, void *context);

/* The paths of the parts that a part, or "/", leads to: by each relationship's id if it is to a worksheet,
 * and otherwise by its type, such as "styles". The caller unrefs the table. NULL with a fault. */
GHashTable *package_relationships(Package *package, const char *part);

void package_free(Package *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Package, package_free)
