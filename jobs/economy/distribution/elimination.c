/* States are numbered by point, then income, and are eliminated from the last. What is left of a state's row
 * is where it first lands among those below it. */
#include "jobs/economy/distribution/elimination.h"

#include <math.h>
#include <string.h>

static const double MAX_ENTRIES = 3e7;

/* A chance of ever falling that is smaller than this is taken for none, before it can overflow a mass. */
static const double NO_CHANCE = 1e-150;
static const double LARGEST_MASS = 1e100;

enum {
    AT_ONCE = 4, /* entries that the inner loop takes, so that it is done in vectors */
    STATES_PER_HEARTBEAT = 256
};

/* The entries of a row for the states `first` to `end`. */
typedef struct Band {
    size_t at;
    unsigned first;
    unsigned end;
} Band;

typedef struct Row {
    Band falls;  /* the chance that each lower state is the first reached, and then zeros */
    Band visits; /* to each higher state, for one to this */
    double chance_of_falling;
} Row;

typedef struct Elimination {
    const Shape *shape;
    const double *places;
    const double *moves;
    Row *rows;
    GArray *entries;
    double *work; /* the row being eliminated, with an entry for every state */
} Elimination;

static double place_at(const Shape *shape, const double *places, unsigned e, unsigned point)
{
    return places[e * shape->stride + point];
}

/* The points that mass can reach from the first. Savings rise with wealth, so it never leaves them. */
static unsigned reachable_points(const Shape *shape, const double *places)
{
    unsigned top = 0;

    for (unsigned point = 0; point <= top; point++) {
        for (unsigned e = 0; e < shape->incomes; e++)
            top = MAX(top, (unsigned)ceil(place_at(shape, places, e, point)));
    }
    return top + 1;
}

double elimination_cost(const Shape *shape, const double *places)
{
    const unsigned points = reachable_points(shape, places);
    double entries = 0;
    double cost = 0;

    for (unsigned point = 0; point < points; point++) {
        double lowest = point;
        double rises = 0;

        for (unsigned e = 0; e < shape->incomes; e++) {
            lowest = fmin(lowest, place_at(shape, places, e, point));
            rises += fmax(0, place_at(shape, places, e, point) + 1 - point) * shape->incomes;
        }

        const double falls = (point - lowest + 1) * shape->incomes + 2 * AT_ONCE;
        cost += (rises + shape->incomes) * falls;
        entries += rises + shape->incomes * falls;
    }
    return entries <= MAX_ENTRIES ? cost : INFINITY;
}

static const double *entries_of(const Elimination *self, Band band)
{
    return &g_array_index(self->entries, double, band.at);
}

/* Moves part of the working row to the entries. */
static Band keep(Elimination *self, unsigned first, unsigned end)
{
    static const double zeros[AT_ONCE];
    const Band band = {self->entries->len, first, MAX(first, end)};

    g_array_append_vals(self->entries, self->work + first, band.end - first);
    g_array_append_vals(self->entries, zeros, AT_ONCE);
    memset(self->work + first, 0, (band.end - first) * sizeof(double));
    return band;
}

static void add_multiple(double *restrict to, double factor, const double *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i += AT_ONCE) {
        for (size_t k = 0; k < AT_ONCE; k++)
            to[i + k] += factor * from[i + k];
    }
}

/* Writes a state's chances of each next state to the working row. */
static Band spread_state(const Elimination *self, unsigned state)
{
    const unsigned incomes = self->shape->incomes;
    const double place = place_at(self->shape, self->places, state % incomes, state / incomes);
    const double *chances = self->moves + state % incomes * incomes;
    const double rising = place - floor(place);
    const unsigned first = (unsigned)place * incomes;

    for (unsigned e = 0; e < incomes; e++) {
        self->work[first + e] = (1 - rising) * chances[e];
        self->work[first + incomes + e] = rising * chances[e];
    }
    return (Band){0, first, first + (rising > 0 ? 2 : 1) * incomes};
}

static void eliminate_state(Elimination *self, unsigned state)
{
    Row *row = &self->rows[state];
    Band reach = spread_state(self, state);

    for (unsigned above = reach.end - 1; above > state; above--) {
        const Band falls = self->rows[above].falls;

        if (self->work[above] == 0)
            continue;
        self->work[above] /= self->rows[above].chance_of_falling;
        add_multiple(self->work + falls.first, self->work[above], entries_of(self, falls),
                     falls.end - falls.first);
        reach.first = MIN(reach.first, falls.first);
    }
    self->work[state] = 0;
    for (unsigned below = reach.first; below < MIN(state, reach.end); below++)
        row->chance_of_falling += self->work[below];
    row->falls = keep(self, reach.first, MIN(state, reach.end));
    row->visits = keep(self, state + 1, reach.end);
}

/* From the lowest state that keeps any mass. */
static void find_masses(const Elimination *self, unsigned lowest, unsigned states, double *masses)
{
    masses[lowest] = 1;
    for (unsigned state = lowest; state < states; state++) {
        const Band visits = self->rows[state].visits;

        if (masses[state] > LARGEST_MASS) {
            const double shrink = 1 / masses[state];

            for (unsigned other = lowest; other < states; other++)
                masses[other] *= shrink;
        }
        add_multiple(masses + visits.first, masses[state], entries_of(self, visits),
                     visits.end - visits.first);
    }
}

static void fill_table(const Shape *shape, const double *masses, unsigned states, double total, double *mass)
{
    double sum = 0;

    memset(mass, 0, shape->cells * sizeof(double));
    for (unsigned state = 0; state < states; state++)
        sum += masses[state];
    for (unsigned state = 0; state < states; state++)
        mass[state % shape->incomes * shape->stride + state / shape->incomes] = masses[state] / sum * total;
}

bool eliminate_mass(const Shape *shape, const double *places, const double *moves, double total, double *mass,
                    Sink *out, Error *err)
{
    const unsigned states = reachable_points(shape, places) * shape->incomes;
    const size_t room = states + shape->incomes + AT_ONCE;
    g_autofree Row *rows = g_new0(Row, states);
    g_autofree double *work = g_new0(double, room);
    g_autofree double *masses = g_new0(double, room);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(double));
    Elimination self = {shape, places, moves, rows, entries, work};
    unsigned state = states;

    do {
        eliminate_state(&self, --state);
        if (state % STATES_PER_HEARTBEAT == 0 && !sink_heartbeat(out, err))
            return false;
    } while (rows[state].chance_of_falling > NO_CHANCE);
    find_masses(&self, state, states, masses);
    fill_table(shape, masses, states, total, mass);
    return true;
}
