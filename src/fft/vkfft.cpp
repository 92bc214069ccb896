// The only file that includes VkFFT. Its calls that build and launch kernels come to the recorder below instead of the
// driver, which makes it a generator of recipes.
#include "device/handle.hpp"
#include "device/status.hpp"
#include "fft/recipe.hpp"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstring>
#include <deque>
#include <memory>

namespace clfleet::fourier {
namespace {

using device::check;

/// Stands for a program and its one kernel.
struct Recorded {
    Step step;
    std::vector<cl_mem> arguments;
};

struct Recorder {
    const Target& target;
    std::deque<Recorded> kernels;
    /// Launches before this is set compute tables, and really run.
    bool planned = false;
    std::vector<Recorded> launches;
};

thread_local Recorder* recorder = nullptr;

template <class Handle>
Recorded& recorded(Handle handle) {
    return *reinterpret_cast<Recorded*>(handle);
}

cl_program record_program(cl_context, cl_uint, const char** source, const std::size_t*, cl_int* status) {
    *status = CL_SUCCESS;
    return reinterpret_cast<cl_program>(&recorder->kernels.emplace_back(Recorded{{.source = *source}}));
}

cl_kernel record_kernel(cl_program program, const char* name, cl_int* status) {
    *status = CL_SUCCESS;
    recorded(program).step.kernel = name;
    return reinterpret_cast<cl_kernel>(program);
}

// These throw, since VkFFT frees memory twice on some of its own paths for errors.
cl_int record_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    if (size != sizeof(cl_mem))
        throw Error("this version of VkFFT passes its kernels more than buffers. Build with 1.2.26 or 1.3.4.");
    std::vector<cl_mem>& arguments = recorded(kernel).arguments;
    arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
    std::memcpy(&arguments[index], value, size);
    return CL_SUCCESS;
}

cl_int record_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t*,
                     const std::size_t* global, const std::size_t* group, cl_uint, const cl_event*, cl_event*) {
    Recorded& launch = recorded(kernel);
    launch.step.global.assign(global, global + dimensions);
    launch.step.group.assign(group, group + dimensions);
    if (recorder->planned) {
        recorder->launches.push_back(launch);
        return CL_SUCCESS;
    }
    const device::KernelHandle built(recorder->target.build(launch.step.source, launch.step.kernel));
    for (cl_uint i = 0; i < launch.arguments.size(); ++i)
        check(clSetKernelArg(built.get(), i, sizeof(cl_mem), &launch.arguments[i]), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(queue, built.get(), dimensions, nullptr, global, group, 0, nullptr, nullptr),
          "computing an FFT's tables");
    return CL_SUCCESS;
}

/// A CPU claims limits that make VkFFT write kernels which take minutes to compile.
cl_int modest_device_info(cl_device_id id, cl_device_info key, std::size_t size, void* value, std::size_t* written) {
    const cl_int status = clGetDeviceInfo(id, key, size, value, written);
    const auto limit = [&](auto most) {
        auto& claimed = *static_cast<decltype(most)*>(value);
        claimed = std::min(claimed, most);
    };
    if (recorder->target.is_cpu && key == CL_DEVICE_LOCAL_MEM_SIZE)
        limit(cl_ulong{64 << 10});
    if (recorder->target.is_cpu && key == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        limit(std::size_t{1024});
    return status;
}

[[maybe_unused]] char* leave_locale(int, const char*) {
    return nullptr;
}

/// VkFFT prints numbers into its kernels. One version ignores the locale; the other changes it for the whole process.
class PlainLocale {
public:
    PlainLocale() = default;
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;
    ~PlainLocale() { freelocale(uselocale(previous_)); }

private:
    locale_t previous_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

} // namespace
} // namespace clfleet::fourier

#define clCreateProgramWithSource clfleet::fourier::record_program
#define clBuildProgram(...) CL_SUCCESS
#define clReleaseProgram(...) CL_SUCCESS
#define clCreateKernel clfleet::fourier::record_kernel
#define clReleaseKernel(...) CL_SUCCESS
#define clSetKernelArg clfleet::fourier::record_argument
#define clEnqueueNDRangeKernel clfleet::fourier::record_launch
#define clGetDeviceInfo clfleet::fourier::modest_device_info
#define setlocale clfleet::fourier::leave_locale
#define VKFFT_BACKEND 3
// VkFFT says "no limit" with 2^64 - 1, and rounds that through log2 and pow to a double which no integer holds.
#define log2(value) std::log2(std::min(static_cast<double>(value), 0x1p52))
#include <vkFFT.h>
#undef log2

namespace clfleet::fourier {
namespace {

void require(VkFFTResult result, const Job& job) {
    if (result != VKFFT_SUCCESS)
        throw Error("VkFFT cannot make a transform of length " + std::to_string(job.length) + " (its error " +
                    std::to_string(result) + "). If the device is short of memory, add devices or use a shorter one.");
}

VkFFTConfiguration configure(const Job& job, bool is_cpu) {
    VkFFTConfiguration configuration{};
    const bool strided = job.tile > 1;
    configuration.FFTdim = strided ? 2 : 1;
    configuration.size[0] = job.tile;
    configuration.size[strided ? 1 : 0] = job.length;
    configuration.omitDimension[0] = strided ? 1 : 0;
    configuration.numberBatches = job.batches;
    configuration.doublePrecision = job.is_double ? 1 : 0;
    configuration.makeForwardPlanOnly = 1;
    configuration.useLUT = is_cpu ? 1 : 0;
    if (job.narrow_elements && !job.is_double)
        configuration.coalescedMemory = 64;
    return configuration;
}

std::string contents(cl_mem table, cl_command_queue queue) {
    std::string bytes(device::query<std::size_t>(clGetMemObjectInfo, table, CL_MEM_SIZE), '\0');
    check(clEnqueueReadBuffer(queue, table, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
          "reading an FFT's tables");
    return bytes;
}

/// The data's buffer is null in the recording.
Recipe transcribe(Recorder& recording, const VkFFTConfiguration& planned) {
    Recipe recipe;
    std::vector<cl_mem> tables;
    for (auto& [step, arguments] : recording.launches) {
        for (cl_mem argument : arguments) {
            if (!argument) {
                step.buffers.push_back(Step::data);
            } else if (planned.allocateTempBuffer && argument == *planned.tempBuffer) {
                step.buffers.push_back(Step::temporary);
                recipe.temporary_bytes = *planned.tempBufferSize;
            } else {
                if (std::ranges::count(tables, argument) == 0)
                    tables.push_back(argument);
                step.buffers.push_back(static_cast<int>(std::ranges::find(tables, argument) - tables.begin()));
            }
        }
        recipe.steps.push_back(std::move(step));
    }
    for (cl_mem table : tables)
        recipe.tables.push_back(contents(table, recording.target.queue));
    return recipe;
}

} // namespace

Recipe ask_vkfft(const Job& job, const Target& target) {
    const PlainLocale locale;
    Recorder recording{target};
    recorder = &recording;

    Target handles = target;
    cl_mem data = nullptr;
    VkFFTConfiguration configuration = configure(job, target.is_cpu);
    configuration.device = &handles.id;
    configuration.context = &handles.context;
    configuration.buffer = &data;
    const auto application = std::make_unique<VkFFTApplication>();
    require(initializeVkFFT(application.get(), configuration), job);
    const std::unique_ptr<VkFFTApplication, void (*)(VkFFTApplication*)> cleanup(application.get(), deleteVkFFT);

    recording.planned = true;
    VkFFTLaunchParams launch{};
    launch.commandQueue = &handles.queue;
    require(VkFFTAppend(application.get(), -1, &launch), job);
    return transcribe(recording, application->configuration);
}

int vkfft_version() {
    return VkFFTGetVersion();
}

} // namespace clfleet::fourier
