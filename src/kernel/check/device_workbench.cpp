#include "kernel/check/workbench.hpp"

#include "device/program.hpp"
#include "device/wait.hpp"

#include <algorithm>
#include <utility>

namespace clfleet::kernel {
namespace {

constexpr std::string_view source =
#include "kernel/check/workbench.cl.inc"
    ;

/// Nothing leaves the device but the digests, and those at once: each wait costs a turn on a GPU that ranks share.
class DeviceWorkbench final : public Workbench {
public:
    DeviceWorkbench(runtime::FleetState& fleet, std::size_t device_number)
        : Workbench(*fleet.devices()[device_number]), fleet_(fleet), device_number_(device_number),
          group_(std::min<std::size_t>(
              256, device::query<std::size_t>(clGetDeviceInfo, device_.id(), CL_DEVICE_MAX_WORK_GROUP_SIZE))),
          digests_(device_.allocate(most_digests * sizeof(cl_uint), purpose)) {
        device_.finish();
    }

    Scratch make_scratch(const ScratchRequest& request, std::size_t slot) override {
        const Interval span = span_for(request);
        const std::size_t bytes = span.size() * request.type.size;
        const std::uint64_t allocated = device_.allocated();
        Scratch scratch{{nullptr, span}, request.type, span};
        if (bytes <= largest_kept) {
            scratch.view.buffer = fleet_.scratch(device_number_, runtime::check_slots + slot, bytes).get();
        } else {
            const auto buffer = std::make_shared<device::Buffer>(device_.allocate(bytes, purpose));
            scratch.view.buffer = buffer->get();
            scratch.storage = buffer;
        }
        if (device_.allocated() != allocated)
            device_.finish(); // new memory is zeroed on the other queue
        return scratch;
    }

    bool watch_touched(Scratch& /*scratch*/) override { return false; }

    void fill(const Scratch& scratch, const plan::Region& region, Pattern pattern) override {
        cover("fill", scratch, region, cl_ulong{pattern});
    }

    void copy(const Scratch& scratch, const plan::Region& region, const runtime::SlabView& from) override {
        const cl_long shift = (scratch.view.elements.first - from.elements.first) * units_in(scratch.type);
        cover("copy", scratch, region, from.buffer, shift);
    }

    std::size_t digest(const Scratch& scratch, const plan::Region& region, bool as_numbers) override {
        if (pending_ == most_digests)
            download();
        cover("digest", scratch, region, cl_uint{as_numbers ? 1U << 31 : 0}, digests_.get(), pending_);
        return downloaded_.size() + pending_++;
    }

    std::vector<std::uint32_t> take_digests() override {
        download();
        return std::exchange(downloaded_, {});
    }

private:
    static constexpr std::string_view purpose = "checking a kernel's windows";
    static constexpr cl_uint most_digests = 256;
    /// Allocating takes longer than a small check, so small buffers stay.
    static constexpr std::size_t largest_kept = 1 << 20;

    static bool has_words(ElementType type) { return type.size % sizeof(cl_uint) == 0; }
    static Index units_in(ElementType type) { return has_words(type) ? type.size / sizeof(cl_uint) : type.size; }

    template <class... Values>
    void cover(const char* name, const Scratch& scratch, const plan::Region& region, const Values&... values) {
        constexpr Index most_groups = 2048;
        constexpr Index units_for_an_item = 4;
        const Index units = units_in(scratch.type);
        for (const plan::Run& run : region.runs()) {
            const device::KernelHandle& kernel = fleet_.own_kernel(
                device_number_, source, name, has_words(scratch.type) ? "-D UNIT=uint" : "-D UNIT=uchar");
            device::set_arguments(kernel, scratch.view.buffer, (run.first - scratch.view.elements.first) * units,
                                  run.length * units, run.stride * units, run.count, values...);
            const Index across = std::min<Index>(1 + run.length * units / (units_for_an_item * group_), most_groups);
            const std::array<std::size_t, 2> size{across * group_,
                                                  std::min<std::size_t>(run.count, most_groups / across)};
            const std::array<std::size_t, 2> group{group_, 1};
            commands().launch(kernel.get(), {size, group}, purpose);
        }
    }

    void download() {
        const std::size_t count = std::exchange(pending_, 0);
        device_.wait(device::mark(queue(), device_.where()));
        if (count == 0)
            return;
        downloaded_.resize(downloaded_.size() + count);
        commands().read(digests_.get(), 0, std::as_writable_bytes(std::span(downloaded_).last(count)));
        commands().zero(digests_.get(), digests_.size());
    }

    runtime::FleetState& fleet_;
    std::size_t device_number_;
    std::size_t group_;
    device::Buffer digests_;
    cl_uint pending_ = 0;
    std::vector<std::uint32_t> downloaded_;
};

} // namespace

std::unique_ptr<Workbench> make_device_workbench(runtime::FleetState& fleet, std::size_t device_number) {
    return std::make_unique<DeviceWorkbench>(fleet, device_number);
}

} // namespace clfleet::kernel
