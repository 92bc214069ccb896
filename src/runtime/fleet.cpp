#include <clfleet/fleet.hpp>

#include "runtime/packet.hpp"
#include "runtime/scheduler.hpp"

#include <iostream>

namespace clfleet {

Fleet::Fleet() : state_(std::make_shared<runtime::FleetState>(std::nullopt, nullptr)) {}

Fleet::Fleet(const Settings& settings) : state_(std::make_shared<runtime::FleetState>(std::nullopt, &settings)) {}

Fleet::Fleet(Communicator ranks, const Settings& settings)
    : state_(std::make_shared<runtime::FleetState>(ranks.handle, &settings)) {}

Rank Fleet::rank() const {
    return state_->rank();
}

int Fleet::ranks() const {
    return state_->channel().size();
}

int Fleet::device_count() const {
    return static_cast<int>(state_->members().size());
}

std::string Fleet::description() const {
    return state_->description();
}

Statistics Fleet::statistics() const {
    Statistics statistics = state_->scheduler().statistics();
    for (const auto& device : state_->devices())
        statistics.peak_device_bytes += device->peak_allocated();
    return statistics;
}

std::vector<RankInfo> Fleet::survey() const {
    RankInfo mine{rank(), state_->channel().host_name(), state_->available()};
    for (const auto& device : state_->devices())
        mine.used.push_back(device->info().index);
    state_->channel().note_call("survey");
    return runtime::concatenate_ranks(state_->channel(), std::vector{mine});
}

AnyArray Fleet::array(ElementType type, const Shape& shape) const {
    const std::uint64_t element = (type.size * 31 + type.lanes) * 31 + static_cast<std::uint64_t>(type.kind);
    state_->channel().note_call("array", static_cast<std::uint64_t>(shape.size()) * 1'000'003 + element);
    return runtime::new_array(*state_, type, shape);
}

void Fleet::finish() const {
    state_->channel().note_call("finish");
    state_->finish();
}

void Fleet::print_line(std::string_view line) const {
    if (rank() == 0)
        std::cout << line << std::endl;
}

void Fleet::together(const std::function<void()>& work) const {
    state_->together(work);
}

std::vector<std::string> Fleet::allgather(std::string_view bytes) const {
    state_->channel().note_call("allgather");
    return state_->channel().allgather(bytes);
}

std::string Fleet::broadcast(std::string_view bytes, Rank from) const {
    state_->channel().require_rank(from);
    state_->channel().note_call("broadcast", from);
    return state_->broadcast(bytes, from);
}

bool Fleet::abandon(const std::exception& error) const noexcept {
    return state_->channel().abandon(error);
}

} // namespace clfleet
