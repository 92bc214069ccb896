#include "inspect/job.hpp"

#include "device/cores.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>

namespace clfleet::inspect {

void add_finding(std::vector<Finding>& findings, Finding finding) {
    const auto equal = std::ranges::find(findings, finding.problem, &Finding::problem);
    if (equal == findings.end()) {
        findings.push_back(std::move(finding));
        return;
    }
    for (const Rank rank : finding.ranks)
        if (equal->ranks.back() != rank)
            equal->ranks.push_back(rank);
}

std::vector<Finding> check_bindings(const std::vector<RankReport>& ranks) {
    std::map<std::string, unsigned> ranks_on;
    for (const RankReport& report : ranks)
        ++ranks_on[report.host];
    std::vector<Finding> findings;
    for (Rank rank = 0; rank < std::ssize(ranks); ++rank) {
        const RankReport& report = ranks[rank];
        if (const unsigned share = report.host_cores / ranks_on[report.host]; report.cores < share)
            add_finding(findings,
                        {Severity::warning,
                         "binding",
                         fmt::format("a rank is bound to {} of its host's {} cores, though its share is {}. That slows "
                                     "CPU devices, copies and files.",
                                     report.cores, report.host_cores, share),
                         fmt::format("Use mpirun --bind-to none, or srun --cpus-per-task={}.", share),
                         {rank}});
    }
    return findings;
}

std::vector<Finding> compare_ranks(const std::vector<RankReport>& ranks, bool chosen) {
    const auto has_gpu = [](const RankReport& report) {
        return std::ranges::any_of(report.devices,
                                   [](const auto& each) { return each.device.kind == DeviceKind::gpu; });
    };
    const bool expects_gpus = !chosen && std::ranges::any_of(ranks, has_gpu);
    std::vector<Finding> findings;
    std::map<std::pair<std::string, std::string>, std::pair<Rank, std::string>> first_drivers;
    for (Rank rank = 0; rank < std::ssize(ranks); ++rank) {
        if (expects_gpus && !has_gpu(ranks[rank]))
            add_finding(findings, {Severity::warning,
                                   "ranks-differ",
                                   "some ranks have no GPU, while others have one.",
                                   "Give every host the same drivers and environment (mpirun -x passes a variable on), "
                                   "or leave those hosts out.",
                                   {rank}});
        for (const DeviceReport& each : ranks[rank].devices) {
            const DeviceInfo& device = each.device;
            const auto& [first_rank, driver] =
                first_drivers.try_emplace({device.name, device.platform}, rank, device.driver).first->second;
            if (driver != device.driver)
                add_finding(findings,
                            {Severity::warning,
                             "ranks-differ",
                             fmt::format("{} has the driver {}, but {} on rank {}. Results may then depend on "
                                         "how the work is split.",
                                         device.name, device.driver, driver, first_rank),
                             "Install one version of the driver on all hosts.",
                             {rank}});
        }
    }
    return findings;
}

unsigned host_cores() {
    // A thread that asks for every core gets those that containers and schedulers allow.
    const auto unbind_and_count = [] {
#ifdef __linux__
        cpu_set_t every;
        std::memset(&every, 0xff, sizeof every);
        sched_setaffinity(0, sizeof every, &every);
#endif
        return static_cast<unsigned>(device::allowed_cores().count);
    };
    return std::async(std::launch::async, unbind_and_count).get();
}

} // namespace clfleet::inspect
