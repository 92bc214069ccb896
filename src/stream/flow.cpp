#include "stream/flow.hpp"

#include "io/descriptor.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::stream {
namespace {

[[noreturn]] void refuse(const runtime::Task& task, std::size_t use, std::string_view reason) {
    throw Error(fmt::format("{}: {}", runtime::name_of_use(task, use), reason));
}

bool is_same_array(const Storage& a, const Storage& b) {
    return &a == &b || (!a.path && !b.path && a.memory == b.memory && a.type == b.type &&
                        a.shape.size() == b.shape.size() && a.writable == b.writable);
}

bool is_same_path(const std::filesystem::path& a, const std::filesystem::path& b) {
    const auto place = [](const std::filesystem::path& path) {
        std::error_code unreachable; // writing the file will say so
        const std::filesystem::path found =
            std::filesystem::weakly_canonical(std::filesystem::absolute(io::follow_links(path)), unreachable);
        return unreachable ? path : found;
    };
    return place(a) == place(b);
}

bool collide(const Flow& a, const Flow& b) {
    const Storage& one = *a.storage;
    const Storage& other = *b.storage;
    if (one.path && other.path) // a file is read as it was, whatever replaces it
        return a.is_written && b.is_written && is_same_path(*one.path, *other.path);
    const auto addresses = [](const Storage& storage) {
        const auto first = reinterpret_cast<Index>(storage.memory);
        return Interval{first, first + std::ssize(storage.all_memory())};
    };
    return (a.is_written || b.is_written) && !intersect(addresses(one), addresses(other)).empty();
}

void check_use(const runtime::Task& task, std::size_t number, const Storage& storage) {
    const Use& use = task.uses[number];
    if (use.access == Access::bare || use.access == Access::scatter)
        refuse(task, number,
               "a stream needs to know the rows of each chunk. Declare it with in, out, inout or reduce.");
    if (use.access != Access::in && !storage.writable)
        refuse(task, number, "it is written, but its elements are const.");
    for (const Window* window : {&use.reads, &use.writes})
        if (const std::string why = plan::objection_to(*window, use.array.shape(), task.indices); !why.empty())
            refuse(task, number, why);
}

void add_use(Flow& flow, const runtime::Task& task, std::size_t number) {
    const Use& use = task.uses[number];
    if (!flow.uses.empty() && (use.access == Access::reduce || flow.role == Flow::Role::reduced))
        refuse(task, number, "an array that is reduced is passed a second time. Pass a copy there.");
    if (use.access == Access::reduce)
        flow.role = Flow::Role::reduced;
    else if (use.access != Access::in || use.reads.kind != Window::Kind::all)
        flow.role = Flow::Role::chunked;
    flow.is_read |= use.access != Access::out;
    flow.is_written |= use.access != Access::in;
    for (const Window* window : {&use.reads, &use.writes})
        flow.is_simple &= window->axis == 0 && !window->wraps && window->kind != Window::Kind::custom;
    flow.uses.push_back(number);
}

} // namespace

Footprint Flow::footprint(const runtime::Task& task, Interval part) const {
    Footprint result;
    for (const std::size_t number : uses) {
        const Use& use = task.uses[number];
        if (use.access != Access::out)
            result.touched = result.touched | elements_touched(use.reads, use.array.shape(), task.indices, part);
        if (use.access != Access::in)
            result.written = result.written | elements_touched(use.writes, use.array.shape(), task.indices, part);
    }
    result.touched = result.touched | result.written;
    return result;
}

std::vector<Flow> make_flows(const runtime::Task& task, std::span<Storage* const> storages) {
    std::vector<Flow> flows;
    for (std::size_t use = 0; use < storages.size(); ++use) {
        check_use(task, use, *storages[use]);
        const auto known =
            std::ranges::find_if(flows, [&](const Flow& flow) { return is_same_array(*flow.storage, *storages[use]); });
        add_use(known != flows.end() ? *known : flows.emplace_back(Flow{storages[use]}), task, use);
    }
    for (auto later = flows.begin(); later != flows.end(); ++later)
        for (auto earlier = flows.begin(); earlier != later; ++earlier)
            if (collide(*earlier, *later))
                refuse(task, later->uses.front(),
                       fmt::format("it overlaps argument '{}', and one of them is written. Pass one array for both, or "
                                   "separate ones.",
                                   task.use_names[earlier->uses.front()]));
    return flows;
}

} // namespace clfleet::stream
