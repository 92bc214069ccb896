#pragma once

#include "support/fleet.hpp"

#include <clfleet/error.hpp>

#include <gmock/gmock.h>

#include <numeric>

namespace clfleet::test {

/// Matches a function that throws an Error whose message holds all of `parts`.
template <class... Parts>
auto fails_with(const Parts&... parts) {
    return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

/// `first`, `first + 1`, ...
template <class T>
std::vector<T> counting(Index count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

inline Fleet fleet_with(const std::string& devices, Check check) {
    Settings settings = Settings::from_environment();
    settings.devices = devices;
    settings.check = check;
    return Fleet(settings);
}

} // namespace clfleet::test
