#pragma once

#include <clfleet/element.hpp>
#include <clfleet/opencl.hpp>
#include <clfleet/shape.hpp>
#include <clfleet/window.hpp>

#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace clfleet {

namespace runtime {
class ArrayState;
}

enum class Reduction : std::uint8_t { sum, minimum, maximum };

/// The number that changes no other in this reduction: 0, or the highest or the lowest, which for reals is infinite.
template <class Number>
constexpr Number identity_of(Reduction how) {
    using Limits = std::numeric_limits<Number>;
    if (how == Reduction::sum)
        return 0;
    if constexpr (Limits::has_infinity)
        return how == Reduction::minimum ? Limits::infinity() : -Limits::infinity();
    return how == Reduction::minimum ? Limits::max() : Limits::min();
}

/// In place of a rank: all of them.
inline constexpr Rank everyone = -1;

/// A rank's rows of an array on one device, for other OpenCL code. Enqueue on `queue`, which is in order.
struct DeviceRows {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue;
    cl_mem buffer;
    /// Elements from the start of `buffer` to the first of `rows`.
    Index offset;
    Rows rows;
};

/// A row-major array spread over a fleet, with its element type known at run time. Copies of this handle share the
/// elements. Calls are collective unless marked local, and throw Error.
class AnyArray {
public:
    using Producer = std::function<void(Index first, std::span<std::byte> elements)>;
    using Consumer = std::function<void(Index first, std::span<const std::byte> elements)>;

    /// Local, like the next three.
    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] Index size() const { return shape_.size(); }
    [[nodiscard]] ElementType type() const;
    /// The rows that this rank reads and writes in `read_local`, `write_local`, `load` and `save`. They change only
    /// when a fleet of unequal devices rebalances, in a launch.
    [[nodiscard]] Rows local_rows() const;

    /// The same elements under another shape of the same size. Local.
    [[nodiscard]] AnyArray reshape(const Shape& shape) const;
    [[nodiscard]] AnyArray copy() const;
    /// Overwrites the elements with those of an array of the same shape and type.
    void copy_from(const AnyArray& source);
    /// Writes a .npy file, each rank its own rows. The file appears whole or not at all.
    void save(const std::filesystem::path& file) const;

    /// Has `produce` fill this rank's rows, in runs of whole elements from the flat index `first`. It is called from
    /// several threads at once, in no order. If it throws on one rank, all ranks throw, and the elements are
    /// unspecified.
    void write_local(const Producer& produce);
    /// Shows this rank's rows to `consume`, which is called like `produce` above.
    void read_local(const Consumer& consume) const;
    /// Sets `count` elements from the flat index `first` to those at `elements` on rank `from`. With `everyone`, every
    /// rank passes the same values and no message is needed.
    void write_elements(Index first, Index count, const void* elements, Rank from = everyone);
    /// Copies `count` elements from the flat index `first` to `elements` on rank `to`; others may pass null.
    void read_elements(Index first, Index count, void* elements, Rank to = everyone) const;
    /// Sets every element to the one at `element`, which is the same on all ranks.
    void fill_with(const void* element);
    /// Combines all elements, lane by lane, into the one at `result` on every rank. Sums of plain integers and of
    /// bools have 64 bits, as in NumPy; a NaN wins a minimum or a maximum.
    void reduce_to(Reduction how, void* result) const;

    /// Calls `work` for this rank's rows on each of its devices. `access` is Access::in, out or inout.
    void on_device(Access access, const std::function<void(const DeviceRows&)>& work) const;

    /// For the library's own layers.
    AnyArray(std::shared_ptr<runtime::ArrayState> state, const Shape& shape)
        : state_(std::move(state)), shape_(shape) {}
    [[nodiscard]] runtime::ArrayState& state() const { return *state_; }

protected:
    void require_type(ElementType wanted) const;
    void require_axes(int given) const;
    [[nodiscard]] Index flat_index(std::span<const Index> indices) const;
    [[nodiscard]] bool receives(Rank to) const;
    void assign_all(Index count, const void* elements, Rank from);
    void touch_host_memory(void* unused, Index count) const;
    void copy_local_to(void* elements) const;
    void copy_local_from(Index count, const void* elements);

private:
    std::shared_ptr<runtime::ArrayState> state_;
    Shape shape_;
};

/// An AnyArray of `T`: a number, a std::complex, an OpenCL vector such as cl_float4, or a plain struct.
template <class T>
class Array : public AnyArray {
public:
    /// Local. Throws Error if the elements are of another type.
    explicit Array(const AnyArray& array) : AnyArray(array) { require_type(element_type_of<T>()); }

    [[nodiscard]] Array reshape(const Shape& shape) const { return Array(AnyArray::reshape(shape)); }
    [[nodiscard]] Array copy() const { return Array(AnyArray::copy()); }

    void fill(const T& value) { fill_with(&value); }

    /// Sets each element to `f(flat index)`, or to `f(i, j)` or `f(i, j, k)` with an index for each axis. `f` is called
    /// for this rank's rows only, from several threads.
    template <class F>
    void generate(const F& f) {
        constexpr int arity = std::is_invocable_v<F, Index> ? 1 : std::is_invocable_v<F, Index, Index> ? 2 : 3;
        if (arity > 1)
            require_axes(arity);
        write_local([&f, width = shape()[arity - 1], height = shape()[1]](Index first, std::span<std::byte> bytes) {
            Index line = first / width;
            Index x = first % width;
            for (T& element : std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T))) {
                if constexpr (arity == 1)
                    element = static_cast<T>(f(line * width + x));
                else if constexpr (arity == 2)
                    element = static_cast<T>(f(line, x));
                else
                    element = static_cast<T>(f(line / height, line % height, x));
                if (++x == width) {
                    x = 0;
                    ++line;
                }
            }
        });
    }

    /// Sets all elements from the host memory of rank `from`, or of every rank if all pass the same values.
    void assign(std::span<const T> values, Rank from = everyone) {
        assign_all(static_cast<Index>(values.size()), values.data(), from);
    }
    /// All elements, on rank `to`; the other ranks get none.
    [[nodiscard]] std::vector<T> gather(Rank to = everyone) const {
        std::vector<T> values = room_for(receives(to) ? size() : 0);
        read_elements(0, size(), values.data(), to);
        return values;
    }
    /// The elements of `local_rows()`.
    [[nodiscard]] std::vector<T> local() const {
        std::vector<T> values = room_for(local_rows().size() * shape().row_size());
        copy_local_to(values.data());
        return values;
    }
    /// Sets them. If any rank passes the wrong number, all throw and nothing changes.
    void assign_local(std::span<const T> values) { copy_local_from(static_cast<Index>(values.size()), values.data()); }

    /// One element, on every rank: by an index for each axis, or by one flat index.
    template <std::integral... Indices>
    [[nodiscard]] T at(Indices... indices) const {
        T value;
        read_elements(flat_index(std::array<Index, sizeof...(Indices)>{static_cast<Index>(indices)...}), 1, &value);
        return value;
    }
    /// Of all elements, on every rank; see `reduce_to`. An empty array has no minimum or maximum.
    [[nodiscard]] auto sum() const {
        constexpr ElementType type = element_type_of<T>();
        constexpr bool widens = type.lanes == 1 && (type.is_integer() || type.kind == NumberKind::boolean);
        using Wide = std::conditional_t<type.kind == NumberKind::signed_integer, std::int64_t, std::uint64_t>;
        return reduced<std::conditional_t<widens, Wide, T>>(Reduction::sum);
    }
    [[nodiscard]] T min() const { return reduced<T>(Reduction::minimum); }
    [[nodiscard]] T max() const { return reduced<T>(Reduction::maximum); }

    friend void swap(Array& a, Array& b) noexcept { std::swap<AnyArray>(a, b); }

private:
    [[nodiscard]] std::vector<T> room_for(Index count) const {
        std::vector<T> values;
        values.reserve(count);
        touch_host_memory(values.data(), count);
        values.resize(count);
        return values;
    }
    template <class Result>
    [[nodiscard]] Result reduced(Reduction how) const {
        Result value;
        reduce_to(how, &value);
        return value;
    }
};

} // namespace clfleet
