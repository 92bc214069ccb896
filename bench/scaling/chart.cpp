#include "model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clfleet::bench::scaling {
namespace {

constexpr double left = 70, right = 560, top = 66, bottom = 366;
constexpr std::array colours{"#0072b2", "#d55e00", "#00805f"};

std::string text(double x, double y, std::string_view attributes, std::string_view words) {
    std::string escaped;
    for (const char letter : words)
        escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
    return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped);
}

std::string rule(double x1, double y1, double x2, double y2, std::string_view attributes) {
    return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>\n", x1, y1, x2, y2, attributes);
}

/// Devices against cells a second, both logarithmic.
class Plot {
public:
    explicit Plot(const std::vector<Model>& models) {
        for (const Model& model : models)
            for (int devices = 1; devices <= most_devices; devices *= 2) {
                lowest_ = std::min(lowest_, static_cast<int>(std::floor(std::log10(model.rate(devices)))));
                highest_ = std::max(highest_, static_cast<int>(std::ceil(std::log10(model.rate(devices)))));
            }
    }

    [[nodiscard]] std::string axes() const {
        std::string svg;
        for (int devices = 1; devices <= most_devices; devices *= 4)
            svg += rule(x(devices), top, x(devices), bottom, "stroke='#e4e4e4'") +
                   text(x(devices), bottom + 17, "text-anchor='middle'", std::to_string(devices));
        for (int power = lowest_; power <= highest_; ++power) {
            const double rate = std::pow(10.0, power);
            svg += rule(left, y(rate), right, y(rate), "stroke='#e4e4e4'") +
                   text(left - 7, y(rate) + 4, "text-anchor='end'", fmt::format("{:g}", rate / 1e12));
        }
        return svg + text((left + right) / 2, bottom + 36, "text-anchor='middle'", "devices") +
               text(-(top + bottom) / 2, 24, "transform='rotate(-90)' text-anchor='middle'", "Tcell/s");
    }

    /// With a dashed line for perfect scaling, and a dot at the last power of two that reaches half of it.
    [[nodiscard]] std::string curve(const Model& model, std::string_view colour) const {
        std::string points;
        int knee = 1;
        for (int devices = 1; devices <= most_devices; devices *= 2) {
            points += fmt::format("{:.1f},{:.1f} ", x(devices), y(model.rate(devices)));
            knee = 2 * model.rate(devices) >= devices * model.rate(1) ? devices : knee;
        }
        const double reach = std::min<double>(most_devices, std::pow(10.0, highest_) / model.rate(1));
        return rule(left, y(model.rate(1)), x(reach), y(reach * model.rate(1)),
                    fmt::format("stroke='{}' stroke-dasharray='3 4' opacity='0.6'", colour)) +
               fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2.5'/>\n", points, colour) +
               fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='5' fill='{}'/>\n", x(knee), y(model.rate(knee)), colour);
    }

    [[nodiscard]] static double x(double devices) {
        return left + (right - left) * std::log(devices) / std::log(most_devices);
    }
    [[nodiscard]] double y(double rate) const {
        return bottom - (bottom - top) * (std::log10(rate) - lowest_) / (highest_ - lowest_);
    }

private:
    /// Powers of ten.
    int lowest_ = 99;
    int highest_ = 0;
};

/// At the curves' ends, moved down where they would collide.
std::string labels(const std::vector<Model>& models, const Plot& plot) {
    std::vector<std::pair<double, std::size_t>> heights;
    heights.reserve(models.size());
    for (const Model& model : models)
        heights.emplace_back(plot.y(model.rate(most_devices)) + 4, heights.size());
    std::ranges::sort(heights);
    std::string svg;
    double taken = 0;
    for (const auto& [height, number] : heights) {
        taken = std::max(height, taken + 16);
        svg += text(right + 8, taken, fmt::format("fill='{}'", colours[number % colours.size()]),
                    models[number].job().title());
    }
    return svg;
}

} // namespace

std::string chart(const std::vector<Model>& models, const std::string& caption) {
    const Plot plot(models);
    std::string svg = "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='436' viewBox='0 0 740 436' "
                      "font-family='sans-serif' font-size='13' fill='#333'>\n"
                      "<rect width='740' height='436' fill='white'/>\n" +
                      text(left, 26, "font-size='16' font-weight='bold'", "A model: where slabs stop scaling") +
                      text(left, 47, "", caption) + plot.axes() + labels(models, plot);
    for (std::size_t number = 0; number < models.size(); ++number)
        svg += plot.curve(models[number], colours[number % colours.size()]);
    return svg + text(left, 425, "", "Dashed: perfect scaling. Dot: the last power of two that reaches half of it.") +
           "</svg>\n";
}

} // namespace clfleet::bench::scaling
