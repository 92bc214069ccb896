#include "timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace clfleet::cli::trace {
namespace {

constexpr double left = 190;
constexpr double plot_width = 980;
constexpr double width = left + plot_width + 30;
constexpr double top = 62;
constexpr double row_height = 22;
constexpr double bar_height = 16;
constexpr double letter_width = 6.8;
constexpr std::size_t most_arrows = 400;
/// For each Kind; they can be told apart with any colour vision.
constexpr std::array colours{"#0072B2", "#E69F00", "#009E73", "#56B4E9", "#CC79A7",
                             "#7B4173", "#8C8C8C", "#D55E00", "#C9B800"};

std::string escaped(std::string_view name) {
    std::string text;
    for (const char letter : name)
        text += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
    return text;
}

class Picture {
public:
    explicit Picture(const Timeline& timeline) : timeline_(timeline), span_(std::max(timeline.whole.length(), 1e-9)) {
        arrange_rows();
    }

    std::string svg() && {
        const double height = top + row_height * static_cast<double>(labels_.size()) + 12;
        text_ = fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                            R"(font-family="sans-serif" font-size="12"><rect width="{0}" height="{1}" fill="white"/>)"
                            "\n",
                            width, height);
        draw_rows();
        draw_axis(height);
        draw_legend();
        draw_events();
        draw_arrows();
        return std::move(text_) + "</svg>\n";
    }

private:
    /// Events of one kind on one row that are too narrow to tell apart, in pixels.
    struct Bar {
        Period extent;
        double covered = 0;
        const Event* only = nullptr;
    };

    [[nodiscard]] double x_of(double time) const { return left + (time - timeline_.whole.start) / span_ * plot_width; }
    [[nodiscard]] static double middle_of(std::size_t row) {
        return top + row_height * (static_cast<double>(row) + 0.5);
    }

    void write(double x, double y, std::string_view words, std::string_view style = "") {
        text_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y + 4, style, escaped(words));
    }
    void fill(Period across, double middle, double height, std::string_view colour, double opacity = 1) {
        text_ += fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}" opacity="{:.2f}"/>{})",
                             across.start, middle - height / 2, across.length(), height, colour, opacity, '\n');
    }
    void line(double x1, double y1, double x2, double y2, std::string_view colour) {
        text_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="0.7"/>{})", x1, y1, x2,
                             y2, colour, '\n');
    }

    /// A track's further lanes share its row, and so do a rank's threads.
    void arrange_rows() {
        std::map<TrackId, std::pair<int, std::string>> labels;
        for (const Event& event : timeline_.events) {
            const std::string& name = timeline_.tracks.at(event.track).name;
            if (!labels.contains(event.track))
                labels[event.track] = {
                    event.track.rank, event.kind >= Kind::host_copy ? "host threads" : name.substr(0, name.find(" ("))};
        }
        for (const auto& [track, label] : labels)
            labels_.push_back(label);
        std::ranges::sort(labels_);
        labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
        for (const auto& [track, label] : labels)
            rows_[track] = std::ranges::lower_bound(labels_, label) - labels_.begin();
    }

    void draw_rows() {
        for (std::size_t row = 0; row < labels_.size(); ++row) {
            const auto& [rank, name] = labels_[row];
            if (rank % 2 == 0)
                fill({0, width}, middle_of(row), row_height, "#F3F4F6");
            if (row == 0 || labels_[row - 1].first != rank)
                write(8, middle_of(row), fmt::format("rank {}", rank), R"(font-weight="bold")");
            write(left - 8, middle_of(row), name, R"(text-anchor="end")");
        }
    }

    void draw_axis(double height) {
        const double power = std::pow(10, std::floor(std::log10(span_ / 4)));
        const double step = power * (span_ / power > 25 ? 5 : span_ / power > 10 ? 2 : 1);
        const int decimals = std::max(0, static_cast<int>(-std::lround(std::log10(power * 1e3))));
        for (int tick = 0; tick <= 12; ++tick) {
            const double time = (std::ceil(timeline_.whole.start / step) + tick) * step;
            if (time > timeline_.whole.end)
                break;
            line(x_of(time), top - 4, x_of(time), height - 12, "#D0D3D8");
            write(x_of(time), top - 14, fmt::format("{:.{}f} ms", time * 1e3, decimals), R"(text-anchor="middle")");
        }
    }

    void draw_legend() {
        double x = left;
        for (std::size_t kind = 0; kind < kind_names.size(); ++kind) {
            if (std::ranges::count(timeline_.events, static_cast<Kind>(kind), &Event::kind) == 0)
                continue;
            fill({x, x + 12}, 18, 12, colours[kind]);
            write(x + 17, 18, kind_names[kind]);
            x += 36 + letter_width * static_cast<double>(kind_names[kind].size());
        }
    }

    /// A pale bar is one that its events fill only in part.
    void draw_bar(std::size_t row, Kind kind, const Bar& bar) {
        const double length = bar.extent.length();
        const double gap = length > 3 ? 0.6 : 0;
        const double drawn = std::max(length - gap, 0.7);
        fill({bar.extent.start, bar.extent.start + drawn}, middle_of(row), bar_height,
             colours[static_cast<std::size_t>(kind)], std::clamp(bar.covered / drawn, 0.35, 1.0));
        if (!bar.only || (kind != Kind::kernel && kind != Kind::file))
            return;
        if (const std::string& name = timeline_.names[bar.only->name];
            letter_width * static_cast<double>(name.size()) + 4 < length)
            write(bar.extent.start + length / 2, middle_of(row), name, R"(text-anchor="middle" fill="white")");
    }

    void draw_events() {
        std::map<std::pair<std::size_t, Kind>, Bar> open;
        for (const Event& event : timeline_.events) {
            const Period extent{x_of(event.period.start), x_of(event.period.end)};
            const std::size_t row = rows_.at(event.track);
            const auto [entry, is_new] = open.try_emplace({row, event.kind}, Bar{extent, extent.length(), &event});
            Bar& bar = entry->second;
            if (is_new)
                continue;
            if (extent.end < bar.extent.start + 1.5 || extent.start < bar.extent.end - 0.01) {
                const double end = std::max(bar.extent.end, extent.end);
                bar = {{bar.extent.start, end}, bar.covered + end - std::max(bar.extent.end, extent.start)};
            } else {
                draw_bar(row, event.kind, std::exchange(bar, {extent, extent.length(), &event}));
            }
        }
        for (const auto& [place, bar] : open)
            draw_bar(place.first, place.second, bar);
    }

    void draw_arrows() {
        std::unordered_map<std::uint64_t, const Event*> sends;
        for (const Event& event : timeline_.events)
            if (event.kind == Kind::send)
                sends[event.message] = &event;
        for (const Event& event : timeline_.events) {
            if (sends.size() > most_arrows || event.kind != Kind::receive || !sends.contains(event.message))
                continue;
            const Event& send = *sends[event.message];
            const double x = x_of(event.period.end);
            const double y = middle_of(rows_.at(event.track));
            line(x_of(send.period.start), middle_of(rows_.at(send.track)), x, y, "#333333");
            text_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{}\" r=\"2\" fill=\"#333333\"/>\n", x, y);
        }
    }

    const Timeline& timeline_;
    double span_;
    std::vector<std::pair<int, std::string>> labels_;
    std::map<TrackId, std::size_t> rows_;
    std::string text_;
};

} // namespace

std::string draw(const Timeline& timeline) {
    return Picture(timeline).svg();
}

} // namespace clfleet::cli::trace
