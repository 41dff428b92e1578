/* SQLite as this folder uses it: one transaction at a time on a connection, and one check at its end.
 *
 * Errors are sticky. After a failure, SQLite's or one added to `failure`, statements do nothing and
 * db_end() rolls back. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>
#include <stdint.h>

#include "server/store/syncer.h"

typedef enum DbAccess {
    DB_READ,
    DB_WRITE,    /* survives the daemon's death; a power cut may undo it, with all that came later */
    DB_PROMISED, /* on disk, with everything before it, by the time that a client is told of it */
    DB_DURABLE,  /* the same, and synced at once though no client asks */
} DbAccess;

typedef struct Db {
    sqlite3 *handle;
    GHashTable *statements; /* by the address of their text, which must be a literal */
    pthread_mutex_t lock;   /* held from db_begin() to db_end() */
    Syncer *syncer;         /* NULL if nothing is to be synced */
    DbAccess access;
    bool met_full_disk; /* until whoever cares clears it */
    Error failure;
} Db;

typedef struct Value {
    int type; /* SQLite's; 0 ends a list */
    int64_t integer;
    double real;
    const void *bytes;
    size_t size;
} Value;

#define INT(value) ((Value){.type = SQLITE_INTEGER, .integer = (int64_t)(value)})
#define REAL(value) ((Value){.type = SQLITE_FLOAT, .real = (value)})
#define TEXT(value) ((Value){.type = SQLITE_TEXT, .bytes = (value)}) /* NULL is null */
#define BLOB(data, length) ((Value){.type = SQLITE_BLOB, .bytes = (data), .size = (length)})
#define NO_VALUES ((Value){0})

typedef sqlite3_stmt Rows;

/* Opens a file that is there. `vfs` is pages_vfs(), or NULL for a file without checksums. */
MUST_CHECK bool db_open(Db *db, const char *path, const char *vfs, Error *err);
void db_close(Db *db);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Db, db_close)

Db *db_begin(Db *db, DbAccess access);
MUST_CHECK bool db_end(Db *db, Error *err);
bool db_failed(const Db *db);
bool db_fail_for_room(Db *db);

/* Runs statements that take no values, outside a transaction too. */
void db_script(Db *db, const char *sql);

/* The rows of a statement, whose values are ?1, ?2 and so on. They last until db_end(). */
Rows *db_query(Db *db, const char *sql, const Value *values);
#define DB_QUERY(db, sql, ...) db_query(db, sql, (const Value[]){__VA_ARGS__, NO_VALUES})
bool db_next(Db *db, Rows *rows);

/* Runs a statement to its end, and gives the number of rows it changed. */
int64_t db_run(Db *db, const char *sql, const Value *values);
#define DB_RUN(db, sql, ...) db_run(db, sql, (const Value[]){__VA_ARGS__, NO_VALUES})

/* Runs an INSERT of one row, and gives its number, or 0. RETURNING would cost a temporary table. */
int64_t db_insert(Db *db, const char *sql, const Value *values);
#define DB_INSERT(db, sql, ...) db_insert(db, sql, (const Value[]){__VA_ARGS__, NO_VALUES})

/* The first column of a statement's only row, or 0 when it has none. */
int64_t db_integer(Db *db, const char *sql, const Value *values);
#define DB_INTEGER(db, sql, ...) db_integer(db, sql, (const Value[]){__VA_ARGS__, NO_VALUES})

/* The column `data` of a table's row, with one copy fewer than a statement makes. NULL on a failure. */
GBytes *db_read_data(Db *db, const char *table, int64_t rowid);

/* Columns of the present row, by name. Null gives 0, NULL or JSON's null. */
int64_t row_integer(Rows *row, const char *name);
double row_real(Rows *row, const char *name);
const char *row_text(Rows *row, const char *name);
GBytes *row_bytes(Rows *row, const char *name);
json_t *row_json(Rows *row, const char *name);
json_t *row_time(Rows *row, const char *name);
