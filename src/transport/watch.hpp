#pragma once

#include "transport/exchange.hpp"

namespace clfleet::transport {

/// Looks into long waits. It asks the peers what they are doing, and so finds different calls, transfers that will
/// never get a partner, and whom to name in a notice. Call with the session's lock held.
class Watch {
public:
    using Clock = std::chrono::steady_clock;

    Watch(Wire& wire, Exchange& exchange, const CallLog& calls, std::chrono::seconds patience)
        : wire_(wire), exchange_(exchange), calls_(calls), patience_(patience) {}

    void set_patience(std::chrono::seconds patience) { patience_ = patience; }
    /// This rank has finished, and waits for all others to finish.
    void await_the_others() {
        finished_at_ = Clock::now();
        notice_factor_ = 1;
    }
    /// Whether the process can do nothing else until a wait on this channel ends.
    void set_blocked(bool blocked) { blocked_ = blocked; }
    /// A rank that is blocked now, and stays so unless this one makes another call on this channel.
    [[nodiscard]] std::optional<Rank> rank_held_up() const;
    /// Call whenever nothing moves. Like `deliver`, throws Error if ranks have made different calls.
    void scan();
    /// Takes an `inquiry` or an `answer`.
    void deliver(const Message& message);
    /// A rank has given up, after all that it will send. Transfers that can still complete get a moment to do so, since
    /// ranks that fail alike just after a collective call should each see their own error. Then `scan` throws `cause`.
    void hear_failure(Rank peer, const std::exception_ptr& cause);
    /// Fails the transfer if its peer is known to have gone past it.
    void check_partner(const Request& request);

private:
    /// Followed in its message by the keys, as the receiver has them, of the sender's pending transfers with it.
    struct Report {
        std::uint64_t epoch = 0;
        std::int64_t waits_for = -1;
        std::int64_t is_blocked = 0;
        CallLog::Excerpt calls{};
    };
    struct Peer {
        /// Since when an inquiry has gone unanswered.
        std::optional<Clock::time_point> asked;
        std::uint64_t epoch = 0;
        Rank waits_for = -1;
        /// When it last said that it is blocked, and since when it has said so in this call.
        std::optional<Clock::time_point> blocked_at;
        Clock::time_point blocked_since;
        Call call;
        std::set<Key> pending;
    };

    void send_report(Rank peer, Kind kind);
    void check_partners(Rank peer);
    void inquire(Rank peer);
    void settle_dispute(Clock::time_point now);
    void watch_the_next_rank(Clock::time_point now);
    [[nodiscard]] bool is_silent(const Peer& peer) const;
    void notify(Rank awaited, Clock::duration waited, std::string_view when);

    Wire& wire_;
    Exchange& exchange_;
    const CallLog& calls_;
    std::chrono::seconds patience_;
    std::map<Rank, Peer> peers_;
    std::exception_ptr failure_;
    Clock::time_point failure_deadline_;
    Clock::time_point next_scan_;
    std::optional<Clock::time_point> dispute_deadline_;
    std::optional<Clock::time_point> finished_at_;
    /// The transfer that has waited longest for another rank, as of the last scan.
    std::weak_ptr<Transfer> longest_;
    /// How long a wait must be for the next notice, in multiples of the patience.
    int notice_factor_ = 1;
    bool blocked_ = false;
};

} // namespace clfleet::transport
