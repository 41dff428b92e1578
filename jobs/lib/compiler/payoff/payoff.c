#include "jobs/lib/compiler/payoff/payoff.h"

#include <inttypes.h>

#include "base/json.h"
#include "jobs/lib/compiler/compile/compile.h"
#include "jobs/lib/compiler/payoff/evaluate.h"

typedef struct Survey {
    Payoff *payoff;
    const Statement *foreign; /* the first that a script may not have */
} Survey;

static void survey_statement(Statement *statement, void *context)
{
    Survey *survey = context;
    const bool is_block = statement->kind == DO_SECTION && statement->section->is_payoff;

    if (!is_block && !evaluator_knows(statement->kind) && !survey->foreign)
        survey->foreign = statement;
    if (is_block)
        section_visit(statement->section, survey_statement, survey);
    if (statement->kind == DO_PATH && statement->path_value == PATH_STEEPNESS) {
        const int64_t step = code_slot(survey->payoff->code, statement->in[1])->constant.integer;
        GArray *steps = survey->payoff->steps;

        g_array_set_size(steps, MAX(steps->len, (guint)step + 1));
        g_array_index(steps, Site, step) = statement->site;
    }
}

static bool find_block(Payoff *payoff, Error *err)
{
    const Statement *last = payoff->code->body;
    Survey survey = {.payoff = payoff};

    statements_visit(payoff->code->body, survey_statement, &survey);
    if (survey.foreign)
        return site_fault(err, ERROR_INVALID, survey.foreign->site,
                          "a payoff script cannot draw, sort, read tables, report or have other parallel "
                          "sections; pass what it needs as an input");
    while (last && last->next)
        last = last->next;
    if (!last || last->kind != DO_SECTION || payoff->code->sections->len != 1)
        return source_fault(err, ERROR_INVALID, last ? last->site.place : (Place){1, 1},
                            "a payoff script must end with its one `payoff do |path| ... end`");
    payoff->section = last->section;
    return true;
}

static void list_floats(Payoff *payoff)
{
    for (guint i = 0; i < payoff->code->inputs->len; i++) {
        const Input *input = g_ptr_array_index(payoff->code->inputs, i);

        if (input->kind == TYPE_FLOAT && input->depth == 0 &&
            !g_ptr_array_find_with_equal_func(payoff->floats, input->name, g_str_equal, NULL))
            g_ptr_array_add(payoff->floats, (char *)input->name);
    }
}

Payoff *payoff_compile(const char *source, PayoffOptions options, Error *err)
{
    json_auto_t *by_path_alone = options.marks_thresholds ? json_pack("{s:[]}", "inputs") : NULL;
    const CompileOptions compiling = {.single = options.single, .gradient = by_path_alone, .is_payoff = true};
    g_autoptr(Payoff) payoff = g_new(Payoff, 1);

    *payoff = (Payoff){.code = compile(source, compiling, err),
                       .single = options.single,
                       .floats = g_ptr_array_new(),
                       .steps = g_array_new(FALSE, TRUE, sizeof(Site))};
    if (!payoff->code || !find_block(payoff, err))
        return NULL;
    list_floats(payoff);
    return g_steal_pointer(&payoff);
}

void payoff_free(Payoff *payoff)
{
    if (!payoff)
        return;
    code_free(payoff->code);
    g_ptr_array_unref(payoff->floats);
    g_array_unref(payoff->steps);
    g_free(payoff);
}

bool payoff_fault(const Check *check, const Value shown[2], ErrorCode code, Error *err)
{
    g_autoptr(GString) text = g_string_new(check->text);

    for (int i = 0; check->shows_values && i < 2; i++) {
        g_autofree char *value = check->shown[i] == TYPE_FLOAT
                                     ? g_strdup_printf("%.15g", shown[i].real)
                                     : g_strdup_printf("%" PRId64, shown[i].integer);

        g_string_replace(text, i == 0 ? "$a" : "$b", value, 0);
    }
    if (check->shows_values)
        g_string_replace(text, "$$", "$", 0);
    return site_fault(err, code, check->site, text->str);
}
