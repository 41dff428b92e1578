/* Tables as the Society of Actuaries' library gives them: XTbML, or CSV with notes above the rates, which may
 * have been saved again as a workbook. A file may hold several tables, of which `part` chooses one. */
#pragma once

#include "jobs/annuity/input/mortality/age_rates.h"
#include "jobs/spec.h"

typedef enum DownloadOutcome {
    DOWNLOAD_READ,
    DOWNLOAD_REFUSED,
    NOT_A_DOWNLOAD
} DownloadOutcome;

/* What a download says that it is of. */
typedef enum DownloadSex {
    OF_MALES,
    OF_FEMALES,
    OF_EITHER
} DownloadSex;

typedef struct DownloadRequest {
    RateKind kind;
    double max_rate;
    AgeRates *rates; /* all NAN; those that the table has are filled in */
    DownloadSex sex; /* is set */
} DownloadRequest;

/* Refuses a table that has any axis but age, as a select one has, or that says it is of another kind. */
DownloadOutcome soa_download_read(Spec *spec, const json_t *value, const char *pointer,
                                  DownloadRequest *request, Error *err);
