#include "jobs/traffic/report.h"

#include <string.h>

#include "base/json.h"
#include "jobs/lib/identity.h"
#include "jobs/lib/remarks.h"
#include "jobs/program/plan.h"
#include "jobs/traffic/nodes.h"

static const char *const id_names[] = {"link_id", "from_node_id", "to_node_id"};
static const char *const end_names[STREET_ENDS] = {"from_x", "from_y", "to_x", "to_y"};

enum {
    IDS = G_N_ELEMENTS(id_names)
};

typedef struct Sizes {
    json_int_t streets;
    json_int_t nodes;
    json_int_t cars;
    json_int_t pedestrians;
    json_int_t ticks;
    double hours;
} Sizes;

/* Stands between the program and the job's own sink. */
typedef struct Report {
    Sink sink;
    Sink *out;
    const Arrays *plan;
    const Sizes *sizes;
    const char **ids[IDS];
    size_t streets_given;
    int64_t cars_found; /* on the streets given so far */
    int64_t pedestrians_found;
    double progress;
} Report;

void report_plan(Arrays *plan, const Network *network, const json_t *params)
{
    const size_t count = network->streets->len;
    g_autofree const char **ids = g_new(const char *, IDS *count);

    for (size_t i = 0; i < count; i++) {
        const Street *street = &g_array_index(network->streets, Street, i);

        ids[i] = street->link_id;
        ids[count + i] = g_ptr_array_index(network->node_ids, street->from);
        ids[2 * count + i] = g_ptr_array_index(network->node_ids, street->to);
    }
    for (size_t i = 0; i < IDS; i++)
        arrays_add_texts(plan, id_names[i], ids + i * count, count);

    *ARRAYS_ADD(plan, "sizes", Sizes, 1) = (Sizes){
        .streets = (json_int_t)count,
        .nodes = network->node_ids->len,
        .cars = json_get_integer(params, "cars"),
        .pedestrians = json_get_integer(params, "pedestrians"),
        .ticks = json_get_integer(params, "ticks"),
        .hours = json_get_number(params, "ticks") * json_get_number(params, "tick_seconds") / 3600,
    };
}

static void pass_log(Sink *sink, json_t *entry)
{
    Report *report = (Report *)sink;

    report->progress = 1 - json_get_number(entry, "residual");
    report->out->log(report->out, entry);
}

static bool pass_progress(Sink *sink, double fraction G_GNUC_UNUSED, Error *err)
{
    const Report *report = (Report *)sink;

    return sink_progress(report->out, report->progress, err);
}

static json_t *mean_mph(double miles, json_int_t agents, const Sizes *sizes)
{
    return agents > 0 ? json_real_or_null(miles / ((double)agents * sizes->hours)) : json_null();
}

static void pass_summary(Sink *sink, const json_t *of_program)
{
    const Report *report = (Report *)sink;
    const Sizes *sizes = report->sizes;
    json_t *outputs = json_object_get(of_program, "outputs");
    json_auto_t *summary = json_pack("{s:I, s:I, s:I}", "streets", sizes->streets, "nodes", sizes->nodes,
                                     "agent_steps", (sizes->cars + sizes->pedestrians) * sizes->ticks);

    json_object_update(summary, outputs);
    json_object_set_new(summary, "car_mean_mph",
                        mean_mph(json_get_number(outputs, "car_miles"), sizes->cars, sizes));
    json_object_set_new(summary, "pedestrian_mean_mph",
                        mean_mph(json_get_number(outputs, "pedestrian_miles"), sizes->pedestrians, sizes));
    if (arrays_find(report->plan, "in_degrees"))
        json_object_set_new(summary, "in_degrees",
                            json_boolean(*ARRAYS_GET(report->plan, "in_degrees", bool)));
    json_object_set_new(summary, "chosen", json_deep_copy(json_object_get(of_program, "chosen")));
    json_object_set_new(summary, "warnings", json_deep_copy(json_object_get(of_program, "warnings")));
    summary_add_remarks(summary, report->plan);
    report->out->summary(report->out, summary);
}

static int64_t total_of(const char *name, const Column *columns, size_t count, size_t rows)
{
    int64_t total = 0;

    for (const Column *column = columns; column < columns + count; column++) {
        for (size_t row = 0; row < rows && g_str_equal(column->name, name); row++)
            total += ((const int64_t *)column->values)[row];
    }
    return total;
}

/* Gives the number of columns that it wrote: none without a table of nodes. */
static size_t add_street_ends(const Report *report, Column *columns)
{
    if (!arrays_find(report->plan, "street_ends"))
        return 0;

    const double *ends = ARRAYS_GET(report->plan, "street_ends", double) + report->streets_given;
    for (size_t i = 0; i < STREET_ENDS; i++)
        columns[i] = (Column){end_names[i], COLUMN_REAL, ends + i * (size_t)report->sizes->streets, NULL};
    return STREET_ENDS;
}

static bool pass_rows(Sink *sink, const char *series, const Column *columns, size_t count, size_t rows,
                      Error *err)
{
    Report *report = (Report *)sink;

    if (!g_str_equal(series, "streets"))
        return sink_series(report->out, series, columns, count, rows, err);

    g_autofree Column *with_ids = g_new(Column, IDS + count + STREET_ENDS);
    for (size_t i = 0; i < IDS; i++)
        with_ids[i] = (Column){id_names[i], COLUMN_TEXT, report->ids[i] + report->streets_given, NULL};
    memcpy(with_ids + IDS, columns, count * sizeof *columns);

    const size_t width = IDS + count + add_street_ends(report, with_ids + IDS + count);
    report->streets_given += rows;
    report->cars_found += total_of("cars", columns, count, rows);
    report->pedestrians_found += total_of("pedestrians", columns, count, rows);
    return sink_series(report->out, series, with_ids, width, rows, err);
}

static bool check_agents(const Report *report, const Device *device, Error *err)
{
    return identity_check(device, "the count of cars on the streets must stay the same",
                          (double)(report->cars_found - report->sizes->cars), 0, err) &&
           identity_check(device, "the count of pedestrians on the streets must stay the same",
                          (double)(report->pedestrians_found - report->sizes->pedestrians), 0, err);
}

bool report_run(const Arrays *plan, Device *device, Sink *out, Error *err)
{
    Report report = {
        .sink = {.log = pass_log, .progress = pass_progress, .summary = pass_summary, .rows = pass_rows},
        .out = out,
        .plan = plan,
        .sizes = ARRAYS_GET(plan, "sizes", Sizes),
    };

    for (size_t i = 0; i < IDS; i++)
        report.ids[i] = arrays_get_texts(plan, id_names[i]);

    const bool succeeded = program_run(plan, device, &report.sink, err) && check_agents(&report, device, err);
    for (size_t i = 0; i < IDS; i++)
        g_free(report.ids[i]);
    return succeeded;
}
