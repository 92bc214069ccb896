#include "kernel/kernel_state.hpp"

#include <clfleet/fleet.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clfleet {

Program Fleet::compile(std::string_view source, std::string_view options) const {
    return Program(
        std::make_shared<kernel::ProgramState>(state_, [&] { return kernel::source_from_text(source, options); }));
}

Program Fleet::compile_file(const std::filesystem::path& file, std::string_view options) const {
    return Program(
        std::make_shared<kernel::ProgramState>(state_, [&] { return kernel::source_from_file(file, options); }));
}

Kernel Program::kernel(std::string_view name) const {
    return Kernel({state_, &state_->kernel(name)});
}

std::vector<std::string> Program::kernel_names() const {
    return state_->kernel_names();
}

const std::string& Kernel::name() const {
    return state_->name();
}

const std::vector<Parameter>& Kernel::parameters() const {
    return state_->parameters();
}

Launch Kernel::over(const AnyArray& array) const {
    const Shape& shape = array.shape();
    if (shape.axes() > 3)
        throw Error(
            fmt::format("cannot launch kernel '{}' over an array of shape {}: a range has at most 3 dimensions. "
                        "Reshape the array or give the range.",
                        name(), shape.text()));
    Range range(1);
    range.dimensions = std::max(shape.axes(), 1);
    std::ranges::reverse_copy(shape.extents(), range.extents.begin());
    return over(range);
}

Launch Launch::group(const Range& size) const {
    Launch changed = *this;
    changed.extent_.group = size;
    return changed;
}

Launch Launch::offset(const Range& first) const {
    Launch changed = *this;
    changed.extent_.offset = first;
    return changed;
}

Launch Launch::split(int dimension) const {
    Launch changed = *this;
    changed.extent_.split = dimension;
    return changed;
}

Launch Launch::wide_indices() const {
    Launch changed = *this;
    changed.extent_.wide_indices = true;
    return changed;
}

void Launch::run(std::span<const Argument> arguments) const {
    kernel_->launch(extent_, arguments);
}

} // namespace clfleet
