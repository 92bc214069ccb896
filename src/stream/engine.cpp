#include "stream/engine.hpp"

#include "runtime/file_copies.hpp"
#include "runtime/packet.hpp"
#include "runtime/scheduler.hpp"
#include "stream/checks.hpp"
#include "stream/pipeline.hpp"
#include "stream/replicas.hpp"
#include "stream/results.hpp"
#include "stream/rounds.hpp"

#include <xxhash.h>

#include <algorithm>
#include <limits>

namespace clfleet::stream {
namespace {

// Bytes of a chunk's largest array. Staging is pinned on first use and should stay in the caches, so it is smaller.
constexpr std::uint64_t smallest_chunk = 1 << 20;
constexpr std::uint64_t largest_staged_chunk = 4 << 20;
constexpr std::uint64_t largest_direct_chunk = 16 << 20;
/// The first chunk's upload and the last one's download overlap nothing.
constexpr std::uint64_t chunks_to_overlap = 16;
constexpr Index chunks_to_balance = 16;
constexpr std::uint64_t chunk_budget = 64 << 20;

/// What a rank tells the others before a stream.
struct Offer {
    ChunkWishes wishes;
    /// Its devices that may take chunks.
    double devices = 0;
};

bool takes_part(runtime::FleetState& fleet, std::size_t device_number) {
    const std::vector<double>& weights = fleet.settings().weights;
    return weights.empty() || weights[fleet.first_member() + device_number] > 0;
}

Offer make_offer(runtime::FleetState& fleet, const kernel::BoundLaunch& launch, std::span<const Flow> flows) {
    constexpr auto unlimited = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t largest = 0;
    for (const Flow& flow : flows)
        if (flow.role == Flow::Role::chunked)
            largest = std::max<std::uint64_t>(largest, flow.storage->bytes(flow.storage->shape.size()));
    const Index members = std::ssize(fleet.members());
    const Index worthwhile = std::max<Index>(largest / smallest_chunk, 4 * members);
    Offer offer{{unlimited, unlimited, members == 1 ? 1 : std::min(worthwhile, members * chunks_to_balance)}};
    for (std::size_t number = 0; number < fleet.devices().size(); ++number) {
        device::Device& device = *fleet.devices()[number];
        offer.devices += takes_part(fleet, number) ? 1 : 0;
        for (const Flow& flow : flows) {
            const Route route = choose_route(fleet, device, flow, launch.traits.alignment);
            if (route <= Route::held)
                continue;
            const std::uint64_t most = route == Route::direct ? largest_direct_chunk : largest_staged_chunk;
            offer.wishes.bytes =
                std::min(offer.wishes.bytes, std::clamp(largest / chunks_to_overlap, smallest_chunk, most));
            offer.wishes.budget = std::min({offer.wishes.budget, chunk_budget, device.info().memory / 16});
        }
    }
    return offer;
}

ChunkWishes strictest(std::span<const Offer> offers) {
    ChunkWishes wishes = offers.front().wishes;
    for (const Offer& offer : offers) {
        wishes.bytes = std::min(wishes.bytes, offer.wishes.bytes);
        wishes.budget = std::min(wishes.budget, offer.wishes.budget);
    }
    return wishes;
}

void note_call(runtime::FleetState& fleet, const runtime::Task& task, std::span<Storage* const> storages,
               const StreamOptions& options) {
    runtime::Packer details;
    details(task.identity, options.chunk.value_or(0), options.results_on);
    for (std::size_t i = 0; i < storages.size(); ++i) {
        const Use& use = task.uses[i];
        details(use.array.shape().extents(), use.array.type().size, use.access, use.reduction,
                storages[i]->path.has_value());
        for (const Window* window : {&use.reads, &use.writes})
            details(window->kind, window->rows, window->radius, window->wraps, window->offset, window->axis);
    }
    fleet.channel().note_call("a stream", XXH3_64bits(details.bytes.data(), details.bytes.size()));
}

/// Returns each round's shares.
std::vector<std::vector<Interval>> run_rounds(const Job& job, std::deque<Pipeline>& pipelines, Rounds rounds,
                                              const StreamOptions& options) {
    const std::vector<const Flow*> uneven = outputs_that_differ(job);
    std::vector<std::vector<Interval>> history;
    while (!rounds.is_over()) {
        const Interval mine = history.emplace_back(rounds.shares())[job.fleet.rank()];
        for (const Flow* flow : uneven)
            lend_old_values(job, *flow, history.back(), options.results_on == everyone ? 0 : options.results_on);
        const auto show = [&, round = rounds.round()](Index done) {
            const double part = static_cast<double>(done) / static_cast<double>(mine.size());
            if (options.progress)
                options.progress((round.first + part * round.size()) / job.chunks.count());
        };
        double seconds = 0;
        job.fleet.together([&] {
            const Clock::time_point start = Clock::now();
            run_chunks(pipelines, job.chunks, mine, show);
            seconds = device::seconds_since(start);
        });
        rounds.next(job.fleet.allgather(seconds));
    }
    return history;
}

StreamReport report(const Job& job, const std::deque<Pipeline>& pipelines) {
    runtime::Packer mine;
    auto pipeline = pipelines.begin();
    for (std::size_t number = 0; number < job.fleet.devices().size(); ++number) {
        const Tally tally = takes_part(job.fleet, number) ? (pipeline++)->tally() : Tally();
        mine(job.fleet.devices()[number]->info().index, tally.chunks, tally.bytes, tally.seconds);
    }
    StreamReport result{job.chunks.length()};
    for (const std::string& packet : job.fleet.channel().allgather(mine.bytes)) {
        for (runtime::Unpacker theirs{packet}; !theirs.bytes.empty();) {
            const runtime::Member& member = job.fleet.members()[result.devices.size()];
            auto& device = result.devices.emplace_back(StreamReport::Device{member.rank, 0, member.name});
            theirs(device.index, device.chunks, device.bytes, device.seconds);
        }
    }
    return result;
}

StreamReport carry_out(const Job& job, const Rounds& rounds, const StreamOptions& options) {
    std::deque<Station> stations;
    job.fleet.together([&] {
        for (std::size_t number = 0; number < job.fleet.devices().size(); ++number)
            stations.emplace_back(job, number);
    });
    check_windows(job, stations);
    StreamReport result;
    with_output_files(job, [&] {
        std::deque<Pipeline> pipelines; // in here, so that after a failure they stop before the files close
        for (Station& station : stations)
            if (takes_part(job.fleet, station.device_number()))
                pipelines.emplace_back(station);
        const auto history = run_rounds(job, pipelines, rounds, options);
        merge_reductions(job, stations);
        share_memory(job, history, options.results_on);
        result = report(job, pipelines);
    });
    return result;
}

} // namespace

StreamReport run(runtime::FleetState& fleet, const kernel::BoundLaunch& launch, std::span<Storage* const> storages,
                 const StreamOptions& options) {
    note_call(fleet, launch.task, storages, options);
    ++fleet.scheduler().statistics().launches;
    // Without a shared file system an earlier stream's result is on rank 0's host alone.
    for (const Storage* storage : storages)
        if (storage->written)
            runtime::require_equal_files(fleet, *storage->written);
    std::vector<Flow> flows;
    Offer offer;
    fleet.together([&] {
        flows = make_flows(launch.task, storages);
        for (Storage* storage : storages)
            storage->reopen();
        offer = make_offer(fleet, launch, flows);
    });
    require_equal_inputs(fleet, launch.task, flows);
    const std::vector<Offer> offers = fleet.allgather(offer);
    std::vector<double> devices(offers.size());
    std::ranges::transform(offers, devices.begin(), &Offer::devices);
    const Chunks chunks(launch.task, flows,
                        options.chunk ? *options.chunk : choose_chunk(launch.task, flows, strictest(offers)));
    return carry_out({fleet, launch, flows, chunks}, Rounds(chunks.count(), std::move(devices)), options);
}

} // namespace clfleet::stream
