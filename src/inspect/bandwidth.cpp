#include "inspect/bandwidth.hpp"

#include "device/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <numeric>

namespace clfleet::inspect {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;

/// Of the quickest of a few runs; the first one pays for fresh pages.
double rate(std::size_t bytes, const std::function<void()>& work) {
    using Clock = std::chrono::steady_clock;
    Clock::duration best = Clock::duration::max();
    for (int run = 0; run < 4; ++run) {
        const Clock::time_point start = Clock::now();
        work();
        best = std::min(best, Clock::now() - start);
    }
    return static_cast<double>(bytes) / std::chrono::duration<double>(best).count();
}

} // namespace

CopyTrial::CopyTrial(device::Device& device) : device_(device) {
    constexpr std::string_view source =
#include "inspect/copy.cl.inc"
        ;
    kernel_ = make_kernel(device, compile_program(device, source, {}), "copy");
    std::vector<cl_uint> numbers(4096);
    std::iota(numbers.begin(), numbers.end(), 0);
    const std::size_t size = std::span(numbers).size_bytes();
    const device::Buffer from = device.allocate(size, "a first kernel");
    const device::Buffer to = device.allocate(size, "a first kernel");
    upload(from, numbers.data(), size);
    copy(from, to);
    download(to, numbers.data(), size);
    for (std::size_t i = 0; i < numbers.size(); ++i)
        if (numbers[i] != i + 1)
            throw Error(fmt::format("a kernel on {} computes {} + 1 = {}.", device.where(), i, numbers[i]));
}

void CopyTrial::copy(const device::Buffer& from, const device::Buffer& to) const {
    const std::size_t items = from.size() / sizeof(cl_uint4);
    device::set_arguments(kernel_, from.get(), to.get());
    device_.commands().launch(kernel_.get(), items, 0, "launching a copy");
    device_.commands().finish();
}

void CopyTrial::upload(const device::Buffer& to, const void* bytes, std::size_t size) const {
    device_.commands().write(to.get(), 0, {static_cast<const std::byte*>(bytes), size});
    device_.commands().finish();
}

void CopyTrial::download(const device::Buffer& from, void* bytes, std::size_t size) const {
    device_.commands().read(from.get(), 0, {static_cast<std::byte*>(bytes), size});
}

void CopyTrial::measure(DeviceReport& report) const {
    // Well above the caches, and leaving room for other programs.
    const std::size_t wanted = device_.info().kind == DeviceKind::gpu ? 1024 * mib : 128 * mib;
    const std::size_t size = std::bit_floor(std::min<std::uint64_t>(wanted, device_.info().largest_buffer / 4));
    const device::Buffer from = device_.allocate(size, "the bandwidth check");
    const device::Buffer to = device_.allocate(size, "the bandwidth check");
    copy(to, from); // pages that were never written are all one page of zeros
    report.memory_bandwidth = rate(2 * size, [&] { copy(from, to); });

    const device::PinnedPool::Block block = device_.pinned().take(std::min(size, 64 * mib));
    const std::span<std::byte> host = block.bytes();
    report.download_bandwidth = rate(host.size(), [&] { download(from, host.data(), host.size()); });
    report.upload_bandwidth = rate(host.size(), [&] { upload(to, host.data(), host.size()); });
}

double link_bandwidth(transport::Channel& channel) {
    const int ranks = channel.size();
    if (ranks == 1)
        return 0;
    const std::vector<std::byte> out(16 * mib, std::byte{1});
    std::vector<std::byte> in(out.size());
    channel.barrier();
    return rate(out.size(), [&] {
        channel.wait(std::array{channel.receive((channel.rank() + ranks - 1) % ranks, 0, in),
                                channel.send((channel.rank() + 1) % ranks, 0, out)});
    });
}

} // namespace clfleet::inspect
