#include "tests/models/selftest_oracle.h"

#include "base/pointer.h"
#include "jobs/prepare.h"
#include "tests/models/annuity_oracle.h"
#include "tests/models/basket_oracle.h"
#include "tests/models/economy_oracle.h"
#include "tests/models/traffic_oracle.h"
#include "tests/program/programs.h"

static const double BUMP = 1e-6;

static json_t *resolved(const json_t *spec)
{
    json_t *copy = kept_json(json_deep_copy(spec));
    g_auto(Prepared) prepared = {0};
    g_auto(Error) err = {0};

    if (!spec_prepare(copy, NULL, &prepared, &err))
        fail_test("%s", error_detail(&err));
    return copy;
}

/* The derivative of `value` by the number at the pointer, by a central difference. */
static double slope_of(double (*value)(const json_t *), const json_t *spec, const char *pointer)
{
    const double x = number_at(spec, "%s", pointer);
    const double step = BUMP * MAX(x, 1);

    return (value(changed(spec, pointer, "%.17g", x + step)) -
            value(changed(spec, pointer, "%.17g", x - step))) /
           (2 * step);
}

static double book_objective(const json_t *spec)
{
    const json_t *prices = basket_oracle_prices(spec);
    double price = 0;

    for (size_t i = 0; i < json_array_size(prices); i++)
        price += number_at(spec, "/params/instruments/%zu/quantity", i) * number_at(prices, "/%zu", i);
    return json_text_is(at(spec, "/params"), "objective", "square") ? price * price : price;
}

static json_t *of_basket(const json_t *spec)
{
    if (json_text_is(at(spec, "/params"), "sampler", "sobol"))
        return NULL;
    return json_of("{'summary': {'delta': [%.17g], 'rho': %.17g}, 'series': {'instruments': {'price': %s}}}",
                   slope_of(book_objective, spec, "/params/assets/0/spot"),
                   slope_of(book_objective, spec, "/params/rate"), dumped(basket_oracle_prices(spec)));
}

static json_t *of_annuity(const json_t *spec)
{
    if (pointer_get(spec, "/params/scenarios/table") || pointer_get(spec, "/params/scenarios/rates"))
        return NULL;

    const json_t *stresses = pointer_get(spec, "/params/stresses");
    json_t *result = changed(annuity_oracle(spec, (AnnuityShift){0}), "/series/stresses",
                             "{'pv_claims': [], 'pv_fees': []}");

    for (size_t i = 0; i < json_array_size(stresses); i++) {
        const json_t *stressed = annuity_oracle_stressed(spec, at(stresses, "/%zu", i));

        for (const char *const *value = LIST("pv_claims", "pv_fees"); *value; value++)
            json_array_append(at(result, "/series/stresses/%s", *value), at(stressed, "/summary/%s", *value));
    }
    return result;
}

static json_t *of_agents(const json_t *spec)
{
    const json_t *found = economy_oracle_agents(spec, at(spec, "/params/macro/path"));

    return json_of("{'series': {'path': {'price': %s}}}", dumped(at(found, "/price")));
}

static json_t *of_economy(const json_t *spec)
{
    if (pointer_get(spec, "/params/simulation/agents"))
        return of_agents(resolved(spec));
    if (!pointer_get(spec, "/params/income/levels") || pointer_get(spec, "/params/macro"))
        return NULL;

    const json_t *found = economy_oracle_stationary(resolved(spec));
    return json_of("{'summary': {'price': %.17g, 'welfare': %.17g},"
                   " 'series': {'distribution': {'mass': %s}, 'policy': {'consumption': %s}}}",
                   number_at(found, "/price"), number_at(found, "/welfare"), dumped(at(found, "/mass")),
                   dumped(at(found, "/consumption")));
}

static double differentiated_output(const json_t *spec)
{
    return number_at(answers_under_ruby(spec), "/summary/outputs/%s", text_at(spec, "/params/gradient/of"));
}

static json_t *of_program(const json_t *spec)
{
    const json_t *inputs = pointer_get(spec, "/params/gradient/inputs");
    json_t *result = answers_under_ruby(spec);
    json_t *gradient = json_object();

    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const char *name = text_at(inputs, "/%zu", i);
        const double slope = slope_of(differentiated_output, spec, text_of("/params/inputs/%s", name));

        json_object_set_new(gradient, name, json_real(slope));
    }
    json_object_set_new(at(result, "/summary"), "gradient", gradient);
    return result;
}

json_t *selftest_oracle(const json_t *spec)
{
    const json_t *exact = changed(spec, "/precision", "'f64'");

    if (json_text_is(spec, "kind", "annuity"))
        return of_annuity(exact);
    if (json_text_is(spec, "kind", "basket"))
        return of_basket(resolved(exact));
    if (json_text_is(spec, "kind", "economy"))
        return of_economy(exact);
    if (json_text_is(spec, "kind", "program"))
        return of_program(exact);
    return traffic_oracle(resolved(exact));
}
