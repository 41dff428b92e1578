#pragma once

#include "base/digest.h"

#define THRONG_VERSION "0.2.0"

/* Names this very program. Plans, states and verdicts on devices hold only for the build that made them. */
Digest build_hash(void);
