#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <future>
#include <thread>

namespace clfleet::world {

/// Calls `take(make(i))` for each `i` below `count`. Several threads make at once, and the caller takes in order, so
/// the error that it throws is the one that a plain loop would.
template <class Make, class Take>
void make_in_order(std::uint64_t count, const Make& make, const Take& take) {
    static const std::uint64_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
    const auto policy =
        std::min(count, threads) > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    std::deque<std::future<decltype(make(count))>> pending;
    for (std::uint64_t next = 0; next < count || !pending.empty(); pending.pop_front()) {
        for (; next < count && pending.size() <= threads; ++next)
            pending.push_back(std::async(policy, std::cref(make), next));
        take(pending.front().get());
    }
}

} // namespace clfleet::world
