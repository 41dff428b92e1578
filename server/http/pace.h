/* Closes connections whose requests arrive too slowly. libmicrohttpd's time-out counts only silence, so a
 * byte now and then would hold a connection for ever. Safe from any thread. */
#pragma once

#include <microhttpd.h>

typedef struct Pace Pace;

/* A request's headers may take twice `seconds`, and its body may fall `seconds` behind a KiB a second. */
Pace *pace_new(double seconds);
void pace_free(Pace *pace);

/* For MHD_OPTION_NOTIFY_CONNECTION. */
void pace_note_connection(void *pace, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event);

/* What the client owes next. */
void pace_expect_request(Pace *pace, struct MHD_Connection *connection);
void pace_expect_body(Pace *pace, struct MHD_Connection *connection);
void pace_expect_nothing(Pace *pace, struct MHD_Connection *connection);

/* So much of a body has come. */
void pace_credit(Pace *pace, struct MHD_Connection *connection, size_t bytes);
