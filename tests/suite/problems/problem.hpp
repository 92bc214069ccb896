// Kernels written for one GPU, each with its data, its launches and a serial loop that does the same work.
// The tests and the benchmark both run these.
#pragma once

#include <clfleet/clfleet.hpp>

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace clfleet::suite {

/// An argument that is passed by value.
struct Value {
    template <class T>
    requires std::is_trivially_copyable_v<T> Value(const T& value)
        : type(element_type_of<T>()), bytes(reinterpret_cast<const char*>(&value), sizeof value) {}

    ElementType type;
    std::string bytes;
};

struct Operand : std::variant<Use, Local, Value> {
    Operand(const Use& use) : variant(use) {}
    Operand(Local memory) : variant(std::in_place_type<Local>, memory) {}
    template <class T>
    Operand(const T& value) : variant(std::in_place_type<Value>, value) {}
};

/// One launch.
struct Step {
    std::string kernel;
    Range global;
    Range group;
    std::vector<Operand> operands;
    Range offset;
    std::optional<int> split;
};

/// What the serial loop says that an array will hold, lane by lane.
struct Expected {
    AnyArray array;
    std::vector<double> numbers;
    double tolerance = 0;
};

/// A declaration that touches less than the kernel does.
struct Mistake {
    std::string kernel;
    std::string parameter;
    Use use;
};

struct Problem {
    /// Running them again does the same amount of work.
    std::vector<Step> steps;
    Mistake too_narrow;
    /// Works from the arrays' present contents, so call it before the steps.
    std::function<std::vector<Expected>()> serial;
    /// For the OpenCL compiler.
    std::string options;
};

/// Sizes that divide by nothing. The small one is quick even on a simulator.
struct Sizes {
    int small;
    int cpu;
    int gpu;
};

struct Entry {
    std::string name;
    Problem (*make)(const Fleet& fleet, int size);
    Sizes sizes;
    /// The text of the .cl file of the same name.
    std::string_view source;
};

[[nodiscard]] std::vector<Entry> entries();

/// A problem's steps, ready to launch on a fleet. The problem must outlive it.
class Launches {
public:
    enum class Windows : std::uint8_t { declared, none };

    Launches(const Program& program, const Problem& problem, Windows windows = Windows::declared);
    void run() const;

private:
    std::vector<std::pair<Launch, std::vector<Argument>>> launches_;
};

/// The whole array, on every rank.
[[nodiscard]] std::string bytes_of(const AnyArray& array);
[[nodiscard]] std::vector<double> numbers_of(const AnyArray& array);

} // namespace clfleet::suite
