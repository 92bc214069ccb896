#pragma once

#include <clfleet/use.hpp>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfleet {

namespace kernel {
class ProgramState;
class KernelState;
} // namespace kernel

/// One to three extents or offsets in OpenCL's order, x first.
struct Range {
    std::array<Index, 3> extents{};
    int dimensions = 0;

    Range() = default;
    template <std::integral... Extents>
    Range(Extents... each) : extents{static_cast<Index>(each)...}, dimensions(sizeof...(Extents)) {}

    bool operator==(const Range&) const = default;
};

/// `count` elements for a `local` parameter.
struct Local {
    Index count;
};
inline Local local(Index count) {
    return {count};
}

/// One of a kernel's parameters.
struct Parameter {
    enum class Space : std::uint8_t { value, global, constant, local };

    std::string name;
    Space space = Space::value;
    /// Of the value, or of what the pointer points to, with typedefs resolved. Its size is 0 for `void`.
    ElementType type;
    bool is_const = false;
};

/// A view of one argument of a launch. What it refers to must outlive the call.
struct Argument {
    Argument(const Use& declared) : use(&declared) {}
    Argument(const AnyArray& array) : bare(&array) {}
    /// A null `global` or `constant` pointer.
    Argument(std::nullptr_t) {}
    Argument(Local memory) : local_count(memory.count) {}
    Argument(ElementType value_type, const void* bytes) : type(value_type), value(bytes) {}
    template <class T>
    requires std::is_trivially_copyable_v<T> Argument(const T& plain) : Argument(element_type_of<T>(), &plain) {}

    const Use* use = nullptr;
    const AnyArray* bare = nullptr;
    std::optional<Index> local_count;
    ElementType type;
    const void* value = nullptr;
};

/// Where a kernel runs. Launch's functions describe the fields; a Range without dimensions is one not given.
struct Extent {
    Range global;
    Range group = {};
    Range offset = {};
    std::optional<int> split = {};
    bool wide_indices = false;

    bool operator==(const Extent&) const = default;
};

/// A kernel with its range. Calling it is collective: it enqueues the pieces and returns without waiting for them.
class Launch {
public:
    Launch(std::shared_ptr<kernel::KernelState> kernel, const Range& global)
        : kernel_(std::move(kernel)), extent_{global} {}

    /// The work-group size, which must divide the range. By default the kernel's required one, or else the library's
    /// choice. Local, like the next three.
    [[nodiscard]] Launch group(const Range& size) const;
    /// The global offset.
    [[nodiscard]] Launch offset(const Range& first) const;
    /// The dimension to cut, in place of the slowest whose extent exceeds 1.
    [[nodiscard]] Launch split(int dimension) const;
    /// Declares that the kernel indexes with 64 bits, so that arrays may have 2^31 elements or more.
    [[nodiscard]] Launch wide_indices() const;

    /// An argument for each parameter: an array, bare or in a Use; `local(count)`; `nullptr`; or a value of the
    /// parameter's type. An integer serves any integer parameter that can hold it. Throws Error, on all ranks, for
    /// arguments or a range that do not suit the kernel and for a window that a check finds too narrow.
    template <class... Arguments>
    void operator()(const Arguments&... arguments) const {
        run(std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
    }
    /// The same, for arguments that are known only at run time.
    void run(std::span<const Argument> arguments) const;

private:
    friend class Stream;
    std::shared_ptr<kernel::KernelState> kernel_;
    Extent extent_;
};

/// A kernel built for every device of a fleet. Copies share it. Its calls are local.
class Kernel {
public:
    explicit Kernel(std::shared_ptr<kernel::KernelState> state) : state_(std::move(state)) {}

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::vector<Parameter>& parameters() const;

    [[nodiscard]] Launch over(const Range& global) const { return {state_, global}; }
    /// A work-item for each element of an array of up to three axes: its shape, reversed.
    [[nodiscard]] Launch over(const AnyArray& array) const;

private:
    std::shared_ptr<kernel::KernelState> state_;
};

/// OpenCL C built for every device of a fleet. Copies share it.
class Program {
public:
    explicit Program(std::shared_ptr<kernel::ProgramState> state) : state_(std::move(state)) {}

    /// Collective. Throws Error, listing the program's kernels, if it has none of this name, and for a kernel with an
    /// image, sampler or pipe parameter.
    [[nodiscard]] Kernel kernel(std::string_view name) const;
    /// Local.
    [[nodiscard]] std::vector<std::string> kernel_names() const;

private:
    std::shared_ptr<kernel::ProgramState> state_;
};

} // namespace clfleet
