#include <clfleet/stream.hpp>

#include "runtime/array_state.hpp"
#include "stream/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace clfleet {
namespace {

using stream::Storage;

/// A stream's arguments as those of a launch, with the storage behind each array.
class Operands {
public:
    explicit Operands(runtime::FleetState& fleet) : fleet_(fleet) {}

    void add(const StreamArgument& argument) {
        if (argument.host)
            return add(*argument.host);
        arguments.push_back(argument.other);
        if (argument.other.use)
            add_array(argument.other.use->array, argument.other.use->access);
        else if (argument.other.bare)
            add_array(*argument.other.bare, Access::bare);
    }

    /// Collective, like `add`.
    void return_arrays() {
        for (Guest& guest : guests_)
            if (guest.is_written)
                guest.array.write_elements(0, guest.array.size(), guest.elements.data());
    }
    [[nodiscard]] bool writes_arrays() const { return std::ranges::any_of(guests_, &Guest::is_written); }

    std::vector<Argument> arguments;
    std::vector<Storage*> storages;

private:
    /// An Array, while it is in host memory.
    struct Guest {
        AnyArray array;
        std::vector<std::byte> elements;
        Storage storage;
        bool is_written = false;
    };

    // An array takes no memory before it is used, so one can stand in for the kernel layer's checks of the arguments.
    void add(const HostUse& use) {
        const AnyArray stand_in = runtime::new_array(fleet_, use.array.type(), use.array.shape());
        arguments.emplace_back(uses_.emplace_back(Use{stand_in, use.access, use.reads, use.writes, use.reduction}));
        storages.push_back(&use.array.storage());
    }

    void add_array(const AnyArray& array, Access access) {
        if (&runtime::fleet_of(array) != &fleet_)
            throw Error("an array that is passed to a stream belongs to another fleet.");
        auto guest =
            std::ranges::find_if(guests_, [&](const Guest& each) { return &each.array.state() == &array.state(); });
        if (guest == guests_.end()) {
            guest = guests_.insert(guest, {array, std::vector<std::byte>(array.state().bytes(array.size()))});
            guest->storage = {array.type(), array.shape(), guest->elements.data()};
            array.read_elements(0, array.size(), guest->elements.data());
        }
        guest->is_written |= access != Access::in;
        storages.push_back(&guest->storage);
    }

    runtime::FleetState& fleet_;
    std::list<Use> uses_;
    std::list<Guest> guests_;
};

} // namespace

Stream Stream::chunk(Index indices) const {
    if (indices < 1)
        throw Error(fmt::format("a stream's chunk needs at least 1 index, not {}.", indices));
    Stream changed = *this;
    changed.options_.chunk = indices;
    return changed;
}

Stream Stream::results_on(Rank rank) const {
    if (rank != everyone)
        launch_.kernel_->fleet().channel().require_rank(rank);
    Stream changed = *this;
    changed.options_.results_on = rank;
    return changed;
}

Stream Stream::progress(std::function<void(double)> show) const {
    Stream changed = *this;
    changed.options_.progress = std::move(show);
    return changed;
}

StreamReport Stream::run(std::span<const StreamArgument> arguments) const {
    kernel::KernelState& kernel = *launch_.kernel_;
    Operands operands(kernel.fleet());
    for (const StreamArgument& argument : arguments)
        operands.add(argument);
    StreamOptions options = options_;
    if (operands.writes_arrays())
        options.results_on = everyone;
    StreamReport report;
    kernel.launch(launch_.extent_, operands.arguments, [&](const kernel::BoundLaunch& launch) {
        report = stream::run(kernel.fleet(), launch, operands.storages, options);
    });
    operands.return_arrays();
    return report;
}

} // namespace clfleet
