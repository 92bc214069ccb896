#include "stencil/stepper.hpp"

#include "runtime/fleet_state.hpp"
#include "runtime/home.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

namespace clfleet::stencil {

std::uint64_t identify(const Problem& problem) {
    std::string all = problem.text;
    for (const Axis axis : every_axis)
        all += fmt::format("|{} {}", problem.extent[axis], static_cast<int>(problem.boundary[axis]));
    for (const Field& field : problem.fields)
        all += fmt::format("|{} {} {} {}", field.name, field.type.name(), static_cast<int>(field.role), field.follows);
    for (const Parameter& parameter : problem.parameters)
        all += fmt::format("|{} {}", parameter.name, parameter.type.name());
    return XXH3_64bits(all.data(), all.size());
}

Stepper::Stepper(Fleet fleet, const Problem& problem, const std::vector<AnyArray>& arrays)
    : fleet_(std::move(fleet)), problem_(problem), identity_(identify(problem)),
      devices_(fleet_.state()->devices().size()) {
    // An array takes memory only for the rows that are used.
    for (const AnyArray& array : arrays) {
        const auto another = [&] { return fleet_.array(array.type(), array.shape()); };
        fields_.push_back({array, another(), another(), another()});
    }
}

void Stepper::begin(Index first_step) {
    next_step_ = first_step;
    side_ends_depth_ = 0;
    std::vector<Use> uses;
    for (const FieldArrays& field : fields_)
        uses.push_back(in(field.present, own));
    divided_ = runtime::count_pieces(*fleet_.state(), task("the stencil", uses)) > 1;
}

void Stepper::follow(const Schedule& schedule) {
    if (schedule.tilings != schedule_.tilings)
        for (std::size_t number = 0; number < devices_.size(); ++number) {
            std::list<PassKernel>& kernels = devices_[number].kernels;
            const Tiling& tiling = schedule.tilings[number];
            const auto built = std::find_if(kernels.begin(), kernels.end(),
                                            [&](const PassKernel& kernel) { return kernel.tiling() == tiling; });
            devices_[number].kernel = built != kernels.end()
                                          ? &*built
                                          : &kernels.emplace_back(problem_, tiling, *fleet_.state()->devices()[number],
                                                                  fleet_.state()->attachment<BuiltPrograms>());
        }
    schedule_ = schedule;
}

bool Stepper::can_launch() const {
    return std::ranges::all_of(devices_, [](const DeviceState& device) { return device.kernel->can_launch(); });
}

runtime::Task Stepper::task(std::string_view name, std::span<const Use> uses) const {
    return {.name = name,
            .identity = identity_,
            .indices = {.range = {0, problem_.slices()}},
            .uses = uses,
            .has_lean_slabs = true};
}

/// After one step, a previous field is just the old array of the field that it follows.
bool Stepper::is_written(int field, Index steps) const {
    const Role role = problem_.fields[field].role;
    return role == Role::updated || (role == Role::previous && steps > 1);
}

/// A device's part of an array is one buffer, so one that read both ends of a field would have to hold all of it.
/// It reads the far end from a copy.
void Stepper::copy_ends(Index depth) {
    const Index slices = problem_.slices();
    for (const bool head : {true, false}) {
        std::vector<Use> uses;
        for (int number = 0; number < problem_.field_count(); ++number) {
            const FieldArrays& field = fields_[number];
            if (problem_.fields[number].evolves() || depth > side_ends_depth_)
                uses.insert(uses.end(), {in(field.present, own), out(head ? field.head : field.tail, own)});
        }
        runtime::Task copying = task("the stencil's periodic boundary", uses);
        copying.indices.range = intersect(head ? Interval{0, depth} : Interval{slices - depth, slices}, {0, slices});
        runtime::run(*fleet_.state(), copying, [&](const runtime::Piece& piece) {
            for (std::size_t use = 0; use < uses.size(); use += 2)
                copy_slices(piece, piece.slabs[use], piece.slabs[use + 1], uses[use].array);
        });
    }
    side_ends_depth_ = std::max(side_ends_depth_, depth);
}

std::vector<Use> Stepper::declare(Index steps) const {
    const Window reads = halo(problem_.halo(steps));
    std::vector<Use> uses;
    for (int number = 0; number < problem_.field_count(); ++number) {
        const FieldArrays& field = fields_[number];
        const bool rewritten = !divided_ && problem_.fields[number].evolves(); // By a later round of a batch.
        uses.push_back(rewritten ? inout(field.present, own) : in(field.present, reads));
        if (copies_ends())
            uses.insert(uses.end(), {in(field.tail, reads.shift(problem_.slices())),
                                     in(field.head, reads.shift(-problem_.slices()))});
        if (is_written(number, steps))
            uses.push_back(out(field.next, own));
    }
    return uses;
}

std::vector<FieldViews> Stepper::locate(const runtime::Piece& piece, Index steps) const {
    auto slab = piece.slabs.begin();
    const auto take = [&slab] {
        const runtime::SlabView& view = *slab++;
        return View{view.buffer, -view.elements.first};
    };
    std::vector<FieldViews> fields(problem_.fields.size());
    for (int field = 0; field < problem_.field_count(); ++field) {
        fields[field].in = take();
        fields[field].before = copies_ends() ? take() : fields[field].in;
        fields[field].after = copies_ends() ? take() : fields[field].in;
        if (is_written(field, steps))
            fields[field].out = take();
    }
    return fields;
}

/// The slices that `steps` further steps need.
Interval Stepper::widen(Interval slices, Index steps) const {
    const Interval wider{slices.first - problem_.halo(steps), slices.last + problem_.halo(steps)};
    return problem_.wraps() ? wider : intersect(wider, {0, problem_.slices()});
}

View Stepper::buffer_between(const runtime::Piece& piece, int field, Index pass, Interval slices) {
    std::vector<device::Buffer>& buffers = devices_[piece.device_number].between;
    buffers.resize(2 * problem_.fields.size());
    device::Buffer& buffer = buffers[2 * field + pass % 2];
    const std::size_t bytes = slices.size() * problem_.slice_size() * problem_.fields[field].type.size;
    if (buffer.size() < bytes) {
        buffer = {};
        buffer = piece.device.allocate(bytes, fmt::format("the deep halo of '{}'", problem_.fields[field].name));
    }
    return {buffer.get(), -slices.first * problem_.slice_size()};
}

void Stepper::enqueue(const runtime::Piece& piece, const std::vector<FieldViews>& arrays, Index first_step,
                      Index steps) {
    PassKernel& kernel = *devices_[piece.device_number].kernel;
    std::vector<FieldViews> views = arrays;
    for (Index done = 0, pass = 0; done < steps; ++pass) {
        const Index count = std::min<Index>(kernel.tiling().steps, steps - done);
        const Interval slices = widen(piece.indices, steps - done - count);
        for (int field = 0; field < problem_.field_count(); ++field)
            if (problem_.fields[field].evolves())
                views[field].out =
                    done + count == steps ? arrays[field].out : buffer_between(piece, field, pass, slices);
        kernel.enqueue({slices, static_cast<int>(count), first_step + done, views});
        // In these buffers the slices beyond the grid's ends lie in line with the rest.
        for (int field = 0; field < problem_.field_count(); ++field)
            if (const View out = views[field].out; out.buffer)
                views[field] = {
                    out, {out.buffer, out.start - problem_.cells()}, {out.buffer, out.start + problem_.cells()}};
        done += count;
    }
}

/// The field whose `next` array trades places with this field's `present` one after a round; -1 for none.
int Stepper::partner(int field, Index steps) const {
    return is_written(field, steps) ? field : problem_.fields[field].follows;
}

void Stepper::enqueue_batch(const runtime::Piece& piece, Index rounds, Index steps) {
    std::vector<FieldViews> arrays = locate(piece, steps);
    for (Index round = 0; round < rounds; ++round) {
        enqueue(piece, arrays, next_step_ + round * steps, steps);
        for (int field = 0; field < problem_.field_count(); ++field)
            if (const int other = partner(field, steps); other >= 0) {
                std::swap(arrays[field].in, arrays[other].out);
                arrays[field].before = arrays[field].after = arrays[field].in;
            }
    }
}

Index Stepper::take_rounds(Index most) {
    const Index steps = std::min(most, schedule_.round_steps);
    // A small grid in one piece is done sooner than a task is planned and flushed, so one task takes many rounds.
    const Index batch = divided_ ? 1 : std::clamp<Index>((Index{1} << 26) / problem_.cells(), 1, 128);
    const Index rounds = std::min(most / steps, batch);
    if (copies_ends())
        copy_ends(problem_.halo(steps));
    const std::vector<Use> uses = declare(steps);
    runtime::Task work = task("the stencil", uses);
    // An only piece may take several rounds in place, so it cannot be split into an interior and edges.
    work.items_per_index = schedule_.overlap && divided_ ? problem_.slice_size() * steps : 0;
    runtime::run(*fleet_.state(), work, [&](const runtime::Piece& piece) { enqueue_batch(piece, rounds, steps); });

    // Arrays take turns in twos and threes, so six rounds bring them all back.
    for (Index round = 0; round < rounds % 6; ++round)
        for (int field = 0; field < problem_.field_count(); ++field)
            if (const int other = partner(field, steps); other >= 0)
                runtime::swap_contents(fields_[field].present, fields_[other].next);
    next_step_ += rounds * steps;
    return rounds * steps;
}

const AnyArray& Stepper::past(int field) const {
    if (const int followed = problem_.fields[field].follows; followed >= 0)
        return fields_[followed].next;
    for (int other = 0; other < problem_.field_count(); ++other)
        if (problem_.fields[other].follows == field)
            return fields_[other].present;
    return fields_[field].next;
}

void copy_slices(const runtime::Piece& piece, const runtime::SlabView& from, const runtime::SlabView& to,
                 const AnyArray& array) {
    runtime::enqueue_copy(piece.device, from, to, runtime::elements_of(array, piece.indices), array.type());
}

} // namespace clfleet::stencil
