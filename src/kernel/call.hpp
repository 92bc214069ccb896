#pragma once

#include "kernel/geometry.hpp"

#include <clfleet/kernel.hpp>

namespace clfleet::kernel {

/// What one parameter receives.
struct Binding {
    static constexpr std::size_t no_use = -1;

    /// For an array: its position in Call::uses.
    std::size_t use = no_use;
    /// For anything else: what clSetKernelArg takes.
    std::size_t size = 0;
    const void* value = nullptr;
    /// Holds an integer that has changed its type.
    std::int64_t converted = 0;
};

/// A launch's range and arguments, checked against the kernel. One object serves launch after launch, so that a
/// repeated launch allocates nothing.
struct Call {
    Geometry geometry;
    /// One for each parameter.
    std::vector<Binding> bindings;
    std::vector<Use> uses;
    /// The parameter of each use, and its name.
    std::vector<const Parameter*> use_parameters;
    std::vector<std::string> use_names;
    /// Of the `local` parameters together.
    std::size_t local_bytes = 0;

    /// `arguments` must outlive the use of the bindings. Throws Error, naming `kernel`, if they do not suit it.
    void bind(std::span<const Parameter> parameters, std::span<const Argument> arguments, bool wide_indices,
              std::string_view kernel);
};

} // namespace clfleet::kernel
