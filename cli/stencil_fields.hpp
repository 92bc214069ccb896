// The fields of `clfleet stencil`: where each comes from, whether it evolves, and where it goes.
#pragma once

#include "options.hpp"

#include <clfleet/stencil.hpp>

namespace clfleet::cli {

class StencilFields {
public:
    void declare(Options& options);

    /// Makes sense of the options, and throws UsageError where they have none. Call it before the rest.
    void check(bool checkpointed);
    /// Throws UsageError if the run would mix its snapshots with the later ones of the run that made its input.
    void protect_from_snapshots(const Stepping& stepping) const;

    /// Adds the fields to `stencil` and returns their arrays, `u` first. Fails now if an output cannot be written.
    [[nodiscard]] std::vector<AnyArray> load(const Fleet& fleet, Stencil& stencil) const;
    /// Takes what `load` returned.
    void save(const std::vector<AnyArray>& arrays) const;

private:
    /// What was not given is empty.
    struct Field {
        std::string name;
        std::string input;
        std::string output;
        std::string follows;
    };

    [[nodiscard]] std::size_t find(const std::string& name) const;
    void assign(const std::vector<std::string>& assignments, std::string_view option, std::string Field::*member);
    void check_sources() const;
    void check_outputs(bool checkpointed) const;

    Field u_{"u"};
    std::vector<std::string> inputs_;
    std::vector<std::string> outputs_;
    std::vector<std::string> followers_;
    /// A field comes after the one that it follows.
    std::vector<Field> fields_;
};

} // namespace clfleet::cli
