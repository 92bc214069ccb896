#pragma once

#include "transport/stager.hpp"

namespace clfleet::transport {

enum class Role : std::int32_t { send, receive, action };

struct Key {
    Rank peer = 0;
    Role role = Role::send;
    Tag tag = 0;
    /// Counts the transfers with this peer, role and tag.
    std::uint64_t sequence = 0;
    auto operator<=>(const Key&) const = default;
};

/// One end of a transfer, or an action. A receive exists from its call or its first message, whichever comes first.
struct Transfer {
    Key key;
    bool posted = false;
    Place place;
    std::size_t size = 0;
    decltype(Terms::late_strips) late_strips;
    /// Its size is known.
    bool opened = false;
    bool confirmed = false;
    CallStamp stamp;
    /// How many flushes this rank had entered when it was posted.
    std::uint64_t epoch = 0;
    /// When it was posted, if tracing is on.
    std::int64_t traced_since = 0;

    struct Dependent {
        Request request;
        bool shares_failure;
    };
    /// Requests that must be done before this one starts, and those that wait for it.
    int blockers = 0;
    std::vector<Dependent> dependents;
    Action action;
    bool acting = false;

    /// Bytes whose copies have started, and bytes sent or heard of in chunks.
    std::size_t started = 0;
    std::size_t announced = 0;
    std::vector<Copy> copies;
    /// Of a send: chunks that are still on the wire.
    std::vector<std::weak_ptr<void>> in_flight;
    /// Of a receive: the sender's first message, and chunks that wait to be unpacked.
    std::optional<Header> heard;
    std::vector<Stage> arrived;

    bool eager = false;
    /// The sender waits for `accept` or `refuse`.
    bool answer_due = false;
    bool refused = false;
    /// The sender's last message has been sent or heard.
    bool ended = false;

    bool active = false;
    /// The watch's scans since it last moved.
    int idle_scans = 0;
    std::exception_ptr error;
    cl_int status = CL_SUCCESS;
    std::atomic<bool> done = false;
};

/// The status of a transfer that failed for a reason that is not OpenCL's.
inline constexpr cl_int broken_status = CL_INVALID_OPERATION;

struct Diagnosis {
    std::string text;
    cl_int status = broken_status;
    bool is_peer_error = false;
    /// It is a clfleet::Error.
    bool is_ours = false;
};
[[nodiscard]] Diagnosis diagnose(const std::exception_ptr& error);

} // namespace clfleet::transport
