#include <clfleet/host_array.hpp>

#include "device/crew.hpp"
#include "device/sizes.hpp"
#include "io/descriptor.hpp"
#include "runtime/fleet_state.hpp"
#include "runtime/npy_files.hpp"
#include "stream/storage.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet {
namespace {

using stream::Storage;

void require_size(const Shape& shape, Index count) {
    if (shape.size() != count)
        throw Error(fmt::format("{} elements cannot take the shape {}.", count, shape.text()));
}

std::shared_ptr<std::byte> allocate_for(const std::shared_ptr<runtime::FleetState>& fleet, std::size_t size) {
    const auto devices = fleet->devices();
    const auto remote = std::ranges::find_if(devices, [](const auto& each) { return !each->works_in_host_memory(); });
    if (remote == devices.end()) {
        constexpr std::align_val_t page{4096};
        return {static_cast<std::byte*>(operator new(size, page)), [](void* start) { operator delete(start, page); }};
    }
    struct Pinned {
        std::shared_ptr<runtime::FleetState> fleet;
        device::PinnedPool::Block block;
    };
    try {
        const auto pinned = std::make_shared<Pinned>(Pinned{fleet, (*remote)->pinned().pin(size)});
        return {pinned, pinned->block.bytes().data()};
    } catch (const device::OpenClError& error) {
        throw Error(fmt::format("cannot pin {} for {} ({}). Ordinary memory streams too, at any size.",
                                device::size_text(size), (*remote)->where(), device::status_name(error.status())));
    }
}

} // namespace

std::shared_ptr<std::byte> pin_memory(const Fleet& fleet, std::size_t size) {
    constexpr std::size_t piece = 4 << 20;
    std::shared_ptr<std::byte> memory = allocate_for(fleet.state(), size);
    device::Errand((size + piece - 1) / piece, fleet.state()->host_threads() - 1, [&](std::size_t number) {
        std::fill_n(memory.get() + number * piece, std::min(piece, size - number * piece), std::byte{});
    }).finish();
    return memory;
}

HostArray::HostArray(std::shared_ptr<Storage> storage) : storage_(std::move(storage)), shape_(storage_->shape) {}

HostArray::HostArray(ElementType type, const void* elements, Index count, const Shape& shape, bool writable)
    : HostArray(std::make_shared<Storage>(
          Storage{type, shape, const_cast<std::byte*>(static_cast<const std::byte*>(elements)), writable})) {
    require_size(shape, count);
}

HostArray HostArray::open(const Fleet& fleet, const std::filesystem::path& file, std::optional<ElementType> type) {
    fleet.state()->channel().note_call("HostArray::open");
    runtime::NpyInput npy(fleet, file, type);
    fleet.together([&] {
        if (!npy.reader)
            throw Error(fmt::format("cannot stream {} on several ranks: it is no file that each can read. Save it on a "
                                    "shared file system.",
                                    io::quote(file)));
    });
    return HostArray(std::make_shared<Storage>(
        Storage{.type = npy.type, .shape = npy.shape, .path = file, .reader = std::move(npy.reader)}));
}

HostArray HostArray::create(const std::filesystem::path& file, ElementType type, const Shape& shape) {
    return HostArray(std::make_shared<Storage>(Storage{.type = type, .shape = shape, .path = file}));
}

ElementType HostArray::type() const {
    return storage_->type;
}

void HostArray::redirect(const std::filesystem::path& file) const {
    if (!storage_->path)
        throw Error(
            fmt::format("an array in host memory cannot be redirected to {}: only a file's can.", io::quote(file)));
    storage_->path = file;
    storage_->shape = shape_;
}

HostArray HostArray::reshape(const Shape& shape) const {
    require_size(shape, shape_.size());
    HostArray view = *this;
    view.shape_ = shape;
    return view;
}

} // namespace clfleet
