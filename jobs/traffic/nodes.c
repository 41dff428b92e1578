#include "jobs/traffic/nodes.h"

#include <math.h>

#include "jobs/lib/table/table.h"
#include "jobs/traffic/links/units.h"

static const char POINTER[] = "/params/nodes";
static const double MILES_PER_DEGREE = 69.1;

enum {
    ID,
    X,
    Y
};

static const TableColumn columns[] = {
    [ID] = {.name = "node_id",
            .required = true,
            .aliases = (const char *const[]){"osmid", "node", "id", NULL}},
    [X] = {.name = "x_coord",
           .required = true,
           .aliases = (const char *const[]){"x", "lon", "longitude", NULL}},
    [Y] = {.name = "y_coord",
           .required = true,
           .aliases = (const char *const[]){"y", "lat", "latitude", NULL}},
};

typedef struct Place {
    double x;
    double y;
    bool is_known;
} Place;

/* A node that no link touches is passed over. */
static bool read_places(Table *table, const Network *network, Place *places)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint node = 0; node < network->node_ids->len; node++)
        g_hash_table_insert(by_id, network->node_ids->pdata[node], &places[node]);
    while (table_next(table)) {
        g_autofree char *id = node_id_read(table, ID);
        Place read = {.is_known = true};

        if (!id || !table_number(table, X, &read.x) || !table_number(table, Y, &read.y))
            continue;

        g_autofree char *plain = node_id_plain(id);
        Place *place = g_hash_table_lookup(by_id, g_hash_table_contains(by_id, id) ? id : plain);
        if (place && place->is_known)
            table_refuse(table, ID, "node %s is in an earlier row too", id);
        else if (place)
            *place = read;
    }
    return table_finish(table);
}

static bool require_all(const Network *network, const Place *places, Error *err)
{
    for (guint node = 0; node < network->node_ids->len; node++) {
        if (!places[node].is_known)
            return refuse(err, POINTER, "has no row for node %.200s, which a link names",
                          (const char *)network->node_ids->pdata[node]);
    }
    return true;
}

/* Taking the coordinates for degrees. */
static double miles_between(Place from, Place to)
{
    return MILES_PER_DEGREE * hypot((to.x - from.x) * cos(from.y * G_PI / 180), to.y - from.y);
}

/* Most streets are nearly straight. So if most are 1.6 times as long as the miles between their ends, their
 * lengths are kilometres. */
static bool check_miles(const Network *network, const Place *places, Error *err)
{
    const GArray *streets = network->streets;
    guint metric = 0;

    for (guint i = 0; network->assumes_miles && i < streets->len; i++) {
        const Street *street = &g_array_index(streets, Street, i);
        const double straight_km = KM_PER_MILE * miles_between(places[street->from], places[street->to]);

        metric += street->miles > 0.98 * straight_km && street->miles < 1.1 * straight_km;
    }
    return metric <= streets->len / 2 ||
           refuse(
               err, "/params/length_unit",
               "is needed, since the links' lengths match the kilometres between their nodes; set it to km, "
               "or to mi if that is meant");
}

/* A file does not say. They are degrees unless, read so, the streets are far longer than the links say. */
static bool are_degrees(const GArray *streets, const Place *places)
{
    double straight_miles = 0;
    double miles = 0;

    for (guint i = 0; i < streets->len; i++) {
        const Street *street = &g_array_index(streets, Street, i);
        const Place from = places[street->from];
        const Place to = places[street->to];

        if (fabs(from.y) > 90)
            return false;
        straight_miles += miles_between(from, to);
        miles += isfinite(street->miles) ? street->miles : 0;
    }
    return straight_miles < 10 * miles;
}

static void plan_ends(const GArray *streets, const Place *places, Arrays *plan)
{
    const size_t count = streets->len;
    double *ends = ARRAYS_ADD(plan, "street_ends", double, STREET_ENDS *count);

    for (size_t i = 0; i < count; i++) {
        const Street *street = &g_array_index(streets, Street, i);

        ends[i] = places[street->from].x;
        ends[count + i] = places[street->from].y;
        ends[2 * count + i] = places[street->to].x;
        ends[3 * count + i] = places[street->to].y;
    }
    *ARRAYS_ADD(plan, "in_degrees", bool, 1) = are_degrees(streets, places);
}

bool nodes_read(Spec *spec, const Network *network, Arrays *plan, Error *err)
{
    const json_t *value = json_object_get(spec->params, "nodes");
    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = 2 * (size_t)MAX_LINKS};

    if (!value)
        return true;

    g_autoptr(Table) table = table_open(spec, value, POINTER, &layout, err);
    g_autofree Place *places = g_new0(Place, network->node_ids->len);
    if (!table || !read_places(table, network, places) || !require_all(network, places, err) ||
        !check_miles(network, places, err))
        return false;
    plan_ends(network->streets, places, plan);
    return true;
}
