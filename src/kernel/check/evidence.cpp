#include "kernel/check/evidence.hpp"

#include <cstring>

namespace clfleet::kernel {
namespace {

/// Comes before so many elements in a message.
struct Header {
    std::size_t use;
    Interval elements;
};

class Collector final : public runtime::Work {
public:
    Collector(const runtime::Task& task, runtime::Work& launch, std::vector<Evidence::Piece>& pieces)
        : task_(task), launch_(launch), pieces_(pieces) {}

    void enqueue(const runtime::Piece& piece) override {
        std::vector<Truth> truths(task_.uses.size());
        for (std::size_t use = 0; use < truths.size(); ++use)
            if (task_.uses[use].access != Access::reduce)
                truths[use] = {piece.slabs[use], declared_elements(task_.uses[use], task_.indices, piece.indices)};
        pieces_.push_back({piece.device_number, piece.indices, std::move(truths)});
    }
    bool needs_whole_array(std::size_t device_number, std::size_t use) override {
        return launch_.needs_whole_array(device_number, use);
    }

private:
    const runtime::Task& task_;
    runtime::Work& launch_;
    std::vector<Evidence::Piece>& pieces_;
};

} // namespace

Evidence::Evidence(runtime::FleetState& fleet, const runtime::Task& task, runtime::Work& launch)
    : fleet_(fleet), task_(task), images_(task.uses.size()) {
    Collector collector(task, launch, pieces_);
    runtime::rehearse(fleet, task, collector);
    for (const Piece& piece : pieces_)
        fleet.devices()[piece.device_number]->finish();
}

bool Evidence::is_shared(std::size_t use) const {
    const AnyArray& array = task_.uses[use].array;
    return task_.uses[use].reads.kind != Window::Kind::all && array.size() != 0 &&
           array.size() * array.type().size <= small_array_bytes;
}

std::string Evidence::pack() const {
    std::string message;
    for (const Piece& piece : pieces_) {
        const device::Device& device = *fleet_.devices()[piece.device_number];
        for (std::size_t use = 0; use < images_.size(); ++use) {
            const Truth& truth = piece.truths[use];
            if (!is_shared(use) || truth.known.empty())
                continue;
            const std::size_t size = task_.uses[use].array.type().size;
            std::vector<char> downloaded(truth.view.host ? 0 : truth.view.elements.size() * size);
            if (!truth.view.host)
                device.commands().read(truth.view.buffer, 0, std::as_writable_bytes(std::span(downloaded)));
            const char* slab = truth.view.host ? reinterpret_cast<const char*>(truth.view.host) : downloaded.data();
            truth.known.for_each([&](Interval elements) {
                const Header header{use, elements};
                message.append(reinterpret_cast<const char*>(&header), sizeof header);
                message.append(slab + (elements.first - truth.view.elements.first) * size, elements.size() * size);
            });
        }
    }
    return message;
}

void Evidence::unpack(std::string_view message) {
    while (!message.empty()) {
        Header header{};
        std::memcpy(&header, message.data(), sizeof header);
        const std::size_t size = task_.uses[header.use].array.type().size;
        const std::size_t bytes = header.elements.size() * size;
        std::vector<std::byte>& image = images_[header.use];
        image.resize(task_.uses[header.use].array.size() * size);
        std::memcpy(&image[header.elements.first * size], message.data() + sizeof header, bytes);
        message.remove_prefix(sizeof header + bytes);
    }
}

void Evidence::share_small_arrays() {
    bool any = false;
    for (std::size_t use = 0; use < images_.size(); ++use)
        any |= is_shared(use);
    if (!any)
        return;
    for (const std::string& message : fleet_.channel().allgather(pack()))
        unpack(message);
    for (Piece& piece : pieces_) {
        const device::Device& device = *fleet_.devices()[piece.device_number];
        for (std::size_t use = 0; use < images_.size(); ++use) {
            std::vector<std::byte>& image = images_[use];
            if (image.empty())
                continue;
            uploads_.push_back(device.copy_of(image));
            const Interval whole{0, task_.uses[use].array.size()};
            piece.truths[use] = {{uploads_.back().get(), whole, image.data()}, whole};
        }
    }
}

} // namespace clfleet::kernel
