#include "command.hpp"
#include "heat_options.hpp"

namespace clfleet::cli {
namespace {

class HeatMake final : public LocalCommand {
public:
    void declare(Options& options) override {
        options.positional("N", side_, "Cells along each side, 3 or more (default: 128)");
        options.positional("ALPHA", alpha_, "How well the cells conduct (default: 0.1)");
        output_.declare(options);
    }

    void check() override {
        if (side_ < world::smallest_test_world)
            throw UsageError("N must be at least 3, not " + std::to_string(side_));
    }

    void run() override { world::write_test_world(output_.path, side_, alpha_, output_.format()); }

private:
    std::uint64_t side_ = 128;
    float alpha_ = 0.1F;
    WorldOutput output_;
};

const Registration<HeatMake> heat_make_command{"heat make", "Write the test world"};

} // namespace
} // namespace clfleet::cli
