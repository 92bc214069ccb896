#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace clfleet::test {

/// A number from /proc/self/status, such as "VmRSS:".
inline long process_status(std::string_view field) {
    std::ifstream status("/proc/self/status");
    long value = 0;
    for (std::string word; status >> word;)
        if (word == field)
            status >> value;
    return value;
}

} // namespace clfleet::test
