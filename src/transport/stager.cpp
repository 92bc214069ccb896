#include "transport/stager.hpp"

#include "device/copy.hpp"
#include "device/cores.hpp"
#include "device/crew.hpp"
#include "device/pinned.hpp"
#include "device/status.hpp"

#include <chrono>

namespace clfleet::transport {
namespace {

using device::Strip;
using Clock = std::chrono::steady_clock;

/// One core copies far more slowly than a GPU's bus, and this many reach the memory's limit.
constexpr unsigned most_copiers = 8;
constexpr std::size_t smallest_shared_copy = 1 << 20;
constexpr std::size_t copy_piece = 128 << 10;

} // namespace

/// The host memory that one context has pinned.
class Stager::Driver {
public:
    Driver(cl_context context, cl_device_id device) : context_(context), pool_(context, device) {
        cl_int status = CL_SUCCESS;
        queue_ = device::Queue(clCreateCommandQueue(context, device, 0, &status));
        device::check(status, "clCreateCommandQueue");
    }
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;
    ~Driver() {
        for (const auto& [start, memory] : slots_)
            if (memory)
                clEnqueueUnmapMemObject(queue_.get(), memory.get(), start, 0, nullptr, nullptr);
        clFinish(queue_.get());
    }

    [[nodiscard]] device::PinnedPool& pool() { return pool_; }

    /// Drivers pin the memory of a mapped CL_MEM_USE_HOST_PTR buffer. Mapping may rewrite it with what it held a
    /// moment before, so no other rank may be using the slot. One that the driver refuses still works, more slowly.
    void pin(const std::shared_ptr<SharedWindow>& window, int slot) {
        const std::span<std::byte> bytes = window->whole(slot);
        const auto [entry, is_new] = slots_.try_emplace(bytes.data());
        if (!is_new)
            return;
        window_ = window;
        device::Memory memory(clCreateBuffer(context_, CL_MEM_USE_HOST_PTR, bytes.size(), bytes.data(), nullptr));
        if (memory && clEnqueueMapBuffer(queue_.get(), memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                         bytes.size(), 0, nullptr, nullptr, nullptr))
            entry->second = std::move(memory);
    }

    Clock::time_point last_use;

private:
    std::shared_ptr<SharedWindow> window_;
    cl_context context_;
    device::PinnedPool pool_;
    device::Queue queue_;
    std::map<std::byte*, device::Memory> slots_;
};

std::shared_ptr<Stager::Driver> Stager::driver(const Place& place) {
    const Clock::time_point now = Clock::now();
    auto known = drivers_.find(place.context);
    if (known == drivers_.end()) {
        const auto id = device::query<cl_device_id>(clGetCommandQueueInfo, place.endpoint.queue, CL_QUEUE_DEVICE);
        // Pinned memory keeps its context alive, and a program may make one context after another.
        std::erase_if(drivers_,
                      [&](const auto& entry) { return now - entry.second->last_use > std::chrono::seconds(2); });
        known = drivers_.emplace(place.context, std::make_shared<Driver>(place.context, id)).first;
    }
    known->second->last_use = now;
    return known->second;
}

Stage Stager::stage_for(const Place& place, std::size_t size) {
    if (!place.context || size == 0)
        return Stage::on_heap(size);
    struct Loan {
        std::shared_ptr<Driver> lender;
        device::PinnedPool::Block block;
    };
    const auto loan = std::make_shared<Loan>(Loan{driver(place)});
    loan->block = loan->lender->pool().take(size);
    return {loan->block.bytes(), loan, true};
}

Copy Stager::pack(Place& from, Stage stage) {
    return copy(from, std::move(stage), true);
}

Copy Stager::unpack(Place& to, Stage stage) {
    if (to.context && stage.slot < 0 && !stage.is_pinned && !stage.bytes.empty()) {
        Stage pinned = stage_for(to, stage.bytes.size());
        copy_on_host(pinned.bytes.data(), stage.bytes, to.size);
        stage = std::move(pinned);
    }
    return copy(to, std::move(stage), false);
}

void Stager::reflect(const Place& place, std::size_t offset, const Stage& stage) const {
    if (place.endpoint.mirror)
        copy_on_host(place.endpoint.mirror + offset, stage.bytes, place.size);
}

void Stager::share_cores(int ranks_on_host) {
    helpers_ = std::clamp(device::count_job_cores() / ranks_on_host, 1U, most_copiers) - 1;
}

void Stager::copy_on_host(std::byte* to, std::span<const std::byte> from, std::size_t total) const {
    if (from.size() < smallest_shared_copy || helpers_ == 0)
        return device::copy_bytes(to, from, total);
    device::Errand((from.size() + copy_piece - 1) / copy_piece, helpers_, [&](std::size_t piece) {
        const std::size_t offset = piece * copy_piece;
        device::copy_bytes(to + offset, from.subspan(offset, std::min(copy_piece, from.size() - offset)), total);
    }).finish();
}

void Stager::copy_rows(const Place& place, const Strip& strip, std::byte* packed, bool to_packed) const {
    for (std::size_t row = 0; row < strip.count; ++row, packed += strip.length) {
        std::byte* strided = place.endpoint.host + strip.offset + row * strip.stride;
        copy_on_host(to_packed ? packed : strided, {to_packed ? strided : packed, strip.length}, place.size);
    }
}

Copy Stager::copy(Place& place, Stage stage, bool to_stage) {
    const Endpoint& end = place.endpoint;
    if (place.context && stage.slot >= 0)
        driver(place)->pin(window_, stage.slot);
    Copy started{std::move(stage)};
    try {
        for (std::span<std::byte> rest = started.stage.bytes; !rest.empty();) {
            const Strip strip = place.cursor.next(end.strips, rest.size());
            const std::size_t size = strip.length * strip.count;
            if (place.context)
                device::enqueue_copy(end.queue, end.buffer, strip, rest.data(),
                                     to_stage ? device::Direction::down : device::Direction::up,
                                     size == rest.size() ? started.event.out() : nullptr);
            else
                copy_rows(place, strip, rest.data(), to_stage);
            rest = rest.subspan(size);
        }
        if (place.context)
            device::check(clFlush(end.queue), "clFlush");
    } catch (const device::OpenClError&) {
        clFinish(end.queue);
        throw;
    }
    return started;
}

} // namespace clfleet::transport
