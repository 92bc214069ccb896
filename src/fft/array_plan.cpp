#include "fft/divided.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::fourier {
namespace {

using Request = Divided::Request;

/// A shorter line is done on one device before the first of three transposes would be.
constexpr Index shortest_divided_line = 1 << 14;

bool same_arrays(const Operand& a, const Operand& b) {
    const auto state = [](const AnyArray& array) { return &array.state(); };
    return std::ranges::equal(a.planes, b.planes, {}, state, state);
}

/// The signal's shape without the padding that it has in place.
Shape unpadded(const Shape& stored, std::optional<Index> length) {
    const int last = stored.axes() - 1;
    const Index samples = length.value_or(stored[last] - 2);
    if (samples < 1 || stored[last] != 2 * bins_of_real(samples))
        throw Error(fmt::format("a real FFT of n samples in place needs 2 * (n / 2 + 1) elements on the last axis; the "
                                "shape {} does not suit n = {}.",
                                stored.text(), samples));
    return with_extent(stored, last, samples);
}

Problem problem_of(const Operand& signal, const Operand& spectrum, const FftOptions& options) {
    Problem problem{
        signal.precision(), signal.shape,    first_transformed(signal.shape, options.axes, options.transposed),
        signal.layout,      spectrum.layout, signal.shares_memory_with(spectrum),
        options.transposed, options.norm};
    require_points(signal.shape, problem.first_axis);
    for (const Operand* operand : {&signal, &spectrum})
        for (const AnyArray& plane : operand->planes)
            if (&runtime::fleet_of(plane) != &signal.fleet())
                throw Error("an FFT's arrays belong to different fleets.");
    if (problem.in_place && !same_arrays(signal, spectrum))
        throw Error("an FFT's signal and spectrum share only some of their arrays. Pass the same ones, or others.");
    if (spectrum.precision() != problem.precision)
        throw Error("an FFT's signal and spectrum must both be float or both be double.");
    if (problem.in_place && problem.is_real()) {
        problem.shape = unpadded(signal.shape, options.length);
        problem.spectrum_layout = FftLayout::interleaved;
    } else if (spectrum.layout == FftLayout::real) {
        throw Error("an FFT's spectrum must be complex or planar, not real.");
    }
    if (options.length && *options.length != problem.shape.extents().back())
        throw Error(fmt::format("an FFT's length is given as {}, but the signal's shape is {}.", *options.length,
                                problem.shape.text()));
    if (spectrum.shape != problem.stored_spectrum() && !(problem.in_place && spectrum.shape == signal.shape))
        throw Error(fmt::format("the spectrum of this signal of shape {} has the shape {}, not {}.",
                                problem.shape.text(), problem.stored_spectrum().text(), spectrum.shape.text()));
    return problem;
}

bool is_spread(const Operand& operand) {
    return RowTask(&operand, nullptr, {0, operand.shape.rows()}, 0).pieces().size() > 1;
}

/// The rows of the squarest matrix that a line folds into.
Index rows_of_fold(Index length) {
    auto rows = static_cast<Index>(std::sqrt(length));
    while (length % rows != 0)
        --rows;
    return rows;
}

} // namespace

class ArrayPlan {
public:
    ArrayPlan(const FftArrays& signal, const FftArrays& spectrum, const FftOptions& options)
        : signal_(Operand::of(signal)), spectrum_(Operand::of(spectrum)), options_(options),
          problem_(problem_of(signal_, spectrum_, options)), workshop_(signal_.fleet()),
          fold_(problem_.shape.axes() == 1 ? rows_of_fold(problem_.shape[0]) : 1) {}

    [[nodiscard]] const Problem& problem() const { return problem_; }

    void run(Direction direction) { run(direction, signal_, spectrum_); }

    void run_on(Direction direction, const FftArrays& signal_arrays, const FftArrays& spectrum_arrays) {
        const Operand signal = Operand::of(signal_arrays);
        const Operand spectrum = Operand::of(spectrum_arrays);
        if (problem_of(signal, spectrum, options_) != problem_ || &signal.fleet() != &signal_.fleet())
            throw Error(fmt::format("this FFT was planned {} for a {} signal of shape {}. Make another plan for arrays "
                                    "that differ in shape, type, layout, placement or fleet.",
                                    problem_.in_place ? "in place" : "out of place", signal_.planes[0].type().name(),
                                    signal_.shape.text()));
        run(direction, signal, spectrum);
    }

private:
    void run(Direction direction, const Operand& signal, const Operand& spectrum) {
        Request request{
            problem_, direction, signal, {spectrum.planes, problem_.spectrum_layout, problem_.stored_spectrum()}};
        const bool long_line =
            problem_.shape.axes() == 1 && problem_.shape[0] >= shortest_divided_line && is_spread(request.output);
        if (direction == Direction::inverse)
            std::swap(request.input, request.output);
        if (problem_.shape.size() == 0)
            return;
        if (problem_.first_axis > 0)
            run_pieces(request);
        else if (long_line)
            run_line(request);
        else if (Cuts cuts = problem_.shape.axes() > 1 ? request.cuts() : Cuts{}; cuts.is_divided())
            run_divided(request, std::move(cuts));
        else
            run_whole(request);
    }

    /// Each device transforms its own rows of the batch.
    void run_pieces(const Request& request) {
        const Direction direction = request.direction;
        const Shape spectrum = problem_.spectrum_shape();
        request.output.forget(request.input);
        RowTask(&request.input, &request.output, {0, request.input.shape.rows()}, problem_.fingerprint(direction))
            .run([&](const Held& held) {
                const auto key = std::tuple(direction, held.device_number, held.rows.size());
                auto found = pieces_.find(key);
                if (found == pieces_.end()) {
                    TransformSpec spec = problem_.on_one_device(
                        direction, View::dense(problem_.signal_layout, problem_.stored_signal()),
                        (problem_.transposed ? View::transposed : View::dense)(problem_.spectrum_layout, spectrum));
                    if (problem_.first_axis > 0)
                        spec.shape = with_extent(spec.shape, 0, held.rows.size());
                    found = pieces_.emplace(key, workshop_.build(held.device_number, spec)).first;
                }
                found->second.enqueue({workshop_.device(held.device_number).queue(), held.input, held.output, direction,
                                       problem_.scale(direction)});
            });
    }

    /// As a batch of one.
    void run_whole(Request request) {
        for (Operand* operand : {&request.input, &request.output})
            operand->shape = {1, operand->shape.size()};
        run_pieces(request);
    }

    void run_divided(const Request& request, Cuts cuts) {
        std::optional<Divided>& divided = divided_[static_cast<int>(request.direction)];
        if (!divided || divided->cuts() != cuts) {
            try {
                workshop_.fleet().together([&] { divided.emplace(workshop_, request, std::move(cuts)); });
            } catch (...) {
                divided.reset(); // Ranks that succeeded must try again with the others.
                throw;
            }
        }
        divided->run(request);
    }

    void run_line(const Request& request) {
        const Index length = problem_.shape[0];
        if (fold_ == 1) {
            workshop_.fleet().notice(fmt::format("an FFT of the prime length {} runs on one device.", length));
            run_whole(request);
            return;
        }
        const auto run_folded = [&](const Request& complex) {
            const Request folded = complex.folded(fold_);
            run_divided(folded, folded.cuts());
        };
        if (!problem_.is_real()) {
            run_folded(request);
            return;
        }

        const Operand line = Operand::of(new_array(signal_, FftLayout::interleaved, {length}));
        Request complex{problem_, request.direction, line, line};
        complex.problem.signal_layout = complex.problem.spectrum_layout = FftLayout::interleaved;
        const bool forward = request.direction == Direction::forward;
        const Rows samples{0, length};
        const Rows bins{0, bins_of_real(length)};
        workshop_.copy(request.input, line, forward ? samples : bins);
        // Twice a bin has the same effect on the real parts as the bin and its mirror image.
        if (!forward)
            workshop_.copy(request.input, line, {1, (length + 1) / 2}, 2);
        run_folded(complex);
        workshop_.copy(line, request.output, forward ? bins : samples);
    }

    Operand signal_;
    Operand spectrum_;
    FftOptions options_;
    Problem problem_;
    Workshop workshop_;
    Index fold_;
    /// By device and number of rows.
    std::map<std::tuple<Direction, std::size_t, Index>, Transform> pieces_;
    std::array<std::optional<Divided>, 2> divided_;
};

} // namespace clfleet::fourier

namespace clfleet {

using fourier::Direction;

FftPlan::FftPlan(const FftArrays& signal, const FftArrays& spectrum, const FftOptions& options)
    : state_(std::make_shared<fourier::ArrayPlan>(signal, spectrum, options)) {}

Shape FftPlan::spectrum_shape() const {
    return state_->problem().stored_spectrum();
}

void FftPlan::forward() const {
    state_->run(Direction::forward);
}

void FftPlan::inverse() const {
    state_->run(Direction::inverse);
}

void FftPlan::forward(const FftArrays& signal, const FftArrays& spectrum) const {
    state_->run_on(Direction::forward, signal, spectrum);
}

void FftPlan::inverse(const FftArrays& spectrum, const FftArrays& signal) const {
    state_->run_on(Direction::inverse, signal, spectrum);
}

} // namespace clfleet
