#pragma once

#include "trace/recorder.hpp"

#include <clfleet/opencl.hpp>

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace clfleet::trace {

/// Times the commands of OpenCL queues by their events. Any thread may call.
///
/// A timed event can double the cost of a launch. So once a kernel has proved brief at some size, only a sample of its
/// launches get one; the others are given its last duration and a place between their timed neighbours.
class Commands {
public:
    explicit Commands(Recorder& recorder) : recorder_(recorder) {}

    /// A new queue with profiling on. Others are not traced.
    void add_queue(cl_command_queue queue, cl_context context, cl_device_id device);
    void forget_kernel(cl_kernel kernel);

    struct Description {
        Kind kind;
        /// Of a copy; a launch has its `kernel`.
        std::string_view name;
        /// Bytes or work-items.
        std::uint64_t size;
        cl_kernel kernel = nullptr;
    };
    /// Calls `enqueue` with the caller's `event`, or one of its own.
    template <class Enqueue>
    cl_int watch(cl_command_queue queue, const Description& description, cl_event* event, const Enqueue& enqueue) {
        Command command = open(queue, description, event != nullptr);
        if (!command.queue)
            return enqueue(event);
        const cl_int status = enqueue(event ? event : command.estimate == 0 ? &command.event : nullptr);
        if (status == CL_SUCCESS)
            close(command, event);
        return status;
    }

    /// Records the commands that have ended; with `all`, also those that wait for a timed neighbour.
    void harvest(bool all);

private:
    struct Device {
        std::string name;
        std::size_t number = 0;
        int queues = 0;
        /// From its clock to the host's.
        std::optional<Time> offset;
    };
    /// What is known of one kernel at one size on one queue.
    struct Pace {
        Time duration = 0;
        /// Rises with each brief launch, and falls steeply with a long one.
        int credit = 0;
        int untimed_in_a_row = 0;
    };
    struct Queue;
    struct Command {
        Queue* queue = nullptr;
        Description description;
        /// The host's times round the call.
        Time before = 0;
        Time after = 0;
        cl_event event = nullptr;
        /// The duration of one that has no event.
        Time estimate = 0;
    };
    struct Queue {
        Device* device = nullptr;
        Track track;
        std::map<std::pair<const char*, std::uint64_t>, Pace> paces;
        /// These three belong to `harvest`.
        std::deque<Command> pending;
        std::vector<Command> untimed;
        Time last_end = 0;
    };

    [[nodiscard]] Command open(cl_command_queue handle, Description description, bool has_event);
    void close(Command& command, const cl_event* callers);
    [[nodiscard]] std::string_view name_of(cl_kernel kernel);
    [[nodiscard]] Queue* find_queue(cl_command_queue handle);
    [[nodiscard]] Pace& pace_of(Queue& queue, const Description& description);
    [[nodiscard]] bool settle(Queue& queue, const Command& command);
    void place_untimed(Queue& queue, Time limit);

    Recorder& recorder_;
    std::mutex mutex_;
    std::map<std::pair<cl_context, cl_device_id>, Device> devices_;
    std::unordered_map<cl_command_queue, std::unique_ptr<Queue>> queues_;
    /// Those whose handles have been reused, until their last commands are recorded.
    std::vector<std::unique_ptr<Queue>> retired_;
    std::unordered_map<cl_kernel, std::string_view> kernel_names_;
    std::set<std::string> names_;
    std::vector<Command> enqueued_;
    /// The last launch, which the next one often repeats.
    struct {
        cl_command_queue handle;
        Queue* queue;
        Description description;
        Pace* pace;
    } last_{};

    std::mutex harvesting_;
    /// Trades places with `enqueued_`, so that neither has to grow again.
    std::vector<Command> fresh_;
    std::set<Queue*> active_;
};

/// Leads the process's OpenCL calls past `commands`, for good. `on_first_queue` runs once the driver has started.
void hook_opencl(Commands& commands, void (*on_first_queue)());

} // namespace clfleet::trace
