#include "run_values.hpp"

#include "options.hpp"

#include <fmt/core.h>

namespace clfleet::cli {
namespace {

/// The bytes of what `make` returns for a zero of the lanes' type; none for a type that the host lacks.
std::string lane_bytes(ElementType type, const auto& make) {
    std::string bytes;
    visit_lane(type, [&]<class Number>(Number zero) {
        const Number number = make(zero);
        bytes.assign(reinterpret_cast<const char*>(&number), sizeof number);
    });
    return bytes;
}

} // namespace

std::string parse_value(std::string_view text, const Parameter& parameter) {
    const ElementType type = parameter.type;
    const std::string what = fmt::format("{} {}", type.name(), parameter.name);
    const std::vector<std::string_view> numbers = split(text, ',');
    std::string bytes;
    for (const std::string_view number : numbers)
        bytes += lane_bytes(type, [&]<class Number>(Number) { return parse_number<Number>(number, what); });
    if (bytes.empty())
        throw UsageError(
            fmt::format("--set cannot spell {}; give its value with --in {}=FILE.npy", what, parameter.name));
    if (numbers.size() != type.lanes)
        throw UsageError(fmt::format("{} takes {} number{}, not '{}'{}", what, type.lanes, type.lanes == 1 ? "" : "s",
                                     text,
                                     type.lanes == 4 ? ". A vector of three is stored as one of four: add a 0" : ""));
    return bytes;
}

std::string identity_bytes(ElementType type, Reduction how, std::string_view name) {
    std::string bytes = lane_bytes(type, [&]<class Number>(Number) { return identity_of<Number>(how); });
    if (bytes.size() != type.size)
        throw UsageError(fmt::format("argument '{}' holds {}, which has no min or max", name, type.name()));
    return bytes;
}

} // namespace clfleet::cli
