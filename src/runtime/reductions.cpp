#include "runtime/reductions.hpp"

#include "device/program.hpp"
#include "runtime/home.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clfleet {
namespace runtime {
namespace {

constexpr std::string_view reduce_source =
#include "runtime/reduce.cl.inc"
    ;

ElementType result_type(ElementType type, Reduction how) {
    const ElementType number = as_numbers(type);
    const bool widens = how == Reduction::sum && number.is_integer() && type.lanes == 1;
    return widens ? ElementType{number.kind, sizeof(std::int64_t)} : type;
}

/// Enqueues the reduction of one part to a few elements of the result's type, and says where they will be.
device::BufferRange reduce_part(FleetState& fleet, const HomePart& part, std::size_t part_number, ElementType type,
                                ElementType result, const Combiner& combine) {
    const bool cpu = part.device->info().kind == DeviceKind::cpu;
    // A CPU's work-item streams through its block in wide vectors; a GPU's load 16 bytes each, side by side.
    const std::size_t width = cpu ? 16 : std::max(type.lanes, 16 / type.lane_size());
    const std::size_t vector_bytes = width * result.lane_size();
    const device::KernelHandle& kernel = fleet.own_kernel(
        part.device_number, reduce_source, "reduce_blocks",
        fmt::format("{} -D INPUT={} -D WIDTH={}", combine.kernel_options(), as_numbers(type).lane().name(), width));
    const auto most_items = device::query<std::size_t>(clGetKernelWorkGroupInfo, kernel.get(), part.device->id(),
                                                       CL_KERNEL_WORK_GROUP_SIZE);
    const std::size_t items = cpu ? 1 : std::bit_floor(std::min<std::size_t>(most_items, 256));

    const auto number_at = [&](Index element) {
        return static_cast<cl_long>((element - part.slab.elements.first) * type.lanes);
    };
    const std::size_t vectors_for_an_item = cpu ? 4096 : 16;
    const std::size_t most_groups = cpu ? 4096 : 32 * part.device->info().compute_units;
    const std::size_t groups =
        std::min(part.elements.size() * type.lanes / (width * items * vectors_for_an_item) + 1, most_groups);
    const device::Buffer& results =
        fleet.scratch(part.device_number, result_slots + part_number, groups * vector_bytes);
    device::set_arguments(kernel, part.slab.buffer, number_at(part.elements.first), number_at(part.elements.last),
                          results.get());
    device::set_argument(kernel.get(), 4, items * vector_bytes, nullptr);
    part.device->commands().launch(kernel.get(), groups * items, items, "launching a reduction");
    part.device->commands().flush();
    return {results.get(), results.host(), 0, groups * vector_bytes};
}

void reduce_up_tree(transport::Channel& channel, const Combiner& combine, std::span<std::byte> bytes) {
    std::vector<std::byte> theirs;
    for (int distance = 1; distance < channel.size(); distance *= 2) {
        if (channel.rank() & distance) {
            channel.wait(std::array{channel.send(channel.rank() - distance, host_tag, bytes)});
            return;
        }
        if (channel.rank() + distance < channel.size()) {
            theirs.resize(bytes.size());
            channel.wait(std::array{channel.receive(channel.rank() + distance, host_tag, theirs)});
            combine(bytes, theirs);
        }
    }
}

} // namespace

void combine_ranks(FleetState& fleet, const Combiner& combine, std::span<std::byte> bytes) {
    constexpr std::size_t most_bytes_to_gather = 64 << 10;
    transport::Channel& channel = fleet.channel();
    if (bytes.size() * channel.size() > most_bytes_to_gather) {
        reduce_up_tree(channel, combine, bytes);
        channel.broadcast(bytes, 0);
        return;
    }
    std::vector<std::byte> gathered(bytes.size() * channel.size());
    channel.allgather(bytes, gathered);
    std::copy_n(gathered.begin(), bytes.size(), bytes.begin());
    for (Rank rank = 1; rank < channel.size(); ++rank)
        combine(bytes, std::span(gathered).subspan(rank * bytes.size(), bytes.size()));
}

void combine_into(const AnyArray& array, const Combiner& combine, cl_mem other) {
    const auto lanes = static_cast<cl_long>(array.type().lanes);
    for (const HomePart& part : bring_home(array, Access::inout, "a reduction")) {
        const device::KernelHandle& kernel =
            fleet_of(array).own_kernel(part.device_number, reduce_source, "combine", combine.kernel_options());
        device::set_arguments(kernel, part.slab.buffer, (part.elements.first - part.slab.elements.first) * lanes, other,
                              part.elements.first * lanes);
        part.device->commands().launch(kernel.get(), part.elements.size() * lanes, 0, "launching a reduction");
    }
}

} // namespace runtime

void AnyArray::reduce_to(Reduction how, void* result) const {
    using namespace runtime;
    const std::string_view name = how == Reduction::sum ? "sum" : how == Reduction::minimum ? "min" : "max";
    const ElementType wide = result_type(type(), how);
    const Combiner combine(wide, how);
    if (!std::has_single_bit(wide.lanes) || wide.lanes > 16)
        throw Error(fmt::format("there is no {} of {}. Pad its elements to 2, 4, 8 or 16 lanes.", name, wide.name()));
    if (size() == 0 && how != Reduction::sum)
        throw Error(fmt::format("an empty array has no {}.", name));

    FleetState& fleet = fleet_of(*this);
    std::vector<std::pair<device::Device*, device::BufferRange>> pending;
    for (const HomePart& part : bring_home(*this, Access::in, name))
        pending.emplace_back(part.device, reduce_part(fleet, part, pending.size(), type(), wide, combine));
    std::vector<std::byte> total = combine.identity();
    for (const auto& [device, range] : pending) {
        std::vector<std::byte> results(range.size);
        device::read(*device, range, 1, results.data());
        combine.fold(results);
        combine(total, std::span(results).first(total.size()));
    }
    combine_ranks(fleet, combine, total);
    std::ranges::copy(total, static_cast<std::byte*>(result));
}

} // namespace clfleet
