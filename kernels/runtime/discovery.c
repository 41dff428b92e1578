/* Finds OpenCL devices through the ICD loader, and names them. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "kernels/runtime/runtime.h"

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
    CPU_LANES = 8,
    GPU_TEAM = 256,
    LARGEST_GPU_TEAM = 512
};

static const char no_device_advice[] =
    "no usable OpenCL device was found. To run on the CPU, install PoCL "
    "(Debian and Ubuntu: apt install pocl-opencl-icd; or, if pip installed Throng, its extra `cpu`: "
    "pip install pocl-binary-distribution); it needs a writable cache folder, which "
    "POCL_CACHE_DIR can name. For a GPU, install its driver's OpenCL part (nvidia-opencl-icd, "
    "intel-opencl-icd or ROCm's), which puts an .icd file in /etc/OpenCL/vendors";

typedef struct Found {
    cl_device_id handle;
    DeviceInfo info;
} Found;

/* The caller frees it. */
static char *device_text(cl_device_id handle, cl_device_info what)
{
    size_t size = 0;

    clGetDeviceInfo(handle, what, 0, NULL, &size);

    char *text = g_malloc0(size + 1);
    clGetDeviceInfo(handle, what, size, text, NULL);
    return text;
}

/* What the kernels need and the device lacks, or NULL. */
static const char *find_lack(cl_device_id handle)
{
    g_autofree char *version = device_text(handle, CL_DEVICE_OPENCL_C_VERSION);
    g_autofree char *extensions = device_text(handle, CL_DEVICE_EXTENSIONS);
    cl_device_fp_config doubles = 0;
    cl_bool has_compiler = CL_FALSE;

    clGetDeviceInfo(handle, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    clGetDeviceInfo(handle, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
    if (strverscmp(version, "OpenCL C 1.2") < 0)
        return "OpenCL C 1.2";
    if (!has_compiler)
        return "a compiler";
    if (!doubles)
        return "double precision";
    return strstr(extensions, "cl_khr_int64_base_atomics") ? NULL : "64-bit atomics";
}

static void add_note(json_t *notes, char *sentence)
{
    json_array_append_new(notes, json_valid_string(sentence));
    g_free(sentence);
}

static unsigned choose_lanes(bool is_gpu)
{
    const char *asked = getenv("THRONG_LANES");
    guint64 lanes = 0;

    if (asked && g_ascii_string_to_unsigned(asked, 10, 1, 16, &lanes, NULL) && (lanes & (lanes - 1)) == 0)
        return (unsigned)lanes;
    return is_gpu ? 1 : CPU_LANES;
}

static DeviceInfo describe(cl_device_id handle)
{
    DeviceInfo info = {0};
    cl_device_type type = 0;
    size_t max_group = 1;

    clGetDeviceInfo(handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(handle, CL_DEVICE_NAME, sizeof info.name - 1, info.name, NULL);
    clGetDeviceInfo(handle, CL_DRIVER_VERSION, sizeof info.driver - 1, info.driver, NULL);
    clGetDeviceInfo(handle, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info.memory_bytes, NULL);
    clGetDeviceInfo(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info.max_buffer_bytes, NULL);
    clGetDeviceInfo(handle, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info.compute_units, NULL);
    clGetDeviceInfo(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_group, &max_group, NULL);

    info.is_gpu = (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) != 0;
    info.lanes = choose_lanes(info.is_gpu);
    info.is_wide = info.lanes == 1;
    info.largest_team = info.is_wide ? LARGEST_GPU_TEAM : 1;
    while (info.largest_team > max_group)
        info.largest_team /= 2;
    info.team = MIN(info.largest_team, GPU_TEAM);
    return info;
}

static void add_platform(GArray *found, cl_platform_id platform, json_t *notes)
{
    cl_device_id handles[MAX_DEVICES];
    cl_uint count = 0;
    char name[256] = "";

    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, handles, &count) != CL_SUCCESS ||
        count == 0) {
        add_note(notes, g_strdup_printf("the driver %s is installed, and shows no device", name));
        return;
    }
    for (cl_uint i = 0; i < MIN(count, MAX_DEVICES); i++) {
        const Found device = {handles[i], describe(handles[i])};
        const char *lack = find_lack(handles[i]);

        if (lack)
            add_note(notes, g_strdup_printf("%s is left out, since it lacks %s", device.info.name, lack));
        else
            g_array_append_val(found, device);
    }
}

/* A driver that the system does not know of, such as the one that pip installs. The loader cannot be given
 * another once it has started, but it passes calls on to any driver's objects. */
static void add_spare_driver(GArray *found, const char *path, json_t *notes)
{
    typedef void *(*FindFunction)(const char *name);
    typedef cl_int (*ListPlatforms)(cl_uint most, cl_platform_id * platforms, cl_uint * count);

    g_autofree char *linker = g_find_program_in_path("ld");
    if (!linker) {
        add_note(notes, g_strdup("the CPU driver from pip is installed, and cannot build kernels without the "
                                 "linker ld; put one on the PATH (Debian and Ubuntu: apt install binutils)"));
        return;
    }

    void *driver = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    if (!driver) {
        add_note(notes, g_strdup_printf("the CPU driver cannot be loaded: %s", dlerror()));
        return;
    }

    const FindFunction find = (FindFunction)dlsym(driver, "clGetExtensionFunctionAddress");
    const ListPlatforms list = find ? (ListPlatforms)find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform = NULL;

    if (list && list(1, &platform, NULL) == CL_SUCCESS)
        add_platform(found, platform, notes);
    else
        add_note(notes, g_strdup_printf("%s is not an OpenCL driver", path));
    dlclose(driver);
}

static GArray *find_all(json_t *notes)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Found));
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    unsigned gpus = 0;
    unsigned cpus = 0;
    const char *spare_driver = getenv("THRONG_CPU_DRIVER");

    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
        add_platform(found, platforms[i], notes);
    if (found->len == 0 && spare_driver)
        add_spare_driver(found, spare_driver, notes);

    for (guint i = 0; i < found->len; i++) {
        DeviceInfo *info = &g_array_index(found, Found, i).info;
        if (info->is_gpu)
            g_snprintf(info->id, sizeof info->id, "gpu%u", gpus++);
        else
            g_snprintf(info->id, sizeof info->id, "cpu%u", cpus++);
    }
    return found;
}

static bool has_gpu(const GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        if (g_array_index(found, Found, i).info.is_gpu)
            return true;
    }
    return false;
}

GArray *device_list(json_t *notes, Error *err)
{
    g_autoptr(GArray) found = find_all(notes);

    /* NVIDIA's OpenCL, when it cannot start, does not even show as a platform. */
    if (!has_gpu(found) && g_file_test("/proc/driver/nvidia", G_FILE_TEST_EXISTS))
        add_note(
            notes,
            g_strdup("NVIDIA's driver is loaded, and OpenCL shows no GPU; it needs the module nvidia-uvm, "
                     "access to /dev/nvidia*, and nvidia.icd in /etc/OpenCL/vendors"));
    if (found->len == 0) {
        fail(err, ERROR_UNAVAILABLE, "%s", no_device_advice);
        for (size_t i = 0; i < json_array_size(notes); i++)
            fail(err, ERROR_UNAVAILABLE, "%s", json_string_value(json_array_get(notes, i)));
        return NULL;
    }

    GArray *infos = g_array_new(FALSE, FALSE, sizeof(DeviceInfo));
    for (guint i = 0; i < found->len; i++)
        g_array_append_val(infos, g_array_index(found, Found, i).info);
    return infos;
}

bool device_find(const char *id, cl_device_id *handle, DeviceInfo *info, Error *err)
{
    g_autoptr(GArray) found = find_all(NULL);

    if (!id)
        id = has_gpu(found) ? "gpu0" : "cpu0";
    for (guint i = 0; i < found->len; i++) {
        const Found *device = &g_array_index(found, Found, i);
        if (strcmp(device->info.id, id) == 0) {
            *handle = device->handle;
            *info = device->info;
            return true;
        }
    }
    if (found->len == 0)
        return fail(err, ERROR_UNAVAILABLE, "%s", no_device_advice);
    return fail(err, ERROR_UNAVAILABLE, "there is no OpenCL device %s", id);
}
