#include "problem.hpp"

#include "parts.hpp"

#include <map>

namespace clfleet::suite {
namespace {

Argument argument_for(const Operand& operand, Launches::Windows windows) {
    if (const auto* use = std::get_if<Use>(&operand))
        return windows == Launches::Windows::declared ? Argument(*use) : Argument(use->array);
    if (const auto* value = std::get_if<Value>(&operand))
        return {value->type, value->bytes.data()};
    return std::get<Local>(operand);
}

template <class Number>
std::vector<double> widened(const std::string& bytes) {
    const auto* numbers = reinterpret_cast<const Number*>(bytes.data());
    return {numbers, numbers + bytes.size() / sizeof(Number)};
}

} // namespace

std::vector<Entry> entries() {
    const std::map<std::string, std::string_view> sources{
#include "sources.inc"
    };
    std::vector<Entry> found;
    for (const std::vector<Entry>& family : {linear_algebra(), primitives(), grids(), irregular()})
        found.insert(found.end(), family.begin(), family.end());
    for (Entry& entry : found)
        entry.source = sources.at(entry.name);
    return found;
}

Launches::Launches(const Program& program, const Problem& problem, Windows windows) {
    for (const Step& step : problem.steps) {
        Launch launch = program.kernel(step.kernel).over(step.global).group(step.group).offset(step.offset);
        auto& arguments =
            launches_.emplace_back(step.split ? launch.split(*step.split) : launch, std::vector<Argument>()).second;
        for (const Operand& operand : step.operands)
            arguments.push_back(argument_for(operand, windows));
    }
}

void Launches::run() const {
    for (const auto& [launch, arguments] : launches_)
        launch.run(arguments);
}

std::string bytes_of(const AnyArray& array) {
    std::string bytes(array.size() * array.type().size, '\0');
    array.read_elements(0, array.size(), bytes.data());
    return bytes;
}

std::vector<double> numbers_of(const AnyArray& array) {
    const std::string bytes = bytes_of(array);
    if (array.type().kind == NumberKind::real)
        return widened<float>(bytes);
    return array.type().lane_size() == 1 ? widened<std::uint8_t>(bytes) : widened<std::int32_t>(bytes);
}

} // namespace clfleet::suite
