#include "stencil/engine.hpp"

#include <fmt/core.h>

namespace clfleet {

Stencil::Stencil(const Fleet& fleet, std::string_view rule, std::string origin)
    : engine_(std::make_unique<stencil::Engine>(fleet, rule, std::move(origin))) {}
Stencil::Stencil(Stencil&&) noexcept = default;
Stencil& Stencil::operator=(Stencil&&) noexcept = default;
Stencil::~Stencil() = default;

Stencil& Stencil::field(std::string_view name, const AnyArray& array) {
    engine_->add_field({std::string(name), array.type(), stencil::Role::updated}, array);
    return *this;
}

Stencil& Stencil::side_field(std::string_view name, const AnyArray& array) {
    engine_->add_field({std::string(name), array.type(), stencil::Role::side}, array);
    return *this;
}

Stencil& Stencil::previous(std::string_view name, const AnyArray& array, std::string_view of) {
    const int followed = engine_->find_field(of);
    if (followed < 0)
        throw Error(fmt::format("'{}' cannot follow '{}': add that field first", name, of));
    engine_->add_field({std::string(name), array.type(), stencil::Role::previous, followed}, array);
    return *this;
}

Stencil& Stencil::set(std::string_view name, ElementType type, const void* value) {
    engine_->set_parameter(name, type, value);
    return *this;
}

Stencil& Stencil::boundary(Boundary kind) {
    engine_->set_boundary({}, kind);
    return *this;
}

Stencil& Stencil::boundary(int axis, Boundary kind) {
    engine_->set_boundary(axis, kind);
    return *this;
}

Stepped Stencil::run(Index steps, const Stepping& options) {
    return engine_->run(steps, options);
}

} // namespace clfleet
