/* Tables as the Society of Actuaries' library gives them: XTbML, or CSV with notes above the rates, which may
 * have been saved again as a workbook. A file may hold several tables, of which `part` chooses one. */
#pragma once

#include "jobs/annuity/input/mortality/soa_parts.h"

typedef enum DownloadOutcome {
    DOWNLOAD_READ,
    DOWNLOAD_REFUSED,
    NOT_A_DOWNLOAD
} DownloadOutcome;

/* Refuses a table that says it is of another kind, or whose axes do not suit the kind. */
DownloadOutcome soa_download_read(Spec *spec, const json_t *value, const char *pointer,
                                  DownloadRequest *request, Error *err);
