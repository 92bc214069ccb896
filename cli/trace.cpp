#include "command.hpp"
#include "timeline/timeline.hpp"

#include <filesystem>

namespace clfleet::cli {
namespace {

class TraceCommand final : public LocalCommand {
public:
    void declare(Options& options) override {
        options.positional("FILE", file_, "A trace from --trace or CLFLEET_TRACE").required();
        options.value("--svg", "FILE.svg", picture_, "Also draw the timeline");
        options.value("--from", "MS", from_, "Leave out what comes before this millisecond");
        options.value("--to", "MS", to_, "Leave out what comes after this millisecond");
    }

    void check() override {
        if (from_ >= to_)
            throw UsageError("--from must be less than --to");
        if (std::error_code missing; picture_ && std::filesystem::equivalent(file_, *picture_, missing))
            throw UsageError("--svg would replace the trace itself");
    }

    void run() override {
        const trace::Timeline timeline = trace::read_timeline(file_, {from_ * 1e-3, to_ * 1e-3});
        if (picture_)
            write_text(*picture_, trace::draw(timeline));
        if (picture_ != "-")
            print(trace::summarize(timeline));
    }

private:
    std::string file_;
    std::optional<std::string> picture_;
    double from_ = -1e300;
    double to_ = 1e300;
};

const Registration<TraceCommand> trace_command{"trace", "Say where a traced job spent its time"};

} // namespace
} // namespace clfleet::cli
