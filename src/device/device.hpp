#pragma once

#include "device/commands.hpp"
#include "device/discovery.hpp"
#include "device/handle.hpp"
#include "device/pinned.hpp"
#include "device/status.hpp"

#include <clfleet/settings.hpp>

#include <memory>
#include <optional>
#include <string>

namespace clfleet::device {

class Device;

/// Device memory. It may be destroyed while commands still use it, but not after its Device.
class Buffer {
public:
    Buffer() = default;

    [[nodiscard]] cl_mem get() const { return memory_.get(); }
    [[nodiscard]] std::size_t size() const { return account_.get_deleter().size; }
    /// On a device that works in host memory: the bytes themselves, to be touched only while no command uses them.
    /// Otherwise null.
    [[nodiscard]] std::byte* host() const { return host_; }

private:
    friend Device;
    struct Refund {
        std::size_t size;
        void operator()(Device* device) const;
    };

    Memory memory_;
    std::byte* host_ = nullptr;
    std::unique_ptr<Device, Refund> account_{nullptr, Refund{0}};
};

/// One OpenCL device with a context of its own. Its queues are in order. One thread at a time may allocate.
class Device {
public:
    /// With `shared`, it works in that context instead.
    Device(const Found& found, Rank rank, const Settings& settings, cl_context shared = nullptr);
    ~Device();

    [[nodiscard]] cl_device_id id() const { return id_; }
    /// With `memory` and `largest_buffer` lowered to the CLFLEET_MEMORY limit.
    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    /// For errors: "rank 1, device 0 (NVIDIA H100)".
    [[nodiscard]] const std::string& where() const { return where_; }
    /// Equal for devices of one kind, which can share programs and tunings: name, platform, version and driver.
    [[nodiscard]] const std::string& model() const { return model_; }
    /// What every build for this device adds to its options.
    [[nodiscard]] const std::string& own_options() const { return own_options_; }
    [[nodiscard]] const Settings& settings() const { return settings_; }

    [[nodiscard]] cl_context context() const { return context_.get(); }
    /// For kernels and copies within the device.
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    /// For copies that overlap the kernels.
    [[nodiscard]] cl_command_queue upload_queue() const { return upload_queue_.get(); }
    [[nodiscard]] cl_command_queue download_queue() const { return download_queue_.get(); }
    /// For `queue()`, or for another queue of this device.
    [[nodiscard]] Commands commands() const { return commands(queue()); }
    [[nodiscard]] Commands commands(cl_command_queue other) const { return {other, where_}; }
    /// A further queue; `properties` may ask for profiling.
    [[nodiscard]] Queue make_queue(cl_command_queue_properties properties = 0) const;
    [[nodiscard]] PinnedPool& pinned() { return *pinned_; }

    /// A buffer whose zeros are in place before anything enqueued later on `queue()`. Throws Error, naming `purpose`
    /// ("array 'a'"), if it does not fit.
    [[nodiscard]] Buffer allocate(std::size_t size, std::string_view purpose);
    /// A buffer with a copy of a few bytes, ready for any queue. `allocated` does not count it.
    [[nodiscard]] Memory copy_of(std::span<const std::byte> bytes) const;
    [[nodiscard]] std::uint64_t allocated() const { return allocated_; }
    [[nodiscard]] std::uint64_t peak_allocated() const { return peak_allocated_; }
    /// Whether buffers have a `host()` address.
    [[nodiscard]] bool works_in_host_memory() const { return works_in_host_memory_; }
    /// Whether its kernels can also work on memory that the library did not allocate, through `wrap`.
    [[nodiscard]] bool works_at_any_address();
    [[nodiscard]] Memory wrap(std::byte* host, std::size_t size) const;

    /// Waits without keeping a core busy. The event's queue must have been flushed.
    void wait(const Event& event) const;
    /// Waits for all that is on `queue()`.
    void finish() const;
    void check(cl_int status, std::string_view call) const { device::check(status, call, where_); }

private:
    friend Buffer;
    [[nodiscard]] bool probe_host_memory(std::size_t misalignment) const;

    cl_device_id id_;
    DeviceInfo info_;
    std::string where_;
    std::string model_;
    std::string own_options_;
    Settings settings_;
    Context context_;
    Queue queue_;
    Queue upload_queue_;
    Queue download_queue_;
    std::unique_ptr<PinnedPool> pinned_;
    bool works_in_host_memory_ = false;
    std::optional<bool> works_at_any_address_;
    std::uint64_t allocated_ = 0;
    std::uint64_t peak_allocated_ = 0;
};

} // namespace clfleet::device
