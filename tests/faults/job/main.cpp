// faulty-job SCENARIO [PART] [NUMBER [FIRST]]: a job in which something goes wrong, usually on rank 1. PART is one of
// the workload's, by default `kernels`, or `everything`. A sweep fails every NUMBERth call from the FIRST.
#include "measures.hpp"
#include "shim.hpp"
#include "support/process.hpp"
#include "workload.hpp"

#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <map>

using namespace clfleet;

namespace {

std::string_view part_name = "kernels";
long number = 0;
long first_call = 1;

void run_workload(
    const Fleet& fleet, const Midway& midway = [] {}) {
    for (const Part& part : all_parts())
        if (part_name == part.name || part_name == "everything")
            part.run(fleet, midway);
}

/// Like most programs, it catches nothing.
int on_fleet(const std::function<void(const Fleet&)>& body) {
    body(Fleet());
    return 0;
}

int on_rank_one_midway(const std::function<void(const Fleet&)>& mishap) {
    return on_fleet(
        [&](const Fleet& fleet) { run_workload(fleet, [&] { fleet.rank() == 1 ? mishap(fleet) : void(); }); });
}

int workload() {
    return on_fleet([](const Fleet& fleet) { run_workload(fleet); });
}

int start_mpi(int level) {
    int rank = 0;
    MPI_Init_thread(nullptr, nullptr, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/// A fleet on which the fuse burns from now on. With the part `start`, it burns while the fleet starts.
Fleet fleet_with_fuse(shim::Fuse& fuse, long call) {
    fuse.set(part_name == "start" ? call : 0);
    Fleet fleet;
    if (part_name != "start") {
        check_leftovers(fleet);
        fuse.set(call);
    }
    return fleet;
}

struct Ending {
    bool failed = false;
    bool reports = false;
};

/// Runs the workload as a program does that means to carry on.
Ending try_workload(shim::Fuse& fuse, long failing_call) try {
    const Fleet fleet = fleet_with_fuse(fuse, failing_call);
    try {
        run_workload(fleet);
        fuse.remaining = 0;
        return {};
    } catch (const std::runtime_error& error) {
        return {true, fleet.abandon(error)};
    }
} catch (const Error& error) {
    return {true, dynamic_cast<const PeerError*>(&error) == nullptr};
}

/// Fails rank 1's first call on one fleet, a later one on the next, and so on until a fleet outlasts the fuse.
int sweep(shim::Fuse& fuse) {
    const int rank = start_mpi(MPI_THREAD_MULTIPLE);
    shim::wrap_opencl();
    for (long call = first_call;; call += number) {
        alarm(120);
        const Ending ending = try_workload(fuse, rank == 1 ? call : 0);
        const char* failed_call = fuse.failed_call;
        std::array<int, 3> counts{failed_call != nullptr, ending.failed, ending.reports};
        MPI_Allreduce(MPI_IN_PLACE, counts.data(), counts.size(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        const auto [faults, failures, reports] = counts;
        const long leaks = shim::references.exchange(0);
        // distributedCL gives every rank of a failed transfer a code, so any of them may be first to report.
        const bool rightly_reported = reports == 1 && (ending.reports || part_name == "distributedcl");
        if (failed_call && ((failures != 0 && !rightly_reported) || leaks != 0))
            std::cout << "call " << call << " (" << failed_call << "): " << reports << " reports, " << leaks << " leaks"
                      << std::endl;
        if (faults == 0) {
            std::cout << (rank == 1 ? "swept " + std::to_string(call) + "\n" : "");
            return MPI_Finalize() + failures;
        }
    }
}

/// The fuse burns on while the fleet ends.
int fail_an_mpi_call() {
    run_workload(fleet_with_fuse(shim::mpi_fuse, number));
    std::cout << (number != 0 && !shim::mpi_fuse.failed_call ? "outlasted\n" : "");
    return 0;
}

void run_out_of_host_memory(const Fleet& fleet) {
    const rlimit limit{static_cast<rlim_t>((test::process_status("VmSize:") << 10) + (100 << 20)), RLIM_INFINITY};
    const auto large = fleet.array<char>(1 << 30);
    if (fleet.rank() == 1)
        setrlimit(RLIMIT_AS, &limit);
    (void)large.gather(1);
    fleet.finish();
}

void fill_the_disk(const Fleet&) {
    for (std::ofstream filler("filler"); filler << std::string(4096, 'x') << std::flush;) {
    }
}

/// As on a network file system, where a full disk shows only when a rank writes its part.
void limit_file_size(const Fleet&) {
    const rlimit limit{4096, RLIM_INFINITY};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

/// Has the test act, by the file `midway`, and goes on once it has removed that.
void wait_for_the_test(const Fleet&) {
    for (const std::ofstream sign("midway"); std::filesystem::exists("midway");)
        usleep(10'000);
}

using Scenarios = std::map<std::string, std::function<int()>>;

Scenarios mishaps() {
    const auto midway = [](auto mishap) { return [=] { return on_rank_one_midway(mishap); }; };
    const auto whole = [](auto body) { return [=] { return on_fleet(body); }; };
    return {
        {"killed", midway([](const Fleet&) { std::raise(SIGKILL); })},
        {"stopped", midway([](const Fleet&) { std::raise(SIGSTOP); })},
        {"throws", midway([](const Fleet&) { throw std::range_error("out of ideas"); })},
        {"exits", midway([](const Fleet&) { std::exit(0); })},
        {"another-call", midway([](const Fleet& fleet) { fleet.finish(); })},
        {"another-fleet", midway([](const Fleet&) { const Fleet alone; })},
        {"another-fleet-at-the-end", whole([](const Fleet& fleet) { fleet.rank() == 1 ? void(Fleet()) : void(); })},
        {"full-disk", midway(fill_the_disk)},
        {"failing-write", midway(limit_file_size)},
        {"paused", midway(wait_for_the_test)},
        {"host-memory", whole(run_out_of_host_memory)},
        {"returns", whole([](const Fleet& fleet) { fleet.rank() == 1 ? void() : run_workload(fleet); })},
        {"stopped-at-the-end", whole([](const Fleet& fleet) { fleet.rank() == 1 ? std::raise(SIGSTOP) : 0; })},
        {"all-throw", whole([](const Fleet& fleet) {
             fleet.finish();
             throw Error("out of ideas");
         })},
        {"another-shape", whole([](const Fleet& fleet) {
             fleet.array<int>({6, fleet.rank() == 1 ? 5 : 4}).save("out.npy");
         })},
        {"another-type", whole([](const Fleet& fleet) {
             fleet.array(fleet.rank() == 1 ? element_type_of<float>() : element_type_of<int>(), 24).save("out.npy");
         })},
        {"another-value", whole([](const Fleet& fleet) {
             auto grid = fleet.array<int>({6, 4});
             grid.fill(fleet.rank() == 1 ? 5 : 4);
             grid.save("out.npy");
         })},
        {"another-parameter", whole([](const Fleet& fleet) {
             const auto grid = fleet.array<float>(12);
             Stencil(fleet, "u(1) + gain").field("u", grid).set("gain", fleet.rank()).run(0);
             fleet.finish();
         })},
        {"another-source", whole([](const Fleet& fleet) {
             (void)fleet.compile(kernels, fleet.rank() == 1 ? "-D OTHER" : "").kernel("add_up");
         })},
        {"saving-forever", whole([](const Fleet& fleet) {
             for (const auto large = fleet.array<int>({2000, 2000});; std::ofstream("started"))
                 large.save("large.npy");
         })},
        {"mpi-call", fail_an_mpi_call},
        {"mpi-calls", [] { return sweep(shim::mpi_fuse); }},
        {"opencl-calls", [] { return sweep(shim::opencl_fuse); }},
    };
}

Scenarios jobs_that_work() {
    return {
        {"input", [] { return on_fleet(write_input); }},
        {"healthy", workload},
        {"leftovers", [] { return on_fleet(check_leftovers); }},
        {"thread-single",
         [] {
             start_mpi(MPI_THREAD_SINGLE);
             const int status = workload();
             return status + MPI_Finalize();
         }},
        {"static-fleet",
         [] {
             start_mpi(MPI_THREAD_FUNNELED);
             static const Fleet fleet;
             static const auto array = fleet.array_of(std::vector{1, 2, 3});
             run_workload(fleet);
             return MPI_Finalize();
         }},
        {"endure",
         [] {
             shim::wrap_opencl();
             return on_fleet([](const Fleet& fleet) { endure(fleet, part_name, number); });
         }},
        {"costs",
         [] {
             count_costs();
             return 0;
         }},
    };
}

} // namespace

int main(int argc, char** argv) {
    std::ofstream("pids", std::ios::app) << getpid() << '\n';
    for (const char* word : std::span(argv + 2, argv + argc)) {
        if (std::isdigit(*word))
            (number == 0 ? number : first_call) = std::stol(word);
        else
            part_name = word;
    }
    Scenarios scenarios = mishaps();
    scenarios.merge(jobs_that_work());
    return scenarios.at(argv[1])();
}
