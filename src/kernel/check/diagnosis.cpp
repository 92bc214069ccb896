#include "kernel/check/diagnosis.hpp"

#include <fmt/core.h>

namespace clfleet::kernel {
namespace {

/// As users write it.
std::string text_of(const Window& window) {
    std::string text;
    const bool is_halo = window.kind == Window::Kind::each_index && window.rows == 1 && window.radius != 0;
    if (is_halo)
        text = fmt::format("halo({}{})", window.radius, window.wraps ? ", periodic" : "");
    else if (window.kind == Window::Kind::each_index)
        text = window.rows == 1 ? "own" : fmt::format("own({})", window.rows);
    else if (window.kind == Window::Kind::each_group)
        text = fmt::format("per_group({})", window.rows);
    else
        text = window.kind == Window::Kind::all ? "all" : "window(f)";
    if (window.radius != 0 && !is_halo)
        text += fmt::format(".widen({})", window.radius);
    if (window.offset != 0)
        text += fmt::format(".shift({})", window.offset);
    return window.axis == 0 ? text : fmt::format("{}.along({})", text, window.axis);
}

std::string text_of(Rows rows) {
    if (rows.size() <= 1)
        return rows.empty() ? "no row" : fmt::format("row {}", rows.first);
    return fmt::format("rows {} to {}", rows.first, rows.last - 1);
}

/// The least number from 0 to `most` for which `holds`, which stays true above it; `most` if there is none.
template <class Predicate>
Index least_where(Index most, const Predicate& holds) {
    Index least = 0;
    while (least < most) {
        const Index middle = least + (most - least) / 2;
        if (holds(middle))
            most = middle;
        else
            least = middle + 1;
    }
    return least;
}

class Diagnosis {
public:
    Diagnosis(Sample& sample, const Finding& finding, const Call& call, Interval part)
        : sample_(sample), finding_(finding), use_(call.uses[finding.use]), shape_(use_.array.shape()),
          window_(finding.is_write ? use_.writes : use_.reads), launch_(call.geometry.indices()), part_(part),
          extent_(shape_[window_.axis]), declared_(rows_touched(window_, shape_, launch_, part).bounds()) {
        const Index last = least_where(extent_, [&](Index row) { return !reaches({row, extent_}); });
        const Index first = least_where(last, [&](Index row) { return reaches({0, row + 1}); });
        outside_ = {first, last};
    }

    [[nodiscard]] std::string facts() const {
        const std::string along = window_.axis == 0 ? "" : fmt::format(" along axis {}", window_.axis);
        if (finding_.is_write && use_.access == Access::in)
            return fmt::format("it writes {}{}", outside_.empty() ? "to it" : text_of(outside_), along);
        return fmt::format("it touches {}{}, but the window {} allows {}", text_of(hull(outside_, declared_)), along,
                           text_of(window_), text_of(declared_));
    }

    [[nodiscard]] std::string advice() {
        if (!finding_.is_write)
            return fmt::format("Declare {}", wider_window());
        if (use_.access == Access::in)
            return "Declare it with inout or out, not in";
        return fmt::format("Declare scatter with {}, or, if no two work-groups write one row, a window that names "
                           "those rows, such as own(k) or own.shift(d)",
                           wider_window());
    }

private:
    [[nodiscard]] bool reaches(Rows rows) {
        const Index stride = shape_.stride(window_.axis);
        const Index period = stride * extent_;
        const plan::Run run{rows.first * stride, rows.size() * stride, period, shape_.size() / period};
        return sample_.reaches(finding_, plan::Region(run));
    }

    [[nodiscard]] bool suffices(const Window& window) {
        const plan::Region everything(Interval{0, shape_.size()});
        return !sample_.reaches(finding_, everything - elements_touched(window, shape_, launch_, part_));
    }

    [[nodiscard]] std::string wider_window() {
        const Index more = std::max(declared_.first - outside_.first, outside_.last - declared_.last);
        const Index modest = std::max<Index>(extent_ / 8, 2);
        if (more > 0 && more <= modest)
            return text_of(window_.widen(more));
        if (window_.kind == Window::Kind::each_index && window_.rows == 1) {
            Window wrapping = window_;
            wrapping.wraps = true;
            const Index round = least_where(modest + 1, [&](Index rows) { return suffices(wrapping.widen(rows)); });
            if (round <= modest)
                return text_of(wrapping.widen(round));
        }
        return "all (or a window(f) that names the rows)";
    }

    Sample& sample_;
    const Finding& finding_;
    const Use& use_;
    const Shape& shape_;
    const Window& window_;
    plan::Indices launch_;
    Interval part_;
    Index extent_;
    Rows declared_;
    /// From the first to the last row that is wrongly touched.
    Rows outside_;
};

} // namespace

std::string diagnose(Sample& sample, const Finding& finding, const Call& call, Interval part, std::string_view kernel) {
    if (finding.is_past_end)
        return fmt::format("{} writes past the end of argument '{}', whose shape is {}. Give it a larger shape.",
                           kernel, call.use_names[finding.use], call.uses[finding.use].array.shape().text());
    Diagnosis diagnosis(sample, finding, call, part);
    return fmt::format("{} {} argument '{}' outside its window. Run for indices {} to {} of dimension {}, {}. {}.",
                       kernel, finding.is_write ? "writes" : "reads", call.use_names[finding.use], part.first,
                       part.last - 1, call.geometry.split, diagnosis.facts(), diagnosis.advice());
}

} // namespace clfleet::kernel
