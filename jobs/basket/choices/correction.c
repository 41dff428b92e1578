#include "jobs/basket/choices/correction.h"

#include <string.h>

enum {
    /* An expiry is corrected once the steps before it can build a skew, and its bias can be trusted. */
    FEWEST_EXACT_STEPS = 3,
    FEWEST_FIRST_ORDER_STEPS = 32,

    /* Long steps feel less of a correction than Dupire's equation does, so it takes more to converge. */
    PASSES = 2,
    PASSES_FOR_LONG_STEPS = 6
};

void correction_clear(const Draft *draft, BiasQuestion question, StepBias *biases)
{
    const Fit *fit = draft->fits[question.asset];

    if (fit)
        memset(quotes_kept_fit(&draft->model, question.asset).corrections, 0,
               fit->coefficients->len * sizeof(double));
    basket_step_bias(draft->market, question, biases, NULL);
}

static void offset_bias(const Fit *fit, BiasQuestion question, double *at_quotes, double *corrections)
{
    const uint fewest = question.is_exact ? FEWEST_EXACT_STEPS : FEWEST_FIRST_ORDER_STEPS;
    g_autofree double *change = g_new(double, fit->coefficients->len);

    for (uint i = 0; i < fit->count; i++) {
        if (times_before(question.steps, fit->quotes[i].time - SAME_TIME) < fewest)
            at_quotes[i] = 0;
    }
    least_squares_push(fit->problem, at_quotes, NULL, change);
    for (uint i = 0; i < fit->coefficients->len; i++)
        corrections[i] -= change[i];
}

void correction_apply(const Draft *draft, BiasQuestion question, StepBias *biases)
{
    const Fit *fit = draft->fits[question.asset];

    if (!fit)
        return;

    g_autofree double *at_quotes = g_new(double, fit->count);
    for (int pass = question.is_exact ? PASSES_FOR_LONG_STEPS : PASSES; pass > 0; pass--) {
        basket_step_bias(draft->market, question, biases, at_quotes);
        offset_bias(fit, question, at_quotes, quotes_kept_fit(&draft->model, question.asset).corrections);
    }
    basket_step_bias(draft->market, question, biases, NULL);
}
