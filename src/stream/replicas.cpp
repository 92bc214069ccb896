#include "stream/replicas.hpp"

#include "device/crew.hpp"
#include "plan/arithmetic.hpp"
#include "runtime/exchange.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <optional>

namespace clfleet::stream {
namespace {

/// Of a whole array in memory: a sample would miss the few elements that a sparse kernel wrote on one rank.
std::uint64_t fingerprint(const Storage& storage, unsigned threads) {
    constexpr Index block_size = 1 << 18;
    const Index size = storage.shape.size();
    std::vector<std::uint64_t> hashes(divide_up(size, block_size));
    device::Errand(hashes.size(), hashes.size() > 1 ? threads - 1 : 0, [&](std::size_t block) {
        const Index first = static_cast<Index>(block) * block_size;
        const Index count = std::min(block_size, size - first);
        // A vector of three has a fourth lane of padding.
        const bool padded = storage.type.lanes == 3;
        const std::size_t run = padded ? 3 * storage.type.lane_size() : storage.bytes(count);
        for (Index i = first; i < first + (padded ? count : 1); ++i)
            hashes[block] = XXH3_64bits_withSeed(storage.memory + storage.bytes(i), run, hashes[block]);
    }).finish();
    return XXH3_64bits(hashes.data(), hashes.size() * sizeof(std::uint64_t));
}

/// The first rank whose array is not rank 0's.
std::optional<Rank> odd_rank(runtime::FleetState& fleet, const Flow& flow) {
    if (fleet.channel().size() == 1 || flow.role == Flow::Role::reduced || flow.storage->path)
        return {};
    const std::vector<std::uint64_t> prints = fleet.allgather(fingerprint(*flow.storage, fleet.host_threads()));
    const auto odd = std::ranges::find_if(prints, [&](std::uint64_t print) { return print != prints.front(); });
    return odd != prints.end() ? std::optional<Rank>(odd - prints.begin()) : std::nullopt;
}

transport::Endpoint written_by(const Job& job, const Flow& flow, Interval chunks) {
    plan::Region written;
    for (Index number = chunks.first; number < chunks.last; ++number)
        written = written | flow.footprint(job.task(), job.chunks[number]).written;
    return {.host = flow.storage->memory, .strips = runtime::strips_of(written, 0, flow.storage->type)};
}

void share_round(const Job& job, const Flow& flow, std::span<const Interval> shares, Rank to) {
    transport::Channel& channel = job.fleet.channel();
    const auto wants = [&](Rank rank) { return to == everyone || to == rank; };
    const transport::Endpoint mine = written_by(job, flow, shares[channel.rank()]);
    std::vector<transport::Request> requests;
    for (Rank step = 1; step < channel.size(); ++step) {
        const Rank peer = (channel.rank() + step) % channel.size();
        if (wants(peer) && !mine.strips.empty())
            requests.push_back(channel.send(peer, runtime::stream_tag, mine));
        if (!wants(channel.rank()))
            continue;
        if (transport::Endpoint theirs = written_by(job, flow, shares[peer]); !theirs.strips.empty())
            requests.push_back(channel.receive(peer, runtime::stream_tag, std::move(theirs)));
    }
    channel.wait(requests);
}

} // namespace

void require_equal_inputs(runtime::FleetState& fleet, const runtime::Task& task, std::span<const Flow> flows) {
    for (const Flow& flow : flows) {
        // The padding of equal structs may differ.
        if (!flow.is_read || flow.storage->type.kind == NumberKind::opaque)
            continue;
        if (const std::optional<Rank> odd = odd_rank(fleet, flow))
            throw Error(fmt::format("{}: ranks 0 and {} hold different values. Pass the same ones on every rank, or a "
                                    "file, or give each rank a fleet of its own.",
                                    runtime::name_of_use(task, flow.uses.front()), *odd));
    }
}

std::vector<const Flow*> outputs_that_differ(const Job& job) {
    std::vector<const Flow*> found;
    for (const Flow& flow : job.flows)
        if (!flow.is_read && odd_rank(job.fleet, flow))
            found.push_back(&flow);
    return found;
}

void lend_old_values(const Job& job, const Flow& flow, std::span<const Interval> shares, Rank from) {
    transport::Channel& channel = job.fleet.channel();
    std::vector<transport::Request> requests;
    for (Rank peer = 0; peer < channel.size(); ++peer) {
        if (peer == from || (channel.rank() != from && channel.rank() != peer))
            continue;
        if (transport::Endpoint end = written_by(job, flow, shares[peer]); !end.strips.empty())
            requests.push_back(channel.rank() == from ? channel.send(peer, runtime::stream_tag, std::move(end))
                                                      : channel.receive(from, runtime::stream_tag, std::move(end)));
    }
    channel.wait(requests);
}

void share_memory(const Job& job, std::span<const std::vector<Interval>> rounds, Rank to) {
    if (job.fleet.channel().size() == 1)
        return;
    for (const Flow& flow : job.flows)
        if (flow.role == Flow::Role::chunked && flow.is_written && !flow.storage->path)
            for (const std::vector<Interval>& shares : rounds)
                share_round(job, flow, shares, to);
}

} // namespace clfleet::stream
