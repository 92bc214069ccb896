// A device buffer from rank 0 to rank 1, through distributedCL and through a fleet, against the plain way.

#include "harness.hpp"

#include "device/sizes.hpp"
#include "runtime/fleet_state.hpp"

#include <distributedCL.h>
#include <fmt/core.h>

#include <climits>

namespace clfleet::bench {
namespace {

constexpr std::string_view answer_source =
#include "answer.cl.inc"
    ;

void check(cl_int status) {
    device::check(status, "a call of the transfer benchmark");
}

/// Moves the buffer from the first rank to the second.
using Move = std::function<void(Rank, Rank)>;

class Transfers {
public:
    Transfers(const Run& run, std::size_t size)
        : run_(run), device_(*run.fleet.state()->devices().front()), size_(size), host_(size),
          buffer_(device_.allocate(size, "the benchmark")),
          barrier_(dcl_.CreateBarrier<char>(static_cast<int>(size), 1, device_.context(), {0, 1})) {}

    void report_all() {
        baseline_ = seconds([&](Rank from, Rank to) { read_send_write(from, to); });
        report("read to the target, write", seconds([&](Rank from, Rank to) { through_barrier(from, to, to); }));
        report("read, write to the target", seconds([&](Rank from, Rank to) { through_barrier(from, from, to); }));
        report("copy across ranks", seconds([&](Rank from, Rank to) { copy(from, to); }));
        report("through Fleet", seconds_through_fleet());
    }

private:
    [[nodiscard]] int round_trips() const { return size_ > 4 << 20 ? 1 : 100; }

    /// One way, as half of a round trip. Throws unless the bytes arrive.
    double seconds(const Move& move) {
        std::ranges::fill(host_, static_cast<char>(dcl_.world_rank == 0 ? ++fill_ : 0));
        check(clEnqueueWriteBuffer(queue(), buffer(), CL_TRUE, 0, size_, host_.data(), 0, nullptr, nullptr));
        const double result = run_.seconds([&] {
            for (int trip = 0; trip < round_trips(); ++trip) {
                move(0, 1);
                move(1, 0);
            }
        });
        check(clEnqueueReadBuffer(queue(), buffer(), CL_TRUE, 0, size_, host_.data(), 0, nullptr, nullptr));
        if (std::ranges::count(host_, 0) != 0)
            throw Error("a transfer lost bytes");
        return result / (2 * round_trips());
    }

    void read_send_write(Rank from, Rank to) {
        const int count = static_cast<int>(size_);
        if (dcl_.world_rank == from) {
            check(clEnqueueReadBuffer(queue(), buffer(), CL_TRUE, 0, size_, host_.data(), 0, nullptr, nullptr));
            MPI_Send(host_.data(), count, MPI_BYTE, to, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(host_.data(), count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            check(clEnqueueWriteBuffer(queue(), buffer(), CL_TRUE, 0, size_, host_.data(), 0, nullptr, nullptr));
        }
    }

    void through_barrier(Rank from, Rank via, Rank to) {
        check(dcl_.EnqueueReadBuffer(queue(), buffer(), CL_TRUE, 0, size_, &barrier_, 0, nullptr, nullptr, nullptr,
                                     from, {via}));
        check(dcl_.EnqueueWriteBuffer(queue(), buffer(), CL_TRUE, 0, size_, &barrier_, 0, nullptr, nullptr, nullptr,
                                      via, {to}));
    }

    void copy(Rank from, Rank to) {
        check(
            dcl_.EnqueueCopyBuffer(queue(), buffer(), buffer(), 0, 0, size_, 0, nullptr, nullptr, nullptr, from, {to}));
        check(dcl_.Finish(queue()));
    }

    /// Each rank owns a row. A one-item kernel reads the other's and changes its own, so a whole row moves each time.
    [[nodiscard]] double seconds_through_fleet() const {
        Settings settings = Settings::from_environment();
        settings.check = Check::off;
        settings.quiet = true;
        settings.weights = {1, 1};
        const Fleet fleet(settings);
        const auto width = static_cast<Index>(size_);
        const Array<char> rows = fleet.array<char>({2, width});
        const Kernel answer = fleet.compile(answer_source).kernel("answer");
        int moves = 0;
        const double result = run_.seconds([&] {
            for (int i = 0; i < 2 * round_trips(); ++i, ++moves)
                answer.over(Range(1)).offset(Range(1 - i % 2))(inout(rows, all, own), width);
            fleet.finish();
        });
        const std::uint64_t moved = fleet.statistics().bytes_moved;
        if (rows.at(0, width - 1) != static_cast<char>(moves) || moved < (moves / 2 - 1) * size_)
            throw Error("the fleet did not move a row for each launch");
        return result / (2 * round_trips());
    }

    void report(std::string_view how, double seconds) const {
        const std::string work = fmt::format("{}, {}", device::size_text(size_), how);
        const double gigabytes = static_cast<double>(size_) / 1e9;
        if (round_trips() == 1)
            run_.report(work, gigabytes / seconds, "read, send, write", gigabytes / baseline_, "GB/s");
        else
            run_.report(work, seconds * 1e6, "read, send, write", baseline_ * 1e6, "µs");
    }

    [[nodiscard]] cl_command_queue queue() const { return device_.queue(); }
    [[nodiscard]] cl_mem buffer() const { return buffer_.get(); }

    const Run& run_;
    device::Device& device_;
    std::size_t size_;
    distCL::distributedCL dcl_{nullptr, nullptr};
    std::vector<char> host_;
    device::Buffer buffer_;
    data_barrier<char> barrier_;
    int fill_ = 0;
    double baseline_ = 0;
};

void transfer(const Run& run) {
    if (run.fleet.ranks() != 2)
        throw Error("the transfer benchmark needs two ranks: start it with mpirun -n 2.");
    const Index bytes = run.parameter("bytes", 0);
    if (bytes < 0 || bytes > INT_MAX)
        throw Error("the transfer benchmark takes up to 2 GiB.");
    for (const Index size : bytes > 0 ? std::vector{bytes} : std::vector<Index>{256 << 20, 100'000'007, 64 << 10})
        Transfers(run, size).report_all();
}

void local_calls(const Run& run) {
    distCL::distributedCL dcl(nullptr, nullptr);
    device::Device& device = *run.fleet.state()->devices().front();
    const device::KernelHandle& handle =
        run.fleet.state()->own_kernel(0, "kernel void nothing(global int* a) {}", "nothing", "");
    const device::Buffer storage = device.allocate(64, "the benchmark");
    data_barrier<char> barrier = dcl.CreateBarrier<char>(64, 1, device.context());
    cl_command_queue queue = device.queue();
    cl_kernel kernel = handle.get();
    cl_mem buffer = storage.get();
    const std::size_t one = 1;
    const int me = dcl.world_rank;

    const auto compare = [&](std::string_view work, const auto& ours, const auto& raw) {
        constexpr int calls = 500;
        const auto microseconds = [&](const auto& call) {
            return 1e6 / calls *
                   run.seconds(
                       [&] {
                           for (int i = 0; i < calls; ++i)
                               check(call());
                           check(clFinish(queue));
                       },
                       21);
        };
        const double baseline = microseconds(raw);
        run.report(work, microseconds(ours), "raw OpenCL", baseline, "µs");
    };
    compare(
        "SetKernelArg", [&] { return dcl.SetKernelArg(kernel, 0, sizeof buffer, &buffer, {me}); },
        [&] { return clSetKernelArg(kernel, 0, sizeof buffer, &buffer); });
    distCL_event group;
    device::Event event;
    compare(
        "EnqueueNDRangeKernel with an event",
        [&] { return dcl.EnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, &group, {me}); },
        [&] { return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, event.out()); });
    compare(
        "EnqueueReadBuffer of 64 bytes, blocking",
        [&] {
            return dcl.EnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, &barrier, 0, nullptr, nullptr, nullptr, me,
                                         {me});
        },
        [&] { return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, barrier.data, 0, nullptr, nullptr); });
    compare(
        "EnqueueWriteBuffer of 64 bytes, with an event",
        [&] {
            return dcl.EnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, &barrier, 0, nullptr, nullptr, &group, me,
                                          {me});
        },
        [&] { return clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, barrier.data, 0, nullptr, event.out()); });
    compare(
        "EnqueueReadBuffer of 64 bytes, with an event",
        [&] {
            return dcl.EnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 64, &barrier, 0, nullptr, nullptr, &group, me,
                                         {me});
        },
        [&] { return clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 64, barrier.data, 0, nullptr, event.out()); });
}

const Benchmark transfers("transfer", "a device buffer between two ranks [bytes=N]", transfer);
const Benchmark calls("local-calls", "distributedCL calls that stay on their rank", local_calls);

} // namespace
} // namespace clfleet::bench
