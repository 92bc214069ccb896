#include "duel.hpp"

#include "stencil/by_hand.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>

namespace clfleet::bench {
namespace {

double time_batch(const Run& run, const std::function<void()>& work, int calls) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int call = 0; call < calls; ++call)
        work();
    device::check(clFinish(first_device(run).queue()), "clFinish");
    double seconds = (MPI_Wtime() - start) / calls;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

double median(std::vector<double> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
}

} // namespace

Duel duel(const Run& run, const std::function<void()>& ours, const std::function<void()>& baseline) {
    if (run.fleet.device_count() != run.fleet.ranks())
        throw Error("the hand-written programs drive one device in each rank");
    double once = 0;
    for (int warm_up = 0; warm_up < 3; ++warm_up) {
        time_batch(run, ours, 1);
        once = time_batch(run, baseline, 1);
    }
    const auto batch_ms = static_cast<double>(run.parameter("batch_ms", run.on_gpu() ? 10 : 50));
    const auto calls = static_cast<int>(std::ceil(batch_ms / 1e3 / once));
    std::vector<double> our_times;
    std::vector<double> baseline_times;
    for (Index round = run.parameter("rounds", 9); round > 0; --round) {
        our_times.push_back(time_batch(run, ours, calls));
        baseline_times.push_back(time_batch(run, baseline, calls));
    }
    return {median(our_times), median(baseline_times)};
}

} // namespace clfleet::bench
