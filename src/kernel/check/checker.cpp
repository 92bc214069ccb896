#include "kernel/check/checker.hpp"

#include "kernel/check/diagnosis.hpp"
#include "kernel/check/evidence.hpp"
#include "runtime/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::kernel {
namespace {

using device::Clock;
using device::seconds_since;

/// A kernel that takes longer on part of a piece is only sampled, however small its arrays.
constexpr double quick_seconds = 250e-6;
/// Up to this launch, a light kernel is checked whatever the clock says.
constexpr std::uint64_t surely_checked_launches = 8;
constexpr int runs_in_a_check = 6;
constexpr Index wide_sample = 16;
/// What repeated checks may take otherwise: this much, or this share of the program's life.
constexpr double free_seconds = 4e-3;
constexpr double affordable_share = 0.005;

std::uint64_t largest_array_bytes(const runtime::Task& task) {
    std::uint64_t largest = 0;
    for (const Use& use : task.uses)
        largest = std::max<std::uint64_t>(largest, use.array.size() * use.array.type().size);
    return largest;
}

/// Whether one device had all the work at the first launch. It then keeps it, and no other ever holds data.
bool has_one_worker(runtime::FleetState& fleet) {
    if (fleet.members().size() == 1)
        return true;
    struct FirstShares {
        std::optional<double> heaviest;
    };
    std::optional<double>& share = fleet.attachment<FirstShares>().heaviest;
    if (const plan::Shares& shares = fleet.scheduler().shares(); !share)
        share = shares.share(shares.heaviest());
    return *share == 1;
}

/// Chooses and examines the samples of one piece. Its functions throw Error for what they find.
struct Inspection {
    runtime::FleetState& fleet;
    const Candidate& launch;
    const Evidence::Piece& piece;
    Workbench& bench;
    DeviceKernel& kernel = launch.kernels[piece.device_number];
    Index step = kernel.step(launch.call);

    /// Returns the seconds that the kernel took.
    double examine(Interval part, bool thorough = false) const {
        std::optional<Sample> sample;
        try {
            sample.emplace(bench, kernel, launch.call, part, piece.truths, thorough);
        } catch (const device::OpenClError&) {
            throw;
        } catch (const Error& error) {
            if (thorough)
                return examine(part);
            if (fleet.settings().check == Check::all)
                throw;
            // There is no memory for the scratch, but the launch itself may still fit.
            fleet.notice(fmt::format("the windows of {} are not checked: {}", launch.task.name, error.what()));
            return 0;
        }
        if (const std::optional<Finding> finding = sample->examine())
            throw Error(diagnose(*sample, *finding, launch.call, part, launch.task.name));
        return sample->seconds();
    }

    /// The groups beside the cuts. The range's own ends come last, since an array's edge hides half of a halo.
    [[nodiscard]] double examine_ends(Interval part, Index least_indices = 1) const {
        const Index length = round_up(least_indices, step);
        const Interval low = intersect({part.first, part.first + length}, part);
        const Interval high = intersect({part.last - length, part.last}, part);
        const bool low_first = part.first != launch.task.indices.range.first;
        const double seconds = examine(low_first ? low : high);
        return low == high ? seconds : std::min(seconds, examine(low_first ? high : low));
    }

    /// Examines ever more of the piece while that is quick. Returns whether all of it was.
    [[nodiscard]] bool examine_while_quick() const {
        double seconds = 0;
        for (Index length = step; length < piece.indices.size() && seconds < quick_seconds;) {
            length = std::min(8 * length, piece.indices.size());
            seconds = examine({piece.indices.first, piece.indices.first + length});
        }
        return seconds < quick_seconds;
    }

    /// An undivided launch is cut in two for this, since it has nothing outside its windows.
    void examine_wholly() const {
        const Interval all = piece.indices;
        const Index cut = all.first + (all == launch.task.indices.range ? all.size() / step / 2 * step : 0);
        for (const Interval part : {Interval{cut, all.last}, Interval{all.first, cut}}) {
            if (part.empty())
                continue;
            examine(part, /*thorough=*/true);
            if (part.size() > step)
                (void)examine_ends(part);
        }
    }

    /// Where whole-size scratch is costly, one sample in the fleet gets it.
    void examine_far() const {
        const Index first = far_index(launch.task.indices);
        if (piece.indices.contains({first, first + 1}) && !kernel.device().works_in_host_memory())
            examine(intersect({first, first + step}, piece.indices), /*thorough=*/true);
    }
};

} // namespace

Index far_index(const plan::Indices& launch) {
    return launch.range.first + launch.range.size() / launch.granule * 2 / 3 * launch.granule;
}

template <class Work>
void Checker::if_due(const Candidate& launch, const Work& work) {
    const Check mode = fleet_.settings().check;
    if (mode == Check::off || launch.task.uses.empty() ||
        std::ranges::count(launch.task.uses, Access::bare, &Use::access) != 0)
        return;
    CheckRecord every_time;
    CheckRecord* record = mode == Check::all ? &every_time : launch.schedule.count(launch.call);
    if (!record || !can_afford(*record))
        return;
    try {
        work(*record);
    } catch (...) {
        *record = {}; // a caller that carries on must not get the same launch past the check
        throw;
    }
}

void Checker::consider(const Candidate& launch) {
    if (fleet_.settings().check == Check::sampled && !is_divided(launch.task))
        return;
    if_due(launch, [&](CheckRecord& record) {
        Evidence evidence(fleet_, launch.task, launch.work);
        const Clock::time_point start = Clock::now();
        evidence.share_small_arrays();
        const auto pieces = [&](const auto& visit) { std::ranges::for_each(evidence.pieces(), visit); };
        check(launch, record, pieces, start);
    });
}

void Checker::consider(const Candidate& launch, const Pieces& pieces) {
    if_due(launch, [&](CheckRecord& record) { check(launch, record, pieces, Clock::now()); });
}

bool Checker::is_divided(const runtime::Task& task) {
    const std::uint64_t largest_buffer = fleet_.members()[fleet_.scheduler().shares().heaviest()].largest_buffer;
    return !has_one_worker(fleet_) ||
           (largest_array_bytes(task) > largest_buffer / 2 && runtime::count_pieces(fleet_, task) > 1);
}

bool Checker::can_afford(const CheckRecord& record) {
    const double total = seconds_spent_ + record.seconds;
    if (record.launches <= (record.is_light ? surely_checked_launches : 1) || total <= free_seconds)
        return true;
    return total <= affordable_share * fleet_.allgather(seconds_since(made_)).front();
}

template <class Look>
void Checker::inspect(const Candidate& launch, const Pieces& pieces, const Look& look) {
    fleet_.together([&] {
        pieces([&](const Evidence::Piece& piece) {
            std::invoke(look, Inspection{fleet_, launch, piece, bench(piece.device_number)});
        });
    });
}

void Checker::check(const Candidate& launch, CheckRecord& record, const Pieces& pieces, Clock::time_point start) {
    if (fleet_.settings().check == Check::all) {
        inspect(launch, pieces, &Inspection::examine_wholly);
    } else if (record.launches == 1) {
        check_first(launch, record, pieces);
    } else {
        inspect(launch, pieces, [&](const Inspection& each) {
            (void)(record.is_quick ? each.examine(each.piece.indices) : each.examine_ends(each.piece.indices));
        });
        // The rank that came last has not waited for the others' earlier work.
        record.seconds = std::ranges::min(fleet_.allgather(seconds_since(start)));
        seconds_spent_ += record.seconds;
    }
}

void Checker::check_first(const Candidate& launch, CheckRecord& record, const Pieces& pieces) {
    const std::uint64_t largest = largest_array_bytes(launch.task);
    // First, and with a verdict of its own: on the other samples' short scratch, a far access may crash a GPU.
    if (largest > modest_array_bytes)
        inspect(launch, pieces, &Inspection::examine_far);
    record.is_quick = largest <= small_array_bytes;
    double slowest = 0;
    inspect(launch, pieces, [&](const Inspection& each) {
        const double seconds = each.examine_ends(each.piece.indices);
        slowest = std::max(slowest, seconds);
        // In red-black and multigrid kernels, only every few rows reach far.
        if (each.step < wide_sample && seconds < quick_seconds)
            (void)each.examine_ends(each.piece.indices, wide_sample);
        record.is_quick = record.is_quick && seconds < quick_seconds && each.examine_while_quick();
    });
    // The check's own time would count compiles, which do not come again.
    slowest = std::ranges::max(fleet_.allgather(slowest));
    record.seconds = runs_in_a_check * slowest;
    record.is_light = largest <= small_array_bytes && slowest < quick_seconds;
}

Workbench& Checker::bench(std::size_t device_number) {
    std::unique_ptr<Workbench>& bench = benches_[device_number];
    if (device::Device& device = *fleet_.devices()[device_number]; !bench)
        bench =
            device.works_in_host_memory() ? make_host_workbench(device) : make_device_workbench(fleet_, device_number);
    return *bench;
}

} // namespace clfleet::kernel
