#include "tests/models/economy_oracle.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "jobs/lib/random.h"
#include "tests/support/testing.h"

enum {
    STATES = 4,
    POINTS = 1000
};

typedef double Row[POINTS];
typedef Row Table[STATES];

typedef struct Oracle {
    const json_t *params;
    int macro_states;
    int incomes;
    int points;
    double beta;
    double gamma;
    double levels[STATES];
    double moves[STATES][STATES];
    double macro_moves[STATES][STATES];
    double grid[POINTS];

    double price[STATES]; /* in each macro state */
    double wage[STATES];
    double gross_return;
    Table consumption[STATES];
    Table marginal[STATES]; /* expected and discounted, of saving each point */
    Table mass;
} Oracle;

static Oracle *oracle_new(const json_t *spec)
{
    Oracle *o = kept(g_new0(Oracle, 1));
    const json_t *params = o->params = at(spec, "/params");
    const double limit = number_at(params, "/borrowing_limit");

    o->macro_states = (int)json_array_size(at(params, "/macro/productivity"));
    o->incomes = (int)json_array_size(at(params, "/income/levels"));
    o->points = (int)number_at(params, "/grid/points");
    o->beta = number_at(params, "/discount_factor");
    o->gamma = number_at(params, "/risk_aversion");
    assert_true(o->incomes <= STATES && o->macro_states <= STATES && o->points <= POINTS);
    for (int i = 0; i < o->incomes * o->incomes; i++) {
        o->levels[i % o->incomes] = number_at(params, "/income/levels/%d", i % o->incomes);
        o->moves[i / o->incomes][i % o->incomes] =
            number_at(params, "/income/transition/%d/%d", i / o->incomes, i % o->incomes);
    }
    for (int j = 0; j < o->points; j++)
        o->grid[j] = -limit + (number_at(params, "/grid/max_assets") + limit) *
                                  pow((double)j / (o->points - 1), number_at(params, "/grid/curvature"));
    return o;
}

static int cell_of(const double *xs, int count, double x)
{
    int low = 0;

    for (int high = count - 1; high - low > 1;)
        *(xs[(low + high) / 2] <= x ? &low : &high) = (low + high) / 2;
    return low;
}

static double weight_of(const double *xs, int cell, double x)
{
    return fmin(1, fmax(0, (x - xs[cell]) / (xs[cell + 1] - xs[cell])));
}

static double interpolate(const double *xs, const double *ys, int count, double x)
{
    const int cell = cell_of(xs, count, x);

    return ys[cell] + weight_of(xs, cell, x) * (ys[cell + 1] - ys[cell]);
}

static double cash_of(const Oracle *o, int z, int e, int j)
{
    return o->gross_return * o->grid[j] + o->wage[z] * o->levels[e];
}

static void save(const Oracle *o, int z, double price, Row *savings)
{
    double cash[POINTS];

    for (int e = 0; e < o->incomes; e++) {
        for (int j = 0; j < o->points; j++)
            cash[j] = pow(o->marginal[z][e][j] / price, -1 / o->gamma) + price * o->grid[j];
        for (int j = 0; j < o->points; j++)
            savings[e][j] = interpolate(cash, o->grid, o->points, cash_of(o, z, e, j));
    }
}

static void expect_marginals(Oracle *o)
{
    memset(o->marginal, 0, sizeof o->marginal);
    for (int next = 0; next < o->macro_states * o->incomes; next++) {
        for (int j = 0; j < o->points; j++) {
            const double worth = o->beta * o->gross_return *
                                 pow(o->consumption[next / o->incomes][next % o->incomes][j], -o->gamma);

            for (int now = 0; now < o->macro_states * o->incomes; now++)
                o->marginal[now / o->incomes][now % o->incomes][j] +=
                    o->macro_moves[now / o->incomes][next / o->incomes] *
                    o->moves[now % o->incomes][next % o->incomes] * worth;
        }
    }
}

/* A warm solve starts from the marginal utilities of the last. */
static void solve_policy(Oracle *o, bool is_warm)
{
    Table savings = {0};

    for (double change = 1, round = is_warm; change > 1e-12; round++) {
        change = 0;
        for (int z = 0; z < o->macro_states; z++) {
            if (round > 0)
                save(o, z, o->price[z], savings);
            for (int i = 0; i < o->incomes * o->points; i++) {
                double *c = &o->consumption[z][i / o->points][i % o->points];
                const double saved = round > 0 ? savings[i / o->points][i % o->points] : o->grid[0];
                const double next =
                    fmax(cash_of(o, z, i / o->points, i % o->points) - o->price[z] * saved, 1e-10);

                change = fmax(change, fabs(*c / next - 1));
                *c = next;
            }
        }
        expect_marginals(o);
    }
}

static double mean_of(const Oracle *o, Row *mass, Row *values)
{
    double sum = 0;

    for (int i = 0; i < o->incomes * o->points; i++)
        sum += mass[i / o->points][i % o->points] * values[i / o->points][i % o->points];
    return sum;
}

static void settle_mass(Oracle *o, Row *savings)
{
    int cells[STATES * POINTS] = {0};

    for (int i = 0; i < o->incomes * o->points; i++)
        cells[i] = cell_of(o->grid, o->points, savings[i / o->points][i % o->points]);
    for (double change = 1; change > 1e-13;) {
        Table next = {0};

        for (int i = 0; i < o->incomes * o->points; i++) {
            const int e = i / o->points;
            const int cell = cells[i];
            const double weight = weight_of(o->grid, cell, savings[e][i % o->points]);

            for (int f = 0; f < o->incomes; f++) {
                next[f][cell] += o->moves[e][f] * o->mass[e][i % o->points] * (1 - weight);
                next[f][cell + 1] += o->moves[e][f] * o->mass[e][i % o->points] * weight;
            }
        }
        change = 0;
        for (int i = 0; i < o->incomes * o->points; i++)
            change += fabs(next[i / o->points][i % o->points] - o->mass[i / o->points][i % o->points]);
        memcpy(o->mass, next, sizeof next);
    }
}

static double income_share(const Oracle *o, int e)
{
    double shares[2][STATES] = {{1}};

    for (int step = 0; step < 2000; step++) {
        memset(shares[1], 0, sizeof shares[1]);
        for (int i = 0; i < o->incomes * o->incomes; i++)
            shares[1][i % o->incomes] += shares[0][i / o->incomes] * o->moves[i / o->incomes][i % o->incomes];
        memcpy(shares[0], shares[1], sizeof shares[0]);
    }
    return shares[0][e];
}

/* Sets the prices of the economy with one macro state, and gives the assets that households must hold. */
static double set_prices(Oracle *o, double productivity, double price)
{
    o->price[0] = price;
    o->gross_return = 1;
    o->wage[0] = productivity;
    if (json_text_is(o->params, "market", "bond"))
        return 0;

    const double share = number_at(o->params, "/firm/capital_share");
    const double rent = 1 / price - 1 + number_at(o->params, "/firm/depreciation_per_period");
    const double per_worker = pow(share * productivity / rent, 1 / (1 - share));
    double labor = 0;

    for (int e = 0; e < o->incomes; e++)
        labor += income_share(o, e) * o->levels[e];
    o->price[0] = 1;
    o->gross_return = 1 / price;
    o->wage[0] = (1 - share) * productivity * pow(per_worker, share);
    return per_worker * labor;
}

static double solve_stationary(Oracle *o, double productivity, Row *savings)
{
    const bool has_capital = json_text_is(o->params, "market", "capital");
    double low = o->beta;
    double high = has_capital ? 1 / (1 - number_at(o->params, "/firm/depreciation_per_period")) : 3;

    o->macro_states = 1;
    o->macro_moves[0][0] = o->mass[0][0] = 1;
    for (int trial = 0; high - low > 1e-11; trial++) {
        const double wanted = set_prices(o, productivity, (low + high) / 2);

        solve_policy(o, trial > 0);
        save(o, 0, o->price[0], savings);
        settle_mass(o, savings);
        *(mean_of(o, o->mass, savings) > wanted ? &low : &high) = (low + high) / 2;
    }
    return low;
}

/* Welfare is the mean of lifetime utility, which for an invariant mass is that of one period over 1 - beta.
 */
json_t *economy_oracle_stationary(const json_t *spec)
{
    Oracle *o = oracle_new(spec);
    Table savings;
    const double price = solve_stationary(o, number_at(o->params, "/macro/productivity/0"), savings);
    json_t *mass = json_array();
    json_t *consumption = json_array();
    double welfare = 0;

    for (int i = 0; i < o->incomes * o->points; i++) {
        const double c = o->consumption[0][i / o->points][i % o->points];

        welfare += o->mass[i / o->points][i % o->points] *
                   (o->gamma == 1 ? log(c) : pow(c, 1 - o->gamma) / (1 - o->gamma));
        json_array_append_new(mass, json_real(o->mass[i / o->points][i % o->points]));
        json_array_append_new(consumption, json_real(c));
    }
    return kept_json(json_pack("{s:f, s:f, s:o, s:o}", "price", price, "welfare", welfare / (1 - o->beta),
                               "mass", mass, "consumption", consumption));
}

/* Agents */

typedef struct Agent {
    int income;
    double assets;
} Agent;

static int draw_state(const double *chances, int count, int agent, int period, uint64_t seed)
{
    double uniform = random_uniform(random_words(agent / 4, period, 1, 0, seed).v[agent % 4]);
    int state = 0;

    while (state + 1 < count && uniform >= chances[state])
        uniform -= chances[state++];
    return state;
}

static void place_agents(const Oracle *o, Agent *agents, int count, uint64_t seed)
{
    double shares[STATES] = {0};
    double below = 0;

    for (int e = 0; e < o->incomes; e++)
        shares[e] = income_share(o, e);
    for (int i = 0, j = -1; i < count; i++) {
        while (below < (i + 0.5) / count) {
            j++;
            for (int e = 0; e < o->incomes; e++)
                below += o->mass[e][j];
        }
        agents[i] = (Agent){draw_state(shares, o->incomes, i, 0, seed), o->grid[j]};
    }
}

static double clear_market(Oracle *o, int z, const Agent *agents, int count, Row *savings)
{
    double low = 0.5;
    double high = 8;

    memset(o->mass, 0, sizeof o->mass);
    for (int i = 0; i < count; i++) {
        const int cell = cell_of(o->grid, o->points, agents[i].assets);

        o->mass[agents[i].income][cell] += 1 - weight_of(o->grid, cell, agents[i].assets);
        o->mass[agents[i].income][cell + 1] += weight_of(o->grid, cell, agents[i].assets);
    }
    while (high - low > 1e-12) {
        save(o, z, (low + high) / 2, savings);
        *(mean_of(o, o->mass, savings) > 0 ? &low : &high) = (low + high) / 2;
    }
    return low;
}

/* The averaged economy has the mean of the productivities, which is right for a symmetric macro chain. */
static void solve_first_round(Oracle *o)
{
    const int states = o->macro_states;
    double mean = 0;
    Table savings;

    for (int z = 0; z < states; z++)
        mean += number_at(o->params, "/macro/productivity/%d", z) / states;
    solve_stationary(o, mean, savings);
    o->macro_states = states;
    for (int z = 0; z < states; z++) {
        o->price[z] = number_at(o->params, "/solver/initial_forecast/%d", z);
        o->wage[z] = number_at(o->params, "/macro/productivity/%d", z);
        for (int next = 0; next < states; next++)
            o->macro_moves[z][next] = number_at(o->params, "/macro/transition/%d/%d", z, next);
    }
    solve_policy(o, false);
}

json_t *economy_oracle_agents(const json_t *spec, const json_t *macro_states)
{
    Oracle *o = oracle_new(spec);
    const int count = (int)number_at(o->params, "/simulation/agents");
    const int periods = (int)json_array_size(macro_states);
    const uint64_t seed = (uint64_t)json_get_integer(spec, "seed");
    g_autofree Agent *agents = g_new(Agent, count);
    json_t *prices = json_array();
    json_t *assets = json_array();
    Table savings;

    solve_first_round(o);
    place_agents(o, agents, count, seed);

    const double start = clock_seconds();
    for (int t = 0; t < periods; t++) {
        json_array_append_new(prices, json_real(clear_market(o, (int)number_at(macro_states, "/%d", t),
                                                             agents, count, savings)));
        for (int i = 0; t + 1 < periods && i < count; i++)
            agents[i] = (Agent){draw_state(o->moves[agents[i].income], o->incomes, i, t + 1, seed),
                                interpolate(o->grid, savings[agents[i].income], o->points, agents[i].assets)};
    }

    const double seconds = clock_seconds() - start;
    for (int i = 0; i < count; i++)
        json_array_append_new(assets, json_real(agents[i].assets));
    return kept_json(json_pack("{s:o, s:o, s:f}", "price", prices, "assets", assets, "seconds", seconds));
}
