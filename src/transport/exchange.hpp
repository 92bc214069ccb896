#pragma once

#include "transport/transfer.hpp"
#include "transport/wire.hpp"

namespace clfleet::transport {

/// That of a rank that will post nothing more.
inline constexpr std::uint64_t last_epoch = UINT64_MAX;

/// Matches sends with receives and moves them along. A transfer waits only for its own terms and its partner, so none
/// holds up another. Nothing here blocks. Call with the session's lock held.
class Exchange {
public:
    Exchange(Wire& wire, Stager& stager, const CallLog& calls) : wire_(wire), stager_(stager), calls_(calls) {}

    /// The transfer starts at the next `advance`.
    [[nodiscard]] Request post(Role role, Rank peer, Tag tag, Endpoint endpoint, const Terms& terms);
    void retire(Tag tag) { sequences_.erase(tag); }
    [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
    void enter_epoch(std::uint64_t epoch) { epoch_ = epoch; }

    /// Takes an `offer`, `accept`, `chunk`, `withdraw` or `refuse`.
    void deliver(Message message);
    /// Memory for the payload of a message that is about to be delivered.
    [[nodiscard]] Stage provide(const Message& message);
    void advance(const Request& request);
    /// Advances all that can move without a message. Returns whether any did.
    bool advance_all();

    /// An action that is ready. The caller runs it, and passes its outcome to `resume`.
    [[nodiscard]] Request take_due();
    void resume(const Request& request, device::Event event);

    /// Only the first error counts. The request is done once its terms are met and its copies have ended.
    void fail(const Request& request, const std::exception_ptr& error, std::optional<cl_int> status = {});
    /// Fails the request and drops its terms.
    void cancel(const Request& request, const std::exception_ptr& error);

    [[nodiscard]] const std::map<Key, Request>& live() const { return live_; }
    [[nodiscard]] std::size_t pending() const { return pending_; }
    [[nodiscard]] std::size_t active() const { return active_.size(); }
    [[nodiscard]] std::uint64_t failures() const { return failures_; }
    /// A receive whose sender had made different calls. It stays pending.
    [[nodiscard]] const Request& disputed() const { return disputed_; }

private:
    [[nodiscard]] const Request& entry(const Key& key);
    [[nodiscard]] Stage stage_for_receive(const Key& key, std::size_t size);
    /// Fixes the size, which for most transfers is known from the start.
    void open(Transfer& transfer);
    void activate(const Request& request);
    void depend(const Request& request, std::span<const Request> earlier, bool shares_failure);
    [[nodiscard]] bool terms_met(const Request& request);
    [[nodiscard]] bool has_ended(const Request& request, const device::Event& event, std::string_view what);
    void finish(const Request& request);

    // The protocol, in exchange_flow.cpp. Each `advance_` returns whether the transfer is over.
    void open_send(Transfer& send);
    [[nodiscard]] bool advance_send(const Request& request, bool ready);
    [[nodiscard]] std::optional<Stage> next_stage(Transfer& send);
    void publish(Transfer& send, Stage stage);
    [[nodiscard]] bool advance_receive(const Request& request, bool ready);
    [[nodiscard]] bool agrees_with_sender(const Request& request);
    void tell(Transfer& transfer, Kind kind);

    Wire& wire_;
    Stager& stager_;
    const CallLog& calls_;
    std::uint64_t epoch_ = 0;

    std::map<Tag, std::map<std::pair<Rank, Role>, std::uint64_t>> sequences_;
    /// Until a transfer is done and its last message has passed.
    std::map<Key, Request> live_;
    /// Those that must be polled. The others wait for a message or for another request.
    std::vector<Request> active_;
    /// How many there were at the last poll.
    std::size_t polled_ = 0;
    std::deque<Request> due_;
    /// Eager bytes sent to each rank since it last had to confirm any.
    std::map<Rank, std::size_t> unconfirmed_;
    Request disputed_;
    std::size_t pending_ = 0;
    std::uint64_t failures_ = 0;
    bool moved_ = false;
};

} // namespace clfleet::transport
