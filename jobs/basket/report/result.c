/* The summary, and the series of prices and Greeks. */
#include "jobs/basket/report/result.h"

#include <math.h>

#include "base/json.h"
#include "jobs/basket/report/fits.h"
#include "jobs/lib/remarks.h"

/* A kind of input whose Greeks are all smaller than this has its bumps measured against this. */
#define LEAST_GREEK_SCALE 1e-6

#define NOISE_IN_ERRORS 4

typedef struct Writer {
    const State *state;
    const Model *model;
    const Setup *setup;
    const char **names;
    json_t *summary;
    bool is_finite;
    Sink *out;
    Error *err;
} Writer;

/* Values and their errors, nested alike. */
typedef struct Twins {
    json_t *values;
    json_t *errors;
} Twins;

static Twins twins_of(Writer *writer, Estimated number)
{
    writer->is_finite = writer->is_finite && isfinite(number.value) && isfinite(number.error);
    return (Twins){json_real_or_null(number.value), json_real_or_null(number.error)};
}

static void append_twins(Twins list, Twins item)
{
    json_array_append_new(list.values, item.values);
    json_array_append_new(list.errors, item.errors);
}

static void set_twins(const Writer *writer, const char *name, Twins twins)
{
    g_autofree char *error_name = g_strconcat(name, "_stderr", NULL);

    json_object_set_new(writer->summary, name, twins.values);
    json_object_set_new(writer->summary, error_name, twins.errors);
}

static void summarise_greeks(Writer *writer, const Greeks *greeks)
{
    const Twins deltas = {json_array(), json_array()};
    const Twins vegas = {json_array(), json_array()};

    for (uint asset = 0; asset < writer->setup->assets; asset++) {
        append_twins(deltas, twins_of(writer, basket_greek(greeks, (Span){asset, 1})));
        append_twins(vegas, twins_of(writer, basket_greek(greeks, writer->model->assets[asset].nodes)));
    }
    set_twins(writer, "delta", deltas);
    set_twins(writer, "vega", vegas);
    set_twins(writer, "rho", twins_of(writer, basket_greek(greeks, writer->setup->kinds[INPUT_RATE])));
}

static void summarise_gamma(Writer *writer)
{
    const Twins rows = {json_array(), json_array()};

    for (uint i = 0; i < writer->setup->assets; i++) {
        const Twins row = {json_array(), json_array()};

        for (uint j = 0; j < writer->setup->assets; j++)
            append_twins(row, twins_of(writer, basket_gamma(writer->state, i, j)));
        append_twins(rows, row);
    }
    set_twins(writer, "gamma", rows);
}

/* fmax() passes over the inputs that have no bump. Across a sharp level a bump and its Greek are different
 * estimates, so only a gap past their noise counts. */
static double bump_error(const Writer *writer, const Greeks *greeks)
{
    double worst = 0;

    for (const Span *kind = writer->setup->kinds; kind < writer->setup->kinds + INPUT_KINDS; kind++) {
        double scale = LEAST_GREEK_SCALE;
        double gap = 0;

        for (uint input = kind->first; input < kind->first + kind->count; input++) {
            const Estimated greek = basket_greek(greeks, (Span){input, 1});
            const Estimated bump = writer->state->bumps[input];
            const double noise =
                writer->setup->has_jumps ? NOISE_IN_ERRORS * hypot(greek.error, bump.error) : 0;

            scale = fmax(scale, fabs(greek.value));
            gap = fmax(gap, fabs(bump.value - greek.value) - noise);
        }
        worst = fmax(worst, gap / scale);
    }
    return worst;
}

/* Sets `converged`, and warns if it is false. */
static void judge_target(const Writer *writer)
{
    const double target = writer->setup->target_stderr;
    const double error = basket_book_price(writer->state).error;
    const double unseen = basket_unseen_error(writer->state);
    const double paths = (double)basket_paths_run(writer->state) * BATCHES;

    if (error > target)
        summary_warn(
            writer->summary,
            "The job stopped at %.0f paths with a price_stderr of %.2g, short of its target_stderr of %g; "
            "that takes about %.2g paths, so raise paths or the target.",
            paths, error, target, 1.2 * paths * pow(error / target, 2));
    else if (unseen > target)
        summary_warn(
            writer->summary,
            "Some trade paid the same on all %.0f paths, so price_stderr leaves out any rarer payoff; "
            "to rule that out at a target_stderr of %g takes about %.2g paths.",
            paths, target, paths * unseen / target);
    json_object_set_new(writer->summary, "converged", json_boolean(fmax(error, unseen) <= target));
}

static void summarise_run(const Writer *writer)
{
    const Setup *setup = writer->setup;
    const Progress *progress = writer->state->progress;
    const uint64_t tape_bytes = progress->tape_bytes + progress->kept_bytes;

    json_object_update_new(
        writer->summary,
        json_pack("{s:I, s:i, s:o, s:i, s:i, s:s, s:I, s:f, s:o}", "paths",
                  (json_int_t)basket_paths_run(writer->state) * BATCHES, "steps", setup->steps, "converged",
                  json_null(), "correlation_rank", setup->rank, "inputs", setup->inputs, "adjoint",
                  basket_strategy_names[setup->strategy], "tape_bytes", (json_int_t)tape_bytes, "seconds",
                  progress->price_seconds + progress->adjoint_seconds, "price_seconds",
                  setup->strategy == ADJOINT_EARLY ? json_null() : json_real(progress->price_seconds)));
}

static bool write_instruments(const Writer *writer)
{
    g_autofree double *prices = g_new(double, writer->setup->instruments);
    g_autofree double *errors = g_new(double, writer->setup->instruments);
    const Column columns[] = {
        {"name", COLUMN_TEXT, writer->names + writer->setup->assets, NULL},
        {"price", COLUMN_REAL, prices, NULL},
        {"stderr", COLUMN_REAL, errors, NULL},
    };

    for (uint m = 0; m < writer->setup->instruments; m++) {
        const Estimated price = basket_figure(writer->state, m);

        prices[m] = price.value;
        errors[m] = price.error;
    }
    return sink_series(writer->out, "instruments", columns, G_N_ELEMENTS(columns), writer->setup->instruments,
                       writer->err);
}

enum {
    CHUNK_ROWS = 4096
};

typedef struct GreekRows {
    const char *inputs[CHUNK_ROWS];
    const char *names[CHUNK_ROWS];
    const char *others[CHUNK_ROWS];
    double times[CHUNK_ROWS];
    double spots[CHUNK_ROWS];
    double values[CHUNK_ROWS];
    double errors[CHUNK_ROWS];
    double bumps[CHUNK_ROWS];
    double bump_errors[CHUNK_ROWS];
    bool no_time[CHUNK_ROWS];
    bool no_spot[CHUNK_ROWS];
    bool no_bump[CHUNK_ROWS];
} GreekRows;

static bool write_greek_rows(Writer *writer, const Greeks *greeks, Span inputs)
{
    g_autofree GreekRows *rows = g_new(GreekRows, 1);
    const Column columns[] = {
        {"input", COLUMN_TEXT, rows->inputs, NULL},
        {"name", COLUMN_TEXT, rows->names, NULL},
        {"other", COLUMN_TEXT, rows->others, NULL},
        {"time", COLUMN_REAL, rows->times, rows->no_time},
        {"spot", COLUMN_REAL, rows->spots, rows->no_spot},
        {"value", COLUMN_REAL, rows->values, NULL},
        {"stderr", COLUMN_REAL, rows->errors, NULL},
        {"bump", COLUMN_REAL, rows->bumps, rows->no_bump},
        {"bump_stderr", COLUMN_REAL, rows->bump_errors, rows->no_bump},
    };

    for (uint row = 0; row < inputs.count; row++) {
        const Label *label = &writer->model->labels[inputs.first + row];
        const Estimated greek = basket_greek(greeks, (Span){inputs.first + row, 1});
        const Estimated bump = writer->state->bumps[inputs.first + row];

        writer->is_finite = writer->is_finite && isfinite(greek.value);
        rows->inputs[row] = basket_input_names[label->kind];
        rows->names[row] = label->name == NO_NAME ? NULL : writer->names[label->name];
        rows->others[row] = label->other == NO_NAME ? NULL : writer->names[label->other];
        rows->times[row] = label->time;
        rows->spots[row] = label->spot;
        rows->values[row] = greek.value;
        rows->errors[row] = greek.error;
        rows->bumps[row] = bump.value;
        rows->bump_errors[row] = bump.error;
        rows->no_time[row] = isnan(label->time);
        rows->no_spot[row] = isnan(label->spot);
        rows->no_bump[row] = !isfinite(bump.value + bump.error);
    }
    return sink_series(writer->out, "greeks", columns, G_N_ELEMENTS(columns), inputs.count, writer->err);
}

static bool write_instrument_greeks(const Writer *writer, uint instrument)
{
    const uint n = writer->setup->assets;
    const size_t first = basket_figure_count(writer->setup, 1, false) + (size_t)instrument * n * TANGENTS;
    const char *instruments[MAX_ASSETS];
    double values[TANGENTS][MAX_ASSETS];
    double errors[TANGENTS][MAX_ASSETS];
    const Column columns[] = {
        {"instrument", COLUMN_TEXT, instruments, NULL},
        {"asset", COLUMN_TEXT, writer->names, NULL},
        {"delta", COLUMN_REAL, values[TANGENT_DELTA], NULL},
        {"delta_stderr", COLUMN_REAL, errors[TANGENT_DELTA], NULL},
        {"vega", COLUMN_REAL, values[TANGENT_VEGA], NULL},
        {"vega_stderr", COLUMN_REAL, errors[TANGENT_VEGA], NULL},
    };

    for (uint i = 0; i < n * TANGENTS; i++) {
        const Estimated greek = basket_figure(writer->state, first + i);

        instruments[i / TANGENTS] = writer->names[n + instrument];
        values[i % TANGENTS][i / TANGENTS] = greek.value;
        errors[i % TANGENTS][i / TANGENTS] = greek.error;
    }
    return sink_series(writer->out, "instrument_greeks", columns, G_N_ELEMENTS(columns), n, writer->err);
}

static bool write_greeks(Writer *writer)
{
    const Setup *setup = writer->setup;
    const Greeks greeks = basket_greeks(writer->state, basket_paths_run(writer->state));

    summarise_greeks(writer, &greeks);
    if (setup->gamma_size > 0)
        summarise_gamma(writer);
    if (setup->wants_bumps)
        json_object_set_new(writer->summary, "bump_error", json_real_or_null(bump_error(writer, &greeks)));

    for (uint first = 0; first < setup->inputs; first += CHUNK_ROWS) {
        if (!write_greek_rows(writer, &greeks, (Span){first, MIN(CHUNK_ROWS, setup->inputs - first)}))
            return false;
    }
    for (uint m = 0; setup->instrument_greeks && m < setup->instruments; m++) {
        if (!write_instrument_greeks(writer, m))
            return false;
    }
    return true;
}

bool basket_write_result(const State *state, Sink *out, Error *err)
{
    g_autofree const char **names = arrays_get_texts(state->model->plan, "names");
    json_auto_t *summary = json_object();
    Writer writer = {state, state->model, state->model->setup, names, summary, true, out, err};

    set_twins(&writer, "price", twins_of(&writer, basket_book_price(state)));
    set_twins(&writer, "objective", twins_of(&writer, basket_objective(state)));
    if (!write_instruments(&writer) || (writer.setup->strategy != ADJOINT_NONE && !write_greeks(&writer)))
        return false;

    summarise_run(&writer);
    summary_add_remarks(summary, state->model->plan);
    if (writer.setup->target_stderr > 0)
        judge_target(&writer);
    return basket_report_fits(state->model, names, summary, out, err) &&
           sink_summary(out, writer.is_finite ? json_incref(summary) : NULL, err);
}
