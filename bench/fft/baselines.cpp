#include "fft/baselines.hpp"

#include "fft/pass_spec.hpp"

#include <clFFT.h>
#include <dlfcn.h>
#include <fftw3-mpi.h>

#include <algorithm>
#include <iostream>

namespace clfleet::bench {
namespace {

void lay_out_real(clfftPlanHandle plan, const FftWork& work) {
    std::vector<std::size_t> signal{1};
    std::vector<std::size_t> spectrum{1};
    for (const std::size_t length : work.lengths()) {
        signal.push_back(signal.back() * length);
        spectrum.push_back(spectrum.back() * (spectrum.size() == 1 ? length / 2 + 1 : length));
    }
    std::pair layouts(CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED);
    if (work.inverse) {
        std::swap(signal, spectrum);
        std::swap(layouts.first, layouts.second);
    }
    clfftSetLayout(plan, layouts.first, layouts.second);
    clfftSetResultLocation(plan, CLFFT_OUTOFPLACE);
    clfftSetPlanInStride(plan, static_cast<clfftDim>(work.axes), signal.data());
    clfftSetPlanOutStride(plan, static_cast<clfftDim>(work.axes), spectrum.data());
    clfftSetPlanDistance(plan, signal.back(), spectrum.back());
}

/// Plans on `count` numbers, which are zeros, so that repeats cannot overflow.
Transformer fftw_transformer(std::size_t count, unsigned threads,
                             const std::function<fftwf_plan(fftwf_complex*)>& plan) {
    fftwf_init_threads();
    fftwf_plan_with_nthreads(static_cast<int>(threads));
    const std::shared_ptr<float> data(fftwf_alloc_real(2 * count), fftwf_free);
    const std::shared_ptr<fftwf_plan_s> planned(plan(reinterpret_cast<fftwf_complex*>(data.get())), fftwf_destroy_plan);
    std::fill_n(data.get(), 2 * count, 0.0F);
    return [data, planned] { fftwf_execute(planned.get()); };
}

} // namespace

Transformer plan_clfft(const device::Device& device, const FftWork& work, std::vector<cl_mem> buffers) {
    if (!std::ranges::all_of(work.lengths(), fourier::is_smooth))
        return {};
    // It is never shut down, since that crashes after a 3-D plan. Its complaint about that at exit is dropped.
    [[maybe_unused]] static const clfftStatus started = [] {
        clfftSetupData version;
        clfftInitSetupData(&version);
        const clfftStatus status = clfftSetup(&version);
        std::atexit([] { std::cerr.setstate(std::ios::failbit); });
        return status;
    }();
    clfftPlanHandle plan = 0;
    if (clfftCreateDefaultPlan(&plan, device.context(), static_cast<clfftDim>(work.axes), work.lengths().data()) != 0)
        return {};
    clfftSetPlanBatchSize(plan, work.batch());
    if (work.layout == FftLayout::planar)
        clfftSetLayout(plan, CLFFT_COMPLEX_PLANAR, CLFFT_COMPLEX_PLANAR);
    if (work.layout == FftLayout::real)
        lay_out_real(plan, work);
    cl_command_queue queue = device.queue();
    if (clfftBakePlan(plan, 1, &queue, nullptr, nullptr) != 0)
        return {};
    if (work.inverse)
        std::ranges::reverse(buffers);
    return [plan, queue, buffers, work]() mutable {
        if (clfftEnqueueTransform(plan, work.inverse ? CLFFT_BACKWARD : CLFFT_FORWARD, 1, &queue, 0, nullptr, nullptr,
                                  buffers.data(), work.layout == FftLayout::real ? &buffers[1] : nullptr, nullptr) != 0)
            throw Error("clFFT's launch failed");
    };
}

Transformer plan_fftw(const FftWork& work, unsigned threads) {
    const std::vector<int> lengths(work.shape.extents().end() - work.axes, work.shape.extents().end());
    const auto points = static_cast<int>(work.shape.size() / work.batch());
    return fftw_transformer(work.shape.size(), threads, [&](fftwf_complex* data) {
        return fftwf_plan_many_dft(work.axes, lengths.data(), static_cast<int>(work.batch()), data, nullptr, 1, points,
                                   data, nullptr, 1, points, FFTW_FORWARD, FFTW_MEASURE);
    });
}

Transformer plan_fftw_mpi(Index side, bool transposed, unsigned threads) {
#ifndef OPEN_MPI
    if (dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world"))
        throw Error("this FFTW was built for Open MPI, and clfleet for another MPI. Build both with the same one.");
#endif
    fftwf_init_threads();
    fftwf_mpi_init();
    std::ptrdiff_t rows = 0;
    std::ptrdiff_t first = 0;
    const std::ptrdiff_t count = fftwf_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &rows, &first);
    return fftw_transformer(count, threads, [&](fftwf_complex* data) {
        return fftwf_mpi_plan_dft_3d(side, side, side, data, data, MPI_COMM_WORLD, FFTW_FORWARD,
                                     FFTW_MEASURE | (transposed ? FFTW_MPI_TRANSPOSED_OUT : 0));
    });
}

} // namespace clfleet::bench
