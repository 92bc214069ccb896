#include "kernel/check/sample.hpp"

#include "runtime/array_state.hpp"
#include "runtime/combine.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clfleet::kernel {
namespace {

using plan::Region;

/// How often a difference must repeat before it is blamed on the poison and not on a race between atomics.
constexpr int confirmations = 16;

Pattern repeated(Pattern lane, std::size_t lane_size) {
    for (; lane_size < sizeof lane; lane_size *= 2)
        lane |= lane << (8 * lane_size);
    return lane;
}

/// Zero comes first, as the least likely to send a kernel astray. Integers may be indices, so their second is 1. That
/// of reals is large, yet its fourth power times a zero weight is still zero.
Pattern poison_pattern(int poison, ElementType type) {
    constexpr double large = 1.2345e9;
    constexpr Pattern large_half = 0x63D0; // 1000
    if (poison == 0)
        return 0;
    if (type.kind == NumberKind::opaque)
        return repeated(1, type.size % 4 == 0 ? 4 : 1);
    const Pattern real = type.lane_size() == 8   ? std::bit_cast<Pattern>(large)
                         : type.lane_size() == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(large))
                                                 : large_half;
    return repeated(type.is_floating() ? real : 1, type.lane_size());
}

/// Next to 0 and 1, a maximum or a threshold often gives what it gave before. So this is the integer of most magnitude,
/// or the most negative real, in the middle of the true data: a value that is also safe as an index.
Pattern extreme_pattern(const Workbench& bench, const Truth& truth, const Region& window, ElementType type) {
    const Region known = window & truth.known;
    if (type.kind == NumberKind::opaque || type.lane_size() > sizeof(Pattern) || known.empty())
        return 0;
    const Interval run = known.runs().front()[0];
    const Index count = std::min<Index>(run.size(), 1024);
    const std::size_t offset = (run.first + (run.size() - count) / 2 - truth.view.elements.first) * type.size;
    std::vector<std::byte> bytes(count * type.size);
    if (truth.view.host)
        std::memcpy(bytes.data(), truth.view.host + offset, bytes.size());
    else
        bench.commands().read(truth.view.buffer, offset, bytes);

    const Pattern sign = Pattern{1} << (8 * type.lane_size() - 1);
    const auto weight = [&](Pattern lane) {
        if (type.is_floating())
            return lane & sign ? lane : 0;
        return type.kind == NumberKind::signed_integer && (lane & sign) ? 2 * sign - lane : lane;
    };
    Pattern extreme = 0;
    for (std::size_t at = 0; at < bytes.size(); at += type.lane_size()) {
        Pattern lane = 0;
        std::memcpy(&lane, &bytes[at], type.lane_size());
        extreme = weight(lane) > weight(extreme) ? lane : extreme;
    }
    return repeated(extreme, type.lane_size());
}

Pattern identity_pattern(const Use& use) {
    const std::size_t lane_size = use.array.type().lane_size();
    Pattern lane = 0;
    std::memcpy(&lane, runtime::Combiner(use.array.type(), use.reduction).identity().data(), lane_size);
    return repeated(lane, lane_size);
}

/// What a slab would hold, and room for a stray access two rows or some thousand elements away.
Interval nearby(Interval window, const Shape& shape) {
    const Index stray = 2 * std::min<Index>(shape.row_size(), 1 << 20) + 4096;
    return runtime::widened(window, std::max(runtime::padding_for(window, shape.row_size()), stray), shape.size());
}

double seconds_of(const device::Event& event) {
    const auto time = [&](cl_profiling_info when) {
        return device::query<cl_ulong>(clGetEventProfilingInfo, event.get(), when);
    };
    return 1e-9 * static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
}

} // namespace

Region declared_elements(const Use& use, const plan::Indices& launch, Interval part) {
    const Region reads = elements_touched(use.reads, use.array.shape(), launch, part);
    return use.access == Access::inout ? reads | elements_touched(use.writes, use.array.shape(), launch, part) : reads;
}

Sample::Sample(Workbench& bench, DeviceKernel& kernel, const Call& call, Interval part, std::span<const Truth> truths,
               bool thorough)
    : bench_(bench), kernel_(kernel), call_(call), part_(part), truths_(truths) {
    for (std::size_t use = 0; use < call.uses.size(); ++use) {
        subjects_.push_back(make_subject(use, thorough));
        views_.push_back(subjects_.back().scratch.view);
    }
}

Sample::~Sample() {
    if (!events_.empty()) // after an error, a kernel may still be using the scratch
        bench_.commands().drain();
}

Sample::Subject Sample::make_subject(std::size_t use, bool thorough) {
    const Use& declared = call_.uses[use];
    const Shape& shape = declared.array.shape();
    const ElementType type = declared.array.type();
    const plan::Indices launch = call_.geometry.indices();
    Subject subject{.window = declared_elements(declared, launch, part_)};
    if (declared.access != Access::in)
        subject.writes = elements_touched(declared.writes, shape, launch, part_);
    if (declared.access == Access::reduce)
        subject.blank = identity_pattern(declared);

    const bool is_const = call_.use_parameters[use]->is_const;
    const bool reads_all = declared.access == Access::in && subject.window.size() == shape.size();
    subject.borrowed = shape.size() == 0 || (reads_all && (is_const || shape.size() * type.size > small_array_bytes));
    if (subject.borrowed)
        subject.scratch = {truths_[use].view, type, is_const ? Region() : subject.window};
    else
        subject.scratch =
            bench_.make_scratch({type, shape.size(), subject.window, nearby(subject.window.bounds(), shape),
                                 !kernel_.can_shift(call_, use), thorough},
                                use);
    if (!subject.borrowed)
        subject.extreme = extreme_pattern(bench_, truths_[use], subject.window, type);
    return subject;
}

/// Returns the elements that the run must leave as they are.
Region Sample::prepare(std::size_t use, const Trial& trial) {
    const Subject& subject = subjects_[use];
    const Scratch& scratch = subject.scratch;
    if (subject.borrowed)
        return {};
    const bool is_poisoned = trial.poison && use <= trial.last_use;
    const Region in_focus = trial.focus && use == trial.last_use ? scratch.watched & *trial.focus : scratch.watched;
    const Region poisoned = is_poisoned ? in_focus - subject.window : Region();
    const Region genuine = scratch.watched - poisoned;
    const Region known = genuine & truths_[use].known;
    bench_.fill(scratch, genuine - known, subject.blank);
    bench_.copy(scratch, known, truths_[use].view);
    if (!is_poisoned)
        return {};
    const ElementType pointee = call_.use_parameters[use]->type;
    const bool pointee_is_clearer = pointee.is_floating() && scratch.type.size % pointee.lane_size() == 0;
    const ElementType type = pointee_is_clearer ? pointee : scratch.type;
    bench_.fill(scratch, poisoned, *trial.poison < 2 ? poison_pattern(*trial.poison, type) : subject.extreme);
    return in_focus - subject.writes;
}

Sample::Outcome Sample::start(const Trial& trial) {
    Outcome outcome(subjects_.size());
    std::vector<Region> kept;
    for (std::size_t use = 0; use < subjects_.size(); ++use) {
        kept.push_back(prepare(use, trial));
        outcome[use].before = bench_.digest(subjects_[use].scratch, kept[use], /*as_numbers=*/false);
    }
    const Rehearsal rehearsal{bench_.queue(), events_.emplace_back()};
    kernel_.enqueue(call_, part_, views_, &rehearsal);
    for (std::size_t use = 0; use < subjects_.size(); ++use) {
        const Subject& subject = subjects_[use];
        outcome[use].after = bench_.digest(subject.scratch, kept[use], /*as_numbers=*/false);
        outcome[use].output = bench_.digest(subject.scratch, subject.writes, subject.scratch.type.is_floating());
    }
    return outcome;
}

void Sample::settle(std::span<Outcome> outcomes) {
    const std::vector<std::uint32_t> digests = bench_.take_digests();
    for (Outcome& outcome : outcomes)
        for (Effect& effect : outcome)
            effect = {digests[effect.output], digests[effect.before], digests[effect.after]};
    for (const device::Event& event : events_)
        seconds_ = std::min(seconds_, seconds_of(event));
    events_.clear();
}

Sample::Outcome Sample::run(const Trial& trial) {
    Outcome outcome = start(trial);
    settle({&outcome, 1});
    return outcome;
}

bool Sample::watch_touched() {
    bool more = false;
    for (Subject& subject : subjects_)
        more |= !subject.borrowed && bench_.watch_touched(subject.scratch);
    return more;
}

bool Sample::changes_output(const Outcome& outcome) const {
    for (std::size_t use = 0; use < outcome.size(); ++use)
        if (true_outputs_[use] && true_outputs_[use] != outcome[use].output)
            return true;
    return false;
}

std::optional<Finding> Sample::examine() {
    // A real slab cannot be restored, so it is watched over all runs together.
    const auto digest_borrowed = [&](const Subject& subject) {
        return bench_.digest(subject.scratch, subject.borrowed ? subject.scratch.watched : Region(), false);
    };
    const int poisons = std::ranges::any_of(subjects_, &Subject::extreme) ? 3 : 2;
    std::vector<Outcome> outcomes(poisons + 2);
    Outcome& on_true_data = outcomes[poisons];
    Outcome& on_borrowed = outcomes[poisons + 1];
    for (const Subject& subject : subjects_)
        on_borrowed.push_back({.before = digest_borrowed(subject)});
    on_true_data = start({});
    if (watch_touched())
        on_true_data = start({});
    for (int poison = 0; poison < poisons; ++poison)
        outcomes[poison] = start({poison});
    for (std::size_t use = 0; use < subjects_.size(); ++use)
        on_borrowed[use].after = digest_borrowed(subjects_[use]);
    settle(outcomes);

    for (std::size_t use = 0; use < subjects_.size(); ++use)
        if (!subjects_[use].borrowed && bench_.is_overrun(subjects_[use].scratch))
            return Finding{use, /*is_write=*/true, 0, /*is_past_end=*/true};
    for (const Effect& effect : on_true_data)
        true_outputs_.emplace_back(effect.output);
    for (std::size_t run = 0; run < outcomes.size(); ++run)
        for (std::size_t use = 0; use < subjects_.size(); ++use)
            if (outcomes[run][use].before != outcomes[run][use].after)
                return Finding{use, /*is_write=*/true, static_cast<int>(run % poisons)};
    for (int poison = 0; poison < poisons; ++poison)
        if (changes_output(outcomes[poison]))
            if (const auto finding = confirm_read(poison))
                return finding;
    return std::nullopt;
}

std::optional<Finding> Sample::confirm_read(int poison) {
    for (int repeat = 0; repeat < confirmations; ++repeat) {
        const Outcome again = run({});
        for (std::size_t use = 0; use < subjects_.size(); ++use)
            if (true_outputs_[use] != again[use].output)
                true_outputs_[use].reset();
        if (!changes_output(run({poison})))
            return std::nullopt;
    }
    // Poisoning one more use at a time also finds a culprit that shows only together with another.
    for (std::size_t use = 0; use < subjects_.size(); ++use) {
        const Finding finding{use, /*is_write=*/false, poison};
        if (reaches(finding, subjects_[use].scratch.watched))
            return reaches(finding, {}) ? std::nullopt : std::optional(finding);
    }
    return std::nullopt;
}

bool Sample::reaches(const Finding& finding, const Region& elements) {
    const Outcome outcome = run({finding.poison, finding.use, &elements});
    return finding.is_write ? outcome[finding.use].before != outcome[finding.use].after : changes_output(outcome);
}

} // namespace clfleet::kernel
