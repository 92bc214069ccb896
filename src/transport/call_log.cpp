#include "transport/call_log.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

namespace clfleet::transport {
namespace {

std::string describe(Rank first, const Call& one, Rank second, const Call& other) {
    const std::string_view name = one.name.data();
    if (name == other.name.data())
        return fmt::format("ranks {} and {} disagree in '{}' (collective call {}): their arguments, shapes or kernel "
                           "sources differ. Every rank must pass the same.",
                           first, second, name, one.stamp.count);
    return fmt::format("rank {} calls '{}' where rank {} calls '{}' (collective call {}). Every rank must make the "
                       "same calls in the same order.",
                       first, name, second, other.name.data(), one.stamp.count);
}

} // namespace

void CallLog::note(std::string_view name, std::uint64_t details) {
    const std::uint64_t seed = latest().stamp.hash * 0x9E3779B97F4A7C15 + details;
    Call& call = ring_[++count_ % ring_.size()];
    call.stamp = {count_, XXH3_64bits_withSeed(name.data(), name.size(), seed)};
    call.name[name.copy(call.name.data(), call.name.size() - 1)] = '\0';
}

CallLog::Excerpt CallLog::excerpt() const {
    Excerpt calls{};
    for (std::uint64_t age = 0; age < std::min<std::uint64_t>(calls.size(), count_); ++age)
        calls[calls.size() - 1 - age] = at(count_ - age);
    return calls;
}

std::optional<std::string> CallLog::contradiction(Rank me, Rank peer, const Excerpt& theirs) const {
    bool agreed_before = false;
    for (const Call& other : theirs) {
        const Call& own = at(other.stamp.count);
        if (other.stamp.count == 0 || own.stamp.count != other.stamp.count)
            continue;
        if (own.stamp == other.stamp)
            agreed_before = true;
        else if (agreed_before || own.stamp.count == 1)
            return me < peer ? describe(me, own, peer, other) : describe(peer, other, me, own);
        else
            return fmt::format("ranks {} and {} made different calls at or before collective call {}, which was '{}' "
                               "and '{}'. Every rank must make the same calls in the same order.",
                               me, peer, own.stamp.count, own.name.data(), other.name.data());
    }
    return {};
}

std::string in_call(const Call& call) {
    return call.stamp.count == 0 ? "" : fmt::format(" in '{}'", call.name.data());
}

} // namespace clfleet::transport
