#include "fft/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::fourier {
namespace {

using device::query;

/// One side of the transform in the caller's buffers.
struct Storage {
    const char* name;
    View view;
    std::uint64_t bytes = 0;
};

Storage describe(const char* name, const FftStorage& given, const Shape& shape, const Shape& padded,
                 Precision precision) {
    Storage storage{name, View::dense(given.layout, padded)};
    if (!given.strides.empty() && std::ssize(given.strides) != shape.axes())
        throw Error(fmt::format("the {} has {} strides, but the shape {} needs one for each axis.", name,
                                given.strides.size(), shape.text()));
    std::ranges::copy(given.strides, storage.view.strides.begin());
    if (shape.size() == 0)
        return storage;

    std::multimap<Index, int> axes_by_stride;
    for (int axis = 0; axis < shape.axes(); ++axis) {
        if (shape[axis] == 1)
            storage.view.strides[axis] = 1;
        else
            axes_by_stride.emplace(storage.view.strides[axis], axis);
    }
    Index reach = 1;
    for (const auto& [stride, axis] : axes_by_stride) {
        if (stride < reach || stride > (Index{1} << 56) / shape[axis])
            throw Error(fmt::format("the {}'s stride of {} on axis {} is too large, or makes its elements overlap.",
                                    name, stride, axis));
        reach += stride * (shape[axis] - 1);
    }
    storage.bytes = reach * reals_in(given.layout) * real_size(precision);
    return storage;
}

/// In place, each line must be written where it was read.
bool lines_coincide(const Problem& problem, const View& signal, const View& spectrum) {
    if (!problem.is_real())
        return signal == spectrum;
    const int last = problem.shape.axes() - 1;
    for (int axis = 0; axis < last; ++axis)
        if (problem.shape[axis] > 1 && signal.strides[axis] != 2 * spectrum.strides[axis])
            return false;
    return spectrum.layout == FftLayout::interleaved && signal.strides[last] == 1 && spectrum.strides[last] == 1;
}

Problem problem_of(const BufferFft& given) {
    const int first_axis = first_transformed(given.shape, given.axes, false);
    require_points(given.shape, first_axis);
    if (given.spectrum.layout == FftLayout::real)
        throw Error("a spectrum is interleaved or planar, never real. For an inverse real FFT, make the signal real.");
    return {given.precision,       given.shape,    first_axis, given.signal.layout,
            given.spectrum.layout, given.in_place, false,      given.norm};
}

device::Queue in_order(cl_command_queue queue) {
    if (!queue || query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        throw Error("an FFT needs an in-order command queue.");
    return device::Queue::share(queue);
}

/// The bytes that a buffer takes in the one that it was cut from, or in itself.
std::pair<cl_mem, Interval> memory_of(cl_mem buffer) {
    cl_mem parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto first = static_cast<Index>(query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET));
    const auto size = static_cast<Index>(query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE));
    return {parent ? parent : buffer, {first, first + size}};
}

} // namespace

class QueuePlan {
public:
    QueuePlan(cl_command_queue queue, const BufferFft& given)
        : problem_(problem_of(given)),
          signal_(describe("signal", given.signal, problem_.shape, problem_.stored_signal(), given.precision)),
          spectrum_(describe("spectrum", given.spectrum, problem_.spectrum_shape(), problem_.spectrum_shape(),
                             given.precision)),
          queue_(in_order(queue)),
          device_(device::identify(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)), 0,
                  Settings::from_environment(), query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)) {
        if (problem_.in_place && !lines_coincide(problem_, signal_.view, spectrum_.view))
            throw Error(
                "in place, the signal and the spectrum need the same layout and strides; a real signal needs an "
                "interleaved spectrum, last strides of 1, and other strides twice the spectrum's.");
    }

    void run(Direction direction, const FftBuffers& signal, const FftBuffers& spectrum) {
        if (problem_.shape.size() == 0)
            return;
        if (problem_.in_place && (signal.buffer != spectrum.buffer || signal.imaginary != spectrum.imaginary))
            throw Error("this FFT was planned in place, but its input and output are different buffers.");
        std::vector<std::pair<cl_mem, Interval>> taken;
        Call call{queue_.get(), locate(signal, signal_, taken), {}, direction, problem_.scale(direction)};
        if (problem_.in_place)
            taken.clear();
        call.to = locate(spectrum, spectrum_, taken);
        if (direction == Direction::inverse)
            std::swap(call.from, call.to);

        std::optional<Transform>& transform = transforms_[static_cast<int>(direction)];
        if (!transform) {
            transform.emplace(problem_.on_one_device(direction, signal_.view, spectrum_.view), scratch_, passes_);
            device_.finish(); // New working memory is cleared on a queue that is not the caller's.
        }
        transform->enqueue(call);
    }

private:
    /// Refuses buffers that are unfit, or overlap those `taken`.
    Location locate(const FftBuffers& buffers, const Storage& storage,
                    std::vector<std::pair<cl_mem, Interval>>& taken) const {
        if (!buffers.buffer || (buffers.imaginary != nullptr) != (storage.view.layout == FftLayout::planar))
            throw Error(fmt::format("the {} needs two buffers if it is planar, and otherwise one.", storage.name));
        for (cl_mem buffer : {buffers.buffer, buffers.imaginary}) {
            if (!buffer)
                continue;
            if (query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != device_.context())
                throw Error(fmt::format("the {}'s buffer belongs to another context than the queue.", storage.name));
            const auto [parent, bytes] = memory_of(buffer);
            if (static_cast<std::uint64_t>(bytes.size()) < storage.bytes)
                throw Error(fmt::format("the {} needs {} bytes in a buffer that has {}.", storage.name, storage.bytes,
                                        bytes.size()));
            for (const auto& [other, other_bytes] : taken)
                if (other == parent && !intersect(bytes, other_bytes).empty())
                    throw Error(fmt::format("the {}'s buffer overlaps another of this FFT. Plan it in place, or pass "
                                            "separate buffers.",
                                            storage.name));
            taken.emplace_back(parent, bytes);
        }
        return {Plane{buffers.buffer}, Plane{buffers.imaginary}};
    }

    Problem problem_;
    Storage signal_;
    Storage spectrum_;
    device::Queue queue_;
    device::Device device_;
    Scratch scratch_{device_};
    PassCache passes_;
    std::array<std::optional<Transform>, 2> transforms_;
};

} // namespace clfleet::fourier

namespace clfleet {

BufferFftPlan::BufferFftPlan(cl_command_queue queue, const BufferFft& transform)
    : state_(std::make_shared<fourier::QueuePlan>(queue, transform)) {}

void BufferFftPlan::forward(const FftBuffers& signal, const FftBuffers& spectrum) const {
    state_->run(fourier::Direction::forward, signal, spectrum);
}

void BufferFftPlan::inverse(const FftBuffers& spectrum, const FftBuffers& signal) const {
    state_->run(fourier::Direction::inverse, signal, spectrum);
}

} // namespace clfleet
