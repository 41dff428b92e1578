#include "jobs/annuity/scenarios/market.h"

#include "jobs/annuity/scenarios/twister.h"

/* The twister gives each scenario words for all of `years`, so that no policy's length moves another's. */
static uint64_t twister_stride(const Settings *settings)
{
    const Generator *generator = &settings->generator;

    return (uint64_t)settings->years * generator->periods_per_year *
           (generator->funds + generator->switching);
}

static void save_twisters(Arrays *job, const Settings *settings)
{
    const int blocks = divide_up(settings->generator.scenarios, settings->block_width);
    Twister *twisters = ARRAYS_ADD(job, "twisters", Twister, blocks);

    twister_seed(&twisters[0], (uint32_t)settings->seed);
    for (int i = 1; i < blocks; i++) {
        twisters[i] = twisters[i - 1];
        twister_skip(&twisters[i], twister_stride(settings) * settings->block_width);
    }
}

void market_prepare(Arrays *job)
{
    static const char *const inputs[] = {"funds", "factor", "forward_rates", "short_ends", "scenario_file"};
    Settings *settings = ARRAYS_GET(job, "settings", Settings);
    const uint64_t choices[] = {settings->source == SOURCE_FILE ? 0 : settings->seed, settings->source,
                                settings->single, (uint64_t)settings->years};
    struct sha256_ctx hash;

    sha256_init(&hash);
    sha256_update(&hash, sizeof choices, (const uint8_t *)choices);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const Array *array = arrays_find(job, inputs[i]);
        if (array)
            sha256_update(&hash, sizeof(Digest), (const uint8_t *)array_digest(array));
    }
    settings->market_key = digest_finish(&hash);

    if (settings->source == SOURCE_TWISTER)
        save_twisters(job, settings);
}

/* The twister cannot jump, so the host draws its words. */
static Buffer *twister_words(const Model *model, Device *device, const Generator *generator)
{
    const int width = model->settings->block_width;
    const uint64_t stride = twister_stride(model->settings);
    const size_t used = (size_t)model_periods(model) * (generator->funds + generator->switching);
    const size_t count = used * divide_up(generator->scenarios, TILE) * TILE;
    g_autofree uint32_t *words = g_new0(uint32_t, count);
    Twister twister = ARRAYS_GET(model->job, "twisters", Twister)[generator->first_scenario / width];

    twister_skip(&twister, generator->first_scenario % width * stride);
    for (int scenario = 0; scenario < generator->scenarios; scenario++) {
        uint32_t *column = words + tiled(scenario, used);

        for (size_t i = 0; i < used; i++)
            column[i * TILE] = twister_next(&twister);
        twister_skip(&twister, stride - used);
    }
    return device_buffer_from(device, words, count * sizeof *words);
}

static void fill(const Model *model, Device *device, const Generator *generator, Buffer *market,
                 Buffer *draws)
{
    static const char *const files[] = {"kernels/lib/moments.h", "kernels/annuity/records.h",
                                        "kernels/annuity/scenarios.cl", NULL};
    const Settings *settings = model->settings;
    const DeviceInfo *info = device_info(device);
    const ProgramSource source = {
        .files = files, .defines = settings->single ? "#define STORED float" : "#define STORED double"};
    Program *program = device_program(device, &source);
    const size_t columns = (size_t)divide_up(generator->scenarios, TILE) * TILE;
    const Arg record = arg_record(generator, sizeof *generator);
    const Arg fee_factors = arg_array(model, device, "fee_factors");
    const Arg forward_rates = arg_array(model, device, "forward_rates");
    const Arg short_ends = arg_array(model, device, "short_ends");

    if (settings->source == SOURCE_FILE) {
        LAUNCH(device, program, "compound_scenarios", ((Grid){columns, info->team}), record, fee_factors,
               forward_rates, short_ends, arg_array(model, device, "scenario_file"), arg_buffer(market));
        return;
    }

    Buffer *words = settings->source == SOURCE_TWISTER ? twister_words(model, device, generator) : NULL;
    LAUNCH(device, program, "draw_scenarios", ((Grid){columns / info->lanes, info->team}), record,
           arg_u64(settings->seed), arg_array(model, device, "funds"), fee_factors,
           arg_array(model, device, "factor"), forward_rates, short_ends, arg_buffer(words),
           arg_buffer(market), arg_buffer(draws));
    device_release(device, words);
}

Buffer *market_block(const Model *model, Device *device, int first_scenario, int scenarios, Bump bump,
                     int sign)
{
    Generator generator = model->settings->generator;
    struct sha256_ctx hash;
    bool fresh;

    generator.first_scenario = first_scenario;
    generator.scenarios = scenarios;
    generator.rate_shift += sign * bump.rate;
    generator.volatility_shift += sign * bump.volatility;

    sha256_init(&hash);
    sha256_update(&hash, sizeof(Digest), (const uint8_t *)&model->settings->market_key);
    sha256_update(&hash, sizeof generator, (const uint8_t *)&generator);

    const Digest key = digest_finish(&hash);
    const size_t bytes = model_scenario_bytes(model) * divide_up(scenarios, TILE) * TILE;
    Buffer *market = device_resident(device, &key, bytes, &fresh);
    if (fresh)
        fill(model, device, &generator, market, NULL);
    return market;
}

Buffer *market_tile(const Model *model, Device *device, int scenario, Buffer *draws)
{
    Generator generator = model->settings->generator;
    Buffer *market = device_buffer(device, model_scenario_bytes(model) * TILE);

    generator.first_scenario = scenario / TILE * TILE;
    generator.scenarios = TILE;
    fill(model, device, &generator, market, draws);
    return market;
}
