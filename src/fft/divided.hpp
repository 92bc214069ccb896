#pragma once

#include "fft/transpose.hpp"

namespace clfleet::fourier {

/// The pieces in which the runtime holds a transform's arrays.
struct Cuts {
    /// Of the array that is held by the matrix's rows.
    std::vector<plan::Piece> rows;
    /// Of the one that is held by its columns; none if no array is transposed.
    std::vector<plan::Piece> columns;

    [[nodiscard]] bool is_divided() const { return rows.size() > 1 || columns.size() > 1; }
    bool operator==(const Cuts&) const = default;
};

/// One direction of a transform whose first axis is spread over several devices.
///
/// The data is a matrix, with the first axis down and the spectrum's others across. Rows are transformed where they
/// live and columns after a transpose. One long line is folded into a matrix: with twiddle factors between columns and
/// rows, the transposed result is its spectrum.
class Divided {
public:
    /// What is needed for the transform of `input` to `output`. Local.
    struct Request {
        Problem problem;
        Direction direction;
        Operand input;
        Operand output;

        /// For a complex line, whose length `rows` divides.
        [[nodiscard]] Request folded(Index rows) const;
        [[nodiscard]] Cuts cuts() const;

        bool is_folded = false;
    };

    /// Builds this rank's kernels and takes its memory. Local. Throws Error.
    Divided(Workshop& workshop, const Request& request, Cuts cuts);

    [[nodiscard]] const Cuts& cuts() const { return cuts_; }
    /// For a request like the constructor's, with the same cuts. Collective.
    void run(const Request& request);

private:
    /// This rank's work on one block.
    struct Task {
        std::size_t device_number = 0;
        std::optional<Transform> transform;
        /// To or from an array that cannot be sent or received as it is.
        std::optional<Transform> copy;
        device::Buffer buffer;
        /// The block's share of the arrays, in the present run.
        Location input;
        Location output;
    };
    /// The matrix cut one way.
    struct Stage {
        std::vector<Block> blocks;
        /// By position in `blocks`.
        std::map<std::size_t, Task> tasks;
        /// Rows or columns of the matrix in one row of an array.
        Index unit = 1;
    };
    enum class Where : std::uint8_t { input, output, buffer };

    void prepare_rows(const Request& request, Index count, Task& task);
    void prepare_columns(const Request& request, Index count, Task& task);
    void hold(const Request& request, Stage& stage, bool input, bool output);
    void enqueue(const Stage& stage, std::size_t block, bool copy, Where from, Where to, double scale = 1) const;
    void enqueue_all(const Stage& stage, bool copy, Where from, Where to, double scale = 1) const;
    void transpose(Transpose::Way way, Where rows_at, const std::function<void(std::size_t)>& produce);
    void scatter_input(const Request& request);
    void run_forward(const Request& request, double scale);
    void run_inverse(const Request& request, double scale);
    void run_folded(const Request& request, double scale);
    [[nodiscard]] static Location locate(const Task& task, Where where);

    Workshop& workshop_;
    Cuts cuts_;
    Direction direction_;
    Precision precision_;
    /// The spectrum's shape before any transposing.
    Shape matrix_;
    /// Where rows lie while they are complex and interleaved: in an array if possible, which saves a buffer.
    Where rows_at_;
    Stage rows_;
    Stage columns_;
};

} // namespace clfleet::fourier
