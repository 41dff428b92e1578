/* A plan while `prepare` writes it. The readers are called in the order of the kinds of input, and each
 * goes on past a fault, so that one answer names many. What follows them needs a draft without faults. */
#pragma once

#include "jobs/basket/input/lists.h"
#include "jobs/basket/volatility/market.h"
#include "jobs/lib/market/market_table.h"
#include "jobs/spec.h"

/* A quote as the user wrote it, for messages. */
typedef struct WrittenQuote {
    size_t row;
    double strike; /* in the table's own unit */
    double half_spread;
} WrittenQuote;

typedef struct Dividend {
    double time;
    double amount;
} Dividend;

typedef struct Draft {
    Spec *spec;
    Error *err;
    Arrays *plan;
    Setup *setup;
    guint32 today; /* the valuation date, as tenor.h has it */
    List asset_list;
    List instrument_list;
    Asset *assets;
    Trade *trades;
    Contract *contracts;
    GPtrArray *names;              /* the assets', the instruments', then the scripts' inputs'; not its own */
    GArray *inputs;                /* double */
    GArray *labels;                /* Label */
    GArray *written;               /* WrittenQuote, by input */
    GArray *observed;              /* double: the time of each fixing and barrier date */
    GArray *dates;                 /* BarrierDate, for each of those */
    GArray *dividends[MAX_ASSETS]; /* Dividend: those to come, in order */
    TimeUnit dividend_units[MAX_ASSETS];
    GPtrArray *payoffs; /* Payoff, by source */
    GString *pointer;

    /* Once the spec has been read. */
    GArray *events; /* double */
    Model model;
    Fit *fits[MAX_ASSETS]; /* NULL for an asset without quotes */
    Market *market;        /* without cells */
    double safe_move;      /* the share of a spot within which no script's level is crossed today */
} Draft;

/* Reads the lists. After a fault nothing more may be read. */
Draft draft_new(Spec *spec, Arrays *plan, Error *err);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Formats a JSON pointer below /params, valid until the next call. */
const char *draft_pointer(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends an input with neither time nor spot, and gives its label, valid until the next call. */
Label *draft_input(Draft *draft, InputKind kind, int name, double value);

/* Names the members of the list that have no name as NOUN_0, NOUN_1, ..., and refuses repeats. */
void draft_read_names(Draft *draft, const List *list, const char *noun);

const char *draft_asset_name(const Draft *draft, uint asset);
const char *draft_instrument_name(const Draft *draft, uint instrument);

/* The times of an instrument's fixings to come, and of the dates on which its barrier can still be hit. */
Times draft_fixings(const Draft *draft, uint instrument);
Times draft_barrier_dates(const Draft *draft, uint instrument);

/* The last of either; 0 if its payoff is known. */
double draft_last_date(const Draft *draft, uint instrument);

double draft_longest_maturity(const Draft *draft);

/* An instrument's underlying at today's spots. */
double draft_underlying_today(const Draft *draft, uint instrument);

/* The value today of an asset's cash dividends up to a time. */
double draft_dividends_by(const Draft *draft, const Curves *curves, uint asset, double time);

bool draft_pays_dividend_at(const Draft *draft, uint asset, double time);

/* The readers, in order. */
void draft_read_settings(Draft *draft);
void draft_read_market(Draft *draft); /* spots, curves and correlations */
void draft_read_dividends(Draft *draft);
void draft_read_instruments(Draft *draft); /* strikes, barriers and weights */
void draft_read_volatilities(Draft *draft);
void draft_add_dividends(Draft *draft); /* to the inputs */
void draft_read_scripts(Draft *draft);
void draft_read_bumps(Draft *draft);

void draft_check_units(Draft *draft);
void draft_check_far_levels(Draft *draft);

/* Settles what is decided today. */
void draft_settle_known(Draft *draft);
