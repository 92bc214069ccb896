#pragma once

#include "plan/cut.hpp"
#include "plan/plan.hpp"

#include <memory>
#include <unordered_map>

namespace clfleet::plan {

using SharedHoldings = std::shared_ptr<const Holdings>;

/// A Plan whose holdings are shared, so that later launches recognise them by address.
struct Replay {
    /// Over the whole fleet.
    std::size_t piece_count = 0;
    std::vector<LocalPiece> pieces;
    std::vector<Transfer> transfers;
    std::vector<SharedHoldings> after;
    // Kept so that no other holdings can take the addresses in this replay's key.
    std::vector<SharedHoldings> before;
};

/// Remembers one rank's plans, so that a repeated launch costs the same however many ranks there are.
class Replayer {
public:
    Replayer(Shares shares, Interval local_devices) : shares_(std::move(shares)), local_devices_(local_devices) {}

    [[nodiscard]] const Shares& shares() const { return shares_; }
    void set_shares(Shares shares);

    /// Of an array that has never been written.
    [[nodiscard]] static const SharedHoldings& nothing_held();

    /// Throws Refusal.
    [[nodiscard]] std::shared_ptr<const Replay> plan(const Launch& launch, std::span<const SharedHoldings> before);
    /// Of the last launch given to `plan`: equal on ranks that made the same one.
    [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

private:
    using Key = std::vector<Index>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const;
    };

    void describe(const Launch& launch);
    SharedHoldings share(Holdings holdings);
    void forget();

    Shares shares_;
    Interval local_devices_;
    Key key_;
    std::uint64_t fingerprint_ = 0;
    std::unordered_map<Key, std::shared_ptr<const Replay>, KeyHash> replays_;
    std::unordered_multimap<std::size_t, SharedHoldings> known_holdings_;
    std::size_t bytes_kept_ = 0;
};

} // namespace clfleet::plan
