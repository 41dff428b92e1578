/* What the files of this folder share. */
#pragma once

#include "server/store/db.h"
#include "server/store/jobs.h"
#include "server/store/reserve.h"

/* Of the write-ahead log, since it last started over. */
typedef struct LogSize {
    int64_t bytes;
    int64_t in_small_commits;
} LogSize;

struct Store {
    Db writer;
    Db reader; /* so that reading never waits for writing */
    Db checkpointer;
    Reserve reserve; /* under the writer's lock */
    LogSize log;     /* the same */
    int lock;
    pthread_mutex_t listener_lock;
    StoreListener listener;
    void *listener_context;
};

/* Makes the folder if need be, and gives a descriptor that keeps other daemons out of it; or -1. */
int store_lock_folder(const char *folder, Error *err);

Db *store_read(Store *store);

/* The transaction fails while the disk is full. */
Db *store_write(Store *store, DbAccess access);

/* For a deletion, or anything else that must get through then. */
Db *store_write_to_free(Store *store, DbAccess access);

/* Fails a transaction that is to add many bytes, if it would leave too little for small ones. So a result
 * that is too large for the disk harms no other job. */
void store_require_room(Store *store, size_t bytes);

/* What it leaves undone, or fails at, is for the daemon's upkeep. */
void store_start_emptying_trash(Store *store);

/* Ends a transaction that made trash, and starts to empty that. */
MUST_CHECK bool store_end_deletion(Store *store, Error *err);

/* Tells the listener that the job or sweep has changed. */
void store_announce(Store *store, const char *id, News news);

/* Ends a transaction that changed it, and announces that. */
MUST_CHECK bool store_end_change(Store *store, const char *id, News news, Error *err);

/* The same for a change that may have ended a job, and with it its sweep. */
MUST_CHECK bool store_end_job(Store *store, const char *id, Error *err);

JobId job_id_new(void);

/* Fills the ticket's number and id. */
void db_insert_job(Db *db, const Submission *submission, Ticket *ticket);

/* Whether there is a row, with the id and fingerprint of what a key made before. Another fingerprint than
 * the facts' fails the transaction. */
bool db_recall_submission(Db *db, Rows *rows, const char *what, const json_t *facts, JobId *id);

/* As the API shows them. */
json_t *row_job(Db *db, Rows *row);
json_t *row_sweep(Db *db, Rows *row);

/* Every state and its number of jobs, from rows of state and jobs. */
json_t *db_count_states(Db *db, Rows *rows);

/* The owner whose things alone the caller sees; NULL for an admin. */
const char *caller_filter(const Caller *caller);

/* The number of a job that the caller can see; else fails the transaction. */
int64_t db_find_job(Db *db, const Caller *caller, const char *id);

/* Deletes what a job needed only while unfinished and, unless it succeeded, any part of a result. */
void db_tidy_job(Db *db, int64_t job, bool keep_result);
void db_delete_result(Db *db, int64_t job);

/* Makes trash of an upload. */
void db_discard_blob(Db *db, int64_t blob);

/* What a blob is for: an upload has an owner, and the rest a job. */
typedef struct BlobRole {
    const char *role;
    const char *owner;
    int64_t job;
    const char *name;
} BlobRole;

/* Stores the writer's last piece and gives the blob its role, as part of the transaction. */
void db_keep_blob(Db *db, BlobWriter *writer, BlobRole role);

/* Of a row with id, bytes and digest. */
Blob row_blob(Rows *row);

/* The job's blob of that role and name (which may be NULL), or one whose id is 0. */
Blob db_job_blob(Db *db, int64_t job, const char *role, const char *name);
