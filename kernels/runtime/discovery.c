/* Finds OpenCL devices through the ICD loader, and names them. */
#include <stdlib.h>
#include <string.h>

#include "kernels/runtime/runtime.h"

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
    CPU_LANES = 8,
    GPU_TEAM = 256,
    LARGEST_GPU_TEAM = 512
};

static const char no_device_advice[] =
    "no OpenCL device with double precision was found. To run on the CPU, install PoCL "
    "(Debian and Ubuntu: apt install pocl-opencl-icd); it needs a writable cache folder, which "
    "POCL_CACHE_DIR can name. For a GPU, install its driver's OpenCL part (nvidia-opencl-icd, "
    "intel-opencl-icd or ROCm's), which puts an .icd file in /etc/OpenCL/vendors";

typedef struct Found {
    cl_device_id handle;
    DeviceInfo info;
} Found;

static bool has_doubles(cl_device_id handle)
{
    cl_device_fp_config config = 0;

    clGetDeviceInfo(handle, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof config, &config, NULL);
    return config != 0;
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
    info.largest_team = info.lanes > 1 ? 1 : LARGEST_GPU_TEAM;
    while (info.largest_team > max_group)
        info.largest_team /= 2;
    info.team = MIN(info.largest_team, GPU_TEAM);
    return info;
}

static void add_platform(GArray *found, cl_platform_id platform)
{
    cl_device_id handles[MAX_DEVICES];
    cl_uint count = 0;

    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, handles, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < MIN(count, MAX_DEVICES); i++) {
        if (!has_doubles(handles[i]))
            continue;
        const Found device = {handles[i], describe(handles[i])};
        g_array_append_val(found, device);
    }
}

static GArray *find_all(void)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Found));
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    unsigned gpus = 0;
    unsigned cpus = 0;

    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return found;
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
        add_platform(found, platforms[i]);

    for (guint i = 0; i < found->len; i++) {
        DeviceInfo *info = &g_array_index(found, Found, i).info;
        if (info->is_gpu)
            g_snprintf(info->id, sizeof info->id, "gpu%u", gpus++);
        else
            g_snprintf(info->id, sizeof info->id, "cpu%u", cpus++);
    }
    return found;
}

GArray *device_list(Error *err)
{
    g_autoptr(GArray) found = find_all();

    if (found->len == 0) {
        fail(err, ERROR_UNAVAILABLE, "%s", no_device_advice);
        return NULL;
    }

    GArray *infos = g_array_new(FALSE, FALSE, sizeof(DeviceInfo));
    for (guint i = 0; i < found->len; i++)
        g_array_append_val(infos, g_array_index(found, Found, i).info);
    return infos;
}

static bool has_gpu(const GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        if (g_array_index(found, Found, i).info.is_gpu)
            return true;
    }
    return false;
}

bool device_find(const char *id, cl_device_id *handle, DeviceInfo *info, Error *err)
{
    g_autoptr(GArray) found = find_all();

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
