/* Builds programs and keeps them, by the hash of what they are made from.
 *
 * A program is one text with no #include, since a driver's disk cache may miss a change in an included
 * file. #line marks keep a build error pointing at the real file. */
#include <string.h>

#include "base/embedded.h"
#include "kernels/runtime/runtime.h"

enum {
    MAX_PROGRAMS = 64
};

static const char *const library[] = {
    "kernels/lib/lanes.cl",  "kernels/lib/philox.cl", "kernels/lib/math.cl",
    "kernels/lib/normal.cl", "kernels/lib/team.cl",   NULL,
};

static void append_files(GString *text, const char *const *paths)
{
    for (; paths && *paths; paths++) {
        g_string_append_printf(text, "#line 1 \"%s\"\n", *paths);
        g_string_append(text, embedded_text(*paths));
    }
}

/* The caller frees them. */
static char *defines_for(const DeviceInfo *info, const ProgramSource *source)
{
    return g_strdup_printf("#define LANES %u\n#define TEAM %u\n#define SINGLE %d\n#define ON_GPU %d\n%s\n",
                           source->lanes ? source->lanes : info->lanes,
                           source->team ? source->team : info->team, source->single, info->is_wide,
                           source->defines ? source->defines : "");
}

static GString *whole_text(const char *defines, const ProgramSource *source)
{
    GString *text = g_string_new(defines);

    append_files(text, library);
    append_files(text, source->files);
    if (source->text)
        g_string_append_printf(text, "#line 1 \"generated\"\n%s", source->text);
    return text;
}

/* Embedded files never change, so their paths stand for them. */
static Digest key_of(const ProgramSource *source)
{
    g_autofree char *files = source->files ? g_strjoinv(" ", (char **)source->files) : g_strdup("");
    g_autofree char *recipe =
        g_strdup_printf("%u %u %d %s\f%s\f%s", source->lanes, source->team, source->single, files,
                        source->defines ? source->defines : "", source->text ? source->text : "");

    return digest_of(recipe, strlen(recipe));
}

static void report_build_failure(Device *device, cl_program built)
{
    size_t size = 0;

    clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *log = g_malloc0(size + 1);
    clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fail(&device->failure, ERROR_INTERNAL, "a kernel did not build on %s, which is a bug in Throng: %.4000s",
         device->info.id, log);
}

/* Unless it is asked, a driver may divide floats and take their roots only roughly, as NVIDIA's does. */
static const char *build_options(const Device *device)
{
    cl_device_fp_config floats = 0;

    clGetDeviceInfo(device->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    return floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
               ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
               : "-cl-std=CL1.2 -w";
}

static cl_program build(Device *device, const char *text)
{
    cl_int status;
    cl_program built = clCreateProgramWithSource(device->context, 1, &text, NULL, &status);

    if (!device_check(device, status, "take a program"))
        return NULL;

    pulse_set_delay(device, DELAY_BUILD);
    status = clBuildProgram(built, 1, &device->id, build_options(device), NULL, NULL);
    pulse_set_delay(device, DELAY_NONE);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        report_build_failure(device, built);
    if (!device_check(device, status, "build a program")) {
        clReleaseProgram(built);
        return NULL;
    }
    device->stats.programs_built++;
    return built;
}

static void kernel_free(void *kernel)
{
    clReleaseKernel(((Kernel *)kernel)->handle);
    g_free(kernel);
}

static void write_source_if_asked(const Digest *key, const GString *text)
{
    const char *folder = g_getenv("THRONG_SOURCES");
    g_autofree char *path = folder ? g_strdup_printf("%s/%.16s.cl", folder, key->hex) : NULL;
    g_autoptr(GError) cause = NULL;

    if (path && !g_file_set_contents(path, text->str, (gssize)text->len, &cause))
        g_printerr("THRONG_SOURCES: %s\n", cause->message);
}

static Program *find_program(const Device *device, const Digest *key)
{
    for (guint i = 0; i < device->programs->len; i++) {
        Program *program = g_ptr_array_index(device->programs, i);
        if (strcmp(program->key.hex, key->hex) == 0)
            return program;
    }
    return NULL;
}

Program *device_program(Device *device, const ProgramSource *source)
{
    if (device_failed(device))
        return NULL;

    const Digest key = key_of(source);
    Program *program = find_program(device, &key);

    if (!program) {
        g_autofree char *defines = defines_for(&device->info, source);
        g_autoptr(GString) text = whole_text(defines, source);

        write_source_if_asked(&key, text);

        cl_program built = build(device, text->str);
        if (!built)
            return NULL;
        program = g_new(Program, 1);
        *program = (Program){.built = built, .defines = g_steal_pointer(&defines), .key = key};
        program->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kernel_free);
        g_ptr_array_add(device->programs, program);
    }
    program->last_used = device->task;
    return program;
}

bool program_is_new(const Program *program)
{
    return !program || g_hash_table_size(program->kernels) == 0;
}

static bool has_define(const Program *program, const char *mark)
{
    g_auto(GStrv) sides = g_strsplit(mark, " > ", 2);
    g_autofree char *start = g_strconcat("#define ", sides[0], sides[1] ? " " : "\n", NULL);
    const char *line = strstr(program->defines, start);

    return line && (!sides[1] || g_ascii_strtod(line + strlen(start), NULL) > g_ascii_strtod(sides[1], NULL));
}

bool device_has_used(const Device *device, const char *mark)
{
    for (guint i = 0; i < device->programs->len; i++) {
        const Program *program = g_ptr_array_index(device->programs, i);
        const Kernel *kernel = g_hash_table_lookup(program->kernels, mark);

        if (kernel ? kernel->last_used == device->task
                   : program->last_used == device->task && has_define(program, mark))
            return true;
    }
    return false;
}

static Kernel *add_kernel(Device *device, Program *program, const char *name)
{
    cl_int status;
    const Kernel made = {.handle = clCreateKernel(program->built, name, &status)};

    if (status == CL_INVALID_KERNEL_NAME)
        fail(&device->failure, ERROR_INTERNAL, "there is no kernel %s, which is a bug in Throng", name);
    if (!device_check(device, status, "make a kernel"))
        return NULL;

    Kernel *kernel = g_memdup2(&made, sizeof made);
    g_hash_table_insert(program->kernels, g_strdup(name), kernel);
    buffers_allow_for(device, kernel->handle);
    return kernel;
}

cl_kernel program_kernel(Device *device, Program *program, const char *name)
{
    Kernel *kernel = g_hash_table_lookup(program->kernels, name);

    if (!kernel && !(kernel = add_kernel(device, program, name)))
        return NULL;
    kernel->last_used = device->task;
    return kernel->handle;
}

void program_free(void *program)
{
    Program *owned = program;

    g_hash_table_unref(owned->kernels);
    clReleaseProgram(owned->built);
    g_free(owned->defines);
    g_free(owned);
}

static int latest_first(const void *a, const void *b)
{
    const Program *left = *(Program *const *)a;
    const Program *right = *(Program *const *)b;

    return (left->last_used < right->last_used) - (left->last_used > right->last_used);
}

void programs_trim(Device *device)
{
    if (device->programs->len <= MAX_PROGRAMS)
        return;
    g_ptr_array_sort(device->programs, latest_first);
    g_ptr_array_set_size(device->programs, MAX_PROGRAMS);
}
