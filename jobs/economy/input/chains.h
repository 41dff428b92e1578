/* Markov chains, as square matrices whose row is today's state. */
#pragma once

#include "base/error.h"

/* The matrix of a JSON array of rows, each divided by its sum. The caller frees it. */
double *chain_read(const json_t *rows, const char *pointer, Error *err);

/* The long-run share of each state. Refuses a chain in which some state cannot reach another, with
 * `advice` at the end of the message. */
MUST_CHECK bool chain_shares(const double *moves, unsigned states, double *shares, const char *pointer,
                             const char *advice, Error *err);

/* The first state whose cumulative chance exceeds `uniform`. */
unsigned chain_pick(const double *chances, unsigned states, double uniform);

/* An AR(1) process with standard deviation 1, as evenly spaced values and the moves between them. */
void chain_rouwenhorst(unsigned states, double persistence, double *values, double *moves);
void chain_tauchen(unsigned states, double persistence, double width, double *values, double *moves);
