#pragma once

#include "transport/mpi_session.hpp"
#include "transport/watch.hpp"

#include <condition_variable>
#include <thread>

namespace clfleet::transport {

/// What lies behind a Channel: drives the exchange, from callers' waits or from a thread, and ends it in good or bad
/// order. Construct and destroy it without the session's lock; call the rest with it.
class Engine {
public:
    using Lock = session::Lock;

    Engine(std::optional<int> communicator, std::chrono::seconds patience);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    [[nodiscard]] Rank rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] CallLog& calls() { return calls_; }
    [[nodiscard]] Stager& stager() { return stager_; }
    [[nodiscard]] Exchange& exchange() { return exchange_; }
    [[nodiscard]] Watch& watch() { return watch_; }

    [[nodiscard]] Request post(Role role, Rank peer, Tag tag, Endpoint endpoint, const Terms& terms, Action action);
    void wait(Lock& lock, std::span<const Request> requests);
    void wait_until(Lock& lock, const std::function<bool()>& finished);
    void continue_in_background();
    void flush(Lock& lock, std::uint64_t epoch);
    [[nodiscard]] bool abandon(Lock& lock, const Diagnosis& cause);

private:
    /// Who reports a failure: the first of these that any rank has, on the lowest such rank.
    enum class Blame { own_error, unnoticed_error, peer_error, none };

    static std::vector<Engine*>& open_engines();
    /// What a rank has failed with on an open channel of so many ranks, if any has: it will not come to open another.
    [[nodiscard]] static std::exception_ptr failure_among(Lock& lock, int ranks);
    /// Throws Error if a rank cannot come to open a channel of all ranks, because it waits for this one on another.
    static void require_none_held_up(Lock& lock);
    [[nodiscard]] static std::unique_ptr<Wire> open_wire(std::optional<int> communicator);

    bool poll(Lock& lock);
    bool receive_messages();
    bool run_actions(Lock& lock);
    void serve();
    [[nodiscard]] bool has_work() const { return !closed_ && (exchange_.pending() > 0 || wire_->is_sending()); }
    [[nodiscard]] bool is_unattended() const { return waiters_ == 0 && !thread_.joinable() && has_work(); }
    /// Fails every transfer with another rank, now and later.
    void break_down(const std::exception_ptr& error);

    // In engine_end.cpp.
    static void close_all();
    /// Installs a terminate handler that ends the whole job with one message.
    static void catch_uncaught_errors();
    static void report_uncaught(const Diagnosis& cause);
    /// Keeps a wire for good, since MPI still holds the addresses of its buffers.
    static void strand(std::unique_ptr<Wire> wire);
    void close(Lock& lock);
    void hear_abandon(const Message& message);
    [[nodiscard]] bool has_heard(Blame blame) const;
    bool give_up(Lock& lock, Blame blame, const Diagnosis& cause);
    std::optional<Wire::Ballot> leave(Lock& lock, std::int64_t claim);
    [[nodiscard]] std::int64_t claim_of(Blame blame) const { return static_cast<std::int64_t>(blame) * size_ + rank_; }

    std::unique_ptr<Wire> wire_;
    Rank rank_;
    int size_;
    CallLog calls_;
    Stager stager_;
    Exchange exchange_;
    Watch watch_;

    std::exception_ptr breakdown_;
    /// The last error that a caller has seen.
    std::exception_ptr thrown_;
    /// The best claim to report a failure that another rank has made.
    std::optional<std::int64_t> heard_claim_;
    int exceptions_at_start_ = std::uncaught_exceptions();
    bool closed_ = false;
    bool reports_ = false;

    std::thread thread_;
    std::condition_variable wake_;
    int waiters_ = 0;
    bool has_new_work_ = false;
    bool stopping_ = false;
};

} // namespace clfleet::transport
