// Arrays as the inputs and outputs of transforms.
#pragma once

#include "fft/problem.hpp"
#include "runtime/scheduler.hpp"

namespace clfleet::fourier {

/// A signal or a spectrum in one or two arrays.
struct Operand {
    std::vector<AnyArray> planes;
    FftLayout layout = FftLayout::interleaved;
    /// As stored, in elements of the layout, whatever the arrays' own shape and type.
    Shape shape;

    /// Throws Error unless the arrays hold floats or doubles and suit each other.
    static Operand of(const FftArrays& arrays);

    [[nodiscard]] Precision precision() const;
    [[nodiscard]] View view() const { return View::dense(layout, shape); }
    [[nodiscard]] runtime::FleetState& fleet() const { return runtime::fleet_of(planes[0]); }
    [[nodiscard]] bool shares_memory_with(const Operand& other) const;
    /// Before it is overwritten from `input`: spares fetching its old elements, unless they are that input.
    void forget(const Operand& input) const;
};

/// A new array of zeros, real or interleaved, with the fleet and the precision of `like`.
[[nodiscard]] AnyArray new_array(const Operand& like, FftLayout layout, const Shape& shape);

/// Some rows of an input and an output, at home on one of this rank's devices.
struct Held {
    std::size_t device_number = 0;
    Rows rows;
    /// Of the first of the rows.
    Location input;
    Location output;
};

/// The runtime's task that reads some rows of an input and writes those of an output. Either may be null.
class RowTask {
public:
    RowTask(const Operand* input, const Operand* output, Rows rows, std::uint64_t identity);

    /// All ranks' pieces. Local.
    [[nodiscard]] std::vector<plan::Piece> pieces() const;
    /// Calls `enqueue` for this rank's pieces. Their locations last until the arrays' next task. Collective.
    void run(const std::function<void(const Held&)>& enqueue) const;

private:
    [[nodiscard]] runtime::Task task() const;

    std::vector<Use> uses_;
    std::size_t inputs_ = 0;
    Rows rows_;
    std::uint64_t identity_;
};

/// Builds the transforms of one plan, which share working memory on each of this rank's devices.
class Workshop {
public:
    explicit Workshop(runtime::FleetState& fleet);

    [[nodiscard]] runtime::FleetState& fleet() const { return fleet_; }
    [[nodiscard]] device::Device& device(std::size_t number) const { return *fleet_.devices()[number]; }
    /// It lasts as long as the workshop.
    [[nodiscard]] Transform build(std::size_t device_number, const TransformSpec& spec);

    /// Copies `rows`, as far as both shapes reach on the other axes, times `scale`. A real output gets the real parts.
    /// Collective.
    void copy(const Operand& from, const Operand& to, Rows rows, double scale = 1);

private:
    runtime::FleetState& fleet_;
    std::vector<Scratch> scratch_;
};

} // namespace clfleet::fourier
