#include <clfleet/element.hpp>

#include <fmt/core.h>

#include <array>
#include <bit>

namespace clfleet {

std::string ElementType::name() const {
    static constexpr std::array integers{"char", "short", "int", "long", "long long"};
    static constexpr std::array reals{"quarter", "half", "float", "double", "long double"};
    const auto width = static_cast<std::size_t>(std::countr_zero(lane_size()));
    if (kind == NumberKind::opaque || width >= integers.size())
        return fmt::format("{}-byte struct", size);
    if (kind == NumberKind::boolean)
        return "bool";
    if (kind == NumberKind::complex)
        return fmt::format("complex {}", reals[width]);
    return fmt::format("{}{}{}", kind == NumberKind::unsigned_integer ? "u" : "",
                       kind == NumberKind::real ? reals[width] : integers[width],
                       lanes > 1 ? std::to_string(lanes) : "");
}

} // namespace clfleet
