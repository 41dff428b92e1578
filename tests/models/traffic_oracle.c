#include "tests/models/traffic_oracle.h"

#include <math.h>
#include <string.h>

#include "jobs/lib/random.h"

typedef struct Choice {
    int *roads;
    int count;
} Choice;

typedef struct Road {
    const char *id;
    const char *from;
    const char *to;
    double miles;
    double mph;
    double lanes;
    bool admits[2]; /* pedestrians, then cars */
    Choice exits[2];
    int present[2];
    double summed[2];
} Road;

typedef struct Wanderer {
    bool is_car;
    int road;
    double position;
    double top;
} Wanderer;

typedef struct Town {
    uint64_t seed;
    double weather;
    double hours;
    double walk_low;
    double walk_high;
    double jam; /* 0 without congestion */
    double least_factor;

    Road *roads;
    int road_count;
    Choice open[2];
    Wanderer *agents;
    int agent_count;
    double miles[2];
    json_int_t crossings;
} Town;

typedef struct Stream {
    uint32_t element;
    uint32_t pass;
    uint32_t taken;
} Stream;

static uint32_t next_word(const Town *town, Stream *stream)
{
    const uint32_t k = stream->taken++;

    return random_words(k / 4, stream->element, stream->pass, 0, town->seed).v[k % 4];
}

static double between(const Town *town, Stream *stream, double low, double high)
{
    return low + (high - low) * random_uniform(next_word(town, stream));
}

static int below(const Town *town, Stream *stream, int bound)
{
    return (int)((uint64_t)next_word(town, stream) * bound >> 32);
}

static int pick(const Town *town, Stream *stream, Choice choice)
{
    return choice.roads[below(town, stream, choice.count)];
}

static void add_roads(Town *town, const json_t *link, size_t row)
{
    const double mph = json_get_number(link, "free_speed");
    const char *uses = json_get_text(link, "allowed_uses");
    const Road road = {.id = text_of("%zu", row + 1),
                       .from = text_at(link, "/from_node_id"),
                       .to = text_at(link, "/to_node_id"),
                       .miles = fmax(number_at(link, "/length"), 0.001),
                       .mph = mph > 0 ? mph : 30,
                       .lanes = fmax(json_get_number(link, "lanes"), 1),
                       .admits = {!uses || strstr(uses, "walk"), !uses || strstr(uses, "auto")}};

    town->roads[town->road_count++] = road;
    if (json_is_false(json_object_get(link, "directed"))) {
        Road *back = &town->roads[town->road_count++];
        *back = road;
        back->from = road.to;
        back->to = road.from;
    }
}

/* The roads that such an agent may take from the node or, with NULL, anywhere. */
static Choice open_roads(const Town *town, bool is_car, const char *node)
{
    Choice choice = {kept(g_new(int, town->road_count)), 0};

    for (int i = 0; i < town->road_count; i++) {
        if (town->roads[i].admits[is_car] && (!node || g_str_equal(town->roads[i].from, node)))
            choice.roads[choice.count++] = i;
    }
    return choice;
}

/* Gives the number of nodes. */
static int join_roads(Town *town)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);

    town->open[false] = open_roads(town, false, NULL);
    town->open[true] = open_roads(town, true, NULL);
    for (Road *road = town->roads; road < town->roads + town->road_count; road++) {
        road->exits[false] = open_roads(town, false, road->to);
        road->exits[true] = open_roads(town, true, road->to);
        g_hash_table_add(nodes, (char *)road->from);
        g_hash_table_add(nodes, (char *)road->to);
    }
    return (int)g_hash_table_size(nodes);
}

static void place_agents(Town *town, const json_t *params)
{
    const json_int_t cars = json_get_integer(params, "cars");
    const double low = number_at(params, "/car_speed_mph/0");
    const double high = number_at(params, "/car_speed_mph/1");
    Stream stream = {0};

    town->agent_count = (int)(cars + json_get_integer(params, "pedestrians"));
    town->agents = kept(g_new0(Wanderer, town->agent_count));
    for (int j = 0; j < town->agent_count; j++) {
        Wanderer *agent = &town->agents[j];

        agent->is_car = (j + 1) * cars / town->agent_count > j * cars / town->agent_count;
        agent->road = pick(town, &stream, town->open[agent->is_car]);
        agent->position = between(town, &stream, 0, town->roads[agent->road].miles);
        agent->top = agent->is_car ? between(town, &stream, low, high) : 0;
    }
}

static double speed_of(const Town *town, const Wanderer *agent, Stream *stream)
{
    const Road *road = &town->roads[agent->road];

    if (!agent->is_car)
        return between(town, stream, town->walk_low, town->walk_high) * town->weather;

    const double free = MIN(road->mph, agent->top) * town->weather;
    if (town->jam == 0)
        return free;
    return free *
           fmax(town->least_factor, 1 - (road->present[1] - 1) / (town->jam * road->miles * road->lanes));
}

static void move(Town *town, Wanderer *agent, Stream stream)
{
    const double wanted = speed_of(town, agent, &stream) * town->hours;
    const double step = MAX(wanted, -agent->position);

    agent->position += step;
    town->miles[agent->is_car] += step;
    while (agent->position >= town->roads[agent->road].miles) {
        const Road *road = &town->roads[agent->road];
        const Choice exits = road->exits[agent->is_car];

        agent->position -= road->miles;
        town->crossings++;
        agent->road = pick(town, &stream, exits.count > 0 ? exits : town->open[agent->is_car]);
    }
}

static void count_present(Town *town)
{
    for (int i = 0; i < town->road_count; i++)
        town->roads[i].present[0] = town->roads[i].present[1] = 0;
    for (int j = 0; j < town->agent_count; j++)
        town->roads[town->agents[j].road].present[town->agents[j].is_car]++;
}

/* Takes the row. */
static void add_row(json_t *series, json_t *row)
{
    const char *name;
    json_t *value;

    json_object_foreach (kept_json(row), name, value) {
        json_set_default(series, name, json_array());
        json_array_append(json_object_get(series, name), value);
    }
}

static void sample(Town *town, int tick, json_t *series)
{
    int most = 0;

    count_present(town);
    for (Road *road = town->roads; road < town->roads + town->road_count; road++) {
        road->summed[0] += road->present[0];
        road->summed[1] += road->present[1];
        most = MAX(most, road->present[1]);
    }
    add_row(series, json_pack("{s:i, s:f, s:f, s:I, s:i}", "tick", tick, "car_miles", town->miles[1],
                              "pedestrian_miles", town->miles[0], "crossings", town->crossings,
                              "max_street_cars", most));
}

static json_t *run_ticks(Town *town, int ticks, int every)
{
    json_t *series = json_object();

    for (int tick = 1; tick <= ticks; tick++) {
        if (town->jam > 0)
            count_present(town);
        for (int j = 0; j < town->agent_count; j++)
            move(town, &town->agents[j], (Stream){j, tick, 0});
        if (tick % every == 0 || tick == ticks)
            sample(town, tick, series);
    }
    return series;
}

static json_t *street_series(const Town *town, double samples)
{
    json_t *series = json_object();

    for (const Road *road = town->roads; road < town->roads + town->road_count; road++)
        add_row(series, json_pack("{s:s, s:s, s:s, s:i, s:i, s:f, s:f}", "link_id", road->id, "from_node_id",
                                  road->from, "to_node_id", road->to, "cars", road->present[1], "pedestrians",
                                  road->present[0], "mean_cars", road->summed[1] / samples,
                                  "mean_pedestrians", road->summed[0] / samples));
    return series;
}

json_t *traffic_oracle(const json_t *spec)
{
    const json_t *params = at(spec, "/params");
    const json_t *congestion = json_object_get(params, "congestion");
    const json_t *links = at(params, "/links");
    const int ticks = (int)number_at(params, "/ticks");
    Town town = {.seed = json_get_integer(spec, "seed"),
                 .weather = number_at(params, "/weather"),
                 .hours = number_at(params, "/tick_seconds") / 3600,
                 .walk_low = number_at(params, "/pedestrian_speed_mph/0"),
                 .walk_high = number_at(params, "/pedestrian_speed_mph/1"),
                 .jam = json_get_number(congestion, "jam_cars_per_lane_mile"),
                 .least_factor = json_get_number(congestion, "min_speed_factor"),
                 .roads = kept(g_new0(Road, 2 * json_array_size(links)))};

    for (size_t row = 0; row < json_array_size(links); row++)
        add_roads(&town, json_array_get(links, row), row);

    const int nodes = join_roads(&town);
    place_agents(&town, params);

    json_t *samples = run_ticks(&town, ticks, (int)number_at(params, "/record_every"));
    const double hours = ticks * town.hours;
    json_t *summary = json_pack(
        "{s:i, s:i, s:I, s:f, s:f, s:I, s:o, s:o}", "streets", town.road_count, "nodes", nodes, "agent_steps",
        (json_int_t)town.agent_count * ticks, "car_miles", town.miles[1], "pedestrian_miles", town.miles[0],
        "crossings", town.crossings, "car_mean_mph",
        json_real_or_null(town.miles[1] / hours / number_at(params, "/cars")), "pedestrian_mean_mph",
        json_real_or_null(town.miles[0] / hours / number_at(params, "/pedestrians")));
    return kept_json(json_pack("{s:o, s:{s:o, s:o}}", "summary", summary, "series", "ticks", samples,
                               "streets",
                               street_series(&town, (double)json_array_size(at(samples, "/tick")))));
}

static json_t *grid_link(GRand *random, int from, int to)
{
    const double miles = g_rand_double_range(random, 0.05, 0.5);
    const int mph = g_rand_int_range(random, 25, 66);

    return json_of("{'from_node_id': '%d', 'to_node_id': '%d', 'directed': false, 'length': %.3f,"
                   " 'free_speed': %d, 'lanes': %d}",
                   from, to, miles, mph, g_rand_int_range(random, 1, 3));
}

json_t *traffic_on_grid(int side)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(side);
    json_t *spec = json_of("{'kind': 'traffic', 'params': {'weather': 0.8, 'links': []}}");

    for (int node = 0; node < side * side; node++) {
        if ((node + 1) % side > 0)
            json_array_append(at(spec, "/params/links"), grid_link(random, node, node + 1));
        if (node + side < side * side)
            json_array_append(at(spec, "/params/links"), grid_link(random, node, node + side));
    }
    return spec;
}
