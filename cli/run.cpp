#include "command.hpp"
#include "kernel_options.hpp"
#include "progress_bar.hpp"
#include "run_arguments.hpp"
#include "run_streaming.hpp"
#include "run_values.hpp"

#include <fmt/core.h>

#include <set>

namespace clfleet::cli {
namespace {

class RunCommand final : public FleetCommand {
public:
    void declare(Options& options) override {
        constexpr const char* file = "ARG=FILE.npy[:MODIFIER]...";
        options.positional("FILE", source_, "The OpenCL C file").required();
        options.positional("KERNEL", kernel_, "The kernel's name").required();
        options.value("--global", "X[,Y[,Z]]", global_text_, "The range, x first").required();
        options.value("--local", "X[,Y[,Z]]", group_text_, "The work-group size");
        options.value("--split", "D", split_, "The dimension to cut (default: the last whose extent exceeds 1)");
        compiler_.declare(options);
        options.value("--in", file, inputs_,
                      "An array that is read. Modifiers say what index i touches: own[=K], per-group=K, halo=R, "
                      "periodic=R, all, axis=A, flat. With none, one device runs it all");
        options.value("--out", file, outputs_, "An array that is written. Further modifiers: scatter, sum, min, max");
        options.value("--inout", file, updates_, "An array that is read, and whose file is replaced");
        options.value("--shape", "ARG=A[,B]...", shapes_,
                      "An array's shape (default for an output: --global reversed)");
        options.value("--set", "ARG=VALUE", values_, "A number, a vector as A,B,..., or a local array's element count");
        options.value("--repeat", "N", repeat_, "Launch N times");
        options.value("--swap", "ARG,ARG", swaps_, "Exchange two arrays between launches");
        options.flag("--wide-indices", wide_indices_, "The kernel indexes with 64 bits: allow 2^31 elements or more");
    }

    void check() override {
        check_ranges();
        static_cast<void>(compiler_.text());
        for (const auto& [direction, texts] :
             {std::pair(Access::in, &inputs_), std::pair(Access::out, &outputs_), std::pair(Access::inout, &updates_)})
            for (const std::string& text : *texts)
                add_file(FileOption(direction, text));
        for (const std::string& text : values_) {
            const auto [name, value] = split_assignment(text, "--set");
            claim(name);
            given_.values[name] = value;
        }
        for (const std::string& text : shapes_) {
            const auto [name, extents] = split_assignment(text, "--shape");
            if (std::exchange(file_named(name, "--shape").shape, parse_shape(extents)))
                throw UsageError(fmt::format("--shape is given twice for '{}'", name));
        }
        require_at_least(1, repeat_.value_or(1), "--repeat");
        for (const std::string& text : swaps_)
            add_swap(text);
    }

    void run(Fleet& fleet) override {
        const Kernel kernel = fleet.compile_file(source_, compiler_.text()).kernel(kernel_);
        Launch launch = kernel.over(global_).group(group_);
        launch = split_ ? launch.split(*split_) : launch;
        launch = wide_indices_ ? launch.wide_indices() : launch;
        const Index launches = repeat_.value_or(1);
        if (run_streamed(fleet, kernel, launch, given_, global_, launches))
            return;
        Arguments arguments(fleet, kernel, given_, global_,
                            [&](const FileOption& input) { return fleet.load(input.file); });
        arguments.require_outputs(fleet);
        {
            ProgressBar progress(speaks(fleet) && launches > 1, launches);
            for (Index done = 0; done < launches; progress.show(++done)) {
                if (done > 0)
                    arguments.swap();
                arguments.bind([&](std::span<const Argument> bound) { launch.run(bound); });
            }
            fleet.finish();
        }
        for (const auto& [name, option] : given_.files)
            if (option.direction != Access::in)
                arguments.array(name).save(option.file);
    }

private:
    void check_ranges() {
        global_ = parse_range(global_text_, "--global");
        group_ = group_text_ ? parse_range(*group_text_, "--local") : Range();
        if (group_text_ && group_.dimensions != global_.dimensions)
            throw UsageError("--local must have as many numbers as --global");
        for (int d = 0; d < group_.dimensions; ++d)
            if (global_.extents[d] % group_.extents[d] != 0)
                throw UsageError(fmt::format("--local {} must divide --global {}", *group_text_, global_text_));
        if (split_ && (*split_ < 0 || *split_ >= global_.dimensions))
            throw UsageError(fmt::format("--split must be from 0 to {}, not {}", global_.dimensions - 1, *split_));
    }

    void claim(const std::string& name) const {
        if (given_.files.contains(name) || given_.values.contains(name))
            throw UsageError(fmt::format("argument '{}' is given twice", name));
    }

    void add_file(const FileOption& option) {
        claim(option.name);
        given_.files.emplace(option.name, option);
        if (option.direction == Access::in)
            return;
        std::error_code unresolved;
        const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(option.file), unresolved);
        if (!unresolved && !std::filesystem::is_character_file(path, unresolved) && !written_.insert(path).second)
            throw UsageError(fmt::format("two arguments would both be saved as '{}'", option.file));
    }

    FileOption& file_named(const std::string& name, std::string_view option) {
        if (!given_.files.contains(name))
            throw UsageError(fmt::format("{} names '{}', which no --in, --out or --inout gives", option, name));
        return given_.files.at(name);
    }

    void add_swap(const std::string& text) {
        const std::vector<std::string_view> names = split(text, ',');
        if (names.size() != 2 || names[0] == names[1])
            throw UsageError(fmt::format("--swap takes two different arguments, ARG,ARG, not '{}'", text));
        if (!repeat_)
            throw UsageError("--swap acts between launches, so it needs --repeat");
        given_.swaps.emplace_back(file_named(std::string(names[0]), "--swap").name,
                                  file_named(std::string(names[1]), "--swap").name);
    }

    std::string source_, kernel_, global_text_;
    std::optional<std::string> group_text_;
    std::optional<int> split_;
    CompilerOptions compiler_;
    std::vector<std::string> inputs_, outputs_, updates_, shapes_, values_, swaps_;
    std::optional<Index> repeat_;
    bool wide_indices_ = false;

    Range global_, group_;
    Given given_;
    std::set<std::filesystem::path> written_;
};

const Registration<RunCommand> run_command{"run", "Run a kernel on .npy files"};

} // namespace
} // namespace clfleet::cli
