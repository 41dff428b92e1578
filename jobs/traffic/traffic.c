#include "jobs/traffic/traffic.h"

#include "base/embedded.h"
#include "base/json.h"
#include "jobs/program/plan.h"
#include "jobs/traffic/accuracy.h"
#include "jobs/traffic/nodes.h"
#include "jobs/traffic/report.h"

enum {
    MAX_AGENTS = 10000000,
    MAX_SAMPLES = 1000000,
    DEFAULT_SAMPLES = 100,
    BYTES_PER_AGENT = 96
};

static void check_speeds(const json_t *params, const char *name, Error *err)
{
    const json_t *range = json_object_get(params, name);
    g_autofree char *pointer = json_pointer_to("/params", name);

    if (json_number_value(json_array_get(range, 0)) > json_number_value(json_array_get(range, 1)))
        refuse(err, pointer, "must give the lower speed first");
}

static json_int_t agent_count(const json_t *params)
{
    return json_get_integer(params, "cars") + json_get_integer(params, "pedestrians");
}

static bool resolve_params(json_t *params, Error *err)
{
    const json_int_t ticks = json_get_integer(params, "ticks");
    const size_t faults = error_count(err);

    json_set_default(params, "record_every", json_integer((ticks + DEFAULT_SAMPLES - 1) / DEFAULT_SAMPLES));
    if (agent_count(params) < 1 || agent_count(params) > MAX_AGENTS)
        refuse(err, "/params/cars",
               "cars and pedestrians together must be 1 to %d, not %" JSON_INTEGER_FORMAT, MAX_AGENTS,
               agent_count(params));
    if ((ticks - 1) / json_get_integer(params, "record_every") >= MAX_SAMPLES)
        refuse(err, "/params/record_every", "gives more than %d samples; raise it", MAX_SAMPLES);
    check_speeds(params, "car_speed_mph", err);
    check_speeds(params, "pedestrian_speed_mph", err);
    return error_count(err) == faults;
}

static bool check_room(const Network *network, const json_t *params, const char *agents, Uses use, Error *err)
{
    g_autofree char *pointer = json_pointer_to("/params", agents);

    for (guint i = 0; i < network->streets->len; i++) {
        if (g_array_index(network->streets, Street, i).uses & use)
            return true;
    }
    return json_get_integer(params, agents) == 0 ||
           refuse(err, pointer, "must be 0, since no street is open to %s; or write %s in allowed_uses",
                  agents, use == FOR_CARS ? "auto" : "walk");
}

static double weather_factor(const json_t *params)
{
    if (json_text_is(params, "weather", "clear"))
        return 1;
    if (json_text_is(params, "weather", "rain"))
        return 0.8;
    return json_text_is(params, "weather", "snow") ? 0.6 : json_get_number(params, "weather");
}

/* The program's inputs have the names of the kind's fields. */
static json_t *program_inputs(const json_t *params)
{
    static const char *const names[] = {
        "cars",          "pedestrians",         "ticks", "tick_seconds", "record_every",
        "car_speed_mph", "pedestrian_speed_mph"};
    json_t *inputs = json_pack("{s:f}", "weather", weather_factor(params));

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        json_object_set(inputs, names[i], json_object_get(params, names[i]));
    json_object_update(inputs, json_object_get(params, "congestion"));
    return inputs;
}

static Value *add_column(Arrays *plan, const Class *rows, const char *column, size_t count)
{
    g_autofree char *name = plan_column_name(rows, column);

    return ARRAYS_ADD(plan, name, Value, count);
}

static void add_streets(Arrays *plan, const Code *code, const GArray *streets)
{
    const Class *rows = ((const TableRead *)g_ptr_array_index(code->tables, 0))->rows;
    Value *from = add_column(plan, rows, "from", streets->len);
    Value *to = add_column(plan, rows, "to", streets->len);
    Value *length = add_column(plan, rows, "length", streets->len);
    Value *mph = add_column(plan, rows, "mph", streets->len);
    Value *lanes = add_column(plan, rows, "lanes", streets->len);
    Value *cars = add_column(plan, rows, "cars", streets->len);
    Value *pedestrians = add_column(plan, rows, "pedestrians", streets->len);

    for (guint i = 0; i < streets->len; i++) {
        const Street *street = &g_array_index(streets, Street, i);

        from[i].integer = street->from;
        to[i].integer = street->to;
        length[i].real = street->miles;
        mph[i].real = street->mph;
        lanes[i].real = street->lanes;
        cars[i].integer = (street->uses & FOR_CARS) != 0;
        pedestrians[i].integer = (street->uses & FOR_PEDESTRIANS) != 0;
    }
}

static bool prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err)
{
    const char *source = embedded_text("jobs/traffic/model.rb");
    const ProgramSettings settings = program_settings(spec);
    const bool is_resolved = resolve_params(spec->params, err);
    g_autoptr(Network) network = network_read(spec, plan, err);

    if (!is_resolved || !network || !check_room(network, spec->params, "cars", FOR_CARS, err) ||
        !check_room(network, spec->params, "pedestrians", FOR_PEDESTRIANS, err) ||
        !nodes_read(spec, network, plan, err))
        return false;

    g_autoptr(Code) code = program_compile(source, &settings, NULL, spec, plan, err);
    if (!code)
        return false;

    json_auto_t *data = json_pack("{s:o}", "inputs", program_inputs(spec->params));
    add_streets(plan, code, network->streets);
    plan_write(plan, source, &settings, data, &code->symbols);
    *estimate = plan_estimate(plan, BYTES_PER_AGENT * agent_count(spec->params));
    report_plan(plan, network, spec->params);
    accuracy_warn(spec, network, weather_factor(spec->params), plan);
    return true;
}

static bool run(const Arrays *plan, const Round *round G_GNUC_UNUSED, Range shards G_GNUC_UNUSED,
                Device *device, Sink *out, Error *err)
{
    return report_run(plan, device, out, err);
}

const Kind traffic_kind = {.name = "traffic", .prepare = prepare, .run = run};
