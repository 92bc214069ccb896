#include "stencil/change.hpp"

#include "device/program.hpp"
#include "device/staging.hpp"
#include "runtime/fleet_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::stencil {
namespace {

constexpr std::string_view change_source =
#include "stencil/change.cl.inc"
    ;

/// Leaves the result in the device's scratch buffer, which it clears first unless the piece `continues` others.
void enqueue_search(runtime::FleetState& fleet, const runtime::Piece& piece, const AnyArray& array, bool continues) {
    const device::Device& device = piece.device;
    cl_mem largest = fleet.scratch(piece.device_number, runtime::result_slots, sizeof(float)).get();
    if (!continues)
        device.commands().zero(largest, sizeof(float));
    const ElementType type = array.type();
    const bool real = type.kind == NumberKind::real;
    const ElementType difference = real ? type : ElementType{NumberKind::unsigned_integer, type.size};
    const device::KernelHandle& kernel = fleet.own_kernel(
        piece.device_number, change_source, "largest_change",
        fmt::format("-D CELL={} -D DIFFERENCE={} -D IS_REAL={:d}", type.name(), difference.name(), real));

    // A core streams through cells of its own; a GPU's neighbouring work-items read neighbouring cells.
    const bool cpu = device.info().kind == DeviceKind::cpu;
    const std::size_t items = std::size_t{device.info().compute_units} * (cpu ? 1 : 2048);
    const Index first = piece.indices.first * array.shape().row_size();
    const Index count = piece.indices.size() * array.shape().row_size();
    const Index run = divide_up(count, static_cast<Index>(items));
    device::set_arguments(kernel, piece.slabs[0].buffer, first - piece.slabs[0].elements.first, piece.slabs[1].buffer,
                          first - piece.slabs[1].elements.first, count, cpu ? run : 1,
                          static_cast<Index>(cpu ? 1 : items), run, largest);
    device.commands().launch(kernel.get(), items, cpu ? 1 : 0, "launching the search for the largest change");
}

} // namespace

double largest_change(runtime::FleetState& fleet, const Problem& problem, const Stepper& stepper) {
    std::vector<bool> searching(fleet.devices().size());
    for (int field = 0; field < problem.field_count(); ++field) {
        if (!problem.fields[field].evolves())
            continue;
        const std::array uses{in(stepper.present(field), own), in(stepper.past(field), own)};
        runtime::run(fleet, stepper.task("the stencil's test of convergence", uses), [&](const runtime::Piece& piece) {
            enqueue_search(fleet, piece, stepper.present(field), searching[piece.device_number]);
            searching[piece.device_number] = true;
        });
    }
    float mine = 0;
    for (std::size_t number = 0; number < searching.size(); ++number) {
        if (!searching[number])
            continue;
        float found = 0;
        const device::Buffer& largest = fleet.scratch(number, runtime::result_slots, sizeof found);
        device::read(*fleet.devices()[number], {largest.get(), largest.host(), 0, sizeof found}, 1, &found);
        mine = std::max(mine, found);
    }
    const std::vector<float> everyones = fleet.allgather(mine);
    return *std::max_element(everyones.begin(), everyones.end());
}

} // namespace clfleet::stencil
