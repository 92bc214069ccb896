#pragma once

#include <clfleet/opencl.hpp>

#include <utility>

namespace clfleet::device {

/// Owns one reference to an OpenCL object.
template <class T, cl_int(CL_API_CALL* Retain)(T), cl_int(CL_API_CALL* Release)(T)>
class Handle {
public:
    Handle() = default;
    /// Takes over the caller's reference.
    explicit Handle(T object) : object_(object) {}
    /// Adds a reference of its own.
    static Handle share(T object) {
        if (object)
            Retain(object);
        return Handle(object);
    }

    Handle(const Handle& other) : Handle(share(other.object_)) {}
    Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Handle& operator=(Handle other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Handle() {
        if (object_)
            Release(object_);
    }

    [[nodiscard]] T get() const { return object_; }
    explicit operator bool() const { return object_ != nullptr; }
    /// For an OpenCL call's output parameter. Releases the present object.
    T* out() {
        *this = {};
        return &object_;
    }

private:
    T object_ = nullptr;
};

using Context = Handle<cl_context, clRetainContext, clReleaseContext>;
using Queue = Handle<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue>;
using Memory = Handle<cl_mem, clRetainMemObject, clReleaseMemObject>;
using Event = Handle<cl_event, clRetainEvent, clReleaseEvent>;
using ProgramHandle = Handle<cl_program, clRetainProgram, clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, clRetainKernel, clReleaseKernel>;

} // namespace clfleet::device
