#include "device/device.hpp"

#include "device/pages.hpp"
#include "device/sizes.hpp"
#include "device/wait.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

namespace clfleet::device {
namespace {

/// PoCL up to 5 counts the uses of a kernel's code under its hash alone, though it loads several variants of it, and
/// aborts when two devices of a process run different variants at once. A macro gives each device hashes of its own.
bool confuses_devices(const DeviceInfo& info) {
    return info.platform == "Portable Computing Language" && std::strtol(info.driver.c_str(), nullptr, 10) <= 5;
}
std::atomic<int> confusable_devices;

/// Pages as a buffer that frees them when it dies.
cl_int wrap_fresh_pages(cl_context context, std::size_t size, Memory& memory, std::byte*& host) try {
    auto pages = std::make_unique<Pages>(size);
    cl_int status = CL_SUCCESS;
    memory = Memory(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, pages->data(), &status));
    if (status != CL_SUCCESS)
        return status;
    host = pages->data();
    return clSetMemObjectDestructorCallback(
        memory.get(), [](cl_mem, void* owned) { delete static_cast<Pages*>(owned); }, pages.release());
} catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
}

/// The fill also makes drivers that allocate lazily find the memory now, while the error can name its purpose.
cl_int create_zeroed(const Device& device, std::size_t size, Memory& memory) try {
    cl_int status = CL_SUCCESS;
    memory = Memory(clCreateBuffer(device.context(), CL_MEM_READ_WRITE, size, nullptr, &status));
    if (status == CL_SUCCESS)
        device.commands().zero(memory.get(), size);
    return status;
} catch (const OpenClError& error) {
    return error.status();
}

} // namespace

void Buffer::Refund::operator()(Device* device) const {
    device->allocated_ -= size;
}

Device::Device(const Found& found, Rank rank, const Settings& settings, cl_context shared)
    : id_(found.id), info_(found.info), where_(fmt::format("rank {}, device {} ({})", rank, info_.index, info_.name)),
      model_(fmt::format("{}|{}|{}|{}", info_.name, info_.platform, info_.version, info_.driver)), settings_(settings) {
    if (const std::uint64_t limit = settings.memory.count; limit != 0 && limit < info_.memory) {
        info_.memory = limit;
        // The share of its memory that OpenCL lets a device give to one buffer.
        info_.largest_buffer = std::min(info_.largest_buffer, limit / 4);
    }
    cl_int status = CL_SUCCESS;
    context_ = shared ? Context::share(shared) : Context(clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status));
    check(status, "clCreateContext");
    queue_ = make_queue();
    upload_queue_ = make_queue();
    download_queue_ = make_queue();
    pinned_ = std::make_unique<PinnedPool>(context(), id_);
    works_in_host_memory_ = info_.kind == DeviceKind::cpu && settings.in_place && probe_host_memory(0);
    if (const int earlier = confuses_devices(info_) ? confusable_devices++ : 0; earlier > 0)
        own_options_ = fmt::format(" -D CLFLEET_DEVICE_IN_PROCESS={}", earlier);
}

Device::~Device() {
    if (confuses_devices(info_))
        --confusable_devices;
    for (const Queue* busy : {&queue_, &upload_queue_, &download_queue_})
        commands(busy->get()).drain();
}

// OpenCL lets a driver keep its own copy of a CL_MEM_USE_HOST_PTR buffer, so see whether this one does.
bool Device::probe_host_memory(std::size_t misalignment) const {
    constexpr std::size_t page = 4096;
    alignas(page) std::array<std::byte, 2 * page> pages{};
    std::byte* host = pages.data() + misalignment;
    const Memory memory = wrap(host, page);
    for (const std::byte value : {std::byte{1}, std::byte{2}}) {
        host[0] = value;
        commands().copy(memory.get(), 0, memory.get(), 1, 1);
        finish();
        if (host[1] != value)
            return false;
    }
    return true;
}

bool Device::works_at_any_address() {
    if (!works_at_any_address_)
        works_at_any_address_ = works_in_host_memory_ && probe_host_memory(1);
    return *works_at_any_address_;
}

Memory Device::wrap(std::byte* host, std::size_t size) const {
    cl_int status = CL_SUCCESS;
    // The device uses these very addresses, so the buffer need not be as long as they are.
    Memory memory(clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, std::min<std::uint64_t>(size, info_.largest_buffer),
                                 host, &status));
    check(status, "clCreateBuffer");
    return memory;
}

Memory Device::copy_of(std::span<const std::byte> bytes) const {
    cl_int status = CL_SUCCESS;
    Memory memory(
        clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, bytes.size(), const_cast<std::byte*>(bytes.data()), &status));
    check(status, "clCreateBuffer");
    return memory;
}

Queue Device::make_queue(cl_command_queue_properties properties) const {
    cl_int status = CL_SUCCESS;
    Queue created(clCreateCommandQueue(context(), id_, properties, &status));
    check(status, "clCreateCommandQueue");
    return created;
}

Buffer Device::allocate(std::size_t size, std::string_view purpose) {
    const auto refuse = [&](std::string_view reason) {
        return Error(
            fmt::format("cannot allocate {} for {} on {}: {}. Add devices or ranks so that each holds less. That "
                        "cannot help where the window is all, periodic or along a later axis.",
                        size_text(size), purpose, where_, reason));
    };
    if (size > info_.largest_buffer)
        throw refuse(fmt::format("its largest buffer is {}", size_text(info_.largest_buffer)));
    if (allocated_ + size > info_.memory)
        throw refuse(fmt::format("{} of its {} of memory are in use", size_text(allocated_), size_text(info_.memory)));

    Buffer buffer;
    const std::size_t nonzero = std::max<std::size_t>(size, 1);
    const auto create = [&] {
        return works_in_host_memory_ ? wrap_fresh_pages(context(), nonzero, buffer.memory_, buffer.host_)
                                     : create_zeroed(*this, nonzero, buffer.memory_);
    };
    if (create() != CL_SUCCESS) {
        // Buffers that are destroyed give their memory back only when the commands on them end.
        finish();
        if (const cl_int status = create(); status != CL_SUCCESS)
            throw refuse(fmt::format("it is out of memory ({})", status_name(status)));
    }
    allocated_ += size;
    peak_allocated_ = std::max(peak_allocated_, allocated_);
    buffer.account_ = {this, Buffer::Refund{size}};
    return buffer;
}

void Device::wait(const Event& event) const {
    // CPU drivers sleep in clWaitForEvents, and polling would take a core from their workers. GPU drivers spin in it.
    if (cl_event raw = event.get(); info_.kind == DeviceKind::cpu)
        clWaitForEvents(1, &raw);
    for (const Backoff backoff; !is_complete(event.get(), where_);)
        backoff.pause();
}

void Device::finish() const {
    if (info_.kind == DeviceKind::cpu)
        commands().finish();
    else
        wait(mark(queue(), where_));
}

} // namespace clfleet::device
