#include "stream/checks.hpp"

#include <algorithm>

namespace clfleet::stream {
namespace {

using Piece = kernel::Evidence::Piece;

bool is_small(const Storage& storage) {
    return storage.bytes(storage.shape.size()) <= kernel::small_array_bytes;
}

/// Whether any window could be wrong without the kernel finding its elements all the same.
bool windows_matter(const Job& job, const std::deque<Station>& stations) {
    if (job.chunks.count() > 1 || job.fleet.members().size() > 1)
        return true;
    for (std::size_t number = 0; number < job.flows.size(); ++number) {
        const Flow& flow = job.flows[number];
        const Chunks::Demand& demand = job.chunks.demand(number);
        if (stations.front().is_chunked(number) &&
            (flow.is_written ? demand.written.size() : demand.touched) != flow.storage->shape.size())
            return true;
    }
    return false;
}

/// Chunks differ only in their place, so a few stand for all: both ends of the range, where halos are clipped or wrap,
/// and the groups beside a cut and at the point where the checker looks for far accesses.
std::vector<Interval> choose_samples(const Job& job) {
    const Chunks& chunks = job.chunks;
    const plan::Indices& indices = job.task().indices;
    std::vector<Interval> samples;
    if (job.fleet.settings().check == Check::all) {
        for (Index number = 0; number < chunks.count(); ++number)
            samples.push_back(chunks[number]);
        return samples;
    }
    const bool all_small = std::ranges::all_of(job.flows, [](const Flow& flow) { return is_small(*flow.storage); });
    const Index far = kernel::far_index(indices);
    const Index cut = chunks[chunks.count() / 3].first;
    // Several rows, since in red-black kernels only every few reach far; but no more than a chunk, which is known to
    // fit.
    const Index wanted = std::max<Index>(1024 / job.task().items_per_index, 16);
    const Index reach = std::min(round_up(wanted, indices.granule), chunks.length());
    for (const Index index : {far, cut, indices.range.first, indices.range.last - 1}) {
        const Index first = std::max(std::min(index, indices.range.last - reach), indices.range.first);
        const Interval sample =
            all_small ? chunks[chunks.holding(index)] : intersect({first, first + reach}, indices.range);
        if (std::ranges::count(samples, sample) == 0)
            samples.push_back(sample);
    }
    return samples;
}

void show(const Station& station, Interval part, const std::function<void(const Piece&)>& inspect) {
    const Job& job = station.job();
    Piece piece{station.device_number(), part, std::vector<kernel::Truth>(job.task().uses.size())};
    std::vector<device::Buffer> buffers;
    for (std::size_t number = 0; number < job.flows.size(); ++number) {
        const Flow& flow = job.flows[number];
        if (flow.role == Flow::Role::reduced)
            continue;
        kernel::Truth truth{station.view(number), Interval{0, flow.storage->shape.size()}};
        if (station.is_chunked(number)) {
            if (!is_small(*flow.storage))
                truth.known = flow.footprint(job.task(), part).touched;
            buffers.push_back(station.load(number, truth.known, truth.view));
        }
        for (const std::size_t use : flow.uses)
            piece.truths[use] = truth;
    }
    station.device().finish();
    inspect(piece);
}

} // namespace

void check_windows(const Job& job, const std::deque<Station>& stations) {
    if (job.chunks.count() == 0 || (job.fleet.settings().check != Check::all && !windows_matter(job, stations)))
        return;
    job.launch.checker.consider(job.launch, [&](const std::function<void(const Piece&)>& inspect) {
        const std::vector<Interval> samples = choose_samples(job);
        const std::size_t members = job.fleet.members().size();
        for (const Station& station : stations)
            for (std::size_t i = job.fleet.first_member() + station.device_number(); i < samples.size(); i += members)
                show(station, samples[i], inspect);
    });
}

} // namespace clfleet::stream
