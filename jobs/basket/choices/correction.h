/* Measures the bias of some steps for one asset, and corrects its fit for them.
 *
 * A local surface is simulated as given, so only shorter steps help it. A fit's coefficients also move, as
 * they would if each quote were lowered by its bias. No Greek moves that correction, so the Greeks keep a
 * bias in proportion to that which was corrected. */
#pragma once

#include "jobs/basket/choices/choices.h"
#include "jobs/basket/volatility/step_bias.h"

/* Clears the asset's corrections, and writes the bias at each date without them. */
void correction_clear(const Draft *draft, BiasQuestion question, StepBias *biases);

/* Corrects the asset's fit, if it has one, and writes the bias that is left. */
void correction_apply(const Draft *draft, BiasQuestion question, StepBias *biases);
