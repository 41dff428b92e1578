/* A good in-force file, saved another way or spoiled one column at a time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/models/annuity_specs.h"

/* Workbooks */

static const char *download_of(const char *sex, double scale)
{
    g_autoptr(GString) file = g_string_new(NULL);

    g_string_printf(
        file,
        "Table Name:,Invented\nContent Type:,Annuitant Mortality\n\nTable # ,1\nTable Description:,%s\n\n"
        "Row\\Column,1\n",
        sex);
    for (int age = 30; age <= 120; age++)
        g_string_append_printf(file, "%d,%.6f\n", age, fmin(scale * pow(1.1, age - 30), 1));
    return text_of("%s", file->str);
}

static json_t *basis(void)
{
    json_t *spec = changed(example("annuity/portfolio"), "/params/scenarios/count", "16");

    json_object_del(at(spec, "/params"), "greeks");
    json_object_del(at(spec, "/params"), "audit");
    spec = annuity_with_upload(spec, "/params/mortality/male", download_of("Male", 0.0004));
    spec = annuity_with_upload(spec, "/params/mortality/female", download_of("Female", 0.0003));
    return changed(spec, "/params/mortality/table_year", "2012");
}

TEST(libreoffices_workbooks_give_their_csvs_result)
{
    const char *folder = scratch_folder();
    const char *male = write_file(folder, "male.csv", download_of("Male", 0.0004));
    json_t *spec = basis();
    const json_t *expected = result_in(annuity_run(spec));

    /* The last `true` has it recognise dates and percentages. */
    expect_exit(0,
                run_program(LIST("soffice", text_of("-env:UserInstallation=file://%s/profile", folder),
                                 "--headless", "--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to",
                                 "xlsx", "--outdir", folder, "examples/annuity/inforce.csv",
                                 "examples/annuity/plans.csv", "examples/annuity/cohorts.csv", male),
                            LIST("LC_ALL=C.UTF-8")));
    spec = changed(spec, "/params/policies", "{'path': 'inforce.xlsx'}");
    spec = changed(spec, "/params/plans", "{'path': 'plans.xlsx', 'sheet': 'Plans'}");
    spec = changed(spec, "/params/cohorts", "{'path': 'cohorts.xlsx'}");
    spec = changed(spec, "/params/mortality/male", "{'path': 'male.xlsx', 'part': 1}");
    spec = changed(spec, "/params/mortality/female", "{'path': 'female.csv'}");
    write_file(folder, "female.csv", download_of("Female", 0.0003));

    const Ran ran =
        expect_exit(0, RUN_THRONG("run", write_file(folder, "spec.json", dumped(spec)), "--json"));
    assert_json_equal(kept_json(json_loads(ran.out, 0, NULL)), expected);
}

/* One column at a time */

enum {
    POLICIES = 10
};

/* What can show that a column has been lost. */
typedef enum Loss {
    LOSS_REFUSED, /* unless other columns say the same */
    LOSS_WARNED,  /* files of new business rightly lack it */
    LOSS_UNSEEN,  /* any file may rightly lack it, and its cells could be anything */
} Loss;

typedef struct FileColumn {
    const char *name;
    const char *other_name; /* as another system might have it */
    Loss loss;
} FileColumn;

static const FileColumn COLUMNS[] = {
    {"id", "Contract", LOSS_REFUSED},
    {"plan", "plan_id", LOSS_REFUSED},
    {"sex", "Geschlecht", LOSS_REFUSED},
    {"qualified", "IRA", LOSS_REFUSED},
    {"birth_date", "Born", LOSS_REFUSED},
    {"issue_date", "entry_date", LOSS_REFUSED},
    {"issue_age", "age_at_entry", LOSS_REFUSED},
    {"premium", "Deposit", LOSS_WARNED},
    {"benefit_base", "gbAmt", LOSS_WARNED},
    {"balance", "RBA", LOSS_WARNED},
    {"death_base", "sum_assured", LOSS_WARNED},
    {"account_value", "AV", LOSS_REFUSED},
    {"fund_equity", "FundValue1", LOSS_REFUSED},
    {"fund_global", "Global", LOSS_REFUSED},
    {"fund_bond", "av_bond", LOSS_REFUSED},
    {"withdrawal_age", "Income Start Age", LOSS_UNSEEN},
    {"count", "NumPolicies", LOSS_UNSEEN},
};

enum {
    WIDTH = G_N_ELEMENTS(COLUMNS)
};

/* A column whose header is NULL is left out. */
typedef struct File {
    const char *cells[1 + POLICIES][WIDTH];
} File;

static void draw_policy(GRand *random, int number, const char **row)
{
    static const char *const plans[] = {"Lifetime", "Lifetime Select", "Principal Back", "Fifteen",
                                        "Heritage"};
    const int issued = g_rand_int_range(random, 2014, 2023);
    const int age = g_rand_int_range(random, 50, 72);
    const double premium = 1000 * g_rand_int_range(random, 20, 400);
    double funds[3];

    for (int i = 0; i < 3; i++)
        funds[i] = round(premium * g_rand_double_range(random, 0.1, 0.5));

    const char *cells[WIDTH] = {
        text_of("P%d", number),
        plans[number % G_N_ELEMENTS(plans)],
        g_rand_boolean(random) ? "F" : "M",
        g_rand_boolean(random) ? "Y" : "N",
        text_of("%d-02-%02d", issued - age, g_rand_int_range(random, 1, 29)),
        text_of("%d-%02d-15", issued, g_rand_int_range(random, 3, 13)),
        text_of("%d", age),
        text_of("%.0f", premium),
        text_of("%.2f", premium * g_rand_double_range(random, 1, 1.8)),
        text_of("%.2f", premium * g_rand_double_range(random, 0.6, 1)),
        text_of("%.2f", premium * g_rand_double_range(random, 0.6, 1.4)),
        text_of("%.0f", funds[0] + funds[1] + funds[2]),
        text_of("%.0f", funds[0]),
        text_of("%.0f", funds[1]),
        text_of("%.0f", funds[2]),
        number < 4 ? text_of("%d", age + 1) : "",
        text_of("%d", g_rand_int_range(random, 1, 9)),
    };
    memcpy(row, cells, sizeof cells);
}

static File good_file(GRand *random)
{
    File file;

    for (int i = 0; i < WIDTH; i++)
        file.cells[0][i] = COLUMNS[i].name;
    for (int i = 0; i < POLICIES; i++)
        draw_policy(random, i, file.cells[1 + i]);
    return file;
}

static const char *text_of_file(const File *file)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int row = 0; row <= POLICIES; row++) {
        for (int i = 0; i < WIDTH; i++) {
            if (file->cells[0][i])
                g_string_append_printf(text, "%s,", file->cells[row][i]);
        }
        text->str[text->len - 1] = '\n';
    }
    return text_of("%s", text->str);
}

static File renamed(File file, int column, const char *header)
{
    file.cells[0][column] = header;
    return file;
}

static File rescaled(File file, int column, double factor)
{
    for (int row = 1; row <= POLICIES; row++) {
        char *end;
        const double number = strtod(file.cells[row][column], &end);

        if (*file.cells[row][column] && !*end)
            file.cells[row][column] = text_of("%.10g", number * factor);
    }
    return file;
}

typedef struct Trial {
    const json_t *basis;
    double value; /* of the good file */
    int column;
} Trial;

/* A fund's fault shows in the sum that it no longer makes. */
static bool names_the_cause(const char *text, const Trial *trial, const File *file)
{
    const char *name = COLUMNS[trial->column].name;
    const char *header = file->cells[0][trial->column];

    return strstr(text, name) || (header && strstr(text, header)) ||
           (g_str_has_prefix(name, "fund_") && strstr(text, "the funds add up to"));
}

static void assert_same_or_refused(const Trial *trial, File file, bool may_warn)
{
    const json_t *spec = annuity_with_upload(trial->basis, "/params/policies", text_of_file(&file));
    const Reply reply = POST(shared_daemon(), dumped(spec), "/v1/validate");
    const json_t *summary = reply.status == 200 ? at(annuity_run(spec), "/summary") : NULL;

    if (reply.status == 422 && names_the_cause(dumped(at(reply.json, "/errors")), trial, &file))
        return;
    if (summary && number_at(summary, "/pv_net") == trial->value)
        return;
    if (summary && may_warn && names_the_cause(dumped(at(summary, "/warnings")), trial, &file))
        return;
    fail_test("with %s changed, the value %g became %s from\n%s", COLUMNS[trial->column].name, trial->value,
              summary ? dumped(summary) : reply.body, text_of_file(&file));
}

static void spoil_column(const Trial *trial, File good, GRand *random)
{
    static const double factors[] = {100, 1000, 0.01, 0.001};
    const FileColumn *column = &COLUMNS[trial->column];
    char *slip = kept(g_strdup(column->name));

    slip[g_rand_int_range(random, 1, (int)strlen(slip))] = 'z';
    assert_same_or_refused(trial, renamed(good, trial->column, slip), false);
    assert_same_or_refused(trial, renamed(good, trial->column, column->other_name), false);
    if (!g_str_equal(column->name, "count"))
        assert_same_or_refused(trial, rescaled(good, trial->column, factors[g_rand_int_range(random, 0, 4)]),
                               false);
    if (column->loss == LOSS_UNSEEN)
        return;
    assert_same_or_refused(
        trial, renamed(good, trial->column, text_of("X%d", g_rand_int_range(random, 0, 999))), false);
    assert_same_or_refused(trial, renamed(good, trial->column, NULL), column->loss == LOSS_WARNED);
}

/* THRONG_TEST_DRAWS sets the number of good files. */
TEST(a_column_renamed_dropped_or_rescaled_never_changes_the_value_unnoticed)
{
    const char *setting = g_getenv("THRONG_TEST_DRAWS");
    const long draws = setting ? strtol(setting, NULL, 10) : 3;
    Trial trial = {.basis = basis()};

    for (guint32 seed = 1; seed <= draws; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const File good = good_file(random);
        const json_t *outcome =
            annuity_run(annuity_with_upload(trial.basis, "/params/policies", text_of_file(&good)));

        assert_annuity_silent(outcome);
        trial.value = number_at(outcome, "/summary/pv_net");
        for (trial.column = 0; trial.column < WIDTH; trial.column++)
            spoil_column(&trial, good, random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libreoffices_workbooks_give_their_csvs_result),
        cmocka_unit_test(a_column_renamed_dropped_or_rescaled_never_changes_the_value_unnoticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
