// Steps a heat world on any number of ranks, with halo rows passed by hand through distributedCL.
//
//     clfleet heat make 256 | mpirun -n 3 step_world_distributed [DT] [STEPS] [BINARY] > stepped.txt

#include "../first_device.hpp"
#include "world/world.hpp"

#include <charconv>
#include <climits>
#include <cmath>
#include <optional>

namespace {

namespace world = clfleet::world;

constexpr const char* source =
#include "step_world.cl.inc"
    ;

/// The whole world in barriers, a row to a chunk, and each rank's rows on its device.
class Simulation {
public:
    Simulation(distCL::distributedCL& dCL, const world::Header& header)
        : dCL_(dCL), device_(dCL, false, source, "step_world"), width_(static_cast<int>(header.width)),
          height_(static_cast<int>(header.height)), workers_(std::min(dCL.world_size, height_)),
          flags_(dCL.CreateBarrier<std::uint8_t>(width_ * height_, width_, device_.context)),
          temperatures_(dCL.CreateBarrier<float>(width_ * height_, width_, device_.context)) {
        const std::size_t cells = std::size_t{1} * width_ * (height_ / workers_ + 3);
        check(dCL.CreateBuffer(&flag_buffer_, device_.context, CL_MEM_READ_ONLY, cells, nullptr), "create a buffer");
        for (cl_mem* buffer : {&before_, &after_})
            check(dCL.CreateBuffer(buffer, device_.context, 0, cells * sizeof(float), nullptr), "create a buffer");
    }
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation() {
        for (cl_mem buffer : {flag_buffer_, before_, after_})
            clReleaseMemObject(buffer);
    }

    [[nodiscard]] std::uint8_t* flags() const { return flags_.data; }
    [[nodiscard]] float* temperatures() const { return temperatures_.data; }

    /// From rank 0's barriers, and back to them.
    void run(float outer, unsigned steps) {
        for (int rank = 0; rank < workers_; ++rank) {
            const int top = std::max(first_row(rank) - 1, 0);
            const int rows = std::min(first_row(rank + 1) + 1, height_) - top;
            write(flags_, flag_buffer_, top, rows, 0, rank);
            write(temperatures_, before_, top, rows, 0, rank);
        }
        for (unsigned step = 0; step < steps && dCL_.world_rank < workers_; ++step) {
            launch(outer);
            std::swap(before_, after_);
            exchange_halos();
        }
        for (int rank = 0; rank < workers_; ++rank)
            read(first_row(rank), first_row(rank + 1) - first_row(rank), rank, 0);
    }

private:
    [[nodiscard]] int first_row(int rank) const { return static_cast<int>(1L * height_ * rank / workers_); }
    [[nodiscard]] std::size_t cells(int rows) const { return std::size_t{1} * rows * width_; }
    [[nodiscard]] std::size_t in_buffer(int rank, int row) const { return cells(row - first_row(rank) + 1); }

    template <class T>
    void write(data_barrier<T>& barrier, cl_mem buffer, int row, int rows, int from, int to) {
        check(dCL_.EnqueueWriteBuffer(device_.queue, buffer, CL_TRUE, in_buffer(to, row), cells(rows), &barrier,
                                      cells(row), 0, nullptr, nullptr, nullptr, from, {to}),
              "write rows");
    }

    void read(int row, int rows, int from, int to) {
        check(dCL_.EnqueueReadBuffer(device_.queue, before_, CL_TRUE, in_buffer(from, row), cells(rows), &temperatures_,
                                     cells(row), 0, nullptr, nullptr, nullptr, from, {to}),
              "read rows");
    }

    void pass_row(int row, int from, int to) {
        read(row, 1, from, to);
        write(temperatures_, before_, row, 1, to, to);
    }

    // Even cuts first and odd ones second, so that no rank waits for a chain of others.
    void exchange_halos() {
        for (const int parity : {0, 1}) {
            const int upper = dCL_.world_rank - (dCL_.world_rank + parity) % 2;
            if (upper < 0 || upper + 1 >= workers_)
                continue;
            pass_row(first_row(upper + 1) - 1, upper, upper + 1);
            pass_row(first_row(upper + 1), upper + 1, upper);
        }
    }

    void launch(float outer) {
        const int top = first_row(dCL_.world_rank);
        cl_uint index = 0;
        const auto pass = [&](const auto&... values) {
            (check(dCL_.SetKernelArg(device_.kernel, index++, sizeof values, &values), "set an argument"), ...);
        };
        pass(before_, after_, flag_buffer_, top, height_, 1 - outer / 4, outer);
        const std::size_t items[] = {cells(1), std::size_t{0} + first_row(dCL_.world_rank + 1) - top};
        check(dCL_.EnqueueNDRangeKernel(device_.queue, device_.kernel, 2, nullptr, items, nullptr, 0, nullptr, nullptr),
              "launch the kernel");
    }

    distCL::distributedCL& dCL_;
    FirstDevice device_;
    int width_;
    int height_;
    /// Ranks beyond the number of rows stay idle.
    int workers_;
    cl_mem flag_buffer_ = nullptr;
    cl_mem before_ = nullptr;
    cl_mem after_ = nullptr;
    data_barrier<std::uint8_t> flags_;
    data_barrier<float> temperatures_;
};

template <class T>
T argument(std::span<char*> words, std::size_t index, T value) {
    if (index >= words.size())
        return value;
    const std::string_view word = words[index];
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(static_cast<double>(value)))
        throw std::runtime_error("'" + std::string(word) +
                                 "' is not a valid number here: the arguments are DT STEPS BINARY");
    return value;
}

void step_world(distCL::distributedCL& dCL, std::span<char*> words) {
    const auto dt = argument(words, 1, 0.1F);
    const auto steps = argument(words, 2, 1U);
    const world::Format format = argument(words, 3, 0) ? world::Format::binary : world::Format::text;

    std::optional<world::Reader> input;
    world::Header header;
    if (dCL.world_rank == 0) {
        header = input.emplace(clfleet::InputFile("-")).header();
        if (header.cells() == 0 || header.cells() > INT_MAX)
            throw std::runtime_error("the world must have from 1 to 2147483647 cells; clfleet heat step takes more");
        std::cerr << "Loaded world with w=" << header.width << ", h=" << header.height << '\n'
                  << "Stepping by dt=" << dt << " for n=" << steps << '\n';
    }
    dCL.BroadcastValue(1, &header, 0);

    Simulation simulation(dCL, header);
    const std::span flags(simulation.flags(), header.cells());
    const std::span temperatures(simulation.temperatures(), header.cells());
    if (input) {
        input->read_flags(0, flags);
        input->read_temperatures(0, temperatures);
    }
    simulation.run(header.alpha * dt, steps);
    if (input) {
        const world::Writer writer(header, format);
        clfleet::write_file("-", writer.file_size(), [&](clfleet::Output& output) {
            writer.write_frame(output);
            writer.write_flags(output, 0, flags);
            writer.write_temperatures(output, 0, temperatures);
        });
    }
}

} // namespace

int main(int argc, char** argv) {
    distCL::distributedCL dCL;
    int status = 0;
    try {
        dCL.Init(&argc, &argv);
        step_world(dCL, std::span(argv, argc));
    } catch (const std::exception& error) {
        std::cerr << "Exception : " + std::string(error.what()) + '\n';
        status = 1;
    }
    // Ranks that still wait for this one get an error.
    dCL.Finalize();
    return status;
}
