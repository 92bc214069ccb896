#pragma once

#include <stdexcept>

namespace clfleet {

/// What the library throws. The message says what failed, where, and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown on the other ranks when one has failed or left; it repeats that rank's reason.
class PeerError : public Error {
public:
    using Error::Error;
};

} // namespace clfleet
