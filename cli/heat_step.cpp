#include "command.hpp"
#include "heat/rules.hpp"
#include "heat_options.hpp"
#include "stepping.hpp"
#include "world/fleet_world.hpp"

#include <fmt/core.h>

namespace clfleet::cli {
namespace {

class HeatStep final : public FleetCommand {
public:
    void declare(Options& options) override {
        options.positional("DT", dt_, "The length of a step (default: 0.1)");
        options.positional("STEPS", steps_, "How many to take (default: 1); 0 only converts the format");
        options.flag("--exact", exact_, "Use the reference arithmetic, bit for bit, which is slower");
        input_.declare(options);
        output_.declare(options);
        checkpoints_.declare(options);
    }

    void check() override {
        require_at_least(0, steps_, "STEPS");
        checkpoints_.check();
        input_.check();
    }

    void run(Fleet& fleet) override {
        const world::World world = world::load(fleet, input_.path);
        require_writable(fleet, output_.path, world::Writer(world.header, output_.format()).file_size());
        const std::string summary = run_steps(fleet, world.flags.shape(), steps_, [&](const ShowProgress& show) {
            return run_with_checkpoints(fleet, job(fleet, world, show), steps_, checkpoints_.saving());
        });
        world::save(fleet, world, output_.path, output_.format());
        tell(fleet, summary);
    }

private:
    [[nodiscard]] SteppedJob job(const Fleet& fleet, const world::World& world, const ShowProgress& show) const {
        const auto advance = [&, this](Index done, Index count) {
            return heat::advance(fleet, world.temperatures, world.flags, world.header.alpha, dt_, count,
                                 exact_ ? heat::Arithmetic::exact : heat::Arithmetic::fast,
                                 show ? [&](Index more) { show(done + more); } : ShowProgress());
        };
        return {.settings = {{"heat arithmetic", exact_ ? "exact" : "fast"},
                             {"alpha", fmt::format("{}", world.header.alpha)},
                             {"dt", fmt::format("{}", dt_)}},
                .state = {world.temperatures},
                .inputs = {world.flags},
                .advance = advance};
    }

    float dt_ = 0.1F;
    Index steps_ = 1;
    bool exact_ = false;
    WorldInput input_;
    WorldOutput output_;
    CheckpointOptions checkpoints_;
};

const Registration<HeatStep> heat_step_command{"heat step", "Advance a world on every device"};

} // namespace
} // namespace clfleet::cli
