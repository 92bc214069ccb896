#include "kernel/device_kernel.hpp"

#include "device/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clfleet::kernel {
namespace {

using device::query;

bool can_see_groups(const Vocabulary& vocabulary) {
    static constexpr std::array<std::string_view, 12> names{"get_local_id",
                                                            "get_local_size",
                                                            "get_group_id",
                                                            "get_num_groups",
                                                            "get_enqueued_local_size",
                                                            "get_local_linear_id",
                                                            "barrier",
                                                            "local",
                                                            "__local",
                                                            "asm",
                                                            "__asm",
                                                            "__asm__"};
    return vocabulary.may_use_any(names) || vocabulary.may_use_name_with("sub_group") ||
           vocabulary.may_use_name_with("work_group_");
}

std::size_t widest_alignment(const Vocabulary& vocabulary) {
    static constexpr std::array<std::pair<std::string_view, std::size_t>, 7> scalars{
        {{"char", 1}, {"short", 2}, {"half", 2}, {"int", 4}, {"float", 4}, {"long", 8}, {"double", 8}}};
    std::size_t widest = vocabulary.may_use("aligned") ? 128 : 1;
    for (const auto& [scalar, size] : scalars) {
        for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
            const std::string name = lanes == 1 ? std::string(scalar) : fmt::format("{}{}", scalar, lanes);
            if (vocabulary.may_use(name) || vocabulary.may_use("u" + name))
                widest = std::max(widest, size * std::bit_ceil(lanes));
        }
    }
    return widest;
}

bool uses_atomics(const Vocabulary& vocabulary) {
    static constexpr std::array operations{"add", "sub", "inc", "dec", "min", "max", "and", "or", "xor", "cmpxchg"};
    return vocabulary.may_use_name_with("atomic_fetch_") ||
           std::ranges::any_of(operations, [&](const std::string& name) {
               return vocabulary.may_use("atomic_" + name) || vocabulary.may_use("atom_" + name);
           });
}

/// The hidden parameter that work_items.cl reads.
cl_ulong16 range_of(const Geometry& geometry, const Tile& tile) {
    cl_ulong16 range{};
    for (int d = 0; d < 3; ++d) {
        range.s[d] = tile.first[d];
        range.s[6 + d] = geometry.size[d];
        range.s[12 + d] = geometry.offset[d];
        if (geometry.has_group()) {
            range.s[3 + d] = (tile.first[d] - geometry.offset[d]) / geometry.group[d];
            range.s[9 + d] = geometry.size[d] / geometry.group[d];
        }
    }
    range.s[15] = geometry.dimensions;
    return range;
}

} // namespace

Traits::Traits(const Outline& outline, std::string_view kernel) {
    const Vocabulary vocabulary = outline.vocabulary_of(kernel);
    const bool asks_linear_id = vocabulary.may_use("get_global_linear_id");
    sees_groups = can_see_groups(vocabulary);
    asks_size = asks_linear_id || vocabulary.may_use("get_global_size") || vocabulary.may_use("get_num_groups");
    asks_offset = asks_linear_id || vocabulary.may_use("get_global_offset") || vocabulary.may_use("get_group_id");
    prints = vocabulary.may_use("printf");
    has_global_atomics = uses_atomics(vocabulary) && !vocabulary.may_use("local") && !vocabulary.may_use("__local");
    alignment = widest_alignment(vocabulary);
}

DeviceKernel::DeviceKernel(DeviceProgram& program, std::string name, const Traits& traits)
    : program_(program), name_(std::move(name)), launching_(fmt::format("launching kernel '{}'", name_)),
      declarations_(program.kernels().at(name_)), traits_(traits),
      on_cpu_(device().info().kind == DeviceKind::cpu), as_written_{
                                                            make_kernel(device(), program.as_written(), name_)} {}

GroupLimits DeviceKernel::limits() const {
    cl_kernel kernel = as_written_.kernel.get();
    cl_device_id id = device().id();
    using Sizes = std::array<std::size_t, 3>;
    GroupLimits limits;
    limits.chosen = query<std::size_t>(clGetKernelWorkGroupInfo, kernel, id, CL_KERNEL_WORK_GROUP_SIZE);
    limits.given = query<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    std::ranges::copy(query<Sizes>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES), limits.extents.begin());
    std::ranges::copy(query<Sizes>(clGetKernelWorkGroupInfo, kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
                      limits.required.begin());
    return limits;
}

std::size_t DeviceKernel::free_local_bytes() const {
    cl_device_id id = device().id();
    const auto total = query<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_LOCAL_MEM_SIZE);
    const auto used = query<cl_ulong>(clGetKernelWorkGroupInfo, as_written_.kernel.get(), id, CL_KERNEL_LOCAL_MEM_SIZE);
    return total - std::min(total, used);
}

bool DeviceKernel::can_shift(const Call& call, std::size_t use) {
    // Constant memory may be a small address space of its own.
    return call.use_parameters[use]->space == Parameter::Space::global &&
           rewritten(call.geometry, call.geometry.offset, /*silent=*/false).has_hidden_parameters &&
           program_.shifts_pointers();
}

/// Holds only what the kernel may ask for, so that few launches differ in it.
BuiltInRange DeviceKernel::built_in_range(const Geometry& geometry, const Triple& first) const {
    BuiltInRange range{geometry.dimensions};
    if (traits_.asks_offset)
        range.offset = geometry.offset;
    if (traits_.asks_size && geometry.dimensions < 3 && geometry.size[geometry.split] < int_limit)
        range.carried = geometry.split;
    for (int d = 0; d < geometry.dimensions; ++d) {
        range.base[d] = first[d] - first[d] % (int_limit / 2);
        if (traits_.asks_size && d != range.carried && (d == geometry.split || !geometry.has_group()))
            range.size[d] = geometry.size[d];
    }
    return range;
}

const DeviceKernel::Build& DeviceKernel::rewritten(const Geometry& geometry, const Triple& first, bool silent) {
    Variant variant{.silent = silent};
    if (program_.needs_range())
        variant.range = built_in_range(geometry, first);
    if (const auto built = variants_.find(variant); built != variants_.end())
        return built->second;
    const device::ProgramHandle program = program_.rewritten(variant);
    if (!program)
        return rewritten(geometry, first, silent);
    if (variants_.size() == DeviceProgram::most_variants)
        variants_.clear();
    device::KernelHandle kernel = make_kernel(device(), program, name_);
    const bool has_more = query<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS) > declarations_.size();
    return variants_[variant] = {std::move(kernel), has_more, variant.range};
}

void DeviceKernel::enqueue(const Call& call, Interval part, std::span<const runtime::SlabView> slabs,
                           const Rehearsal* rehearsal) {
    const Geometry& geometry = call.geometry;
    const Tiling tiling(geometry, part, traits_.limits, on_cpu_);
    const bool silent = rehearsal && traits_.prints;
    const bool tiles_show =
        tiling.tiles().size() > 1 && (traits_.asks_size || traits_.asks_offset || geometry.range().last >= int_limit);
    const bool as_written = part == geometry.range() && !silent && !tiles_show &&
                            std::ranges::all_of(slabs, [](const auto& slab) { return slab.elements.first == 0; });
    for (const Tile& tile : tiling.tiles()) {
        const Build& build = as_written ? as_written_ : rewritten(geometry, tile.first, silent);
        set_arguments(build, call, slabs, tile);
        enqueue_tile(build, geometry, tile, rehearsal ? rehearsal->queue : device().queue(),
                     rehearsal && &tile == tiling.tiles().data() ? rehearsal->event.out() : nullptr);
    }
}

void DeviceKernel::set_arguments(const Build& build, const Call& call, std::span<const runtime::SlabView> slabs,
                                 const Tile& tile) const {
    const auto set = [&](cl_uint index, std::size_t size, const void* value) {
        device::set_argument(build.kernel.get(), index, size, value, device().where());
    };
    const bool shifts = build.has_hidden_parameters && program_.shifts_pointers();
    cl_uint hidden = call.bindings.size();
    for (cl_uint i = 0; i < call.bindings.size(); ++i) {
        const Binding& binding = call.bindings[i];
        cl_long shift = 0;
        if (binding.use == Binding::no_use) {
            set(i, binding.size, binding.value);
        } else {
            const runtime::SlabView& slab = slabs[binding.use];
            set(i, sizeof(cl_mem), &slab.buffer);
            if (slab.buffer && slab.elements.first != 0)
                shift = slab.elements.first * static_cast<Index>(call.uses[binding.use].array.type().size);
        }
        if (shifts && declarations_[i].space == Parameter::Space::global)
            set(hidden++, sizeof shift, &shift);
        else if (shift != 0)
            throw Error(fmt::format("kernel '{}' compiles for slabs with one range but not with another on {}. Pass an "
                                    "array bare to run it on one device.",
                                    name_, device().where()));
    }
    if (build.has_hidden_parameters) {
        const cl_ulong16 range = range_of(call.geometry, tile);
        set(hidden, sizeof range, &range);
    }
}

void DeviceKernel::enqueue_tile(const Build& build, const Geometry& geometry, const Tile& tile, cl_command_queue queue,
                                cl_event* event) const {
    std::array<std::size_t, 3> offset{};
    std::array<std::size_t, 3> size{};
    std::array<std::size_t, 3> group{};
    for (int d = 0; d < 3; ++d) {
        // Without a built-in range, a rewritten kernel adds the offset itself.
        offset[d] = build.range ? tile.first[d] - build.range->base[d] : &build == &as_written_ ? tile.first[d] : 0;
        size[d] = tile.size[d];
        group[d] = tile.group[d];
    }
    const bool carries = build.range && build.range->carried >= 0;
    if (carries)
        offset[2] = geometry.size[build.range->carried];
    const std::size_t dimensions = carries ? 3 : geometry.dimensions;
    const device::Grid grid{{size.data(), dimensions},
                            {group.data(), group[0] == 0 ? 0 : dimensions},
                            {offset.data(), offset == decltype(offset){} ? 0 : dimensions}};
    device().commands(queue).launch(build.kernel.get(), grid, launching_, event);
}

} // namespace clfleet::kernel
