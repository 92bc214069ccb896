// The few helpers that any hand-written MPI + OpenCL program starts with.
#pragma once

#include "device/program.hpp"

#include <clfleet/kernel.hpp>

#include <mpi.h>

#include <map>
#include <vector>

namespace clfleet::bench {

/// This rank's place among MPI's ranks, and one program on its device.
class Plain {
public:
    Plain(const device::Device& device, std::string_view source, std::string_view options = {});

    [[nodiscard]] device::Memory buffer(std::size_t bytes, const void* contents) const;
    template <class T>
    [[nodiscard]] device::Memory buffer(const std::vector<T>& contents) const {
        return buffer(contents.size() * sizeof(T), contents.data());
    }
    /// Enqueues a copy of `count` elements, from element `first` of the buffer.
    template <class T>
    void read(const device::Memory& from, Index first, Index count, T* to, cl_bool blocks = CL_TRUE) const {
        copy(clEnqueueReadBuffer, from, blocks, first * sizeof(T), count * sizeof(T), to);
    }
    template <class T>
    void write(const device::Memory& to, Index first, Index count, const T* from) const {
        copy(clEnqueueWriteBuffer, to, CL_FALSE, first * sizeof(T), count * sizeof(T), from);
    }

    [[nodiscard]] cl_kernel kernel(const std::string& name);
    /// A Local counts bytes here.
    template <class... Values>
    void launch(const std::string& name, Range global, Range group, Range offset, const Values&... values) {
        cl_kernel handle = kernel(name);
        cl_uint index = 0;
        (device::check(set(handle, index++, values), "clSetKernelArg"), ...);
        enqueue(handle, global, group, offset);
    }
    void enqueue(cl_kernel kernel, const Range& global, const Range& group, const Range& offset) const;
    void finish() const { device::check(clFinish(device_.queue()), "clFinish"); }

    /// Where `part`'s share of `count` things starts.
    [[nodiscard]] int share(int count, int part) const { return static_cast<int>(Index{count} * part / ranks); }

    int rank = 0;
    int ranks = 1;
    /// The neighbouring ranks, or MPI_PROC_NULL.
    int before = MPI_PROC_NULL;
    int after = MPI_PROC_NULL;

private:
    void copy(auto enqueue_copy, const device::Memory& memory, cl_bool blocks, std::size_t offset, std::size_t bytes,
              auto* host) const {
        if (bytes != 0)
            device::check(enqueue_copy(device_.queue(), memory.get(), blocks, offset, bytes, host, 0, nullptr, nullptr),
                          "a copy");
    }
    template <class T>
    static cl_int set(cl_kernel kernel, cl_uint index, const T& value) {
        if constexpr (std::is_base_of_v<device::Memory, T>)
            return set(kernel, index, value.get());
        else if constexpr (std::is_same_v<T, Local>)
            return clSetKernelArg(kernel, index, value.count, nullptr);
        else
            return clSetKernelArg(kernel, index, sizeof value, &value);
    }

    const device::Device& device_;
    device::ProgramHandle program_;
    std::map<std::string, device::KernelHandle> kernels_;
};

} // namespace clfleet::bench
