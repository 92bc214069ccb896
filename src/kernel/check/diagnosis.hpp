#pragma once

#include "kernel/check/sample.hpp"

#include <string>

namespace clfleet::kernel {

/// Narrows a finding down to rows, by running the sample of `part` some dozens of times. Returns the error's text,
/// which suggests a window.
std::string diagnose(Sample& sample, const Finding& finding, const Call& call, Interval part, std::string_view kernel);

} // namespace clfleet::kernel
