#include "fft/transform.hpp"

#include <algorithm>

namespace clfleet::fourier {
namespace {

constexpr int no_axis = -1;

bool is_real(const TransformSpec& spec) {
    return spec.from.layout == FftLayout::real || spec.to.layout == FftLayout::real;
}

/// A real axis comes first when it is read and last when it is written.
std::vector<int> order_of_axes(const TransformSpec& spec) {
    std::vector<int> order;
    for (auto axis = static_cast<int>(spec.axes.last); axis-- > spec.axes.first;)
        if (spec.shape[axis] > 1 || (is_real(spec) && order.empty()))
            order.push_back(axis);
    if (spec.to.layout == FftLayout::real)
        std::ranges::reverse(order);
    if (order.empty())
        order.push_back(no_axis);
    return order;
}

PassSpec pass_along(int axis, const TransformSpec& spec, const Shape& spectrum, const View& from, const View& to) {
    PassSpec pass{.precision = spec.precision, .from = {from.layout}, .to = {to.layout}};
    for (int other = 0; other < spectrum.axes(); ++other)
        if (other != axis)
            pass.add_axis(spectrum[other], from.strides[other], to.strides[other]);
    if (axis != no_axis) {
        pass.length = spec.shape[axis];
        pass.from.step = from.strides[axis];
        pass.to.step = to.strides[axis];
        pass.twiddle_order = spec.twiddle_order;
    }
    return pass;
}

} // namespace

View View::dense(FftLayout layout, const Shape& shape) {
    View view{layout};
    for (int axis = 0; axis < shape.axes(); ++axis)
        view.strides[axis] = shape.stride(axis);
    return view;
}

View View::transposed(FftLayout layout, const Shape& shape) {
    View view = dense(layout, with_first_axes_exchanged(shape));
    std::swap(view.strides[0], view.strides[1]);
    return view;
}

Shape with_extent(const Shape& shape, int axis, Index extent) {
    std::array<Index, Shape::max_axes> extents{};
    std::ranges::copy(shape.extents(), extents.begin());
    extents[axis] = extent;
    return Shape(std::span(extents).first(shape.axes()));
}

Shape with_first_axes_exchanged(const Shape& shape) {
    return with_extent(with_extent(with_extent(shape, 0, 1), 1, shape[0]), 0, shape[1]);
}

Shape halved(const Shape& signal) {
    const int last = signal.axes() - 1;
    return with_extent(signal, last, bins_of_real(signal[last]));
}

Transform::Transform(const TransformSpec& spec, Scratch& scratch, PassCache& cache)
    : scratch_(&scratch), via_(spec.via) {
    const Shape spectrum = is_real(spec) && !spec.axes.empty() ? halved(spec.shape) : spec.shape;
    const View between = via_ == Via::scratch ? View::dense(FftLayout::interleaved, spectrum)
                         : via_ == Via::input ? spec.from
                                              : spec.to;
    const std::vector<int> order = order_of_axes(spec);
    for (const int axis : order) {
        PassSpec pass = pass_along(axis, spec, spectrum, axis == order.front() ? spec.from : between,
                                   axis == order.back() ? spec.to : between);
        // A CPU's compiler is so slow that one kernel for both directions is the better bargain.
        pass.plain = spec.plain && scratch.device().info().kind != DeviceKind::cpu;
        passes_.push_back(cache.get(scratch.device(), pass));
        passes_.back()->reserve(scratch);
    }
    if (via_ == Via::scratch && passes_.size() > 1)
        scratch.reserve(Scratch::between_passes, spectrum.size() * 2 * real_size(spec.precision));
}

void Transform::enqueue(const Call& call) const {
    const Location between = via_ == Via::scratch ? Location{Plane{(*scratch_)[Scratch::between_passes]}}
                             : via_ == Via::input ? call.from
                                                  : call.to;
    Call next = call;
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        const bool last = i + 1 == passes_.size();
        next.to = last ? call.to : between;
        next.scale = last ? call.scale : 1;
        passes_[i]->enqueue(next, *scratch_, passes_[i]->spec().lines());
        next.from = between;
    }
}

} // namespace clfleet::fourier
