#pragma once

#include "stream/job.hpp"

namespace clfleet::stream {

/// How an array reaches a device.
enum class Route : std::uint8_t {
    /// The kernel works on the user's own memory.
    in_place,
    /// The device has all of it, or its own copy of a reduction.
    held,
    /// Chunks are read straight into a buffer that is host memory.
    mapped,
    /// Chunks are copied to and from the user's pinned memory.
    direct,
    /// Chunks pass through pinned staging.
    staged
};

Route choose_route(runtime::FleetState& fleet, device::Device& device, const Flow& flow, std::size_t alignment);

/// What one device holds for the whole of a stream.
class Station {
public:
    /// `job` must outlive this. Throws Error if memory runs out.
    Station(const Job& job, std::size_t device_number);

    [[nodiscard]] const Job& job() const { return job_; }
    [[nodiscard]] device::Device& device() const { return device_; }
    [[nodiscard]] std::size_t device_number() const { return device_number_; }
    [[nodiscard]] Route route(std::size_t flow) const { return stock_[flow].route; }
    [[nodiscard]] bool is_chunked(std::size_t flow) const { return route(flow) > Route::held; }
    /// Of a flow that is not chunked.
    [[nodiscard]] const runtime::SlabView& view(std::size_t flow) const { return stock_[flow].view; }
    /// The elements of the slab for a chunk that touches these.
    [[nodiscard]] Interval slab_for(std::size_t flow, Interval touched) const;
    /// Bytes that suffice for any chunk's slab.
    [[nodiscard]] std::size_t slab_bytes(std::size_t flow) const;

    /// A buffer that lasts as long as this. Small ones serve stream after stream, since allocating takes longer than a
    /// small stream. Its contents are unspecified, and it is ready for any queue.
    [[nodiscard]] const device::Buffer& take_buffer(std::size_t size, std::size_t flow);
    /// A new buffer with these elements of a flow, and the view of it.
    [[nodiscard]] device::Buffer load(std::size_t flow, const plan::Region& elements, runtime::SlabView& view) const;
    /// This device's copy of a reduced flow. Waits for the device.
    [[nodiscard]] std::vector<std::byte> partial(std::size_t flow) const;

private:
    struct Stock {
        Route route;
        /// The kernel cannot shift this array's pointer.
        bool is_whole = false;
        runtime::SlabView view;
        device::Memory wrapper;
    };

    void supply(std::size_t flow, Stock& stock);
    void fill(std::size_t flow, const plan::Region& elements, const runtime::SlabView& view) const;
    [[nodiscard]] std::string purpose(std::size_t flow) const;

    const Job& job_;
    device::Device& device_;
    std::size_t device_number_;
    std::vector<Stock> stock_;
    std::deque<device::Buffer> buffers_;
    std::size_t kept_ = 0;
};

} // namespace clfleet::stream
