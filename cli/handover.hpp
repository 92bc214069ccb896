// A small process beside the MPI launcher. It passes this process's open files to the ranks over a socket, because a
// launcher's own forwarding is slow and hides both terminals and write errors. Then it reports a rank that is killed,
// which a quiet launcher does not.
#pragma once

#include <string>

namespace clfleet::cli {

/// Starts that process for `ranks` callers of `take_open_files`, and returns its address.
/// It ends with the first of the ranks, or with this process and whatever replaces it by `exec`.
[[nodiscard]] std::string offer_open_files(unsigned ranks);

/// Puts the offered files at their old numbers: always the three standard ones, and others where the number is free.
void take_open_files(const std::string& address, int rank);

/// Says that this rank is ending of its own accord. Does nothing without `take_open_files`.
void sign_off();

} // namespace clfleet::cli
