#include "kernel/program_state.hpp"

#include "kernel/kernel_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clfleet::kernel {

ProgramState::ProgramState(std::shared_ptr<runtime::FleetState> fleet, const std::function<Source()>& read)
    : fleet_(std::move(fleet)), checker_(*fleet_) {
    fleet_->channel().note_call("compile");
    fleet_->together([&] { source_ = read(); });
    const std::vector<std::uint64_t> identities = fleet_->allgather(source_.identity);
    if (const auto other = std::ranges::adjacent_find(identities, std::not_equal_to()); other != identities.end())
        throw Error(fmt::format("ranks 0 and {} compile different kernel sources or options. Give all ranks the same "
                                "files, included ones too, and pass what differs as arguments.",
                                other - identities.begin() + 1));
    fleet_->together([&] { build(); });
    // Drivers put remarks of their own in the log too.
    if (const std::string& log = devices_.front().warnings(); log.find("warning: ") != log.npos)
        fleet_->notice(log);
}

ProgramState::~ProgramState() = default;

void ProgramState::build() {
    outline_.emplace(source_);
    for (const auto& device : fleet_->devices())
        devices_.emplace_back(*device, *outline_);
    std::vector<Declaration> declarations;
    for (const auto& kernel : devices_.front().kernels())
        declarations.insert(declarations.end(), kernel.second.begin(), kernel.second.end());
    type_names_.emplace(devices_.front().device(), source_, declarations);
}

std::vector<std::string> ProgramState::kernel_names() const {
    std::vector<std::string> names;
    for (const auto& kernel : devices_.front().kernels())
        names.push_back(kernel.first);
    return names;
}

std::vector<Parameter> ProgramState::parameters_of(std::string_view kernel) const {
    const auto declarations_on = [&](const DeviceProgram& program) -> const std::vector<Declaration>& {
        if (const auto found = program.kernels().find(kernel); found != program.kernels().end())
            return found->second;
        std::string others;
        for (const auto& other : program.kernels())
            others += (others.empty() ? "" : ", ") + other.first;
        throw Error(fmt::format("the program has no kernel '{}' on {}. Its kernels are: {}", kernel,
                                program.device().where(), others.empty() ? "none" : others));
    };
    const std::vector<Declaration>& declarations = declarations_on(devices_.front());
    for (const DeviceProgram& program : devices_)
        if (!std::ranges::equal(declarations, declarations_on(program), {}, &Declaration::space, &Declaration::space))
            throw Error(fmt::format("kernel '{}' has different parameters on {} and on {}", kernel,
                                    devices_.front().device().where(), program.device().where()));
    std::vector<Parameter> parameters;
    parameters.reserve(declarations.size());
    for (const Declaration& declaration : declarations)
        parameters.push_back(type_names_->parameter(declaration, fmt::format("kernel '{}'", kernel)));
    return parameters;
}

KernelState& ProgramState::kernel(std::string_view name) {
    auto found = kernels_.find(name);
    if (found == kernels_.end())
        found = kernels_.emplace(name, std::make_unique<KernelState>(*this, name)).first;
    return *found->second;
}

} // namespace clfleet::kernel
