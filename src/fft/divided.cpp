#include "fft/divided.hpp"

#include <algorithm>

namespace clfleet::fourier {
namespace {

using Request = Divided::Request;
using Way = Transpose::Way;
constexpr FftLayout interleaved = FftLayout::interleaved;

/// Whether the input is held by the matrix's columns, and the output by its rows.
bool starts_with_columns(const Request& request) {
    return request.problem.transposed && request.direction == Direction::inverse && !request.is_folded;
}

RowTask task_over(const Request& request, bool input, bool output) {
    return {input ? &request.input : nullptr,
            output ? &request.output : nullptr,
            {0, (input ? request.input : request.output).shape.rows()},
            request.problem.fingerprint(request.direction)};
}

/// Into how many blocks each piece is cut, so that messages overlap the work but stay large. A GPU has little work to
/// hide.
Index blocks_in_a_piece(const runtime::FleetState& fleet, std::size_t matrix_bytes, std::size_t pieces) {
    constexpr double least_message = 1 << 20;
    const double messages_across = std::sqrt(static_cast<double>(matrix_bytes) / least_message);
    const Index most = std::ranges::count(fleet.members(), DeviceKind::cpu, &runtime::Member::kind) != 0 ? 4 : 2;
    return std::clamp<Index>(static_cast<Index>(messages_across / static_cast<double>(pieces)), 1, most);
}

std::vector<Block> cut_into_blocks(std::span<const plan::Piece> pieces, Index each, Index unit) {
    std::vector<Block> blocks;
    for (const auto& [place, rows] : pieces) {
        // Blocks of one size share their kernels.
        const Index size = divide_up(rows.size(), each);
        for (Index first = rows.first; first < rows.last; first += size)
            blocks.push_back({place.device, {first * unit, std::min(first + size, rows.last) * unit}});
    }
    return blocks;
}

/// Deals `columns` out in proportion to the pieces' rows.
std::vector<plan::Piece> in_proportion(std::vector<plan::Piece> pieces, Index columns) {
    const Index rows = pieces.back().indices.last;
    for (plan::Piece& piece : pieces)
        piece.indices = {piece.indices.first * columns / rows, piece.indices.last * columns / rows};
    return pieces;
}

Location advanced(Location location, const Operand& operand, Index rows) {
    for (Plane& plane : location)
        plane.offset += plane.buffer ? rows * operand.shape.row_size() * reals_in(operand.layout) : 0;
    return location;
}

} // namespace

Request Request::folded(Index rows) const {
    Request result = *this;
    const Shape matrix(rows, problem.shape[0] / rows);
    result.problem.shape = matrix;
    result.problem.transposed = true;
    result.input.shape = matrix;
    result.output.shape = with_first_axes_exchanged(matrix);
    result.is_folded = true;
    return result;
}

Cuts Request::cuts() const {
    if (!problem.transposed)
        return {task_over(*this, true, true).pieces()};
    const bool turned = starts_with_columns(*this);
    return {task_over(*this, !turned, turned).pieces(), task_over(*this, turned, !turned).pieces()};
}

Divided::Divided(Workshop& workshop, const Request& request, Cuts cuts)
    : workshop_(workshop), cuts_(std::move(cuts)), direction_(request.direction), precision_(request.problem.precision),
      matrix_(request.problem.spectrum_shape()), rows_at_(Where::buffer) {
    const Problem& problem = request.problem;
    if (!problem.transposed && request.output.layout == interleaved)
        rows_at_ = Where::output;
    else if (!problem.transposed && problem.in_place && request.input.layout == interleaved)
        rows_at_ = Where::input;

    const Index each =
        blocks_in_a_piece(workshop.fleet(), matrix_.size() * 2 * real_size(precision_), cuts_.rows.size());
    columns_.unit = problem.transposed ? matrix_.stride(1) : 1;
    rows_.blocks = cut_into_blocks(cuts_.rows, each, 1);
    columns_.blocks = cut_into_blocks(
        problem.transposed ? cuts_.columns : in_proportion(cuts_.rows, matrix_.row_size()), each, columns_.unit);
    for (const auto& [stage, prepare] :
         {std::pair(&rows_, &Divided::prepare_rows), std::pair(&columns_, &Divided::prepare_columns)})
        for (std::size_t i = 0; i < stage->blocks.size(); ++i)
            if (const std::optional<std::size_t> number = workshop.fleet().device_number(stage->blocks[i].member))
                (this->*prepare)(request, stage->blocks[i].range.size(), stage->tasks[i] = {*number});
}

void Divided::prepare_rows(const Request& request, Index count, Task& task) {
    const Shape block = with_extent(matrix_, 0, count);
    const View sent = View::dense(interleaved, block);
    TransformSpec spec{precision_, with_extent(request.problem.shape, 0, count), {1, block.axes()}, sent, sent};
    const bool reads_array = direction_ == Direction::forward && !request.is_folded;
    if (reads_array) {
        spec.from = request.input.view();
    } else if (!request.is_folded) {
        spec.to = request.output.view();
        spec.via = Via::input;
    }
    task.transform = workshop_.build(task.device_number, spec);

    const Operand& exchanged = reads_array ? request.output : request.input;
    if (exchanged.layout == FftLayout::planar && (request.is_folded || !request.problem.transposed))
        task.copy = workshop_.build(
            task.device_number,
            {precision_, block, {}, reads_array ? sent : exchanged.view(), reads_array ? exchanged.view() : sent});
    const bool copies_in = task.copy && !reads_array;
    if (rows_at_ == Where::buffer || copies_in)
        task.buffer = workshop_.device(task.device_number)
                          .allocate(block.size() * 2 * real_size(precision_), "the rows of a divided FFT");
}

void Divided::prepare_columns(const Request& request, Index count, Task& task) {
    const Shape block(matrix_.rows(), count / columns_.unit, columns_.unit);
    const View received = View::dense(interleaved, block);
    TransformSpec spec{precision_, block, {0, 1}, received, received};
    if (request.is_folded) {
        spec.twiddle_order = matrix_.size();
        task.copy = workshop_.build(task.device_number,
                                    {precision_, block, {}, received, View::transposed(request.output.layout, block)});
    } else if (request.problem.transposed) {
        View& in_array = direction_ == Direction::forward ? spec.to : spec.from;
        in_array = View::transposed(request.problem.spectrum_layout, block);
    }
    task.transform = workshop_.build(task.device_number, spec);
    task.buffer = workshop_.device(task.device_number)
                      .allocate(block.size() * 2 * real_size(precision_), "the columns of a divided FFT");
}

Location Divided::locate(const Task& task, Where where) {
    if (where == Where::buffer)
        return {Plane{task.buffer.get(), task.buffer.host()}};
    return where == Where::input ? task.input : task.output;
}

void Divided::hold(const Request& request, Stage& stage, bool input, bool output) {
    // An output that is held alone comes after all of the input has been read, even in place.
    if (output)
        request.output.forget(input ? request.input : Operand{});
    task_over(request, input, output).run([&](const Held& held) {
        for (auto& [block, task] : stage.tasks) {
            const Index row = stage.blocks[block].range.first / stage.unit;
            if (!held.rows.contains({row, row + 1}))
                continue;
            task.input = advanced(held.input, request.input, row - held.rows.first);
            task.output = advanced(held.output, request.output, row - held.rows.first);
        }
    });
}

void Divided::enqueue(const Stage& stage, std::size_t block, bool copy, Where from, Where to, double scale) const {
    const Task& task = stage.tasks.at(block);
    if (const std::optional<Transform>& work = copy ? task.copy : task.transform)
        work->enqueue({workshop_.device(task.device_number).queue(), locate(task, from), locate(task, to), direction_,
                       scale, stage.blocks[block].range.first});
}

void Divided::enqueue_all(const Stage& stage, bool copy, Where from, Where to, double scale) const {
    for (const auto& [block, task] : stage.tasks) {
        enqueue(stage, block, copy, from, to, scale);
        workshop_.device(task.device_number).commands().flush();
    }
}

void Divided::transpose(Way way, Where rows_at, const std::function<void(std::size_t)>& produce) {
    for (const auto& [block, task] : rows_.tasks)
        rows_.blocks[block].at = locate(task, rows_at)[0];
    for (const auto& [block, task] : columns_.tasks)
        columns_.blocks[block].at = locate(task, Where::buffer)[0];
    Transpose{workshop_.fleet(), precision_, rows_.blocks, columns_.blocks}.run(way, produce);
}

void Divided::scatter_input(const Request& request) {
    transpose(Way::to_columns, request.input.layout == interleaved ? Where::input : Where::buffer,
              [&](std::size_t block) { enqueue(rows_, block, true, Where::input, Where::buffer); });
}

void Divided::run_forward(const Request& request, double scale) {
    const bool transposed = request.problem.transposed;
    hold(request, rows_, true, !transposed);
    transpose(Way::to_columns, rows_at_,
              [&](std::size_t block) { enqueue(rows_, block, false, Where::input, rows_at_, scale); });
    if (transposed) {
        hold(request, columns_, false, true);
        enqueue_all(columns_, false, Where::buffer, Where::output);
        return;
    }
    transpose(Way::to_rows, rows_at_,
              [&](std::size_t block) { enqueue(columns_, block, false, Where::buffer, Where::buffer); });
    enqueue_all(rows_, true, rows_at_, Where::output);
}

void Divided::run_inverse(const Request& request, double scale) {
    const bool transposed = request.problem.transposed;
    hold(request, transposed ? columns_ : rows_, true, !transposed);
    if (!transposed)
        scatter_input(request);
    transpose(Way::to_rows, rows_at_, [&](std::size_t block) {
        enqueue(columns_, block, false, transposed ? Where::input : Where::buffer, Where::buffer);
    });
    if (transposed)
        hold(request, rows_, false, true);
    enqueue_all(rows_, false, rows_at_, Where::output, scale);
}

void Divided::run_folded(const Request& request, double scale) {
    hold(request, rows_, true, false);
    scatter_input(request);
    transpose(Way::to_rows, Where::buffer,
              [&](std::size_t block) { enqueue(columns_, block, false, Where::buffer, Where::buffer); });
    transpose(Way::to_columns, Where::buffer,
              [&](std::size_t block) { enqueue(rows_, block, false, Where::buffer, Where::buffer, scale); });
    hold(request, columns_, false, true);
    enqueue_all(columns_, true, Where::buffer, Where::output);
}

void Divided::run(const Request& request) try {
    const double scale = request.problem.scale(direction_);
    if (request.is_folded)
        run_folded(request, scale);
    else if (direction_ == Direction::forward)
        run_forward(request, scale);
    else
        run_inverse(request, scale);
} catch (...) {
    // Where only some ranks failed, a program that carries on must not seem to be in step.
    workshop_.fleet().channel().note_call("an FFT that failed");
    throw;
}

} // namespace clfleet::fourier
