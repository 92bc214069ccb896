#pragma once

#include <clfleet/shape.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace clfleet::transport {

/// How many collective calls a rank has entered, and a hash of them all.
struct CallStamp {
    std::uint64_t count = 0;
    std::uint64_t hash = 0;
    bool operator==(const CallStamp&) const = default;
};

struct Call {
    CallStamp stamp;
    /// Ends in a zero; a longer name is cut.
    std::array<char, 80> name{};
};

/// A rank's latest collective calls.
class CallLog {
public:
    /// What goes to a peer: oldest first, with a count of 0 where there was no call yet.
    using Excerpt = std::array<Call, 32>;

    void note(std::string_view name, std::uint64_t details);
    [[nodiscard]] const Call& latest() const { return at(count_); }
    [[nodiscard]] Excerpt excerpt() const;

    /// The error message, if the peer's calls contradict these.
    [[nodiscard]] std::optional<std::string> contradiction(Rank me, Rank peer, const Excerpt& theirs) const;

private:
    [[nodiscard]] const Call& at(std::uint64_t count) const { return ring_[count % ring_.size()]; }

    std::array<Call, 256> ring_{};
    std::uint64_t count_ = 0;
};

/// " in 'save'", or nothing before the first call.
std::string in_call(const Call& call);

} // namespace clfleet::transport
