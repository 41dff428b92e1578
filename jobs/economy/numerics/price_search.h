/* The search for the price at which excess saving, which falls as the price rises, is zero. */
#pragma once

#include <stdbool.h>

typedef struct Trial {
    double price;
    double excess;
    bool is_rough; /* solved less finely than the answer will be */
} Trial;

typedef struct PriceSearch {
    double floor;   /* the discount factor, near which saving explodes */
    double ceiling; /* may be infinite */
    double leap;    /* the most that a trial multiplies the gap above the floor */
    double slope;   /* of excess in the price, as last seen; 0 when unknown */

    unsigned count;
    Trial recent[3]; /* the latest first */
    Trial low;       /* the highest price with excess saving; its price is 0 until there is one */
    Trial high;
    double widths[2]; /* of the bracket, one and two trials ago */
} PriceSearch;

void price_search_record(PriceSearch *search, Trial trial);

/* The width of the bracket; infinite until there is one. */
double price_search_width(const PriceSearch *search);

double price_search_next(PriceSearch *search);
