#pragma once

#include "kernel/check/workbench.hpp"
#include "kernel/device_kernel.hpp"

#include <optional>

namespace clfleet::kernel {

/// An array's present contents, as far as a device has them. Elsewhere a check takes them for zeros.
struct Truth {
    runtime::SlabView view;
    plan::Region known;
};

/// The elements that `part` of a launch is declared to read or write.
plan::Region declared_elements(const Use& use, const plan::Indices& launch, Interval part);

/// An access outside a window.
struct Finding {
    std::size_t use;
    bool is_write;
    /// Which of the poisons shows it.
    int poison;
    /// It lies beyond the array's last element.
    bool is_past_end = false;
};

/// Part of a launch, run on scratch copies as if it were a piece by itself: once on true data, and once with each of
/// two or three poisons outside its windows.
class Sample {
public:
    /// There is a Truth for each use. All arguments must outlive this. Throws Error if memory runs out.
    Sample(Workbench& bench, DeviceKernel& kernel, const Call& call, Interval part, std::span<const Truth> truths,
           bool thorough);
    Sample(const Sample&) = delete;
    Sample& operator=(const Sample&) = delete;
    ~Sample();

    [[nodiscard]] std::optional<Finding> examine();
    /// After `examine`: the shortest time that the kernel took.
    [[nodiscard]] double seconds() const { return seconds_; }
    /// Whether the access that was found reaches any of these elements.
    [[nodiscard]] bool reaches(const Finding& finding, const plan::Region& elements);

private:
    struct Subject {
        Scratch scratch;
        plan::Region window;
        plan::Region writes;
        /// What stands for elements that are not known.
        Pattern blank = 0;
        /// The third poison; 0 if the data offers none.
        Pattern extreme = 0;
        /// It is only read, and anywhere: so the real slab serves.
        bool borrowed = false;
    };

    /// One run of the kernel.
    struct Trial {
        /// Without one, all data is true.
        std::optional<int> poison;
        /// Later uses keep their true data.
        std::size_t last_use = -1;
        /// Narrows what is poisoned and watched in `last_use`.
        const plan::Region* focus = nullptr;
    };
    /// Digests for one use: of what it may write, and of the rest before and after the run.
    struct Effect {
        std::size_t output;
        std::size_t before;
        std::size_t after;
    };
    using Outcome = std::vector<Effect>;

    [[nodiscard]] Subject make_subject(std::size_t use, bool thorough);
    [[nodiscard]] plan::Region prepare(std::size_t use, const Trial& trial);
    /// Its effects are positions among the digests, until `settle` replaces them by their values.
    [[nodiscard]] Outcome start(const Trial& trial);
    void settle(std::span<Outcome> outcomes);
    [[nodiscard]] Outcome run(const Trial& trial);
    [[nodiscard]] bool watch_touched();
    [[nodiscard]] bool changes_output(const Outcome& outcome) const;
    [[nodiscard]] std::optional<Finding> confirm_read(int poison);

    Workbench& bench_;
    DeviceKernel& kernel_;
    const Call& call_;
    Interval part_;
    std::span<const Truth> truths_;
    std::vector<Subject> subjects_;
    std::vector<runtime::SlabView> views_;
    std::vector<device::Event> events_;
    /// For each use, the digest of its output on true data; none if that varies from run to run.
    std::vector<std::optional<std::size_t>> true_outputs_;
    double seconds_ = 1e9;
};

} // namespace clfleet::kernel
