// faulty-job SCENARIO [NUMBER]: a job in which something goes wrong, usually on rank 1.
#include "shim.hpp"
#include "workload.hpp"

#include <clfleet/stencil.hpp>

#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <map>

using namespace clfleet;

namespace {

long number = 0;

/// Like most programs, it catches nothing.
int on_fleet(const std::function<void(const Fleet&)>& body) {
    body(Fleet());
    return 0;
}

struct Ending {
    bool failed = false;
    bool reports = false;
};

/// Runs the workload as a program does that means to carry on.
Ending try_workload() try {
    const Fleet fleet;
    try {
        run_workload(fleet);
        return {};
    } catch (const Error& error) {
        return {true, fleet.abandon(error)};
    }
} catch (const Error& error) {
    return {true, dynamic_cast<const PeerError*>(&error) == nullptr};
}

int on_rank_one_midway(const std::function<void(const Fleet&)>& mishap) {
    return on_fleet(
        [&](const Fleet& fleet) { run_workload(fleet, [&] { fleet.rank() == 1 ? mishap(fleet) : void(); }); });
}

int workload() {
    return on_fleet([](const Fleet& fleet) { run_workload(fleet); });
}

long pages_in_use(int field) {
    long pages = 0;
    std::ifstream statm("/proc/self/statm");
    for (int i = 0; i <= field; ++i)
        statm >> pages;
    return pages;
}

int start_mpi(int level) {
    int rank = 0;
    MPI_Init_thread(nullptr, nullptr, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/// Fails rank 1's first OpenCL call in one job, a later one in the next, and so on until a job outlasts the fuse.
int sweep_opencl() {
    const int rank = start_mpi(MPI_THREAD_MULTIPLE);
    shim::wrap_opencl();
    for (long call = 1;; call += number) {
        alarm(10);
        shim::opencl_fuse.set(rank == 1 ? call : 0);
        const Ending ending = try_workload();
        const char* failed_call = shim::opencl_fuse.failed_call;
        std::array<int, 3> counts{failed_call != nullptr, ending.failed, ending.reports};
        MPI_Allreduce(MPI_IN_PLACE, counts.data(), counts.size(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        const auto [faults, failures, reports] = counts;
        const long leaks = shim::references.exchange(0);
        if (failed_call && ((failures != 0 && (reports != 1 || !ending.reports)) || leaks != 0))
            std::cout << "call " << call << " (" << failed_call << "): " << reports << " reports, " << leaks
                      << " leaks\n";
        if (faults == 0) {
            std::cout << (rank == 1 ? "swept " + std::to_string(call) + "\n" : "");
            return MPI_Finalize() + failures;
        }
    }
}

/// Prints how many KiB and OpenCL references the last nine tenths of the rounds have added.
void print_growth(const Fleet& fleet, long rounds, const std::function<void(long)>& round) {
    long pages = 0;
    long references = 0;
    for (long i = 0; i < rounds; ++i) {
        if (i == rounds / 10) {
            fleet.finish();
            pages = pages_in_use(1);
            references = shim::references;
        }
        round(i);
    }
    fleet.finish();
    fleet.print((pages_in_use(1) - pages) * getpagesize() / 1024, " ", shim::references - references);
}

void endure(const Fleet& fleet) {
    auto a = fleet.array<int>({4, 4});
    auto b = a.copy();
    const Launch launch = fleet.compile(kernels).kernel("take_next_row").over(a);
    print_growth(fleet, number, [&](long) {
        launch(in(a, halo(1)), out(b, own));
        swap(a, b);
    });
    print_growth(fleet, number / 100, [&](long i) {
        auto fresh = fleet.array<int>(i + 1);
        fresh.fill(1);
        a.fill(static_cast<int>(fresh.sum()));
    });
    print_growth(fleet, number / 100,
                 [&](long) { fleet.compile(kernels).kernel("take_next_row").over(a)(in(a, halo(1)), out(b, own)); });
}

std::map<std::string, std::function<int()>> scenarios() {
    return {
        {"input", [] { return on_fleet(write_input); }},
        {"healthy", workload},
        {"killed", [] { return on_rank_one_midway([](const Fleet&) { std::raise(SIGKILL); }); }},
        {"stopped", [] { return on_rank_one_midway([](const Fleet&) { std::raise(SIGSTOP); }); }},
        {"throws", [] { return on_rank_one_midway([](const Fleet&) { throw std::range_error("out of ideas"); }); }},
        {"exits", [] { return on_rank_one_midway([](const Fleet&) { std::exit(0); }); }},
        {"another-call", [] { return on_rank_one_midway([](const Fleet& fleet) { fleet.finish(); }); }},
        {"returns",
         [] { return on_fleet([](const Fleet& fleet) { fleet.rank() == 1 ? void() : run_workload(fleet); }); }},
        {"another-shape",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 fleet.array<int>({6, fleet.rank() == 1 ? 5 : 4}).save("out.npy");
             });
         }},
        {"another-value",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 auto grid = fleet.array<int>({6, 4});
                 grid.fill(fleet.rank() == 1 ? 5 : 4);
                 grid.save("out.npy");
             });
         }},
        {"another-parameter",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 const auto grid = fleet.array<float>(12);
                 Stencil(fleet, "u(1) + gain").field("u", grid).set("gain", fleet.rank()).run(0);
                 fleet.finish();
             });
         }},
        {"another-type",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 fleet.array(fleet.rank() == 1 ? element_type_of<float>() : element_type_of<int>(), 24).save("out.npy");
             });
         }},
        {"another-source",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 (void)fleet.compile(kernels, fleet.rank() == 1 ? "-D OTHER" : "").kernel("add_up");
             });
         }},
        {"host-memory",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 const rlimit limit{static_cast<rlim_t>(pages_in_use(0) * getpagesize() + (100 << 20)), RLIM_INFINITY};
                 const auto large = fleet.array<char>(1 << 30);
                 if (fleet.rank() == 1)
                     setrlimit(RLIMIT_AS, &limit);
                 (void)large.gather(1);
                 fleet.finish();
             });
         }},
        {"saving-forever",
         [] {
             return on_fleet([](const Fleet& fleet) {
                 for (const auto large = fleet.array<int>({2000, 2000});; std::ofstream("started"))
                     large.save("large.npy");
             });
         }},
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
        {"mpi-call",
         [] {
             shim::mpi_fuse.set(number);
             const int status = workload();
             std::cout << (number != 0 && !shim::mpi_fuse.failed_call ? "outlasted\n" : "");
             return status;
         }},
        {"opencl-calls", sweep_opencl},
        {"endure",
         [] {
             shim::wrap_opencl();
             return on_fleet(endure);
         }},
    };
}

} // namespace

int main(int argc, char** argv) {
    std::ofstream("pids", std::ios::app) << getpid() << '\n';
    number = argc > 2 ? std::stol(argv[2]) : 0;
    return scenarios().at(argv[1])();
}
