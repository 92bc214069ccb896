#include "handover.hpp"
#include "launcher.hpp"
#include "parser.hpp"

#include <clfleet/fleet.hpp>

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

namespace clfleet::cli {
namespace {

bool is_first_process() {
    return launcher_rank().value_or(0) == 0;
}

/// Returns the exit status. Of the ranks that fail, one `reports`.
int fail(const std::exception& error, bool reports) {
    if (reports) {
        const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        std::fprintf(stderr, "clfleet: %s\n", out_of_memory ? "out of host memory" : error.what());
    } else {
        // The launcher kills the job when any rank fails, perhaps before the message is out.
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
    sign_off();
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
}

int run_on_fleet(FleetCommand& command) {
    Fleet fleet;
    try {
        command.run(fleet);
        fleet.finish();
        sign_off();
        return 0;
    } catch (const std::exception& error) {
        return fail(error, fleet.abandon(error));
    }
}

int run(std::vector<std::string> arguments) {
    const bool relaunched = resume_after_relaunch(arguments);
    const Request request = parse(arguments);
    if (request.ranks && launcher_rank() && !relaunched)
        throw UsageError("--ranks starts ranks itself, so leave it out under mpirun or srun");

    auto* local = dynamic_cast<LocalCommand*>(request.command);
    if (local || !request.command) {
        if (is_first_process())
            local ? local->run() : print(request.reply);
        return 0;
    }
    if (request.ranks.value_or(1) > 1 && !relaunched)
        relaunch(*request.ranks, arguments);
    // Through the environment, so that a bad setting is found inside the fleet, where ranks agree on errors.
    if (request.devices)
        ::setenv("CLFLEET_DEVICES", request.devices->c_str(), 1);
    if (request.trace)
        ::setenv("CLFLEET_TRACE", request.trace->c_str(), 1);
    if (auto* command = dynamic_cast<FleetCommand*>(request.command))
        return run_on_fleet(*command);
    dynamic_cast<JobCommand&>(*request.command).run();
    return 0;
}

} // namespace
} // namespace clfleet::cli

int main(int argc, char** argv) {
    using namespace clfleet::cli;
    // A closed pipe or a limit on file size becomes an error with a message, instead of a silent death.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        return run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        return fail(error, is_first_process());
    }
}
