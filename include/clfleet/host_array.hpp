// Arrays that stay in host memory or in files, and pass through the devices in a Stream.
#pragma once

#include <clfleet/use.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <ranges>

namespace clfleet {

class Fleet;
namespace stream {
struct Storage;
}

/// `size` zero bytes that the fleet's devices copy at the full speed of their bus. They keep the fleet alive. Local.
[[nodiscard]] std::shared_ptr<std::byte> pin_memory(const Fleet& fleet, std::size_t size);

/// A row-major array of zeros in pinned host memory. Pinning takes as long as dozens of copies, so it suits arrays that
/// are streamed or copied often. Copies of this handle share the elements. Its calls are local.
template <class T>
class PinnedArray {
public:
    PinnedArray(const Fleet& fleet, const Shape& shape)
        : shape_(shape), bytes_(pin_memory(fleet, shape.size() * element_type_of<T>().size)) {}

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] std::size_t size() const { return shape_.size(); }
    [[nodiscard]] T* data() const { return reinterpret_cast<T*>(bytes_.get()); }
    [[nodiscard]] T* begin() const { return data(); }
    [[nodiscard]] T* end() const { return data() + size(); }
    [[nodiscard]] T& operator[](std::size_t flat_index) const { return data()[flat_index]; }

private:
    Shape shape_;
    std::shared_ptr<std::byte> bytes_;
};

/// A std::vector, std::span, PinnedArray or the like, whose elements outlive the expression.
template <class Values>
concept HostValues =
    std::ranges::contiguous_range<Values> && std::ranges::sized_range<Values> && std::ranges::borrowed_range<Values>;

/// A view of host memory, or a .npy file of any size. Copies share it. Calls are local unless marked, and throw Error.
class HostArray {
public:
    /// Has one axis, unless `values` has a shape.
    template <HostValues Values>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the concept excludes HostArray itself
    HostArray(Values&& values) : HostArray(values, shape_of(values)) {}
    template <HostValues Values>
    HostArray(Values&& values, const Shape& shape)
        : HostArray(element_type_of<std::ranges::range_value_t<Values>>(), std::ranges::data(values),
                    static_cast<Index>(std::ranges::size(values)), shape,
                    !std::is_const_v<std::remove_pointer_t<decltype(std::ranges::data(values))>>) {}
    /// For types known at run time: `count` elements.
    HostArray(ElementType type, const void* elements, Index count, const Shape& shape, bool writable);

    /// An existing file, which every rank must be able to read. Only its header is read now. A stream that writes the
    /// array replaces the file, whole or not at all. Collective.
    [[nodiscard]] static HostArray open(const Fleet& fleet, const std::filesystem::path& file,
                                        std::optional<ElementType> type = {});
    /// An array of zeros that becomes this file when a stream has written it.
    [[nodiscard]] static HostArray create(const std::filesystem::path& file, ElementType type, const Shape& shape);

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] ElementType type() const;
    /// The same elements under another shape of the same size, for windows. A file keeps the shape that it had.
    [[nodiscard]] HostArray reshape(const Shape& shape) const;
    /// Streams that write this file's array from now on make `file`, in this shape, and leave the present file alone.
    void redirect(const std::filesystem::path& file) const;

    /// For the library's own layers.
    [[nodiscard]] stream::Storage& storage() const { return *storage_; }

private:
    explicit HostArray(std::shared_ptr<stream::Storage> storage);

    template <class Values>
    static Shape shape_of(const Values& values) {
        if constexpr (requires { Shape{values.shape()}; })
            return values.shape();
        else
            return Shape(std::ranges::size(values));
    }

    std::shared_ptr<stream::Storage> storage_;
    Shape shape_;
};

} // namespace clfleet
