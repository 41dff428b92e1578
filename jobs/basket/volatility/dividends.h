/* Cash dividends.
 *
 * An asset without quotes simply drops by each. One with quotes is split, as by Buehler (2010), into an
 * escrow, which is the value of the dividends up to its last expiry, and a pure part that has none. The pure
 * part is fitted and simulated as any share is, so the spot still falls by each dividend, and every quote is
 * repriced.
 */
#pragma once

#include "jobs/basket/volatility/curves.h"

/* The escrow just after a time. */
double basket_escrow(const Curves *curves, uint asset, double time);

/* Adds the adjoint of that to a gradient by the inputs. */
void basket_pull_escrow(const Curves *curves, uint asset, double time, double adjoint, double *gradient);

/* The forward, net of the dividends up to and including that time. */
double basket_forward(const Curves *curves, uint asset, double time);

/* Writes the asset's entries of a table [end][asset] of zeros. */
void basket_lay_cash(const Model *model, const Curves *curves, uint asset, Cash *cash);

/* Takes the adjoints of such a table on to a gradient. */
void basket_pull_cash(const Model *model, const Curves *curves, uint asset, const Cash *adjoints,
                      double *gradient);

/* A quote as an option on the pure part, with the derivatives of that. */
typedef struct PureQuote {
    double k;
    double volatility;
    bool is_impossible; /* it is worth more than the pure part can pay */
    double by_quote;
    double by_forward; /* of the volatility, by the logarithm of the pure forward */
    double by_escrow;
    double k_by_escrow;
} PureQuote;

/* For the quote that is that input, at a spot which may not be the inputs' own. */
PureQuote basket_pure_quote(const Curves *curves, uint asset, uint input, double spot);
