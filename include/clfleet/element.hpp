#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace clfleet {

enum class NumberKind : std::uint8_t { boolean, signed_integer, unsigned_integer, real, complex, opaque };

/// The type of an array's elements or of a kernel's argument. Structs are `opaque`: only their size is known.
struct ElementType {
    NumberKind kind = NumberKind::opaque;
    /// Bytes of the whole element.
    std::size_t size = 0;
    /// Numbers in it: 4 for float4 (and float3, which is stored alike), 2 for a complex number.
    std::size_t lanes = 1;

    [[nodiscard]] constexpr std::size_t lane_size() const { return size / lanes; }
    /// The type of one of its numbers: float for a float4 and for a complex float.
    [[nodiscard]] constexpr ElementType lane() const { return {is_floating() ? NumberKind::real : kind, lane_size()}; }
    /// Real or complex.
    [[nodiscard]] constexpr bool is_floating() const { return kind == NumberKind::real || kind == NumberKind::complex; }
    /// Signed or unsigned; not bool.
    [[nodiscard]] constexpr bool is_integer() const {
        return kind == NumberKind::signed_integer || kind == NumberKind::unsigned_integer;
    }
    /// In OpenCL's words where it has them: "uint", "float4", "half", "complex double", "12-byte struct".
    [[nodiscard]] std::string name() const;

    bool operator==(const ElementType&) const = default;
};

template <class T>
constexpr ElementType element_type_of() {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>, "devices can hold plain data only");
    if constexpr (std::is_same_v<T, bool>) {
        return {NumberKind::boolean, sizeof(T)};
    } else if constexpr (std::is_enum_v<T>) {
        return element_type_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T>) {
        // OpenCL's char is signed, whatever the host's is.
        const bool is_signed = std::is_signed_v<T> || std::is_same_v<T, char>;
        return {is_signed ? NumberKind::signed_integer : NumberKind::unsigned_integer, sizeof(T)};
    } else if constexpr (std::is_floating_point_v<T>) {
        return {NumberKind::real, sizeof(T)};
    } else if constexpr (std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>) {
        return {NumberKind::complex, sizeof(T), 2};
    } else if constexpr (std::is_union_v<T> && requires(T vector) { vector.s[0]; }) {
        using Lane = std::remove_extent_t<decltype(T::s)>; // cl_float4 and its kin
        return {element_type_of<Lane>().kind, sizeof(T), sizeof(T) / sizeof(Lane)};
    } else {
        return {NumberKind::opaque, sizeof(T)};
    }
}

/// Calls `visit` with a zero of the C++ type of `type.lane()`. Returns false instead for a bool, a half or a struct.
template <class Visit>
bool visit_lane(ElementType type, const Visit& visit) {
    const auto among = [&](auto... zeros) {
        return ((element_type_of<decltype(zeros)>() == type.lane() && (visit(zeros), true)) || ...);
    };
    return among(float{}, double{}, std::int32_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{}, std::int8_t{},
                 std::uint8_t{}, std::int16_t{}, std::uint16_t{});
}

} // namespace clfleet
