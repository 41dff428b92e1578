#include "jobs/economy/input/chains.h"

#include <math.h>
#include <string.h>

static const double SUM_TOLERANCE = 1e-5;

static bool read_row(const json_t *row, size_t states, double *chances, const char *pointer, Error *err)
{
    double sum = 0;

    for (size_t k = 0; k < states; k++) {
        chances[k] = json_number_value(json_array_get(row, k));
        if (chances[k] < 0)
            return refuse(err, pointer, "a chance cannot be negative, got %g", chances[k]);
        sum += chances[k];
    }
    if (!(fabs(sum - 1) <= SUM_TOLERANCE))
        return refuse(err, pointer,
                      "the row must sum to 1, got %.8g; a row is today's state, a column tomorrow's", sum);
    for (size_t k = 0; k < states; k++)
        chances[k] /= sum;
    return true;
}

double *chain_read(const json_t *rows, const char *pointer, Error *err)
{
    const size_t states = json_array_size(rows);
    g_autofree double *moves = g_new(double, states *states);
    bool is_valid = true;

    for (size_t i = 0; i < states; i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *place = g_strdup_printf("%s/%zu", pointer, i);

        if (json_array_size(row) != states)
            is_valid = refuse(err, place, "the matrix has %zu rows, so each needs %zu entries, got %zu",
                              states, states, json_array_size(row));
        else
            is_valid &= read_row(row, states, moves + i * states, place, err);
    }
    return is_valid ? g_steal_pointer(&moves) : NULL;
}

/* A state that state 0 cannot reach or, going backwards, that cannot reach it. 0 when there is none. */
static unsigned find_cut_off(const double *moves, unsigned states, bool backwards)
{
    g_autofree bool *seen = g_new0(bool, states);
    g_autofree unsigned *found = g_new0(unsigned, states);
    unsigned count = 1;

    seen[0] = true;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned k = 0; k < states; k++) {
            if (!seen[k] && moves[backwards ? k * states + found[i] : found[i] * states + k] > 0) {
                seen[k] = true;
                found[count++] = k;
            }
        }
    }
    for (unsigned k = 0; k < states; k++) {
        if (!seen[k])
            return k;
    }
    return 0;
}

/* Grassmann, Taksar and Heyman's elimination. It never subtracts, so tiny shares keep their digits. */
static void eliminate(double *moves, unsigned states, double *shares)
{
    for (unsigned last = states - 1; last > 0; last--) {
        const double *leaving = moves + last * states;
        double outflow = 0;

        for (unsigned k = 0; k < last; k++)
            outflow += leaving[k];
        for (double *row = moves; row < leaving; row += states) {
            row[last] /= outflow;
            for (unsigned k = 0; k < last; k++)
                row[k] += row[last] * leaving[k];
        }
    }
    for (unsigned k = 0; k < states; k++) {
        shares[k] = k == 0;
        for (unsigned i = 0; i < k; i++)
            shares[k] += shares[i] * moves[i * states + k];
    }
}

bool chain_shares(const double *moves, unsigned states, double *shares, const char *pointer,
                  const char *advice, Error *err)
{
    const unsigned unreached = find_cut_off(moves, states, false);
    const unsigned stranded = find_cut_off(moves, states, true);
    double total = 0;

    if (unreached || stranded)
        return refuse(err, pointer,
                      "every state must be able to reach every other, but state %u cannot reach state %u%s",
                      unreached ? 0 : stranded, unreached, advice);

    g_autofree double *work = g_memdup2(moves, sizeof(double) * states * states);
    eliminate(work, states, shares);
    for (unsigned k = 0; k < states; k++)
        total += shares[k];
    for (unsigned k = 0; k < states; k++) {
        shares[k] /= total;
        if (!(shares[k] > 0))
            return refuse(err, pointer, "state %u is reached too rarely for its share to be worked out", k);
    }
    return true;
}

unsigned chain_pick(const double *chances, unsigned states, double uniform)
{
    unsigned state = 0;

    for (double cumulative = chances[0]; state + 1 < states && cumulative <= uniform;
         cumulative += chances[state])
        state++;
    return state;
}

static void space_evenly(unsigned states, double reach, double *values)
{
    for (unsigned k = 0; k < states; k++)
        values[k] = reach * (2.0 * k / (states - 1) - 1);
}

/* The chain counts the heads among states - 1 coins, each of which keeps its face with the same chance. */
void chain_rouwenhorst(unsigned states, double persistence, double *values, double *moves)
{
    const double keep = (1 + persistence) / 2;

    space_evenly(states, sqrt(states - 1), values);
    memset(moves, 0, sizeof(double) * states * states);
    for (unsigned heads = 0; heads < states; heads++) {
        double *row = moves + heads * states;

        row[0] = 1;
        for (unsigned coin = 0; coin + 1 < states; coin++) {
            const double head = coin < heads ? keep : 1 - keep;

            for (unsigned k = coin + 1; k > 0; k--)
                row[k] = row[k] * (1 - head) + row[k - 1] * head;
            row[0] *= 1 - head;
        }
    }
}

/* Taken in the nearer tail, where a small chance is not lost against 1. */
static double normal_between(double low, double high)
{
    return low > 0 ? normal_between(-high, -low) : (erfc(-high * M_SQRT1_2) - erfc(-low * M_SQRT1_2)) / 2;
}

void chain_tauchen(unsigned states, double persistence, double width, double *values, double *moves)
{
    const double shock = sqrt(1 - persistence * persistence);
    const double half_gap = width / (states - 1);

    space_evenly(states, width, values);
    for (unsigned i = 0; i < states; i++) {
        for (unsigned k = 0; k < states; k++) {
            const double distance = values[k] - persistence * values[i];
            const double low = k > 0 ? distance - half_gap : -INFINITY;
            const double high = k + 1 < states ? distance + half_gap : INFINITY;

            moves[i * states + k] = normal_between(low / shock, high / shock);
        }
    }
}
