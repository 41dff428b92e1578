/* The compiler's back end: a kernel of OpenCL C for each section. kernels/program has what they call. */
#pragma once

#include "jobs/lib/compiler/code.h"

/* The kernel files that must precede generated text, ending with NULL. They turn fused multiply-adds off. */
extern const char *const emit_runtime_files[];

typedef struct EmitOptions {
    bool interleaved; /* a class's fields lie row by row, not column by column */
    bool reordered;   /* the elements that share a work-item in peach are of one class */
    bool gradient;    /* pmean keeps a tape, and other sections look out for Floats that would need one */
} EmitOptions;

/* Lanes that search a space had better be near one another than of one class. */
static inline bool takes_classes_apart(const Section *section, EmitOptions options)
{
    return options.reordered && section->kind == SECTION_EACH && !section->searches;
}

/* Whether the section's launches may take its elements in another order than the array's. */
static inline bool may_be_ordered(const Section *section)
{
    return section->kind == SECTION_EACH || (section->searches && section->kind != SECTION_REDUCE);
}

/* What a kernel's fault number stands for. */
typedef struct Check {
    Site site;
    const char *text;
    bool shows_values; /* as $a and $b in the text */
    TypeKind shown[2];
} Check;

/* Where a team is one work-item, this kernel runs whichever section the launch names, and then any brief
 * ptally that is its last argument. */
#define JOINT_KERNEL "any_section"

/* Sections with the same text share a name, and so are built once. */
typedef struct Kernel {
    char *name;
    char *text;
    GArray *checks;
} Kernel;

typedef struct Kernels {
    Kernel *by_section;
    size_t count;
    GString *text;     /* of them all */
    bool prefers_wide; /* a section has long chains of arithmetic, which twice the lanes would overlap */
    size_t long_calls; /* in the text, of functions such as sin, ** and randn */
} Kernels;

/* NULL, with a fault, when a section is past what a kernel can hold. */
Kernels *emit_kernels(const Code *code, EmitOptions options, Error *err);

void kernels_free(Kernels *kernels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernels, kernels_free)

/* What a section other than pmean fails with, in a job that has a gradient. */
char *undifferentiable_text(const Section *section);
