// Passes this process's open files, over a socket, to processes that will not inherit them.
// A launcher's own forwarding of standard input and output is slow, and hides both terminals and write errors.
#pragma once

#include <string>

namespace clfleet::cli {

/// Starts a process that gives the files to `takers` callers of `take_open_files`, and returns its address.
/// It ends after the last of them, or with this process and whatever replaces it by `exec`.
[[nodiscard]] std::string offer_open_files(unsigned takers);

/// Puts the offered files at their old numbers: always the three standard ones, and others where the number is free.
void take_open_files(const std::string& address);

} // namespace clfleet::cli
