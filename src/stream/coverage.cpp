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

/// Eight bytes of numbers that have this most significant byte, and `rest` in the others.
cl_ulong lanes_of(ElementType type, cl_ulong top, cl_ulong rest) {
    cl_ulong pattern = 0;
    for (std::size_t byte = 0; byte < sizeof pattern; ++byte)
        pattern |= ((byte + 1) % type.lane_size() == 0 ? top : rest) << (8 * byte);
    return pattern;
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

template <class... More>
void Coverage::enqueue(const std::string& name, const Pair& pair, const More&... more) const {
    const device::Device& device = station_.device();
    const device::KernelHandle& kernel = station_.job().fleet.own_kernel(station_.device_number(), source, name, "");
    device::set_arguments(kernel, pair.buffer, pair.twin, pair.bytes.first, pair.bytes.last, pair.verdict, more...);
    device.commands().launch(kernel.get(), round_up(pair.bytes.size() / 16 + 2, 256), 0,
                             "launching a stream's own kernel");
}

// The twins start at the two ends of the type's range, so that a kernel that keeps a running minimum or maximum in its
// output, and so needs the old values, cannot leave them equal.
void Coverage::contrast(const Pair& pair) const {
    if (pair.type.is_floating())
        enqueue("contrast", pair, lanes_of(pair.type, 0x7E, 0x5A), lanes_of(pair.type, 0xFE, 0xA5));
    else if (pair.type.kind == NumberKind::signed_integer)
        enqueue("contrast", pair, lanes_of(pair.type, 0x7F, 0xFF), lanes_of(pair.type, 0x80, 0));
    else
        enqueue("contrast", pair, ~cl_ulong{0}, cl_ulong{0});
}

void Coverage::compare(const Pair& pair) const {
    enqueue("compare", pair);
}

} // namespace clfleet::stream
