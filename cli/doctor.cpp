#include "command.hpp"
#include "device_report.hpp"

#include <clfleet/inspect.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace clfleet::cli {
namespace {

const char* name_of(Severity severity) {
    return severity == Severity::failure ? "failure" : "warning";
}

std::string math_table(const std::vector<MathError>& math) {
    const auto cell = [&](const std::string& function, const char* type) {
        const auto found = std::ranges::find_if(
            math, [&](const MathError& error) { return error.function == function && error.type == type; });
        if (found == math.end())
            return std::string();
        const std::string bound = std::isinf(found->bound) ? "" : fmt::format("of {}", found->bound);
        return fmt::format("{:>9.3g} {:<7} {:<4}", found->ulp, bound, found->within_bound ? "" : "OVER");
    };
    std::string text = fmt::format("    {:<18} {:>9} {:<12} {:>9}\n", "error in ulp", "float", "", "double");
    for (const MathError& error : math) {
        if (error.type != "float")
            continue;
        text += fmt::format("    {:<18} {} {}", error.function, cell(error.function, "float"),
                            cell(error.function, "double"));
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

/// `tables` holds the math tables that have been printed, and whose they are.
std::string device_text(const DeviceReport& report, Rank rank, std::map<std::string, std::string>& tables) {
    const DeviceInfo& device = report.device;
    std::string text =
        fmt::format("  device {}: {} ({}, driver {})\n", device.index, device.name, device.platform, device.driver);
    if (!report.runs_kernels)
        return text + "    builds and runs a kernel: no\n";
    text += fmt::format("    builds and runs a kernel: yes\n    shifts pointers: {}\n"
                        "    bandwidth: {:.1f} GB/s in memory, {:.1f} from the host, {:.1f} to the host\n",
                        report.shifts_pointers ? "yes" : "no", report.memory_bandwidth / 1e9,
                        report.upload_bandwidth / 1e9, report.download_bandwidth / 1e9);
    if (report.math.empty())
        return text;
    const auto [table, is_new] =
        tables.try_emplace(math_table(report.math), fmt::format("rank {}, device {}", rank, device.index));
    return text + (is_new ? table->first : fmt::format("    errors in ulp: as on {}\n", table->second));
}

std::string as_text(const Diagnosis& diagnosis) {
    std::string text;
    std::map<std::string, std::string> tables;
    for (Rank rank = 0; rank < std::ssize(diagnosis.ranks); ++rank) {
        const RankReport& report = diagnosis.ranks[rank];
        text += fmt::format("rank {} on {}: {} of {} cores", rank, report.host, report.cores, report.host_cores);
        if (diagnosis.ranks.size() > 1)
            text += fmt::format(", {:.3g} GB/s to the next rank", report.link_bandwidth / 1e9);
        text += '\n';
        for (const DeviceReport& device : report.devices)
            text += device_text(device, rank, tables);
    }
    for (const Finding& finding : diagnosis.findings)
        text +=
            fmt::format("\n{} on rank{} {}: {}\n  remedy: {}\n", name_of(finding.severity),
                        finding.ranks.size() > 1 ? "s" : "", rank_list(finding.ranks), finding.problem, finding.remedy);
    return diagnosis.findings.empty() ? text + "\nFound nothing wrong.\n" : text;
}

Json device_json(const DeviceReport& report) {
    Json json = to_json(report.device);
    json["runs_kernels"] = report.runs_kernels;
    json["shifts_pointers"] = report.shifts_pointers;
    json["memory_bytes_per_second"] = report.memory_bandwidth;
    json["upload_bytes_per_second"] = report.upload_bandwidth;
    json["download_bytes_per_second"] = report.download_bandwidth;
    json["math"] = Json::array();
    for (const MathError& error : report.math)
        json["math"].push_back({{"function", error.function},
                                {"type", error.type},
                                {"ulp", error.ulp},
                                {"bound", error.bound},
                                {"within_bound", error.within_bound},
                                {"worst_case", error.worst_case}});
    return json;
}

std::string as_json(const Diagnosis& diagnosis, bool passed) {
    Json findings = Json::array();
    for (const Finding& finding : diagnosis.findings)
        findings.push_back({{"severity", name_of(finding.severity)},
                            {"check", finding.check},
                            {"ranks", finding.ranks},
                            {"problem", finding.problem},
                            {"remedy", finding.remedy}});
    Json ranks = Json::array();
    for (const RankReport& report : diagnosis.ranks) {
        Json devices = Json::array();
        for (const DeviceReport& device : report.devices)
            devices.push_back(device_json(device));
        ranks.push_back({{"rank", ranks.size()},
                         {"host", report.host},
                         {"cores", report.cores},
                         {"host_cores", report.host_cores},
                         {"link_bytes_per_second", report.link_bandwidth},
                         {"devices", devices}});
    }
    return to_text({{"passed", passed}, {"findings", findings}, {"ranks", ranks}});
}

class Doctor final : public JobCommand {
public:
    void declare(Options& options) override { options.flag("--json", json_, "Print JSON, with more detail"); }

    void run() override {
        const Diagnosis diagnosis = diagnose();
        const auto failures = std::ranges::count(diagnosis.findings, Severity::failure, &Finding::severity);
        // The others end well, lest the launcher cut the report short.
        if (diagnosis.rank != 0)
            return;
        print(json_ ? as_json(diagnosis, failures == 0) : as_text(diagnosis));
        if (failures != 0)
            throw Error(fmt::format("the doctor found {} failure{}.", failures, failures > 1 ? "s" : ""));
    }

private:
    bool json_ = false;
};

const Registration<Doctor> doctor_command{"doctor", "Check the drivers, the devices' arithmetic and the job's set-up"};

} // namespace
} // namespace clfleet::cli
