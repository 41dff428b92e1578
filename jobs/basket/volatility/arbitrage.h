/* Static arbitrage among implied quotes. */
#pragma once

#include "base/error.h"
#include "jobs/basket/volatility/market.h"

/* Refuses quotes that no model could fit, naming them. It looks at the quotes' prices alone, so how they are
 * interpolated plays no part. */
MUST_CHECK bool basket_check_quotes(const Market *market, Error *err);
