/* The kind `traffic`: a street network in front of a built-in program, jobs/traffic/model.rb.
 * docs/reference/traffic.md has the model. It is the one kind that includes another.
 *
 *   links/                  `prepare`, on a host: read links in their file's units
 *   network.c, accuracy.c   make streets of them, and warn of settings that spoil a result
 *   report.c                `run`: turns what the program records into the result
 *
 * A link is a row of the user's file, and a street is one direction of it. */
#pragma once

#include "jobs/kind.h"

extern const Kind traffic_kind;
