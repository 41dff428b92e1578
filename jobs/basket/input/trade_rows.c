#include "jobs/basket/input/trade_rows.h"

#include "jobs/basket/input/list_tables.h"
#include "jobs/lib/remarks.h"

static const char if_sold[] = "give a sold trade a negative quantity";
static const char if_unpriced[] = "Throng prices no such option, so leave the trade out";
static const char if_ended[] = "leave out a trade that has ended";
static const char if_forward[] = "a trade that starts after the valuation_date must be written as a script";
static const char side_header[] =
    "^((trade|deal|our) )?(direction|side|seite|richtung|sens|buy[ /]*sell|long[ /]*short|[bl] ?/ ?s)$";
static const char start_header[] = "\\b(start|effective|strike (date|set)|initial fixing)\\b";
static const char if_contradicted[] = "that contradicts the trade's payoff, so correct the one that is wrong";
static const char if_other_barrier[] =
    "that contradicts the trade's barrier_type, so correct the one that is wrong";
static const char right_header[] =
    "^(option ?type|right|c ?/? ?p|p ?/? ?c|call[ /]*put|put[ /]*call)( flag)?$";
static const char began_header[] =
    "\\b(start|effective|inception|(strike|trade|deal|issue) date|strike set|initial fixing)\\b";

/* A tenor, or years as round as a trade's whole term is, and what is left of it seldom is. */
static const char whole_term[] = "^[0-9.]*[1-9][0-9.]* ?[dwmy]$|^[1-9]\\d?([.,]0+)?$|^\\d*[.,](25|5|75)0*$";

/* As in "SAP 120 Put", "SAP 120 P", "SAP P120" and SAP261218P00120000. A mere code such as T12P does not
 * outweigh a payoff. */
#define NAMES_OPTION(word, letter) \
    "\\b" word "s?\\b|\\w \\d+ " letter "( |$)|\\w " letter "\\d\\d+\\b|\\d{6} ?" letter " ?\\d"
#define NAMES_PUT NAMES_OPTION("put(?! on by| through)", "p")
#define NAMES_CALL NAMES_OPTION("(?<!margin |issuer |auto |client |earnings |conference |phone )call", "c")
/* Words that show an option to be another leg, or another trade, than the row's own. */
#define NAMES_OTHER_TRADE                                                        \
    "\\b(collars?|straddles?|strangles?|reversals?|synthetic|seagulls?|hedges? " \
    "(of|for)|against|vs|versus)\\b"
#define NAMES_BARRIER(directions, knocks) "\\b(" directions ") ?(and |& )?(" knocks ")\\b"

#define CONTRADICTS_PAYOFF(payoffs) .beside = "payoff", .beside_cell = (payoffs), .advice = if_contradicted
#define CONTRADICTS_BARRIER(types) \
    .beside = "barrier_type", .beside_cell = (types), .label = "name", .advice = if_other_barrier

const UnreadRule trade_rules[] = {
    {.cell = "^(s|sell|sold|short|written|writer|verkauf|vente)$", .advice = if_sold},
    {.header = side_header, .cell = "^(c|call|p|put)$", .advice = "give call or put in a column payoff"},
    {.header = side_header, .harmless = "^(|\\+|b|buy|buyer|bought|l|long|kauf|achat)$", .advice = if_sold},

    /* As in "SAP 120 Put", "SAP 120 P", SAP120P, "SAP P120" and SAP261218P00120000, but not in an ISIN. */
    {.cell = "\\b(puts?|digital|binary)\\b|^p$|\\b\\d+ ?p( |$)|\\d\\dp$|\\w p ?\\d\\d|\\d{6} ?p ?\\d",
     .unless = "payoff",
     .label = "name",
     .advice = "a trade with no payoff is a call, so give each its own in a column payoff"},
    {.cell = "\\b(up|down) (and |& )?(in|out)\\b|\\bknock ?(in|out)\\b",
     .unless = "barrier_type",
     .label = "name",
     .advice = "give the trade its barrier_type, barrier_level and barrier_dates"},
    {.cell = "^asian$|\\basian (call|put|option)",
     .unless = "fixings",
     .label = "name",
     .advice = "give the trade its fixings"},
    {.header = "^(?!.*\\b(symbol|ticker|stock|underl\\w+)\\b)", /* KO is also a share */
     .cell = "^(knocked|knocked (in|out)|ko|ki)$",
     .unless = "barrier_hit",
     .advice = "say so under barrier_hit"},

    /* A name with both, such as "put spread against calls", is of a strategy. */
    {.cell = NAMES_PUT,
     .harmless = "\\bcalls?\\b|" NAMES_OTHER_TRADE,
     .label = "name",
     CONTRADICTS_PAYOFF("call")},
    {.cell = NAMES_CALL,
     .harmless = "\\bputs?\\b|" NAMES_OTHER_TRADE,
     .label = "name",
     CONTRADICTS_PAYOFF("put")},
    {.header = right_header, .cell = "^p$", CONTRADICTS_PAYOFF("call")},
    {.header = right_header, .cell = "^c$", CONTRADICTS_PAYOFF("put")},
    {.cell = "^(digital|binary)$|\\b(digital|binary) (call|put|option)",
     .harmless = "spread|hedge|replica",
     .label = "name",
     CONTRADICTS_PAYOFF("^(call|put)$")},
    {.cell = NAMES_BARRIER("up|down|knock", "in"), .harmless = "\\bout\\b", CONTRADICTS_BARRIER("out$")},
    {.cell = NAMES_BARRIER("up|down|knock", "out"), .harmless = "\\bin\\b", CONTRADICTS_BARRIER("in$")},
    {.cell = NAMES_BARRIER("up", "in|out"), .harmless = "\\bdown\\b", CONTRADICTS_BARRIER("^down")},
    {.cell = NAMES_BARRIER("down", "in|out"), .harmless = "\\bup\\b", CONTRADICTS_BARRIER("^up")},

    {.cell = "^(american|bermudan)$|\\b(american|bermudan) (style|call|put|option)|"
             "(call|put) (american|bermudan)$|\\bquanto\\b",
     .label = "name",
     .advice = if_unpriced},
    {.header = "\\b(style|exercise)\\b(?! (time|settle))|^(a ?/ ?e|e ?/ ?a)$",
     .cell = "^(a|am|amer.*|b|berm.*)$",
     .advice = if_unpriced},
    {DATE_IS_FUTURE, .header = start_header, .advice = if_forward},
    {.header = start_header, .cell = "^[1-9][0-9.]* ?[dwmy]$", .advice = if_forward},
    {DATE_IS_BEFORE, .header = began_header, .beside = "maturity", .beside_cell = whole_term,
     .advice = "the maturity counts from the valuation_date, so if it is the trade's whole term, give it as "
               "a date"},

    {.cell = "^(expired|exercised|cancell?ed|terminated|unwound|matured)$", .advice = if_ended},
    {DATE_IS_PAST, .header = "^(termination|unwind|cancel\\w*) date$", .advice = if_ended},
    {CELLS_DIFFER, .header = CURRENCY_HEADER, .harmless = "^$",
     .advice = "a book has one currency, so run a job for each"},
    {DATE_IS_OTHER, .header = AS_OF_HEADER,
     .advice = "Tenors count from the valuation_date, so check that it is right."},
    {.advice = NULL},
};

/* A ticker that is written once above several trades would leave the rest as baskets of every asset. */
static void check_assets_are_named(const List *list, const json_t *rows)
{
    const size_t column = list_table_column(list, "asset");
    bool names_assets = column != list_table_column(list, "underlying");
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        names_assets |= json_object_get(row, "asset") != NULL;
    json_array_foreach (rows, i, row) {
        if (names_assets && !json_object_get(row, "asset") && !json_object_get(row, "weights") &&
            !json_object_get(row, "underlying"))
            table_refuse_at(
                list->table, g_array_index(list->rows, size_t, i), column,
                "is blank; name the trade's asset, or give its weights, or basket as its underlying");
    }
}

/* Moving an Asian's last date to past_fixings leaves a blank, which would add a fixing at the maturity. */
static void check_fixings_are_given(const List *list, const json_t *rows)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        if (json_object_get(row, "past_fixings") && !json_object_get(row, "fixings"))
            table_refuse_at(list->table, g_array_index(list->rows, size_t, i),
                            list_table_column(list, "fixings"),
                            "needs a value, since past_fixings is not blank; write 0 if no fixing is left, "
                            "or 1 if only that at the maturity is");
    }
}

/* A blank may mean "as above", or be a gap, when other rows depart from the default. */
static void warn_of_blanks(const List *list, const json_t *rows, const char *field, const json_t *usual,
                           Arrays *plan)
{
    bool departs = false;
    size_t blanks = 0;
    size_t first_row = 0;
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        const json_t *value = json_object_get(row, field);

        departs |= value && !json_equal(value, usual);
        if (!value && blanks++ == 0)
            first_row = g_array_index(list->rows, size_t, i);
    }

    g_autofree char *shown = json_is_string(usual) ? g_strdup(json_string_value(usual))
                                                   : g_strdup_printf("%g", json_number_value(usual));
    if (departs && blanks > 0)
        remarks_warn(
            plan,
            "`instruments` gives no %s for %zu of its %zu trades, first in row %zu, so it is taken as "
            "%s. Give each its own.",
            field, blanks, json_array_size(rows), first_row, shown);
}

void trade_rows_check(const List *list, const json_t *rows, Arrays *plan)
{
    json_auto_t *call = json_string("call");
    json_auto_t *one = json_real(1);

    check_assets_are_named(list, rows);
    check_fixings_are_given(list, rows);
    warn_of_blanks(list, rows, "payoff", call, plan);
    warn_of_blanks(list, rows, "quantity", one, plan);
}
