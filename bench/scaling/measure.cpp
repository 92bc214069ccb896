#include "measure.hpp"

#include "planning.hpp"
#include "stencil/by_hand.hpp"

#include <mpi.h>

#include <algorithm>

namespace clfleet::bench::scaling {
namespace {

constexpr std::string_view kernel_source =
#include "stencil/exchange_step.cl.inc"
    ;

/// Over enough steps to time, in a count that the usual depths of a pass divide.
double seconds_a_step(const Run& run, const std::function<void(Index)>& advance) {
    constexpr Index batch = 48;
    const auto time = [&](Index steps, int repeats) {
        const auto work = [&] {
            advance(steps);
            run.fleet.finish();
        };
        return run.seconds(work, repeats) / static_cast<double>(steps);
    };
    const double batches = (run.on_gpu() ? 0.02 : 0.1) / (batch * time(batch, 1));
    const std::string agreed = run.fleet.broadcast(std::to_string(1 + static_cast<Index>(batches)));
    return time(batch * std::stoll(agreed), 3);
}

Timed time_kernel(const Run& run, const Job& job, Index rows) {
    Array<float> a(make_fields(run.fleet, five_point(job.slab(rows + 2))).front());
    Array<float> b = a.copy();
    const Launch step = run.fleet.compile(kernel_source).kernel("exchange_step").over({job.side, rows});
    return {seconds_a_step(run, [&](Index steps) {
        for (; steps > 0; --steps, swap(a, b))
            step(in(a, halo(1).shift(1)), out(b, own.shift(1)), job.side, rows);
    })};
}

Timed time_engine(const Run& run, const Job& job, Index rows) {
    const StencilCase work = job.axes == 2 ? five_point(job.slab(rows)) : seven_point(job.slab(rows));
    Stencil stencil = make_stencil(run.fleet, work, make_fields(run.fleet, work));
    Stepped stepped;
    const double seconds = seconds_a_step(run, [&](Index steps) { stepped = stencil.run(steps); });
    return {seconds, std::stoi(stepped.tuning)};
}

JobSamples time_slabs(const Run& run, const Job& job) {
    const Index most_cells = Index{1} << (run.on_gpu() ? 28 : 22);
    JobSamples samples{job};
    for (Index rows = 16; job.slab(rows).size() <= most_cells || samples.steps.size() < 4;
         rows *= job.axes == 2 ? 4 : 2) {
        const Timed timed = time_step(run, job, rows);
        samples.steps.push_back({static_cast<double>(rows), timed.seconds});
        samples.pass = timed.pass;
    }
    return samples;
}

Samples time_copies(const Run& run) {
    device::Device& device = first_device(run);
    constexpr std::size_t most = 64 << 20;
    const device::Buffer buffer = device.allocate(most, "the benchmark");
    const device::PinnedPool::Block host = device.pinned().pin(most);
    Samples samples;
    for (std::size_t bytes = 4096; bytes <= most; bytes *= 4) {
        const auto copy = [&](auto enqueue) {
            device.check(
                enqueue(device.queue(), buffer.get(), CL_TRUE, 0, bytes, host.bytes().data(), 0, nullptr, nullptr),
                "a copy");
        };
        const auto there_and_back = [&] {
            copy(clEnqueueReadBuffer);
            copy(clEnqueueWriteBuffer);
            device.check(clFinish(device.queue()), "clFinish");
        };
        samples.push_back({static_cast<double>(bytes), run.seconds(there_and_back, 15)});
    }
    return samples;
}

} // namespace

Timed time_step(const Run& run, const Job& job, Index rows) {
    return (job.code == Job::Code::kernel ? time_kernel : time_engine)(run, job, rows);
}

Measurements measure(const Run& run, const std::vector<Job>& jobs) {
    Measurements measured{first_device(run).info().name, time_copies(run)};
    for (int ranks = 16; ranks <= most_devices; ranks *= 4)
        measured.plans.push_back({static_cast<double>(ranks), planning_cost(run, ranks).first});
    for (const Job& job : jobs)
        measured.jobs.push_back(time_slabs(run, job));
    return measured;
}

Network measure_network(const Run& run) {
    const auto one_way = [&](int bytes, int trips) {
        std::vector<char> message(bytes);
        const Rank rank = run.fleet.rank();
        const auto ping_pong = [&] {
            for (int leg = 0; rank < 2 && leg < 2 * trips; ++leg)
                if (leg % 2 == rank)
                    MPI_Send(message.data(), bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
                else
                    MPI_Recv(message.data(), bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        };
        return run.seconds(ping_pong, 3) / (2 * trips);
    };
    constexpr int large = 4 << 20;
    const double latency = one_way(8, 50);
    return {latency, large / (one_way(large, 1) - latency)};
}

} // namespace clfleet::bench::scaling
