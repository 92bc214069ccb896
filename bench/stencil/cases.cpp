#include "cases.hpp"

#include <fmt/core.h>

namespace clfleet::bench {
namespace {

using Fields = StencilCase::Fields;

constexpr const char* gray_scott = R"(
    const float reaction = u * v * v;
    next.u = u + 0.16f * (u(-1,0) + u(0,-1) + u(0,1) + u(1,0) - 4 * u) - reaction + 0.035f * (1 - u);
    next.v = v + 0.08f * (v(-1,0) + v(0,-1) + v(0,1) + v(1,0) - 4 * v) + reaction - 0.1f * v;)";

/// Three neighbours, or two and alive.
constexpr const char* life = "((u(-1,-1) + u(-1,0) + u(-1,1) + u(0,-1) + u(0,1) + u(1,-1) + u(1,0) + u(1,1)) | u) == 3";

constexpr const char* box = "0.25f * u + 0.125f * (u(-1,0) + u(0,-1) + u(0,1) + u(1,0)) + "
                            "0.0625f * (u(-1,-1) + u(-1,1) + u(1,-1) + u(1,1))";

std::string eighth_order_wave() {
    std::string laplacian = "-8.5416667f * u";
    int distance = 0;
    for (const char* weight : {"1.6f", "-0.2f", "0.025396825f", "-0.0017857143f"})
        laplacian +=
            fmt::format(" + {1} * (u(-{0},0,0) + u({0},0,0) + u(0,-{0},0) + u(0,{0},0) + u(0,0,-{0}) + u(0,0,{0}))",
                        ++distance, weight);
    return fmt::format("2 * u - before + 0.1f * c * ({})", laplacian);
}

/// The mean of all cells within `reach`.
std::string box_mean(int axes, int reach) {
    std::string sum;
    int count = 0;
    for (int z = axes == 3 ? -reach : 0; z <= (axes == 3 ? reach : 0); ++z)
        for (int y = -reach; y <= reach; ++y)
            for (int x = -reach; x <= reach; ++x, ++count)
                sum +=
                    fmt::format("{}u({}{},{})", count > 0 ? " + " : "", axes == 3 ? fmt::format("{},", z) : "", y, x);
    return fmt::format("({}) * (1.0f / {})", sum, count);
}

template <class T>
AnyArray make_noise(const Fleet& fleet, const Shape& shape, Index seed, float scale) {
    Array<T> array = fleet.array<T>(shape);
    array.generate([=](Index cell) { return noise(cell + seed * 1000003) * scale; });
    return array;
}

} // namespace

StencilCase five_point(const Shape& shape) {
    return {"5-point", shape, "0.2f * (u + u(-1,0) + u(0,-1) + u(0,1) + u(1,0))"};
}

StencilCase seven_point(const Shape& shape) {
    return {"7-point", shape, "0.4f * u + 0.1f * (u(0,0,-1) + u(0,0,1) + u(0,-1,0) + u(0,1,0) + u(-1,0,0) + u(1,0,0))"};
}

std::vector<StencilCase> main_cases() {
    const Shape large{16384, 16384};
    const Shape cube{640, 640, 640};
    const ElementType single = element_type_of<float>();
    return {five_point(large),
            seven_point(cube),
            {"9-point", large, box},
            {"5-point-double", large, "0.2 * (u + u(-1,0) + u(0,-1) + u(0,1) + u(1,0))", element_type_of<double>()},
            {"gray-scott", large, gray_scott, single, Fields::two},
            {"life", large, life, element_type_of<std::uint8_t>()},
            {"wave", cube, eighth_order_wave(), single, Fields::wave, 4}};
}

std::vector<StencilCase> other_cases() {
    const ElementType single = element_type_of<float>();
    std::vector<StencilCase> cases;
    for (const Shape& shape : {Shape{64, 64}, {257, 255}, {1024, 1024}, {4099, 4097}, {1 << 20, 16}, {16, 1 << 20}})
        cases.push_back(five_point(shape));
    for (const Shape& shape : {Shape{32, 32, 32}, {128, 128, 128}, {301, 303, 305}, {1024, 1024, 12}})
        cases.push_back(seven_point(shape));
    const Shape plane{4096, 4096};
    const Shape cube{256, 256, 256};
    // With no source term this one fades to subnormal numbers, which a GPU divides slowly if it must round correctly.
    const std::string nonlinear =
        "0.2f * (u(-1,0) + u(0,-1) + u(0,1) + u(1,0)) + 0.1f * sin(u) * exp(-u) / (1 + u * u)";
    cases.insert(
        cases.end(),
        {{"3-point", {1 << 24}, "0.5f * u + 0.25f * (u(-1) + u(1))"},
         {"25-point-box", plane, box_mean(2, 2), single, Fields::one, 2},
         {"81-point-box", plane, box_mean(2, 4), single, Fields::one, 4},
         {"27-point-box", cube, box_mean(3, 1)},
         {"125-point-box", cube, box_mean(3, 2), single, Fields::one, 2},
         {"wave", {64, 64, 64}, eighth_order_wave(), single, Fields::wave, 4},
         {"varying", plane,
          "u + 0.1f * ((c + c(-1,0)) * (u(-1,0) - u) + (c + c(1,0)) * (u(1,0) - u) + (c + c(0,-1)) * (u(0,-1) - u) + "
          "(c + c(0,1)) * (u(0,1) - u))",
          single, Fields::with_side},
         {"nonlinear", plane, nonlinear + " + 0.01f"},
         {"nonlinear-subnormal", plane, nonlinear},
         {"wave", {128, 128, 128}, eighth_order_wave(), single, Fields::wave, 4},
         {"wave", {501, 499, 503}, eighth_order_wave(), single, Fields::wave, 4},
         {"81-point-box", {200, 200}, box_mean(2, 4), single, Fields::one, 4}});
    return cases;
}

float noise(Index cell) {
    std::uint64_t bits = static_cast<std::uint64_t>(cell + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return static_cast<float>(bits >> 40) * 0x1p-24F;
}

std::vector<AnyArray> make_fields(const Fleet& fleet, const StencilCase& work) {
    if (work.type == element_type_of<double>())
        return {make_noise<double>(fleet, work.shape, 0, 1)};
    if (work.type == element_type_of<std::uint8_t>())
        return {make_noise<std::uint8_t>(fleet, work.shape, 0, 1.5F)};
    std::vector<AnyArray> fields{make_noise<float>(fleet, work.shape, 0, 1)};
    if (work.fields != Fields::one)
        fields.push_back(work.fields == Fields::wave ? fields[0].copy()
                                                     : make_noise<float>(fleet, work.shape, 1, 0.5F));
    if (work.fields == Fields::wave)
        fields.push_back(make_noise<float>(fleet, work.shape, 2, 1));
    return fields;
}

Stencil make_stencil(const Fleet& fleet, const StencilCase& work, const std::vector<AnyArray>& fields) {
    Stencil stencil(fleet, work.rule);
    stencil.field("u", fields[0]);
    if (work.fields == Fields::two)
        stencil.field("v", fields[1]);
    if (work.fields == Fields::wave)
        stencil.previous("before", fields[1], "u");
    if (work.fields == Fields::wave || work.fields == Fields::with_side)
        stencil.side_field("c", fields.back());
    return stencil;
}

} // namespace clfleet::bench
