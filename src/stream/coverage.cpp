#include "stream/coverage.hpp"

#include "device/program.hpp"

#include <algorithm>

namespace clfleet::stream {
namespace {

constexpr std::string_view source =
#include "stream/coverage.cl.inc"
    ;

/// The fastest of buses: with a slower one, a second run would pay more often than it is tried.
constexpr double link_bytes_per_second = 50e9;
/// What it takes to start a few kernels and to learn of their end.
constexpr double overhead_seconds = 100e-6;
/// Times are taken on the host, so a single long one may be the host's fault.
constexpr int most_slow_in_a_row = 8;

bool can_run_twice(const Station& station) {
    const Job& job = station.job();
    const auto is_plain_output = [](const Flow& flow) {
        return !flow.is_read && flow.is_simple && flow.uses.size() == 1 && !flow.storage->is_blank();
    };
    return !station.device().works_in_host_memory() && !job.launch.traits.prints &&
           std::ranges::any_of(job.flows, &Flow::is_written) &&
           std::ranges::all_of(job.flows, [&](const Flow& flow) { return !flow.is_written || is_plain_output(flow); });
}

} // namespace

Coverage::Coverage(const Station& station)
    : station_(station), is_possible_(can_run_twice(station)), is_quick_(station.job().launch.outruns_link) {}

bool Coverage::is_promising() const {
    // A kernel that skips the first and last rows fails twice; one that skips columns, always.
    return is_possible_ && is_quick_ && failures_ <= 1 + successes_ / 4;
}

void Coverage::note_time(double seconds, int runs, std::uint64_t bytes) {
    if (!is_possible_)
        return;
    const double twice = 2 * (seconds - overhead_seconds) / runs;
    const bool quick = twice < static_cast<double>(bytes) / link_bytes_per_second;
    slow_in_a_row_ = quick ? 0 : slow_in_a_row_ + 1;
    const Index patience = std::min<Index>(most_slow_in_a_row, station_.job().chunks.count());
    station_.job().launch.outruns_link = is_quick_ = quick || (is_quick_ && slow_in_a_row_ < patience);
}

void Coverage::note_verdict(bool covered) {
    ++(covered ? successes_ : failures_);
}

void Coverage::enqueue(const std::string& name, const Pair& pair) const {
    const device::Device& device = station_.device();
    const device::KernelHandle& kernel = station_.job().fleet.own_kernel(station_.device_number(), source, name, "");
    device::set_arguments(kernel, pair.buffer, pair.twin, pair.bytes.first, pair.bytes.last, pair.verdict);
    constexpr std::size_t round = 256;
    const std::size_t items = (pair.bytes.size() / 16 + 2 + round - 1) / round * round;
    device.check(clEnqueueNDRangeKernel(device.queue(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
                 "launching a stream's own kernel");
}

} // namespace clfleet::stream
