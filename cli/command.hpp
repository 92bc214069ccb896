// A command is one file: a class that derives from one of the kinds below, and a Registration of it.
#pragma once

#include "options.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet {
class Fleet;
}

namespace clfleet::cli {

class Command {
public:
    virtual ~Command() = default;

    virtual void declare(Options& options) = 0;

    /// Throws UsageError for arguments that do not fit together. Runs before MPI or OpenCL starts.
    virtual void check() {}
};

/// Runs on every rank. Any rank may throw: one message is printed, and every rank ends.
class FleetCommand : public Command {
public:
    virtual void run(Fleet& fleet) = 0;
};

/// Runs on every rank without a fleet, so also where there is no device. Only rank 0's error is printed.
class JobCommand : public Command {
public:
    virtual void run() = 0;
};

/// Runs once however many ranks there are, and starts neither MPI nor OpenCL.
class LocalCommand : public Command {
public:
    virtual void run() = 0;
};

struct CommandEntry {
    std::string name; ///< "devices", or "heat step" within the group "heat".
    std::string summary;
    std::unique_ptr<Command> command; ///< Null for a group.
};

[[nodiscard]] std::vector<CommandEntry>& commands();

/// `const Registration<Devices> devices_command{"devices", "List the devices"};` at namespace scope adds a command.
/// `Registration<void>` describes a group.
template <class Type>
struct Registration {
    Registration(const char* name, const char* summary) noexcept {
        CommandEntry& entry = commands().emplace_back(CommandEntry{name, summary, nullptr});
        if constexpr (!std::is_void_v<Type>)
            entry.command = std::make_unique<Type>();
    }
};

/// Makes `file`, whole or not at all. Throws Error if it cannot.
void write_text(const std::string& file, std::string_view text);
/// The same on standard output.
void print(std::string_view text);

/// Whether this rank shows progress and notices: rank 0, unless CLFLEET_QUIET is set.
[[nodiscard]] bool speaks(const Fleet& fleet);
/// Prints `line` on standard error, if it does.
void tell(const Fleet& fleet, const std::string& line);

} // namespace clfleet::cli
