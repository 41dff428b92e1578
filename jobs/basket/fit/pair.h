/* Two doubles in one register, which every 64-bit processor has. The compiler does not vectorise the fit's
 * loops unasked. */
#pragma once

typedef double Pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double)), may_alias));
