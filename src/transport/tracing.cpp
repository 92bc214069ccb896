#include "transport/tracing.hpp"

#include "trace/trace.hpp"
#include "transport/transfer.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>

namespace clfleet::transport {
namespace {

using trace::Time;

/// Smaller messages of collectives would bury the others.
constexpr std::size_t least_collective_bytes = 64 << 10;

/// A moment of rank 0's clock, now past, on this rank's.
Time common_origin(Channel& channel) {
    constexpr int rounds = 16;
    Time origin = 0;
    Time least = std::numeric_limits<Time>::min();
    Time most = std::numeric_limits<Time>::max();
    for (int round = 0; round < rounds; ++round) {
        // Rank 0 reads its clock after every rank's `before`, and before every rank's `after`.
        const Time before = trace::now();
        channel.barrier();
        Time theirs = trace::now();
        channel.broadcast(std::as_writable_bytes(std::span(&theirs, 1)), 0);
        least = std::max(least, before - theirs);
        most = std::min(most, trace::now() - theirs);
        origin = round == 0 ? theirs : origin;
    }
    const bool same_clock = channel.host_of(channel.rank()) == 0 && least <= 0 && most >= 0;
    return same_clock ? origin : origin + least + (most - least) / 2;
}

void on_all_ranks(Channel& channel, const std::function<void()>& work) {
    std::string reason;
    try {
        work();
    } catch (const Error& error) {
        reason = error.what();
    }
    for (const std::string& each : channel.allgather(reason))
        if (!each.empty())
            throw Error(each);
}

/// Call when only rank 0 has written to the trace.
int ranks_with_another_file(Channel& channel, const std::string& path) {
    // Opened, since a network file system may answer a mere look from its cache.
    const std::streamoff size = std::ifstream(path, std::ios::ate).tellg();
    const std::vector<std::string> sizes = channel.allgather(std::to_string(size));
    return channel.size() - static_cast<int>(std::ranges::count(sizes, sizes.front()));
}

} // namespace

void start_trace(Channel& channel, const Settings& settings) {
    const std::vector<std::string> paths = channel.allgather(channel.rank() == 0 ? settings.trace : "");
    if (paths.front().empty() || std::ranges::count(channel.allgather(trace::is_on() ? "on" : ""), "on") != 0)
        return;
    // Where hosts share the folder they all make the same file, and where they do not, each has its own.
    on_all_ranks(channel, [&] {
        if (channel.host_rank() == 0)
            trace::create(paths.front());
    });
    const Time origin = common_origin(channel);
    const auto start_if = [&](bool its_turn) {
        on_all_ranks(channel, [&] {
            if (its_turn)
                trace::start(paths.front(), channel.rank(), channel.host_name(), origin);
        });
    };
    start_if(channel.rank() == 0);
    const int apart = ranks_with_another_file(channel, paths.front());
    start_if(channel.rank() != 0);
    if (apart > 0 && channel.rank() == 0 && !settings.quiet)
        fmt::print(
            stderr,
            "clfleet: the trace '{}' on {} will lack {} of the {} ranks, which do not share its folder and write "
            "files of that name in their own.\n",
            paths.front(), channel.host_name(), apart, channel.size());
}

void trace_transfer(const Transfer& transfer, Rank rank) {
    const Key& key = transfer.key;
    if (key.role == Role::action || transfer.error || (key.tag < 0 && transfer.size < least_collective_bytes))
        return;
    const bool sends = key.role == Role::send;
    const std::array<std::uint64_t, 6> identity{static_cast<std::uint64_t>(sends ? rank : key.peer),
                                                static_cast<std::uint64_t>(sends ? key.peer : rank),
                                                static_cast<std::uint64_t>(key.tag),
                                                key.sequence,
                                                transfer.stamp.count,
                                                transfer.stamp.hash};
    trace::message(sends ? trace::Kind::send : trace::Kind::receive, key.peer,
                   XXH3_64bits(identity.data(), sizeof identity), transfer.size, transfer.traced_since);
}

} // namespace clfleet::transport
