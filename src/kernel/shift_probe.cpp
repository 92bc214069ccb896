#include "kernel/shift_probe.hpp"

#include "device/cache.hpp"
#include "device/program.hpp"
#include "kernel/rewrite.hpp"

namespace clfleet::kernel {
namespace {

bool gives_right_answer(device::Device& device, const std::string& text) {
    constexpr cl_long first = cl_long{5} << 30;
    std::array<cl_int, 4> data{1, 2, 3, 4};
    const std::size_t count = data.size();
    const device::Buffer slab = device.allocate(sizeof data, "a probe");
    const auto kernel = make_kernel(device, build_program(device, text), "probe");
    device::set_arguments(kernel, slab.get(), cl_long{first * sizeof(cl_int)}, cl_ulong16{{first}});
    cl_command_queue queue = device.queue();
    return clEnqueueWriteBuffer(queue, slab.get(), CL_TRUE, 0, sizeof data, data.data(), 0, nullptr, nullptr) == 0 &&
           clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &count, &count, 0, nullptr, nullptr) == 0 &&
           clEnqueueReadBuffer(queue, slab.get(), CL_TRUE, 0, sizeof data, data.data(), 0, nullptr, nullptr) == 0 &&
           data == std::array{41, 32, 23, 14};
}

} // namespace

bool can_shift_pointers(device::Device& device) {
    constexpr std::string_view probe =
#include "kernel/shift_probe.cl.inc"
        ;
    const Source source = source_from_text(probe, {});
    const std::string text = rewrite(Outline(source), {{"probe", {"data"}}}, {});
    const auto try_it = [&]() -> std::string {
        try {
            return gives_right_answer(device, text) ? "yes" : "no";
        } catch (const device::CompileError&) {
            return "no";
        }
    };
    return device::Cache(device.settings()).load_or_make("shift\n" + device.model() + text, try_it) == "yes";
}

} // namespace clfleet::kernel
