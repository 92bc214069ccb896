#pragma once

namespace clfleet::test {

/// A sanitizer holds freed memory back, and ends the process where `new` would throw. Checks of either are left out.
#ifdef CLFLEET_SANITIZED
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

} // namespace clfleet::test
