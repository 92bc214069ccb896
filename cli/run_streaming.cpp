#include "run_streaming.hpp"

#include "command.hpp"
#include "progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <random>

namespace clfleet::cli {
namespace {

namespace fs = std::filesystem;

bool can_be_read_twice(const std::string& file) {
    std::error_code missing;
    return file != "-" && file != "/dev/stdin" && !file.starts_with("/dev/fd/") && fs::is_regular_file(file, missing);
}

bool can_stream(const Kernel& kernel, const Given& given) {
    const auto is_value = [&](const std::string& name) {
        const auto parameter = std::ranges::find(kernel.parameters(), name, &Parameter::name);
        return parameter != kernel.parameters().end() && parameter->space == Parameter::Space::value;
    };
    for (const auto& [name, option] : given.files) {
        if (option.scatters || !(option.window || option.reduction || is_value(name)) ||
            (option.direction != Access::out && !can_be_read_twice(option.file)))
            return false;
    }
    return std::ranges::all_of(given.swaps, [&](const auto& names) {
        return given.files.at(names.first).window && given.files.at(names.second).window;
    });
}

/// The bytes that the poorest device can give to arrays. Devices that are one chip share its memory.
double least_memory(const Fleet& fleet) {
    const std::vector<RankInfo> ranks = fleet.survey();
    std::map<std::pair<std::string, int>, double> sharers;
    for (const RankInfo& rank : ranks)
        for (const int index : rank.used)
            ++sharers[{rank.host, index}];
    const std::uint64_t limit = Settings::from_environment().memory.count;
    double least = limit != 0 ? static_cast<double>(limit) : std::numeric_limits<double>::max();
    for (const RankInfo& rank : ranks)
        for (const int index : rank.used)
            least = std::min(least, static_cast<double>(rank.available[index].memory) / sharers[{rank.host, index}]);
    // The rest is for halos, checks and the driver.
    return 0.85 * least;
}

double bytes_on_each_device(const Fleet& fleet, const Given& given, const Arguments& arguments) {
    double total = 0;
    for (const auto& [name, option] : given.files) {
        if (!option.window && !option.reduction)
            continue;
        const AnyArray& array = arguments.array(name);
        const bool is_divided = option.window && option.window->kind != Window::Kind::all;
        total += static_cast<double>(array.size() * array.type().size) / (is_divided ? fleet.device_count() : 1);
    }
    return total;
}

/// Hidden files that hold arrays between launches, so that outputs change only in the last. Rank 0 removes them.
class Spares {
public:
    explicit Spares(const Fleet& fleet)
        : removes_(fleet.rank() == 0), mark_(fleet.broadcast(std::to_string(std::random_device()()))) {
        const std::vector<RankInfo> ranks = fleet.survey();
        on_one_host_ = std::ranges::count(ranks, ranks.front().host, &RankInfo::host) == std::ssize(ranks);
    }
    Spares(const Spares&) = delete;
    Spares& operator=(const Spares&) = delete;
    ~Spares() { remove(); }

    /// Of the array that began as the argument `origin`, wherever swaps take it.
    const fs::path& of(const std::string& origin, const fs::path& output) {
        std::error_code missing;
        const fs::path target = fs::weakly_canonical(output, missing);
        const fs::path folder = fs::is_other(output, missing) ? fs::path() : target.parent_path();
        const std::string name = fmt::format(".spare.{}-{}.clfleet-part", mark_, paths_.size());
        return paths_.try_emplace(origin, folder / name).first->second;
    }

    /// Call during a launch, which has the files open: without their names, a killed job leaves nothing. Other hosts
    /// would lose theirs.
    void hide() const {
        if (on_one_host_)
            remove();
    }

private:
    void remove() const {
        std::error_code ignored;
        for (const auto& [origin, path] : paths_)
            if (removes_)
                fs::remove(path, ignored);
    }

    bool on_one_host_ = false;
    bool removes_;
    std::string mark_;
    std::map<std::string, fs::path> paths_;
};

/// The arrays that have windows stay in their files. Arguments holds a stand-in for each, which takes no memory.
class StreamedRun {
public:
    StreamedRun(const Fleet& fleet, const Kernel& kernel, const Given& given, const Range& global)
        : fleet_(fleet), kernel_(kernel), given_(given),
          arguments_(fleet, kernel, given, global, [this](const FileOption& option) { return open(option); }) {
        for (const auto& [name, option] : given.files)
            if (option.window && option.direction == Access::out)
                files_.emplace(name, HostArray::create(option.file, arguments_.array(name).type(),
                                                       arguments_.array(name).shape()));
        for (const auto& [name, array] : files_)
            origins_[name] = name;
    }

    [[nodiscard]] const Arguments& arguments() const { return arguments_; }

    void run(const Launch& launch, Index launches) {
        arguments_.require_outputs(fleet_);
        constexpr double steps = 100;
        Spares spares(fleet_);
        ProgressBar bar(speaks(fleet_), static_cast<std::uint64_t>(steps));
        for (Index done = 0; done < launches; ++done) {
            if (done > 0)
                swap();
            for (const auto& [name, array] : files_)
                if (const FileOption& option = given_.files.at(name); option.direction != Access::in)
                    array.redirect(done + 1 < launches ? spares.of(origins_.at(name), option.file)
                                                       : fs::path(option.file));
            stream(Stream(launch).progress([&](double part) {
                spares.hide();
                bar.show(std::lround((done + part) / launches * steps));
            }));
        }
        for (const auto& [name, option] : given_.files)
            if (option.reduction)
                arguments_.array(name).save(option.file);
    }

private:
    AnyArray open(const FileOption& option) {
        if (!option.window)
            return fleet_.load(option.file);
        const HostArray& file = files_.emplace(option.name, HostArray::open(fleet_, option.file)).first->second;
        return fleet_.array(file.type(), file.shape());
    }

    void swap() {
        for (const auto& [first, second] : given_.swaps) {
            HostArray& a = files_.at(first);
            HostArray& b = files_.at(second);
            b = std::exchange(a, b.reshape(a.shape())).reshape(b.shape());
            std::swap(origins_.at(first), origins_.at(second));
        }
    }

    void stream(const Stream& stream) const {
        arguments_.bind([&](std::span<const Argument> bound) {
            std::vector<HostUse> uses;
            uses.reserve(bound.size());
            std::vector<StreamArgument> arguments(bound.begin(), bound.end());
            for (std::size_t i = 0; i < bound.size(); ++i)
                if (const auto file = files_.find(kernel_.parameters()[i].name); file != files_.end()) {
                    const Use& use = *bound[i].use;
                    arguments[i] = uses.emplace_back(
                        HostUse{file->second.reshape(use.array.shape()), use.access, use.reads, use.writes});
                }
            stream.run(arguments);
        });
    }

    const Fleet& fleet_;
    const Kernel& kernel_;
    const Given& given_;
    std::map<std::string, HostArray> files_;
    /// For each of them, the argument that its array began as.
    std::map<std::string, std::string> origins_;
    Arguments arguments_;
};

bool agreed(const Fleet& fleet, bool rank_0s_answer) {
    return fleet.broadcast(rank_0s_answer ? "yes" : "no") == "yes";
}

} // namespace

bool run_streamed(const Fleet& fleet, const Kernel& kernel, const Launch& launch, const Given& given,
                  const Range& global, Index launches) {
    if (!agreed(fleet, can_stream(kernel, given)))
        return false;
    StreamedRun streamed(fleet, kernel, given, global);
    const double needed = bytes_on_each_device(fleet, given, streamed.arguments());
    const double room = least_memory(fleet);
    if (agreed(fleet, needed <= room))
        return false;
    tell(fleet, fmt::format("clfleet: the arrays need {:.1f} MB on each device, which has room for {:.1f} MB, so the "
                            "kernel streams over their files.",
                            needed / 1e6, room / 1e6));
    streamed.run(launch, launches);
    return true;
}

} // namespace clfleet::cli
