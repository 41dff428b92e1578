/* This text is both C and OpenCL C. */
#ifndef __OPENCL_VERSION__
#pragma once
#endif

/* A mean, and the sum of squared distances from it. */
typedef struct Moments {
    double mean;
    double squares;
} Moments;
