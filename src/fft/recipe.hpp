// What VkFFT would do for one transform, as plain data that clfleet can adapt, cache and launch itself.
#pragma once

#include "device/handle.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

namespace clfleet::fourier {

/// A forward complex transform along the middle axis of a dense array of shape (batches, length, tile).
struct Job {
    bool is_double = false;
    std::uint64_t batches = 1;
    std::uint64_t length = 1;
    std::uint64_t tile = 1;
    /// Planar numbers are half as wide, so twice as many must be fetched together.
    bool narrow_elements = false;
};

/// One launch.
struct Step {
    static constexpr int data = -1;
    static constexpr int temporary = -2;

    std::string source;
    std::string kernel;
    std::vector<std::size_t> global;
    std::vector<std::size_t> group;
    /// The kernel's arguments: `data`, `temporary` or the number of a table. It reads the first and writes the second.
    std::vector<int> buffers;

    static auto fields(auto& step) { return std::tie(step.source, step.kernel, step.global, step.group, step.buffers); }
};

struct Recipe {
    std::vector<Step> steps;
    /// The bytes of constant buffers.
    std::vector<std::string> tables;
    std::uint64_t temporary_bytes = 0;

    static auto fields(auto& recipe) { return std::tie(recipe.steps, recipe.tables, recipe.temporary_bytes); }
};

/// The device that a recipe is for. VkFFT computes some tables on it.
struct Target {
    cl_context context = nullptr;
    cl_device_id id = nullptr;
    cl_command_queue queue = nullptr;
    bool is_cpu = false;
    std::function<device::KernelHandle(const std::string& source, const std::string& name)> build;
};

/// `job.length` is 2 or more and `job.tile` has no prime factor above 13. Any thread may call. Throws Error.
Recipe ask_vkfft(const Job& job, const Target& target);

int vkfft_version();

} // namespace clfleet::fourier
