#include "stencil/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace clfleet::stencil {

Search::Search(Tuning start, std::vector<int> most_passes, bool alone)
    : best_(start), most_passes_(std::move(most_passes)), alone_(alone), tried_{start} {}

bool Search::allows(Tuning tuning) const {
    return tuning.choice >= 0 && tuning.choice < std::ssize(most_passes_) && tuning.passes >= 1 &&
           tuning.passes <= most_passes_[tuning.choice];
}

std::vector<Tuning> Search::untried() const {
    std::vector<Tuning> neighbours;
    if (!alone_)
        neighbours = {{best_.choice, best_.passes * 2, best_.overlap},
                      {best_.choice, best_.passes / 2, best_.overlap},
                      {best_.choice, best_.passes, !best_.overlap}};
    for (int choice = 0; choice < std::ssize(most_passes_); ++choice)
        if (std::none_of(tried_.begin(), tried_.end(), [&](Tuning tried) { return tried.choice == choice; }))
            neighbours.push_back({choice, std::min(best_.passes, most_passes_[choice]), best_.overlap});
    std::erase_if(neighbours, [&](Tuning tuning) {
        return !allows(tuning) || std::find(tried_.begin(), tried_.end(), tuning) != tried_.end();
    });
    return neighbours;
}

bool Search::record(Tuning tuning, double relative_time) {
    constexpr double beyond_noise = 0.97;
    tried_.push_back(tuning);
    if (relative_time < beyond_noise)
        best_ = tuning;
    return best_ == tuning;
}

std::string Search::save() const {
    std::string text;
    const auto add = [&](Tuning tuning) {
        text += fmt::format("{} {} {:d}\n", tuning.choice, tuning.passes, tuning.overlap);
    };
    add(best_);
    for (const Tuning tuning : tried_)
        if (tuning != best_)
            add(tuning);
    return text;
}

void Search::restore(std::string_view saved) {
    std::istringstream text{std::string(saved)};
    text.imbue(std::locale::classic());
    std::vector<Tuning> tried;
    for (Tuning tuning; text >> tuning.choice >> tuning.passes >> tuning.overlap;)
        tried.push_back(tuning);
    if (tried.empty() || !text.eof() || !std::all_of(tried.begin(), tried.end(), [&](Tuning t) { return allows(t); }))
        return;
    best_ = tried.front();
    tried_ = tried;
}

} // namespace clfleet::stencil
