// Matches the options of `clfleet run` with a kernel's parameters.
#pragma once

#include "run_arrays.hpp"

#include <map>

namespace clfleet::cli {

/// What the command line says about the kernel's arguments, by their names.
struct Given {
    std::map<std::string, FileOption> files;
    std::map<std::string, std::string> values;
    std::vector<std::pair<std::string, std::string>> swaps;
};

/// A kernel's arguments, from one launch to the next. Calls are collective.
class Arguments {
public:
    /// Has `load` give the inputs, and makes the outputs. `kernel` and `given` must outlive this. Throws UsageError
    /// unless each parameter is given, and by an option that suits it.
    Arguments(const Fleet& fleet, const Kernel& kernel, const Given& given, const Range& global,
              const std::function<AnyArray(const FileOption&)>& load);

    /// In the shape of its file.
    [[nodiscard]] const AnyArray& array(const std::string& name) const { return arrays_.at(name); }
    /// Gives `call` an argument for each parameter.
    void bind(const std::function<void(std::span<const Argument>)>& call) const;
    /// Throws now if an output cannot be written.
    void require_outputs(const Fleet& fleet) const;
    /// Shapes and windows stay with the parameters.
    void swap();

private:
    [[nodiscard]] const Parameter& parameter(const std::string& name) const;
    void set(const Parameter& parameter, const std::string& text);
    void take_input(const Parameter& parameter, const AnyArray& array);
    [[nodiscard]] std::optional<ElementType> partners_type(const std::string& name) const;
    void check_swap(const std::string& first, const std::string& second) const;

    const Kernel& kernel_;
    const Given& given_;
    std::map<std::string, AnyArray> arrays_;
    std::map<std::string, std::string> values_;
    std::map<std::string, Local> locals_;
};

} // namespace clfleet::cli
