#include "device/choice.hpp"
#include "device/cores.hpp"
#include "inspect/bandwidth.hpp"
#include "inspect/drivers.hpp"
#include "inspect/job.hpp"
#include "inspect/math.hpp"
#include "kernel/shift_probe.hpp"
#include "runtime/packet.hpp"

#include <clew.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace clfleet {

template <class Record, class... Kinds>
concept OneOf = (std::is_same_v<std::remove_const_t<Record>, Kinds> || ...);

/// For runtime::Packer.
template <OneOf<Finding, MathError, DeviceReport, RankReport> Record>
static auto fields_of(Record& r) {
    using Plain = std::remove_const_t<Record>;
    if constexpr (std::is_same_v<Plain, Finding>)
        return std::tie(r.severity, r.check, r.problem, r.remedy, r.ranks);
    else if constexpr (std::is_same_v<Plain, MathError>)
        return std::tie(r.function, r.type, r.ulp, r.bound, r.within_bound, r.worst_case);
    else if constexpr (std::is_same_v<Plain, DeviceReport>)
        return std::tie(r.device, r.runs_kernels, r.shifts_pointers, r.memory_bandwidth, r.upload_bandwidth,
                        r.download_bandwidth, r.math);
    else
        return std::tie(r.host, r.cores, r.host_cores, r.link_bandwidth, r.devices);
}

namespace inspect {
namespace {

constexpr const char* other_driver = "Update the device's driver, or choose other devices with --devices or "
                                     "CLFLEET_DEVICES.";

/// One rank's part of the diagnosis.
class Examination {
public:
    Examination(transport::Channel& channel, const Settings& settings) : channel_(channel), settings_(settings) {
        report.host = channel.host_name();
        report.cores = device::allowed_cores().count;
        report.host_cores = host_cores();
    }

    /// Local.
    void check_host(const std::vector<DriverEntry>& entries) {
        if (clewInit() != CLEW_SUCCESS)
            return add({Severity::failure, "library", "there is no OpenCL library.",
                        "Install one, and a driver (on Debian and Ubuntu: ocl-icd-libopencl1 and, for the CPU, "
                        "pocl-opencl-icd)."});
        attempt("devices", other_driver, [&] { found_ = device::discover(); });
        for (const device::Found& each : found_)
            available_.push_back(each.info);
        for (const std::vector<Finding>& some : {check_drivers(entries), check_hardware(available_)})
            std::ranges::for_each(some, [&](const Finding& finding) { add(finding); });
        attempt("devices", "Give this host a working driver, and name only devices that it has.", [&] {
            for (const int index : chosen())
                check_device(found_[index]);
        });
    }

    /// Collective. The ranks of a host take turns, since they share its memory and buses.
    void measure_bandwidths(int turns) {
        for (int turn = 0; turn < turns; ++turn) {
            channel_.barrier();
            for (const Working& each : working_)
                if (turn == channel_.host_rank())
                    attempt("bandwidth", "Free the device's memory, which other programs may hold.",
                            [&] { each.copies.measure(report.devices[each.position]); });
        }
        report.link_bandwidth = link_bandwidth(channel_);
    }

    RankReport report;
    std::vector<Finding> findings;

private:
    struct Working {
        std::size_t position;
        std::unique_ptr<device::Device> device;
        CopyTrial copies;
    };

    void add(Finding finding) {
        finding.ranks = {channel_.rank()};
        findings.push_back(std::move(finding));
    }

    void attempt(const char* check, const char* remedy, const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            add({Severity::failure, check, error.what(), remedy});
        }
    }

    /// Those that a fleet would give this rank and, unless the user chose, its share of the rest.
    [[nodiscard]] std::set<int> chosen() const {
        const std::vector<int> used =
            device::choose_devices(available_, settings_.devices, channel_.host_rank(), channel_.host_size());
        std::set<int> indices(used.begin(), used.end());
        if (!settings_.devices.empty())
            return indices;
        const std::vector<int> hosts = device::choose_devices(available_, {}, 0, 1);
        for (int index = channel_.host_rank(); index < std::ssize(available_); index += channel_.host_size())
            if (std::ranges::count(hosts, index) == 0)
                indices.insert(index);
        return indices;
    }

    void check_device(const device::Found& found) {
        DeviceReport& result = report.devices.emplace_back(DeviceReport{found.info});
        attempt("kernel", other_driver, [&] {
            auto device = std::make_unique<device::Device>(found, channel_.rank(), settings_);
            const CopyTrial copies(*device);
            working_.push_back({report.devices.size() - 1, std::move(device), copies});
            result.runs_kernels = true;
        });
        if (!result.runs_kernels)
            return;
        device::Device& device = *working_.back().device;
        attempt("pointer-shift", other_driver, [&] { result.shifts_pointers = kernel::can_shift_pointers(device); });
        if (!result.shifts_pointers)
            add({Severity::warning, "pointer-shift",
                 fmt::format("kernels on {} cannot shift their pointers, so it holds whole arrays instead of its part.",
                             found.info.name),
                 other_driver});
        attempt("math", other_driver, [&] { result.math = measure_math(device); });
        judge_math(result);
    }

    void judge_math(const DeviceReport& result) {
        for (const MathError& error : result.math) {
            if (error.within_bound)
                continue;
            const std::string subject = fmt::format("{} {} on {}", error.type, error.function, result.device.name);
            if (error.function == lgamma_sign)
                add({Severity::warning, "math", fmt::format("{} is wrong: {}.", subject, error.worst_case),
                     "Take the sign from tgamma, or from floor(x): it is negative where that is negative and odd."});
            else
                add({Severity::failure, "math",
                     fmt::format("{} is off by {:.3g} ulp where OpenCL allows {}: {}.", subject, error.ulp, error.bound,
                                 error.worst_case),
                     fmt::format(
                         "Avoid that built-in, and unset any variable that gives the driver fast-math options. {}",
                         other_driver)});
        }
    }

    transport::Channel& channel_;
    const Settings& settings_;
    std::vector<device::Found> found_;
    std::vector<DeviceInfo> available_;
    std::vector<Working> working_;
};

int most_ranks_on_a_host(const transport::Channel& channel) {
    std::vector<int> counts(channel.size());
    for (Rank rank = 0; rank < channel.size(); ++rank)
        ++counts[channel.host_of(rank)];
    return std::ranges::max(counts);
}

} // namespace
} // namespace inspect

Diagnosis diagnose() {
    using namespace inspect;
    const std::vector<DriverEntry> entries = driver_entries();
    transport::Channel channel({}, std::chrono::minutes(2));
    channel.note_call("diagnose");
    const Settings settings = Settings::from_environment();

    Examination mine(channel, settings);
    mine.check_host(entries);
    mine.measure_bandwidths(most_ranks_on_a_host(channel));

    Diagnosis diagnosis{channel.rank(), runtime::concatenate_ranks(channel, std::vector{mine.report})};
    for (const std::vector<Finding>& some :
         {runtime::concatenate_ranks(channel, mine.findings), compare_ranks(diagnosis.ranks, !settings.devices.empty()),
          check_bindings(diagnosis.ranks)})
        for (const Finding& finding : some)
            add_finding(diagnosis.findings, finding);
    std::ranges::stable_sort(diagnosis.findings, std::greater(), &Finding::severity);
    return diagnosis;
}

} // namespace clfleet
