/* The Jacobian of some gaps in as many unknowns, factored for Newton's steps. It is shared by reference. */
#pragma once

#include <glib.h>

typedef struct Slopes Slopes;

/* Takes the matrix, [unknown][gap], which is from g_malloc(). If it is singular, steps are not finite. */
Slopes *slopes_new(double *matrix, size_t size);
Slopes *slopes_ref(Slopes *slopes);
void slopes_unref(Slopes *slopes);

/* Replaces gaps with the change in the unknowns that would close them. */
void slopes_correct(const Slopes *slopes, double *gaps);
