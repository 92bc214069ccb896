// Heat worlds done the plain way, sharing no code with the product.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace clfleet::test {

struct PlainWorld {
    int width = 0;
    int height = 0;
    float alpha = 0;
    std::vector<std::uint32_t> flags;
    std::vector<float> temperatures;

    /// Any flag anywhere, the edges included, and any temperature, in insulators too.
    [[nodiscard]] static PlainWorld random(int width, int height);
    [[nodiscard]] static PlainWorld from_binary(const std::string& bytes);

    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string binary() const;
    [[nodiscard]] std::string bmp() const;

    [[nodiscard]] PlainWorld stepped(float dt, int steps) const;
    [[nodiscard]] std::vector<double> stepped_in_double(float dt, int steps) const;
    /// The largest difference of a temperature from `others`.
    [[nodiscard]] double distance(const std::vector<double>& others) const;
};

/// The folder of reference files from the original programs, which only some checkouts have beside them.
[[nodiscard]] std::filesystem::path golden_folder();

} // namespace clfleet::test
