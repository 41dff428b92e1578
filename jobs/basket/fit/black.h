/* Black's formula for the option that is out of the money, as a share of sqrt(forward x strike).
 *
 * In those units a call and a put are one function, of the moneyness k = ln(strike / forward) and the
 * deviation, which is the volatility times the root of the time. */
#pragma once

/* A price this many deviations out of the money is too small for a grid to resolve. */
#define BLACK_REACH 5.5

double black_price(double k, double deviation);

/* Its derivatives by the deviation and by k. At k = 0 the option is the call. */
double black_vega(double k, double deviation);
double black_slope(double k, double deviation);

/* The deviation that gives the price, or 0 if the price is out of reach: too small, or past its bound. */
double black_deviation(double k, double price);
