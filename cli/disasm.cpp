#include "command.hpp"
#include "kernel_options.hpp"

#include <clfleet/fleet.hpp>
#include <clfleet/inspect.hpp>

namespace clfleet::cli {
namespace {

class Disasm final : public FleetCommand {
public:
    void declare(Options& options) override {
        options.positional("FILE.cl", file_, "OpenCL C").required();
        options.positional("KERNEL", kernel_, "The kernel to show; by default all");
        options.value("--local", "X[,Y[,Z]]", local_, "The work-group size, for drivers that compile for one");
        compiler_.declare(options);
    }

    void check() override {
        compiler_text_ = compiler_.text();
        if (local_)
            group_ = parse_range(*local_, "--local");
    }

    void run(Fleet& fleet) override {
        fleet.together([&] {
            if (fleet.rank() == 0)
                print(disassemble(fleet, file_, kernel_, compiler_text_, group_));
        });
    }

private:
    std::string file_;
    std::string kernel_;
    std::optional<std::string> local_;
    CompilerOptions compiler_;
    std::string compiler_text_;
    Range group_;
};

const Registration<Disasm> disasm_command{"disasm", "Show a kernel's machine code, registers and spills"};

} // namespace
} // namespace clfleet::cli
