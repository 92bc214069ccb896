#include "runtime/combine.hpp"

#include <clfleet/error.hpp>

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace clfleet::runtime {
namespace {

template <class T>
T combined(Reduction how, T a, T b) {
    if (how != Reduction::sum)
        return (how == Reduction::minimum ? a < b : a > b) || std::isnan(a) ? a : b;
    if constexpr (std::is_integral_v<T>) // Wraps, as on the devices.
        return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    return a + b;
}

} // namespace

ElementType as_numbers(ElementType type) {
    return type.kind == NumberKind::boolean ? ElementType{NumberKind::unsigned_integer, type.size, type.lanes} : type;
}

Combiner::Combiner(ElementType type, Reduction how) : type_(as_numbers(type)), how_(how) {
    const NumberKind unsuited = how == Reduction::sum ? NumberKind::boolean : NumberKind::complex;
    if (type.kind == unsuited || !visit_lane(type_, [](auto) {}))
        throw Error(fmt::format("there is no {} of {}. Use an array of integers, floats or doubles.",
                                how == Reduction::sum ? "sum" : "minimum or maximum", type.name()));
}

std::vector<std::byte> Combiner::identity() const {
    std::vector<std::byte> element(type_.size);
    visit_lane(type_, [&]<class T>(T) {
        const T value = identity_of<T>(how_);
        for (std::size_t at = 0; at < element.size(); at += sizeof value)
            std::memcpy(&element[at], &value, sizeof value);
    });
    return element;
}

void Combiner::operator()(std::span<std::byte> into, std::span<const std::byte> other) const {
    visit_lane(type_, [&]<class T>(T) {
        for (std::size_t at = 0; at < into.size(); at += sizeof(T)) {
            T a;
            T b;
            std::memcpy(&a, &into[at], sizeof a);
            std::memcpy(&b, &other[at], sizeof b);
            a = combined(how_, a, b);
            std::memcpy(&into[at], &a, sizeof a);
        }
    });
}

void Combiner::fold(std::span<std::byte> elements) const {
    while (elements.size() > type_.size) {
        const std::size_t half = elements.size() / type_.size / 2 * type_.size;
        (*this)(elements.first(half), elements.last(half));
        elements = elements.first(elements.size() - half);
    }
}

std::string Combiner::kernel_options() const {

    std::string identity;
    visit_lane(type_, [&]<class T>(T) {
        const T value = identity_of<T>(how_);
        if constexpr (std::is_integral_v<T>)
            identity = fmt::format("{:#x}UL", static_cast<std::uint64_t>(value));
        else
            identity = value == 0 ? "0" : value > 0 ? "INFINITY" : "-INFINITY";
    });
    const char* combine = how_ == Reduction::sum ? "SUM" : how_ == Reduction::minimum ? "MINIMUM" : "MAXIMUM";
    return fmt::format("-D LANE={} -D IDENTITY={} -D COMBINE={}", type_.lane().name(), identity, combine);
}

} // namespace clfleet::runtime
