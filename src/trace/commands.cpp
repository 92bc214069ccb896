#include "trace/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace clfleet::trace {
namespace {

/// Beside a longer kernel, an event costs next to nothing.
constexpr Time brief = 200'000;
constexpr int proofs_of_brevity = 32;
constexpr int sampling_period = 256;
constexpr std::size_t most_paces = 4096;
/// The most that a busy queue is taken to pause between two kernels.
constexpr Time widest_gap = 5000;
/// How long untimed launches wait for a timed one after them.
constexpr Time patience = 100'000'000;

template <class Getter, class Object, class Key>
std::string text_of(Getter get, Object object, Key key) {
    std::size_t size = 0;
    get(object, key, 0, nullptr, &size);
    std::string text(size + 1, '\0');
    get(object, key, size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

} // namespace

void Commands::add_queue(cl_command_queue queue, cl_context context, cl_device_id device) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = devices_.try_emplace({context, device});
    if (is_new)
        known->second.name = text_of(clGetDeviceInfo, device, CL_DEVICE_NAME);
    if (auto old = std::exchange(queues_[queue], std::make_unique<Queue>(Queue{&known->second})))
        retired_.push_back(std::move(old));
    last_ = {};
}

void Commands::forget_kernel(cl_kernel kernel) {
    const std::lock_guard lock(mutex_);
    kernel_names_.erase(kernel);
    last_ = {};
}

std::string_view Commands::name_of(cl_kernel kernel) {
    std::string_view& name = kernel_names_[kernel];
    if (name.empty())
        name = *names_.insert(text_of(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)).first;
    return name;
}

Commands::Pace& Commands::pace_of(Queue& queue, const Description& description) {
    if (queue.paces.size() == most_paces) {
        queue.paces.clear();
        last_ = {};
    }
    return queue.paces[{description.name.data(), description.size}];
}

/// Names it at its first use.
Commands::Queue* Commands::find_queue(cl_command_queue handle) {
    const auto known = queues_.find(handle);
    if (known == queues_.end())
        return nullptr;
    if (Track& track = known->second->track; track.name.empty()) {
        Device& device = *known->second->device;
        if (device.queues == 0)
            device.number = std::ranges::count_if(devices_, [](const auto& each) { return each.second.queues != 0; });
        track.name = fmt::format("device {}, queue {}", device.number, device.queues++);
        track.device = fmt::format("device {} ({})", device.number, device.name);
    }
    return known->second.get();
}

Commands::Command Commands::open(cl_command_queue handle, Description description, bool has_event) {
    const std::lock_guard lock(mutex_);
    if (!description.kernel || handle != last_.handle || description.kernel != last_.description.kernel ||
        description.size != last_.description.size) {
        Queue* queue = find_queue(handle);
        if (!queue || !description.kernel)
            return {queue, description, queue ? now() : 0};
        description.name = name_of(description.kernel);
        last_ = {handle, queue, description, &pace_of(*queue, description)};
    }
    Command command{last_.queue, last_.description, now()};
    Pace& pace = *last_.pace;
    if (!has_event && pace.credit >= proofs_of_brevity && ++pace.untimed_in_a_row < sampling_period)
        command.estimate = std::max<Time>(pace.duration, 1);
    else
        pace.untimed_in_a_row = 0;
    return command;
}

void Commands::close(Command& command, const cl_event* callers) {
    if (callers)
        clRetainEvent(command.event = *callers);
    if (command.event)
        command.after = now();
    const std::lock_guard lock(mutex_);
    enqueued_.push_back(command);
}

void Commands::place_untimed(Queue& queue, Time limit) {
    Time needed = 0;
    for (const Command& command : queue.untimed)
        needed += command.estimate;
    auto left = std::ssize(queue.untimed);
    for (const Command& command : queue.untimed) {
        const Time room = std::max<Time>(limit - queue.last_end, 0);
        const Time slack = std::max<Time>(room - needed, 0);
        const Time pause = std::max(command.before - queue.last_end, std::min(slack / (left-- + 1), widest_gap));
        const Time start = queue.last_end + std::min(pause, slack);
        queue.last_end = start + (room < needed ? room * command.estimate / needed : command.estimate);
        needed -= command.estimate;
        recorder_.add(queue.track, {Kind::kernel, command.description.name, start, queue.last_end, 0, true});
    }
    queue.untimed.clear();
}

/// Returns false if the command has not ended.
bool Commands::settle(Queue& queue, const Command& command) {
    if (!command.event) {
        queue.untimed.push_back(command);
        return true;
    }
    cl_int state = CL_INVALID_EVENT;
    clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    if (state > CL_COMPLETE)
        return false;
    bool is_timed = state == CL_COMPLETE;
    const auto time = [&](cl_profiling_info which) {
        cl_ulong value = 0;
        is_timed &= clGetEventProfilingInfo(command.event, which, sizeof value, &value, nullptr) == CL_SUCCESS;
        return static_cast<Time>(value);
    };
    const Time queued = time(CL_PROFILING_COMMAND_QUEUED);
    const Time started = time(CL_PROFILING_COMMAND_START);
    const Time duration = time(CL_PROFILING_COMMAND_END) - started;
    clReleaseEvent(command.event);
    if (!is_timed)
        return true;

    // The command was queued during its call. Moving the offset no more than that demands follows a drifting clock.
    std::optional<Time>& offset = queue.device->offset;
    offset = std::clamp(offset.value_or(command.before - queued), command.before - queued, command.after - queued);
    const Time start = started + *offset;
    const Description& what = command.description;
    place_untimed(queue, start);
    recorder_.add(queue.track, {what.kind, what.name, start, start + duration, what.kernel ? 0 : what.size});
    queue.last_end = start + duration;
    if (what.kernel) {
        const std::lock_guard lock(mutex_);
        // One launch that the system interrupted should not stand for the next dozens, nor end the sampling.
        Pace& pace = pace_of(queue, what);
        pace.duration = duration < brief ? duration : pace.duration;
        pace.credit = std::clamp(pace.credit + (duration < brief ? 1 : -proofs_of_brevity), 0, 2 * proofs_of_brevity);
    }
    return true;
}

void Commands::harvest(bool all) {
    const std::lock_guard harvesting(harvesting_);
    std::unique_lock lock(mutex_);
    fresh_.swap(enqueued_);
    std::erase_if(retired_, [&](const std::unique_ptr<Queue>& queue) {
        return !active_.contains(queue.get()) && std::ranges::count(fresh_, queue.get(), &Command::queue) == 0;
    });
    lock.unlock();
    for (const Command& command : fresh_) {
        command.queue->pending.push_back(command);
        active_.insert(command.queue);
    }
    fresh_.clear();
    for (Queue* queue : active_) {
        while (!queue->pending.empty() && settle(*queue, queue->pending.front()))
            queue->pending.pop_front();
        if (!queue->untimed.empty() &&
            (all || (queue->pending.empty() && now() - queue->untimed.back().before > patience)))
            place_untimed(*queue, std::numeric_limits<Time>::max());
    }
    std::erase_if(active_, [](const auto& queue) { return queue->pending.empty() && queue->untimed.empty(); });
}

} // namespace clfleet::trace
