#pragma once

#include <clfleet/fleet.hpp>

namespace clfleet::test {

/// The fleet that a test program shares: every rank, with the devices of CLFLEET_DEVICES.
inline Fleet& fleet() {
    static Fleet shared;
    return shared;
}

} // namespace clfleet::test
