#include "command.hpp"
#include "progress_bar.hpp"

#include <clfleet/fleet.hpp>
#include <clfleet/stream.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <set>

namespace clfleet::cli {
namespace {

constexpr std::string_view source =
#include "add.cl.inc"
    ;
constexpr double megabyte = 1e6;

Index floats_in(double megabytes, std::string_view option) {
    constexpr double most = 1e9;
    const double bytes = std::round(megabytes * megabyte);
    if (bytes < sizeof(float) || megabytes > most)
        throw UsageError(fmt::format("{} must be from 0.000004 (one float) to 1e9 MB, not {}", option, megabytes));
    return static_cast<Index>(bytes) / static_cast<Index>(sizeof(float));
}

/// Uniform in [0, 1), and the same on every rank.
void fill_randomly(const PinnedArray<float>& values, std::uint64_t state) {
    for (float& value : values) {
        state = state * 6364136223846793005 + 1442695040888963407;
        value = static_cast<float>(state >> 40) * 0x1p-24F;
    }
}

void require_host_memory(const Fleet& fleet, std::span<const RankInfo> ranks, Index count) {
    const auto sharers = std::ranges::count(ranks, ranks[fleet.rank()].host, &RankInfo::host);
    const double needed = 3.0 * sizeof(float) * static_cast<double>(count) * static_cast<double>(sharers);
    const double present = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    if (needed > 0.9 * present)
        throw Error(fmt::format("three arrays for each rank take {:.0f} MB on {}, which has {:.0f} MB of memory. Lower "
                                "-datasize.",
                                needed / megabyte, ranks[fleet.rank()].host, present / megabyte));
}

std::string describe_devices(std::span<const RankInfo> ranks) {
    std::string text;
    for (const RankInfo& rank : ranks) {
        for (const int index : rank.used) {
            const DeviceInfo& info = rank.available[index];
            text += fmt::format("Rank {}, device {}: {} ({}), {} compute units, largest buffer {:.0f} MB\n", rank.rank,
                                index, info.name, info.version, info.compute_units,
                                static_cast<double>(info.largest_buffer) / megabyte);
        }
    }
    return text;
}

std::string describe_speeds(const StreamReport& report, double seconds) {
    const auto line = [](const std::string& who, Index chunks, double bytes, double time) {
        return fmt::format("{}: {} chunks, {:.2f} GB/s\n", who, chunks, chunks == 0 ? 0 : bytes / time / 1e9);
    };
    std::string text;
    Index chunks = 0;
    double bytes = 0;
    for (const StreamReport::Device& device : report.devices) {
        text += line(fmt::format("Rank {}, device {}", device.rank, device.index), device.chunks,
                     static_cast<double>(device.bytes), device.seconds);
        chunks += device.chunks;
        bytes += static_cast<double>(device.bytes);
    }
    return text + line("Together", chunks, bytes, seconds);
}

class StreamCommand final : public FleetCommand {
public:
    void declare(Options& options) override {
        options.value("--datasize", "MB", data_size_, "Of each array, over all devices (default: 100, or two chunks)");
        options.value("--chunksize", "MB", chunk_size_, "Of one array's chunk (default: 10, or half the data)");
        options.value("--gpus", "0,1", gpus_text_, "Indices from `clfleet devices` (default: all GPUs, or the CPU)");
    }

    void check() override {
        chunk_ = floats_in(chunk_size_.value_or(10), "-chunksize");
        count_ = data_size_ || !chunk_size_ ? floats_in(data_size_.value_or(100), "-datasize") : 2 * chunk_;
        chunk_ = std::min(data_size_ && !chunk_size_ ? (count_ + 1) / 2 : chunk_, count_);
        if (gpus_text_ != "all")
            for (const std::string_view index : split(gpus_text_, ','))
                gpus_.insert(parse_number<unsigned>(index, "an index of -gpus"));
    }

    void run(Fleet& fleet) override {
        if (gpus_.empty())
            return add_on(fleet);
        for (const RankInfo& rank : fleet.survey())
            if (*gpus_.rbegin() >= rank.available.size())
                throw UsageError(fmt::format("-gpus names device {}, but {} has only 0 to {} (see `clfleet devices`)",
                                             *gpus_.rbegin(), rank.host, rank.available.size() - 1));
        Settings settings = Settings::from_environment();
        settings.devices.clear();
        for (const unsigned index : gpus_)
            settings.devices += fmt::format("{}{}", settings.devices.empty() ? "" : ",", index);
        add_on(Fleet(settings));
    }

private:
    void add_on(const Fleet& fleet) const {
        const std::vector<RankInfo> ranks = fleet.survey();
        const auto say = [&](const std::string& text) {
            fleet.together([&] { fleet.rank() == 0 ? print(text) : void(); });
        };
        std::vector<PinnedArray<float>> arrays;
        fleet.together([&] {
            require_host_memory(fleet, ranks, count_);
            for (int i = 0; i < 3; ++i)
                arrays.emplace_back(fleet, count_);
        });
        const PinnedArray<float>& a = arrays[0];
        const PinnedArray<float>& b = arrays[1];
        const PinnedArray<float>& c = arrays[2];
        fill_randomly(a, 1);
        fill_randomly(b, 2);
        std::ranges::fill(c, std::numeric_limits<float>::quiet_NaN());
        say(describe_devices(ranks) + fmt::format("Data Size: {} (B)\nN Chunks: {}, Chunk Buffer Size: {} (B)\n",
                                                  count_ * sizeof(float), (count_ + chunk_ - 1) / chunk_,
                                                  chunk_ * sizeof(float)));

        const Stream add =
            Stream(fleet.compile(source).kernel("add").over(count_).wide_indices()).chunk(chunk_).results_on(0);
        // Compiling, checking the windows and taking buffers happen in the first passes, and are not the link's doing.
        for (int pass = 0; pass < 2; ++pass) {
            constexpr int steps = 100;
            ProgressBar bar(speaks(fleet), steps);
            add.progress([&](double done) { bar.show(std::lround(done * steps)); })(in(a, own), in(b, own),
                                                                                    out(c, own));
        }
        fleet.together([&] { verify(fleet, a, b, c); });
        const auto start = std::chrono::steady_clock::now();
        const StreamReport report = add(in(a, own), in(b, own), out(c, own));
        const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
        fleet.together([&] { verify(fleet, a, b, c); });
        say(describe_speeds(report, seconds.count()) + fmt::format("All {} sums are right.\n", count_));
    }

    /// Spoils the sums as it goes, so that the next pass cannot live on them.
    static void verify(const Fleet& fleet, const PinnedArray<float>& a, const PinnedArray<float>& b,
                       const PinnedArray<float>& c) {
        for (std::size_t i = 0; fleet.rank() == 0 && i < c.size(); ++i)
            if (const float found = std::exchange(c[i], -1); found != a[i] + b[i])
                throw Error(fmt::format("entry {} is wrong: {} + {} came out as {}", i, a[i], b[i], found));
    }

    std::optional<double> data_size_, chunk_size_;
    std::string gpus_text_ = "all";
    std::set<unsigned> gpus_;
    Index count_ = 0;
    Index chunk_ = 0;
};

const Registration<StreamCommand> stream_command{"stream",
                                                 "Add two host arrays in chunks, and report each device's speed"};

} // namespace
} // namespace clfleet::cli
