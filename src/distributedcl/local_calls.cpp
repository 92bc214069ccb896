// The calls that stay on their rank, made from the list of OpenCL's entry points.

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "distributedcl/events.hpp"

#include <array>
#include <tuple>

namespace distCL {
namespace {

using namespace detail;

// These hide OpenCL's functions of the same names from the generated members.

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    return wait_for(Session::current().get(), {events, count});
}

cl_int clFinish(cl_command_queue queue) {
    const std::shared_ptr<Session> session = Session::current();
    if (!session)
        return ::clFinish(queue);
    // A GPU driver would spin for as long as the other rank takes.
    if (const Request gate = session->last_gate(queue))
        session->channel().wait_until([&] { return transport::is_done(gate); });
    if (device::Event end; !session->channel().is_idle() &&
                           clEnqueueMarkerWithWaitList(queue, 0, nullptr, end.out()) == CL_SUCCESS &&
                           clFlush(queue) == CL_SUCCESS)
        session->channel().wait_until([&] { return state_of(end.get()) <= CL_COMPLETE; });
    const cl_int status = ::clFinish(queue);
    return status == CL_SUCCESS ? session->take_failure(queue) : status;
}

// Some drivers abort in these three, which OpenCL 1.2 replaced.
cl_int clEnqueueBarrier(cl_command_queue queue) {
    return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
    return clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
    return count == 0 ? CL_SUCCESS : clEnqueueBarrierWithWaitList(queue, count, events, nullptr);
}

// A group holds its own references.
cl_int clRetainEvent(cl_event /*event*/) {
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event /*event*/) {
    return CL_SUCCESS;
}

/// One call's arguments, with its groups of events turned into what OpenCL takes.
template <class... Arguments>
class Marshal {
public:
    explicit Marshal(const Arguments&... arguments) : arguments_(arguments...) {
        if constexpr (wait_list < count)
            waits_ = flatten(std::get<wait_list - 1>(arguments_), std::get<wait_list>(arguments_));
    }

    /// WaitForEvents, which takes nothing but the list, must still wait for the other events.
    [[nodiscard]] bool waits_for_failure() const { return count > 2 && has_failed(waits_); }

    auto call(auto function, auto... more) {
        return [&]<std::size_t... index>(std::index_sequence<index...>) {
            return function(convert<index>()..., more...);
        }
        (std::index_sequence_for<Arguments...>());
    }

    /// Hands the call's new event to the program.
    cl_int conclude(cl_int status) {
        if (status == CL_SUCCESS && output_)
            *output_ = group_of(std::move(created_));
        return status;
    }

private:
    static constexpr std::size_t count = sizeof...(Arguments);
    static constexpr std::array is_wait_list{std::is_same_v<Arguments, const distCL_event*>...};
    /// Its position, after its length; `count` if the call has none.
    static constexpr std::size_t wait_list = std::ranges::find(is_wait_list, true) - is_wait_list.begin();

    template <std::size_t index>
    auto convert() {
        const auto& argument = std::get<index>(arguments_);
        using Type = std::remove_cvref_t<decltype(argument)>;
        if constexpr (wait_list < count && index + 1 == wait_list)
            return static_cast<cl_uint>(waits_.size());
        else if constexpr (index == wait_list)
            return waits_.empty() ? nullptr : waits_.data();
        else if constexpr (std::is_same_v<Type, distCL_event*>)
            return (output_ = argument) ? created_.out() : nullptr;
        else if constexpr (std::is_same_v<Type, distCL_event>)
            return argument.size == 1 ? *argument.events[0] : nullptr;
        else
            return argument;
    }

    std::tuple<const Arguments&...> arguments_;
    std::vector<cl_event> waits_;
    distCL_event* output_ = nullptr;
    device::Event created_;
};

template <class Function, class... Arguments>
cl_int call_for_status(Function function, const Arguments&... arguments) {
    Marshal<Arguments...> marshal(arguments...);
    return marshal.waits_for_failure() ? failed_wait : marshal.conclude(marshal.call(function));
}

template <class Object, class Function, class... Arguments>
cl_int call_for_object(Object* result, Function function, const Arguments&... arguments) {
    Marshal<Arguments...> marshal(arguments...);
    if (!result || marshal.waits_for_failure())
        return result ? failed_wait : CL_INVALID_VALUE;
    cl_int status = CL_SUCCESS;
    auto* object = marshal.call(function, &status);
    if constexpr (std::is_same_v<Object, distCL_event>)
        *result = object ? group_of(device::Event(object)) : distCL_event();
    else
        *result = object;
    return marshal.conclude(status);
}

template <class Function, class... Arguments>
cl_int call_for_pointer(void** result, Function function, const Arguments&... arguments) {
    return result && (*result = function(arguments...)) ? CL_SUCCESS : CL_INVALID_VALUE;
}

} // namespace

#define LIST(...) __VA_ARGS__
#define CL_RETURNS_STATUS(name, parameters, arguments)                                                                 \
    cl_int distributedCL::name(LIST parameters, const init_list& ranks) {                                              \
        return acts(ranks) ? call_for_status(cl##name, LIST arguments) : CL_SUCCESS;                                   \
    }
#define CL_RETURNS_OBJECT(type, name, parameters, arguments)                                                           \
    cl_int distributedCL::name(type* result, /* NOLINT(bugprone-macro-parentheses) */                                  \
                               LIST parameters, const init_list& ranks) {                                              \
        return acts(ranks) ? call_for_object(result, cl##name, LIST arguments) : CL_SUCCESS;                           \
    }
#define CL_RETURNS_POINTER(name, parameters, arguments)                                                                \
    cl_int distributedCL::name(void** result, LIST parameters, const init_list& ranks) {                               \
        return acts(ranks) ? call_for_pointer(result, cl##name, LIST arguments) : CL_SUCCESS;                          \
    }
#define CL_RETURNS_NOTHING(name, parameters, arguments)                                                                \
    cl_int distributedCL::name(LIST parameters, const init_list& ranks) {                                              \
        if (acts(ranks))                                                                                               \
            cl##name arguments;                                                                                        \
        return CL_SUCCESS;                                                                                             \
    }
#define CL_TAKES_NOTHING(name)                                                                                         \
    cl_int distributedCL::name(const init_list& ranks) {                                                               \
        return acts(ranks) ? cl##name() : CL_SUCCESS;                                                                  \
    }
#define cl_event distCL_event
#include <clfleet/entry_points.def>
#undef cl_event

cl_int distributedCL::CreateUserEvent(cl_event* result, cl_context context, const init_list& ranks) {
    return acts(ranks) ? call_for_object(result, clCreateUserEvent, context) : CL_SUCCESS;
}

cl_int distributedCL::RetainEvent(cl_event event, const init_list& ranks) {
    return acts(ranks) ? ::clRetainEvent(event) : CL_SUCCESS;
}

cl_int distributedCL::ReleaseEvent(cl_event event, const init_list& ranks) {
    return acts(ranks) ? ::clReleaseEvent(event) : CL_SUCCESS;
}

} // namespace distCL
