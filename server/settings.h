/* What an operator can set. server/cli/serve.c names the flag of each. */
#pragma once

#include <glib.h>

typedef struct Settings {
    char *listen;
    char *data;
    char *devices;          /* NULL for the default pool */
    char **worker_commands; /* NULL for none */
    gint64 workers;         /* for each of them */
    char *token_file;
    gboolean no_auth;
    char *tls_cert;
    char *tls_key;
    char *log_level;

    gint64 max_spec_bytes;
    gint64 max_nesting;
    gint64 max_file_bytes;
    gint64 max_result_bytes;
    gint64 max_queued_jobs;
    gint64 max_sweep_jobs;
    gint64 max_wait_seconds;
    gint64 max_connections;
    gint64 idle_seconds;
    gint64 prepare_seconds;
    gint64 hang_seconds;
    gint64 host_memory_bytes;
    gint64 launch_seconds;
    gint64 jobs_per_device; /* 0 leaves it to each device */
    gint64 turn_seconds;
    gint64 grace_seconds;

    /* 0 for no limit. */
    gint64 max_run_seconds;
    gint64 keep_days;
    gint64 keep_bytes;
} Settings;

static const Settings default_settings = {
    .workers = 1,
    .max_spec_bytes = 2 << 20,
    .max_nesting = 64,
    .max_file_bytes = 2LL << 30,
    .max_result_bytes = 16LL << 30,
    .max_queued_jobs = 100000,
    .max_sweep_jobs = 10000,
    .max_wait_seconds = 300,
    .max_connections = 2048,
    .idle_seconds = 30,
    .prepare_seconds = 120,
    .hang_seconds = 60,
    .host_memory_bytes = 8LL << 30,
    .launch_seconds = 600,
    .turn_seconds = 1,
    .grace_seconds = 3600,
};
