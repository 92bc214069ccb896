#include "timeline.hpp"

#include <clfleet/error.hpp>
#include <clfleet/files.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <unordered_map>

namespace clfleet::cli::trace {
namespace {

using Json = nlohmann::json;

constexpr std::size_t longest_name = 256;

/// Takes events as the parser meets them, since a tree of a million would fill the memory. Its public functions are the
/// parser's callbacks.
class Reader {
public:
    Reader(Timeline& timeline, Period wanted) : timeline_(timeline), wanted_(wanted) {}

    bool start_object(std::size_t /*size*/) {
        if (++depth_ == event_depth_)
            fields_ = {};
        return true;
    }
    bool end_object() {
        if (depth_-- == event_depth_)
            finish_event();
        return true;
    }
    bool start_array(std::size_t /*size*/) {
        // Chrome's format is the list of events, alone or in an object.
        if (++depth_ == 1 || (depth_ == 2 && key_ == "traceEvents")) {
            event_depth_ = depth_ + 1;
            has_list_ = true;
        }
        return true;
    }
    bool end_array() {
        if (depth_-- == event_depth_ - 1)
            event_depth_ = none;
        return true;
    }
    bool key(std::string& name) {
        key_.swap(name);
        return true;
    }
    bool string(std::string& text);
    bool number_float(double value, const std::string& /*text*/);
    bool number_integer(std::int64_t value) { return number_float(static_cast<double>(value), {}); }
    bool number_unsigned(std::uint64_t value) { return number_float(static_cast<double>(value), {}); }
    bool boolean(bool value) {
        fields_.event.is_estimated |= value && is_argument("estimated");
        return true;
    }
    static bool null() { return true; }
    static bool binary(Json::binary_t& /*bytes*/) { return true; }
    bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) {
        failed_at_ = position;
        return false;
    }

    [[nodiscard]] bool has_list() const { return has_list_; }
    [[nodiscard]] std::size_t failed_at() const { return failed_at_; }

private:
    static constexpr std::int64_t none = -2;
    struct Fields {
        Event event;
        std::optional<double> start, duration;
        std::string phase, name, category;
        Track track;
    };

    [[nodiscard]] bool is_field(std::string_view name) const { return depth_ == event_depth_ && key_ == name; }
    [[nodiscard]] bool is_argument(std::string_view name) const { return depth_ == event_depth_ + 1 && key_ == name; }
    void finish_event();

    Timeline& timeline_;
    Period wanted_;
    std::int64_t depth_ = 0;
    std::int64_t event_depth_ = none;
    bool has_list_ = false;
    std::size_t failed_at_ = 0;
    std::string key_;
    Fields fields_;
    std::unordered_map<std::string, std::size_t> names_;
};

bool Reader::string(std::string& text) {
    // Each event would pay for a long name of its track. The cut is between two letters of UTF-8.
    std::size_t length = std::min(text.size(), longest_name);
    while ((text[length] & 0xC0) == 0x80)
        --length;
    text.resize(length);
    // Names reach terminals and XML.
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
    if (is_field("ph"))
        fields_.phase = text;
    else if (is_field("name"))
        fields_.name = text;
    else if (is_field("cat"))
        fields_.category = text;
    else if (is_argument("name"))
        fields_.track.name = text;
    else if (is_argument("device"))
        fields_.track.device = text;
    else if (is_argument("message"))
        std::from_chars(text.data(), text.data() + text.size(), fields_.event.message, 16);
    return true;
}

bool Reader::number_float(double value, const std::string& /*text*/) {
    const auto whole = static_cast<int>(std::clamp(value, -1e9, 1e9));
    const double seconds = std::clamp(value, -1e18, 1e18) * 1e-6;
    if (is_field("pid"))
        fields_.event.track.rank = whole;
    else if (is_field("tid"))
        fields_.event.track.number = whole;
    else if (is_field("ts"))
        fields_.start = seconds;
    else if (is_field("dur"))
        fields_.duration = seconds;
    else if (is_argument("bytes"))
        fields_.event.bytes = value;
    else if (is_argument("peer"))
        fields_.event.peer = whole;
    return true;
}

void Reader::finish_event() {
    Event& event = fields_.event;
    if (fields_.phase == "M" && fields_.name == "thread_name")
        timeline_.tracks[event.track] = fields_.track;
    const auto* const kind = std::ranges::find(kind_names, fields_.category);
    if (fields_.phase != "X" || kind == kind_names.end() || !fields_.start || fields_.duration.value_or(-1) < 0) {
        const bool is_label_or_arrow = fields_.phase == "M" || fields_.phase == "s" || fields_.phase == "f";
        timeline_.unknown_events += is_label_or_arrow ? 0 : 1;
        return;
    }
    event.period = {std::max(*fields_.start, wanted_.start), std::min(*fields_.start + *fields_.duration, wanted_.end)};
    if (event.period.length() < 0)
        return;
    if (*fields_.duration > event.period.length() + 1e-9)
        event.bytes *= event.period.length() / *fields_.duration;
    event.kind = static_cast<Kind>(kind - kind_names.begin());
    event.name = names_.try_emplace(fields_.name, names_.size()).first->second;
    if (event.name == timeline_.names.size())
        timeline_.names.push_back(fields_.name);
    timeline_.tracks.try_emplace(event.track);
    timeline_.events.push_back(event);
}

} // namespace

Timeline read_timeline(const std::filesystem::path& file, Period wanted) {
    const InputFile input(file);
    const std::uint64_t length = input.length_up_to(std::numeric_limits<std::int64_t>::max());
    const std::shared_ptr<const std::byte> bytes = input.view(length);
    const auto* text = reinterpret_cast<const char*>(bytes.get());
    if (const std::string_view start(text, length); start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
        throw Error(fmt::format("{} is UTF-16. Save it as UTF-8.", input.name()));
    Timeline timeline;
    Reader reader(timeline, wanted);
    const bool is_json = Json::sax_parse(text, text + length, &reader);
    if (!reader.has_list())
        throw Error(fmt::format("{} is no trace: it holds no JSON list of events. Make one with --trace FILE.json or "
                                "CLFLEET_TRACE.",
                                input.name()));
    if (!is_json && reader.failed_at() < length)
        throw Error(fmt::format("{} is damaged: its JSON is wrong at byte {}", input.name(), reader.failed_at()));
    timeline.is_cut_short = !is_json;
    std::ranges::sort(timeline.events, {}, [](const Event& event) { return event.period.start; });
    if (!timeline.events.empty())
        timeline.whole = timeline.events.front().period;
    for (const Event& event : timeline.events)
        timeline.whole.end = std::max(timeline.whole.end, event.period.end);
    return timeline;
}

} // namespace clfleet::cli::trace
