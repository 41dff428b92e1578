#include "base/json.h"
#include "jobs/economy/input/parts.h"

static void read_rates(const json_t *object, const char *pointer, const Model *model, Government *government,
                       Error *err)
{
    const char *const names[] = {"labor_tax", "capital_tax", "debt", "spending"};
    double *const fields[] = {&government->labor_tax, &government->capital_tax, &government->debt,
                              &government->spending};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (json_object_get(object, names[i]))
            *fields[i] = json_get_number(object, names[i]);
    }
    if (!model->market->has_capital && json_get_number(object, "capital_tax") > 0) {
        g_autofree char *place = json_pointer_to(pointer, "capital_tax");
        refuse(err, place, "this economy has no capital to tax");
    }
}

static void read_transition(const json_t *transition, Model *model, Error *err)
{
    const json_t *factors = json_object_get(transition, "productivity");
    const unsigned most = model_max_transition_periods(model);
    const unsigned given = model->given.transition_periods =
        (unsigned)json_get_integer(transition, "periods");

    model->has_transition = true;
    read_rates(json_object_get(transition, "government"), "/params/transition/government", model,
               &model->reform, err);
    model->shock_count = (unsigned)json_array_size(factors);
    model->shocks = g_new(double, model->shock_count);
    for (unsigned t = 0; t < model->shock_count; t++)
        model->shocks[t] = json_number_value(json_array_get(factors, t));

    if (given > most)
        refuse(err, "/params/transition/periods", "must be at most %u when hours are chosen, got %u", most,
               given);
    if (model->shock_count >= (given ? given : most))
        refuse(err, "/params/transition/productivity", "must be shorter than the %u periods, got %u factors",
               given ? given : most, model->shock_count);
}

void read_government(const json_t *params, Model *model, Error *err)
{
    static const char *const members[] = {"government", "transition"};

    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        g_autofree char *pointer = json_pointer_to("/params", members[i]);

        require_stationary(params, members[i], model, err);
        if (json_object_get(params, members[i]) && !model->market->supply)
            refuse(err, pointer, "needs a market that clears; set market to \"bond\" or \"capital\"");
    }
    read_rates(json_object_get(params, "government"), "/params/government", model, &model->government, err);
    model->reform = model->government;
    if (json_object_get(params, "transition"))
        read_transition(json_object_get(params, "transition"), model, err);
}
