#include "fft/baselines.hpp"
#include "fft/signals.hpp"
#include "stencil/by_hand.hpp"

#include "runtime/fleet_state.hpp"

#include <fmt/core.h>
#include <mpi.h>

namespace clfleet::bench {
namespace {

using Complex = std::complex<float>;

/// Slabs as one would write them: VkFFT on the planes, a read into pinned memory, MPI_Alltoall, a write, and VkFFT
/// down the columns.
class SlabsByHand {
public:
    SlabsByHand(device::Device& device, Index side, int ranks)
        : device_(device), ranks_(ranks), rows_(side / ranks), width_(side * rows_ * sizeof(Complex)),
          planes_(device.allocate(bytes(), "planes")), columns_(device.allocate(bytes(), "columns")),
          outgoing_(device.pinned().take(bytes())), incoming_(device.pinned().take(bytes())),
          on_planes_(plan_vkfft(device, {{rows_, side, side}, 2}, {planes_.get()})),
          on_columns_(plan_vkfft(device, {{side, side * rows_}, 2}, {columns_.get()}, true)) {
        on_planes_();
        on_columns_();
        device_.finish();
    }

    void write(const std::vector<Complex>& rows) {
        copy_whole(clEnqueueWriteBuffer, planes_, const_cast<Complex*>(rows.data()));
    }

    [[nodiscard]] std::vector<float> read() {
        std::vector<float> reals(bytes() / sizeof(float));
        copy_whole(clEnqueueReadBuffer, planes_, reals.data());
        return reals;
    }

    void transform(bool transposed) {
        on_planes_();
        copy_blocks(clEnqueueReadBufferRect, outgoing_);
        exchange();
        copy_whole(clEnqueueWriteBuffer, columns_, incoming_.bytes().data());
        on_columns_();
        if (!transposed) {
            copy_whole(clEnqueueReadBuffer, columns_, outgoing_.bytes().data());
            exchange();
            copy_blocks(clEnqueueWriteBufferRect, incoming_);
        }
        clFinish(device_.queue());
    }

private:
    [[nodiscard]] std::size_t bytes() const { return ranks_ * rows_ * width_; }

    void exchange() {
        const auto count = static_cast<int>(rows_ * width_ / sizeof(Complex));
        MPI_Alltoall(outgoing_.bytes().data(), count, MPI_C_FLOAT_COMPLEX, incoming_.bytes().data(), count,
                     MPI_C_FLOAT_COMPLEX, MPI_COMM_WORLD);
    }

    template <class Copy>
    void copy_whole(Copy copy, const device::Buffer& buffer, void* host) {
        device_.check(copy(device_.queue(), buffer.get(), CL_TRUE, 0, bytes(), host, 0, nullptr, nullptr), "a copy");
    }

    /// Between the planes and a block for each rank.
    template <class Copy>
    void copy_blocks(Copy copy, const device::PinnedPool::Block& host) {
        const std::array<std::size_t, 3> zero{};
        const std::array<std::size_t, 3> region{width_, rows_, 1};
        for (std::size_t peer = 0; peer < ranks_; ++peer) {
            const std::array<std::size_t, 3> origin{peer * width_, 0, 0};
            device_.check(copy(device_.queue(), planes_.get(), CL_FALSE, origin.data(), zero.data(), region.data(),
                               ranks_ * width_, 0, width_, 0, &host.bytes()[peer * rows_ * width_], 0, nullptr,
                               nullptr),
                          "a copy");
        }
        clFinish(device_.queue());
    }

    device::Device& device_;
    std::size_t ranks_;
    std::size_t rows_;
    /// Bytes of a plane that go to one rank.
    std::size_t width_;
    device::Buffer planes_;
    device::Buffer columns_;
    device::PinnedPool::Block outgoing_;
    device::PinnedPool::Block incoming_;
    Transformer on_planes_;
    Transformer on_columns_;
};

void compare_on_ranks(const Run& run) {
    const Fleet& fleet = run.fleet;
    const Index side = run.parameter("side", run.on_gpu() ? 512 : 256);
    if (side % fleet.ranks() != 0 || fleet.device_count() != fleet.ranks())
        throw Error("the baseline needs one device for each rank, and a side that the ranks divide");
    auto data = fleet.array<Complex>({side, side, side});
    fill_with_noise(data);

    std::optional<SlabsByHand> by_hand;
    if (run.parameter("baselines", 1) != 0) {
        // Rank 0 goes first, so that the ranks do not race to put the same kernels in the driver's cache.
        for (const bool first : {true, false})
            fleet.together([&] {
                if (first == (fleet.rank() == 0))
                    by_hand.emplace(first_device(run), side, fleet.ranks());
            });
        by_hand->write(data.local());
        by_hand->transform(false);
        std::vector<float> ours = first_reals(fft(data));
        ours.resize(std::min<std::size_t>(ours.size(), 2 * data.size() / fleet.ranks()));
        fleet.together([&] {
            if (fleet.rank() == 0 && !are_close(ours, by_hand->read()))
                throw Error("the divided FFT and the baseline disagree");
        });
    }
    for (const bool transposed : {false, true}) {
        const FftPlan plan(data, {.norm = FftNorm::ortho, .transposed = transposed});
        const double ours = run.seconds([&] {
            plan.forward();
            fleet.finish();
        });
        const std::string name =
            fmt::format("{}^3 on {} ranks{}", side, fleet.ranks(), transposed ? ", transposed" : "");
        if (by_hand)
            run.report(name, ours * 1e3, "VkFFT and MPI_Alltoall",
                       run.seconds([&] { by_hand->transform(transposed); }, 3) * 1e3, "ms");
        else
            run.report(name, ours * 1e3, "none", NAN, "ms");
        if (by_hand && !run.on_gpu())
            run.report(name, ours * 1e3, "FFTW-MPI",
                       run.seconds(plan_fftw_mpi(side, transposed, fleet.state()->host_threads())) * 1e3, "ms");
    }
}

const Benchmark on_ranks("fft-ranks", "a 3-D FFT over the ranks [side=N]", compare_on_ranks);

} // namespace
} // namespace clfleet::bench
