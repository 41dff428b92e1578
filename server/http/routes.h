/* The routes, and their handlers. schema/openapi.json describes each. */
#pragma once

#include "server/http/request.h"

/* Ended by an entry with no path. */
extern const Route routes[];

/* The route of a request, with its {parts} added to `parts`. When there is none, adds to `allowed` the
 * methods that the path does have. */
const Route *route_find(const char *method, const char *path, GPtrArray *parts, GString *allowed);

/* submit_routes.c */
bool post_job(Request *request, Error *err);
bool post_sweep(Request *request, Error *err);
bool post_validate(Request *request, Error *err);

/* job_routes.c */
bool get_jobs(Request *request, Error *err);
bool get_job(Request *request, Error *err);
bool post_cancel(Request *request, Error *err);
bool delete_job(Request *request, Error *err);

/* Replies with the job and its spec, once it has ended or the request's wait has. */
bool reply_job(Request *request, unsigned status, const char *id, Error *err);

/* Replies with the object, which must have a member, and the JSON text `spec` as one more. */
bool reply_with_spec(Request *request, unsigned status, const json_t *object, const char *spec);

/* result_routes.c */
bool get_log(Request *request, Error *err);
bool get_result(Request *request, Error *err);
bool get_series(Request *request, Error *err);
bool get_tally(Request *request, Error *err);
bool get_artifact(Request *request, Error *err);

/* sweep_routes.c */
bool get_sweeps(Request *request, Error *err);
bool get_sweep(Request *request, Error *err);
bool post_sweep_cancel(Request *request, Error *err);
bool delete_sweep(Request *request, Error *err);

/* Replies with the sweep and its jobs' ids, once it is done or the request's wait is. */
bool reply_sweep(Request *request, unsigned status, const char *id, Error *err);

/* file_routes.c */
bool post_file(Request *request, Error *err);
bool get_files(Request *request, Error *err);
bool get_file(Request *request, Error *err);
bool delete_file(Request *request, Error *err);

/* service_routes.c */
bool get_status(Request *request, Error *err);
bool get_devices(Request *request, Error *err);
bool get_kinds(Request *request, Error *err);
bool get_openapi(Request *request, Error *err);
bool get_health(Request *request, Error *err);
bool get_readiness(Request *request, Error *err);
bool get_metrics(Request *request, Error *err);

/* page_routes.c */
bool get_dashboard(Request *request, Error *err);
bool get_asset(Request *request, Error *err);
