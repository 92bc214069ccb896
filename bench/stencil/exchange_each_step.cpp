#include "by_hand.hpp"

#include <mpi.h>

namespace clfleet::bench {
namespace {

constexpr std::string_view exchange_step_source =
#include "stencil/exchange_step.cl.inc"
    ;

/// A rank's rows and two of halo, in MPI and OpenCL alone.
class Slab {
public:
    Slab(const Run& run, const Shape& shape)
        : device_(first_device(run)), width_(shape[1]), rows_(shape[0] * (run.fleet.rank() + 1) / run.fleet.ranks() -
                                                              shape[0] * run.fleet.rank() / run.fleet.ranks()),
          above_(run.fleet.rank() > 0 ? run.fleet.rank() - 1 : MPI_PROC_NULL),
          below_(run.fleet.rank() + 1 < run.fleet.ranks() ? run.fleet.rank() + 1 : MPI_PROC_NULL),
          kernel_(device::make_kernel(device_, device::build_program(device_, exchange_step_source), "exchange_step")) {
        std::vector<float> cells((rows_ + 2) * width_);
        for (Index cell = 0; cell < std::ssize(cells); ++cell)
            cells[cell] = noise(cell);
        now_ = make_buffer(CL_MEM_COPY_HOST_PTR, rows_ + 2, cells.data());
        next_ = make_buffer(CL_MEM_COPY_HOST_PTR, rows_ + 2, cells.data());
        pinned_ = make_buffer(CL_MEM_ALLOC_HOST_PTR, 4, nullptr);
        cl_int status = CL_SUCCESS;
        edges_ =
            static_cast<float*>(clEnqueueMapBuffer(device_.queue(), pinned_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                   0, bytes(4), 0, nullptr, nullptr, &status));
        device_.check(status, "clEnqueueMapBuffer");
    }
    Slab(const Slab&) = delete;
    Slab& operator=(const Slab&) = delete;
    ~Slab() { clEnqueueUnmapMemObject(device_.queue(), pinned_.get(), edges_, 0, nullptr, nullptr); }

    void step() {
        if (above_ != below_)
            exchange();
        device::set_arguments(kernel_, now_.get(), next_.get(), static_cast<cl_int>(width_),
                              static_cast<cl_int>(rows_));
        const std::array<std::size_t, 2> items{static_cast<std::size_t>(width_), static_cast<std::size_t>(rows_)};
        device_.check(clEnqueueNDRangeKernel(device_.queue(), kernel_.get(), 2, nullptr, items.data(), nullptr, 0,
                                             nullptr, nullptr),
                      "clEnqueueNDRangeKernel");
        std::swap(now_, next_);
    }

private:
    [[nodiscard]] std::size_t bytes(Index rows) const { return rows * width_ * sizeof(float); }

    device::Memory make_buffer(cl_mem_flags flags, Index rows, float* cells) const {
        cl_int status = CL_SUCCESS;
        device::Memory buffer(clCreateBuffer(device_.context(), flags, bytes(rows), cells, &status));
        device_.check(status, "clCreateBuffer");
        return buffer;
    }

    void exchange() {
        const auto copy = [&](auto enqueue, cl_bool blocking, Index row, float* host) {
            device_.check(
                enqueue(device_.queue(), now_.get(), blocking, bytes(row), bytes(1), host, 0, nullptr, nullptr),
                "copying a row");
        };
        const int count = static_cast<int>(width_);
        float* arriving = edges_ + 2 * width_;
        copy(clEnqueueReadBuffer, CL_FALSE, 1, edges_);
        copy(clEnqueueReadBuffer, CL_TRUE, rows_, edges_ + width_);
        std::array<MPI_Request, 4> requests{};
        MPI_Irecv(arriving, count, MPI_FLOAT, above_, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(arriving + width_, count, MPI_FLOAT, below_, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(edges_, count, MPI_FLOAT, above_, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(edges_ + width_, count, MPI_FLOAT, below_, 0, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
        if (above_ != MPI_PROC_NULL)
            copy(clEnqueueWriteBuffer, CL_FALSE, 0, arriving);
        if (below_ != MPI_PROC_NULL)
            copy(clEnqueueWriteBuffer, CL_FALSE, rows_ + 1, arriving + width_);
    }

    const device::Device& device_;
    Index width_;
    Index rows_;
    int above_;
    int below_;
    device::KernelHandle kernel_;
    device::Memory now_;
    device::Memory next_;
    device::Memory pinned_;
    /// The two rows that leave, and the two that arrive.
    float* edges_ = nullptr;
};

} // namespace

double exchange_each_step(const Run& run, const Shape& shape, Index steps) {
    Slab slab(run, shape);
    return rate(run, shape.size(), steps, [&](Index count) {
        for (; count > 0; --count)
            slab.step();
    });
}

} // namespace clfleet::bench
