#pragma once

#include "cases.hpp"
#include "harness.hpp"

#include "device/program.hpp"

namespace clfleet::bench {

/// This rank's first device, for the hand-written baselines.
device::Device& first_device(const Run& run);

/// The buffer of an array that one device holds whole. Throws Error in a fleet of several devices.
cl_mem whole_buffer(const Run& run, const AnyArray& array);

/// Enqueues a work-item for each cell of `shape`, in the work-groups that are fastest for stencils.
void launch_over(const device::Device& device, const device::KernelHandle& kernel, const Shape& shape);

/// Gcell/s of `steps` steps that `advance` enqueues on the fleet's devices.
double rate(const Run& run, Index cells, Index steps, const std::function<void(Index steps)>& advance);

/// Enough steps of a grid to time a GPU or a CPU that runs at about these many Gcell/s, unless `steps=` is given.
Index steps_for(const Run& run, Index cells, double gpu_rate, double cpu_rate);

/// Throws Error unless our result is close to the baseline's, so that a wrong one cannot be reported as fast.
void require_close(const AnyArray& ours, const AnyArray& baseline, double tolerance, std::string_view work);

/// A case's rule as a kernel that takes one step a launch.
class OneStepALaunch {
public:
    OneStepALaunch(const Run& run, const StencilCase& work);

    void advance(Index steps);
    [[nodiscard]] const AnyArray& result() const { return now_.front(); }

private:
    const Run& run_;
    const StencilCase& work_;
    std::vector<AnyArray> now_;
    std::vector<AnyArray> next_;
    device::KernelHandle kernel_;
};

/// A plain OpenMP loop for the 5-point rule, or with 3 axes the 7-point one. Leaves the result in `now`.
void openmp_steps(std::vector<float>& now, std::vector<float>& next, const Shape& shape, Index steps);

/// Gcell/s of the 5-point rule on all ranks, with rows exchanged through MPI before each step.
double exchange_each_step(const Run& run, const Shape& shape, Index steps);

} // namespace clfleet::bench
