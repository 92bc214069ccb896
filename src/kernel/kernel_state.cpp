#include "kernel/kernel_state.hpp"

#include "device/sizes.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

namespace clfleet::kernel {
namespace {

bool counts_groups(const Use& use) {
    return use.reads.kind == Window::Kind::each_group || use.writes.kind == Window::Kind::each_group;
}

/// Each device would count by itself, and the merge would keep only the last one's count.
void refuse_scattered_atomics(const runtime::Task& task) {
    const auto scattered = std::ranges::find(task.uses, Access::scatter, &Use::access);
    const auto takes_atomics = [](const Use& use) { return use.access != Access::in && use.access != Access::scatter; };
    if (scattered != task.uses.end() && std::ranges::none_of(task.uses, takes_atomics))
        throw Error(fmt::format("cannot launch {}: it uses atomics, but scatter merges only plain writes. Reduce "
                                "argument '{}' with sum, minimum or maximum, or pass it bare.",
                                task.name, task.use_names[scattered - task.uses.begin()]));
}

} // namespace

KernelState::KernelState(ProgramState& program, std::string_view name)
    : program_(program), fleet_(program.fleet()), checker_(program.checker()), name_(name),
      title_(fmt::format("kernel '{}'", name)),
      identity_(XXH3_64bits_withSeed(name.data(), name.size(), program.outline().source().identity)),
      traits_(program.outline(), name) {
    fleet_.channel().note_call(title_, identity_);
    fleet_.together([&] {
        parameters_ = program.parameters_of(name);
        for (DeviceProgram& built : program.devices())
            devices_.emplace_back(built, name_, traits_);
    });
    agree_on_limits();
}

void KernelState::agree_on_limits() {
    struct Offer {
        GroupLimits limits;
        std::size_t free_local_bytes;

        void lower_to(const Offer& other) {
            limits.chosen = std::min(limits.chosen, other.limits.chosen);
            limits.given = std::min(limits.given, other.limits.given);
            for (int d = 0; d < 3; ++d)
                limits.extents[d] = std::min(limits.extents[d], other.limits.extents[d]);
            free_local_bytes = std::min(free_local_bytes, other.free_local_bytes);
        }
    };
    Offer mine{devices_.front().limits(), devices_.front().free_local_bytes()};
    for (const DeviceKernel& kernel : devices_)
        mine.lower_to({kernel.limits(), kernel.free_local_bytes()});
    const std::vector<Offer> offers = fleet_.allgather(mine);
    Offer agreed = offers.front();
    for (const Offer& offer : offers)
        agreed.lower_to(offer);
    traits_.limits = agreed.limits;
    free_local_bytes_ = agreed.free_local_bytes;
}

void KernelState::prepare(const Extent& extent, std::span<const Argument> arguments) {
    call_.bind(parameters_, arguments, extent.wide_indices, title_);
    if (call_.local_bytes > free_local_bytes_)
        throw Error(fmt::format("cannot launch {}: its local arguments take {}, and the devices have {} for them",
                                title_, device::size_text(call_.local_bytes), device::size_text(free_local_bytes_)));
    const std::pair request(extent, traits_.sees_groups || std::ranges::any_of(call_.uses, counts_groups));
    if (request != resolved_) {
        call_.geometry = resolve(extent, traits_.limits, request.second, title_);
        resolved_ = request;
    }
}

void KernelState::launch(const Extent& extent, std::span<const Argument> arguments, const Engine& engine) {
    // The kernel must not keep the arrays alive.
    const auto forget_arrays = [](Call* call) { call->uses.clear(); };
    const std::unique_ptr<Call, decltype(forget_arrays)> forgetter(&call_);

    prepare(extent, arguments);
    const Geometry& geometry = call_.geometry;
    if (product(geometry.size) == 0 && !engine)
        return;
    fleet_.channel().note_call(title_, XXH3_64bits(&geometry, sizeof geometry));
    const runtime::Task task{.name = title_,
                             .identity = identity_,
                             .indices = geometry.indices(),
                             .uses = call_.uses,
                             .use_names = call_.use_names,
                             .items_per_index = geometry.items_per_index(),
                             .is_users_kernel = true};
    if (traits_.has_global_atomics)
        refuse_scattered_atomics(task);
    const Candidate candidate{task, *this, call_, devices_, schedule_};
    if (engine)
        return engine({candidate, checker_, traits_, outruns_link_});
    checker_.consider(candidate);
    runtime::run(fleet_, task, *this);
}

void KernelState::enqueue(const runtime::Piece& piece) {
    devices_[piece.device_number].enqueue(call_, piece.indices, piece.slabs);
}

bool KernelState::needs_whole_array(std::size_t device_number, std::size_t use) {
    if (devices_[device_number].can_shift(call_, use))
        return false;
    if (call_.use_parameters[use]->space == Parameter::Space::global)
        fleet_.notice(fmt::format("{} cannot be rewritten for slabs, so each device holds its arrays whole", title_));
    return true;
}

} // namespace clfleet::kernel
