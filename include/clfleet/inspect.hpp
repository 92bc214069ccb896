// What `clfleet doctor`, `clfleet disasm` and `clfleet config --cactus` are built on.
#pragma once

#include <clfleet/device_info.hpp>
#include <clfleet/kernel.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet {

class Fleet;

/// A failure is a wrong answer, or a driver that cannot be used; a warning costs speed or reproducibility.
enum class Severity : std::uint8_t { warning, failure };

struct Finding {
    Severity severity = Severity::warning;
    /// Such as "math" or "driver-entry".
    std::string check;
    std::string problem;
    std::string remedy;
    /// The ranks that it concerns, ascending.
    std::vector<Rank> ranks = {};
};

/// The largest error found in one math built-in.
struct MathError {
    std::string function;
    /// "float" or "double".
    std::string type;
    /// In units in the last place. Infinite where a NaN or an infinity is due and missing, or the reverse.
    double ulp = 0;
    /// OpenCL's; infinite where it sets none.
    double bound = 0;
    bool within_bound = true;
    /// The call with that error, its result and the true value, in words.
    std::string worst_case;
};

/// Bandwidths are in bytes a second, and 0 where nothing was measured.
struct DeviceReport {
    DeviceInfo device;
    bool runs_kernels = false;
    /// Whether the device can hold just its part of an array.
    bool shifts_pointers = false;
    /// Read plus written, by a kernel that copies.
    double memory_bandwidth = 0;
    double upload_bandwidth = 0;
    double download_bandwidth = 0;
    std::vector<MathError> math;
};

struct RankReport {
    std::string host;
    /// The cores that the rank is bound to, and those that it could be.
    unsigned cores = 0;
    unsigned host_cores = 0;
    /// Of host memory to the next rank, while all ranks send; 0 for a single rank.
    double link_bandwidth = 0;
    std::vector<DeviceReport> devices;
};

struct Diagnosis {
    /// The caller's.
    Rank rank = 0;
    std::vector<RankReport> ranks;
    /// Failures first.
    std::vector<Finding> findings;
};

/// Checks the drivers and devices of every rank: those of CLFLEET_DEVICES, or else all. It needs no Fleet, since one
/// may be impossible, and sees most if it comes before the process's first OpenCL call. Collective; starts MPI if
/// nobody has. What is wrong with OpenCL becomes a finding; bad settings and MPI's errors throw Error.
[[nodiscard]] Diagnosis diagnose();

/// The machine code of a program's kernels, or of the one named, on each kind of device that this rank uses, with what
/// they need of registers and memory. `options` are the compiler's. PoCL compiles for a work-group size, if `group`
/// gives one. Runs objdump, ptxas and the like. Local. Throws Error if the program does not build or lacks the kernel.
[[nodiscard]] std::string disassemble(const Fleet& fleet, const std::filesystem::path& file,
                                      std::string_view kernel = {}, std::string_view options = {},
                                      const Range& group = {});

/// What the configuration script of Cactus's OpenCL thorn prints, from the OPENCL_* variables or a search. Throws
/// Error if the search finds no library or one of Cactus's filters fails.
[[nodiscard]] std::string cactus_configuration();

} // namespace clfleet
