// Fits a pass to VkFFT: the job to ask it for, and the changes to its kernels. Pure.
#pragma once

#include "fft/pass_spec.hpp"
#include "fft/recipe.hpp"

#include <clfleet/device_info.hpp>

namespace clfleet::fourier {

struct Arrangement {
    Job job;
    /// Lines that one run of the job takes. Several slices bound its temporary buffer and keep its indices to 32 bits.
    Index slice = 1;
    /// A real line is transformed as half as many complex numbers, not as as many.
    bool halved = false;
    /// OpenCL C that defines `load` and `store`.
    std::string prelude;
};

/// Throws Error for a line that is too long.
Arrangement arrange(const PassSpec& spec, const DeviceInfo& device);

/// What the disk cache calls the job's recipe for devices of this Device::model().
std::string recipe_key(std::string_view model, const Job& job);

/// The steps for a job of length 1, which VkFFT refuses.
Recipe copying_recipe(const Job& job);

/// Sends the first step's loads and the last step's stores through the prelude, and adds its parameters to all
/// steps. Throws Error for a kernel of an unknown form.
void redirect(std::vector<Step>& steps, const std::string& prelude);

/// What follows a halved forward transform.
Step untangling_step(const Arrangement& arrangement);

} // namespace clfleet::fourier
