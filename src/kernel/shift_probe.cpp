#include "kernel/shift_probe.hpp"

#include "device/cache.hpp"
#include "device/program.hpp"
#include "kernel/rewrite.hpp"

namespace clfleet::kernel {
namespace {

bool gives_right_answer(device::Device& device, const std::string& text) {
    constexpr cl_long first = cl_long{5} << 30;
    std::array<cl_int, 4> data{1, 2, 3, 4};
    const device::Buffer slab = device.allocate(sizeof data, "a probe");
    const auto kernel = make_kernel(device, build_program(device, text), "probe");
    device::set_arguments(kernel, slab.get(), cl_long{first * sizeof(cl_int)}, cl_ulong16{{first}});
    device.commands().write(slab.get(), 0, std::as_bytes(std::span(data)));
    device.commands().launch(kernel.get(), data.size(), data.size(), "launching a probe");
    device.commands().read(slab.get(), 0, std::as_writable_bytes(std::span(data)));
    return data == std::array{41, 32, 23, 14};
}

} // namespace

bool can_shift_pointers(device::Device& device) {
    constexpr std::string_view probe =
#include "kernel/shift_probe.cl.inc"
        ;
    const Source source = source_from_text(probe, {});
    const std::string text = rewrite(Outline(source), {{"probe", {"data"}}}, {});
    const auto try_it = [&] { return gives_right_answer(device, text) ? "yes" : "no"; };
    // A failure may be that of a full disk or a busy device, so it counts for this run only.
    try {
        return device::Cache(device.settings()).load_or_make("shift 2\n" + device.model() + text, try_it) == "yes";
    } catch (const device::CompileError&) {
        return false;
    } catch (const device::OpenClError&) {
        return false;
    }
}

} // namespace clfleet::kernel
