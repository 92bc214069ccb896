#include "plan/replay.hpp"

#include <xxhash.h>

namespace clfleet::plan {
namespace {

/// A program that never repeats a launch must not fill the memory with plans.
constexpr std::size_t most_bytes_kept = 32 << 20;

void add(std::vector<Index>& key, const Region& region) {
    key.push_back(static_cast<Index>(region.runs().size()));
    for (const Run& run : region.runs())
        key.insert(key.end(), {run.first, run.length, run.stride, run.count});
}

/// A key is hashed twice at every launch, and a short one several times as fast, so small numbers share a word.
Index packed(Index high, auto byte, Index low_byte) {
    return (high * 256 + static_cast<Index>(byte)) * 256 + low_byte;
}

std::array<Index, 4> key_of(const Window& window) {
    return {packed(window.axis, window.kind, window.wraps), window.rows, window.radius, window.offset};
}

} // namespace

std::size_t Replayer::KeyHash::operator()(const Key& key) const {
    return XXH3_64bits(key.data(), key.size() * sizeof(Index));
}

const SharedHoldings& Replayer::nothing_held() {
    // Never destroyed: static arrays may outlive any static of ours.
    static const auto* const nothing = new SharedHoldings(std::make_shared<const Holdings>());
    return *nothing;
}

void Replayer::set_shares(Shares shares) {
    shares_ = std::move(shares);
    forget();
}

void Replayer::forget() {
    replays_.clear();
    known_holdings_.clear();
    bytes_kept_ = 0;
}

void Replayer::describe(const Launch& launch) {
    const Indices& indices = launch.indices;
    key_.assign({indices.range.first, indices.range.last, indices.group, indices.granule, launch.rehearsal});
    for (const ArrayUse& use : launch.uses) {
        const bool same_windows = use.reads.function == use.writes.function && key_of(use.reads) == key_of(use.writes);
        key_.push_back(packed(static_cast<Index>(use.array) * 2 + same_windows, use.access, use.shape.axes()));
        key_.push_back(static_cast<Index>(use.element_size));
        key_.insert(key_.end(), use.shape.extents().begin(), use.shape.extents().end());
        for (const Window* window : {&use.reads, &use.writes}) {
            const std::array<Index, 4> words = key_of(*window);
            key_.insert(key_.end(), words.begin(), words.end());
            // A user's function may answer differently each time.
            if (window->function && (window == &use.reads || window->function != use.reads.function))
                for (const Piece& piece : cut(launch, shares_))
                    add(key_, rows_touched(*window, use.shape, indices, piece.indices));
            if (same_windows)
                break;
        }
    }
    fingerprint_ = KeyHash()(key_);
}

SharedHoldings Replayer::share(Holdings holdings) {
    if (holdings.empty())
        return nothing_held();
    std::size_t hash = 0;
    std::size_t runs = 0;
    for (const Holding& holding : holdings) {
        for (const Region* region : {&holding.owned, &holding.valid}) {
            hash = (hash * 1'000'003 + region->bounds().first) * 1'000'003 + region->bounds().last;
            runs += region->runs().size();
        }
    }
    for (auto [known, end] = known_holdings_.equal_range(hash); known != end; ++known)
        if (*known->second == holdings)
            return known->second;
    bytes_kept_ += holdings.size() * sizeof(Holding) + runs * sizeof(Run);
    return known_holdings_.emplace(hash, std::make_shared<const Holdings>(std::move(holdings)))->second;
}

std::shared_ptr<const Replay> Replayer::plan(const Launch& launch, std::span<const SharedHoldings> before) {
    describe(launch);
    for (const SharedHoldings& holdings : before)
        key_.push_back(reinterpret_cast<std::intptr_t>(holdings.get()));
    if (const auto known = replays_.find(key_); known != replays_.end())
        return known->second;

    if (bytes_kept_ > most_bytes_kept)
        forget();
    std::vector<const Holdings*> holdings;
    for (const SharedHoldings& each : before)
        holdings.push_back(each.get());
    const std::vector<Piece> pieces = cut(launch, shares_);
    Plan fresh = plan_launch(launch, pieces, holdings, local_devices_);
    auto replay = std::make_shared<Replay>(
        Replay{pieces.size(), std::move(fresh.pieces), std::move(fresh.transfers), {}, {before.begin(), before.end()}});
    for (Holdings& after : fresh.after)
        replay->after.push_back(share(std::move(after)));
    bytes_kept_ += sizeof(Replay) + key_.size() * sizeof(Index) + replay->pieces.size() * sizeof(LocalPiece) +
                   replay->transfers.size() * sizeof(Transfer);
    return replays_.emplace(key_, std::move(replay)).first->second;
}

} // namespace clfleet::plan
