#pragma once

#define THRONG_VERSION "0.1.0"
