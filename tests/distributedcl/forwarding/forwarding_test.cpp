// Defines every OpenCL function in place of the loader, to see exactly what each wrapped call passes on.

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <distributedCL.h>
#include <gmock/gmock.h>

#include <set>

// NOLINTBEGIN(performance-no-int-to-ptr, bugprone-macro-parentheses)
namespace {

using Words = std::vector<std::uintptr_t>;

std::vector<std::pair<std::string, Words>> calls;

constexpr std::uintptr_t made = 1000;

template <class T>
T from_word(std::uintptr_t word) {
    if constexpr (std::is_pointer_v<T>)
        return reinterpret_cast<T>(word);
    else
        return static_cast<T>(word);
}

/// The tests pass each argument's position, counted from 1; events stand for the position of their list.
template <class T>
std::uintptr_t to_word(T value, std::uintptr_t position) {
    if constexpr (std::is_same_v<T, cl_event*>) {
        if (value)
            *value = from_word<cl_event>(made);
        return position;
    } else if constexpr (std::is_same_v<T, const cl_event*>) {
        return value ? reinterpret_cast<std::uintptr_t>(*value) : 0;
    } else if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<std::uintptr_t>(value);
    } else {
        return value;
    }
}

template <class... Arguments>
void record(const char* name, Arguments... arguments) {
    [[maybe_unused]] std::uintptr_t position = 0;
    calls.emplace_back(name, Words{to_word(arguments, ++position)...});
}

} // namespace

#define LIST(...) __VA_ARGS__
#define CL_RETURNS_STATUS(name, parameters, arguments)                                                                 \
    cl_int cl##name parameters {                                                                                       \
        record(#name, LIST arguments);                                                                                 \
        return CL_SUCCESS;                                                                                             \
    }
#define CL_RETURNS_OBJECT(type, name, parameters, arguments)                                                           \
    type cl##name(LIST parameters, cl_int* errcode_ret) {                                                              \
        record(#name, LIST arguments);                                                                                 \
        *errcode_ret = CL_SUCCESS;                                                                                     \
        return from_word<type>(made);                                                                                  \
    }
#define CL_RETURNS_POINTER(name, parameters, arguments)                                                                \
    void* cl##name parameters {                                                                                        \
        record(#name, LIST arguments);                                                                                 \
        return from_word<void*>(made);                                                                                 \
    }
#define CL_RETURNS_NOTHING(name, parameters, arguments)                                                                \
    void cl##name parameters {                                                                                         \
        record(#name, LIST arguments);                                                                                 \
    }
#define CL_TAKES_NOTHING(name)                                                                                         \
    cl_int cl##name() {                                                                                                \
        record(#name);                                                                                                 \
        return CL_SUCCESS;                                                                                             \
    }
#include <clfleet/entry_points.def>

namespace {

/// Arguments for one call, and what comes back through them.
struct Probe {
    std::vector<distCL_event> wait_list;
    distCL_event event;
    bool has_event = false;

    template <class T>
    T argument(std::uintptr_t position) {
        if constexpr (std::is_same_v<T, distCL_event*>) {
            has_event = true;
            return &event;
        } else if constexpr (std::is_same_v<T, const distCL_event*>) {
            wait_list.assign(position - 1, from_word<cl_event>(position));
            return wait_list.data();
        } else if constexpr (std::is_same_v<T, distCL_event>) {
            return from_word<cl_event>(position);
        } else {
            return from_word<T>(position);
        }
    }
};

class Forwarding : public testing::Test {
protected:
    /// `call(ranks, probe)` makes the call; `has_result` says whether its object has come back.
    void check(const std::string& name, std::size_t count, const std::function<cl_int(const init_list&, Probe&)>& call,
               const std::function<bool()>& has_result) {
        SCOPED_TRACE(name);
        Probe probe;
        calls.clear();
        EXPECT_THROW(call({0, 2}, probe), std::runtime_error);
        EXPECT_EQ(call({1 - dcl.world_rank}, probe), CL_SUCCESS);
        EXPECT_TRUE(calls.empty() && probe.event.size == 0 && !(has_result && has_result()));

        EXPECT_EQ(call({dcl.world_rank}, probe), CL_SUCCESS);
        EXPECT_TRUE(!has_result || has_result());
        EXPECT_EQ(probe.event.size, probe.has_event ? 1 : 0);
        Words positions;
        while (positions.size() < count)
            positions.push_back(positions.size() + 1);
        if (!rerouted.contains(name)) {
            EXPECT_THAT(calls, testing::Contains(std::pair(name, positions)));
        }
    }

    template <class... Parameters, class Member>
    void check(const std::string& name, void (*)(Parameters...), Member member,
               const std::function<bool()>& has_result = {}) {
        const auto call = [&]<std::size_t... index>(std::index_sequence<index...>) {
            return [&](const init_list& ranks, [[maybe_unused]] Probe& probe) {
                return member(ranks, probe.argument<Parameters>(index + 1)...);
            };
        }
        (std::index_sequence_for<Parameters...>());
        check(name, sizeof...(Parameters), call, has_result);
    }

    template <class T>
    static bool is_made(const T& object) {
        if constexpr (std::is_same_v<T, distCL_event>)
            return object.size == 1;
        else
            return object == from_word<T>(made);
    }

    /// These become other calls, or none; the tests on a real device cover them.
    const std::set<std::string> rerouted{"WaitForEvents",  "RetainEvent",   "ReleaseEvent",
                                         "EnqueueBarrier", "EnqueueMarker", "EnqueueWaitForEvents"};
    distCL::distributedCL dcl{nullptr, nullptr};
};

TEST_F(Forwarding, EveryCallReachesOpenClUnchangedOnItsRanksAndNowhereElse) {
#define CL_RETURNS_STATUS(name, parameters, arguments)                                                                 \
    check(#name, static_cast<void(*) parameters>(nullptr),                                                             \
          [&](init_list ranks, auto... all) { return dcl.name(all..., ranks); });
#define CL_RETURNS_OBJECT(type, name, parameters, arguments)                                                           \
    {                                                                                                                  \
        type result{};                                                                                                 \
        check(                                                                                                         \
            #name, static_cast<void(*) parameters>(nullptr),                                                           \
            [&](init_list ranks, auto... all) { return dcl.name(&result, all..., ranks); },                            \
            [&] { return is_made(result); });                                                                          \
    }
#define CL_RETURNS_POINTER(name, parameters, arguments) CL_RETURNS_OBJECT(void*, name, parameters, arguments)
#define CL_RETURNS_NOTHING CL_RETURNS_STATUS
#define CL_TAKES_NOTHING(name) CL_RETURNS_STATUS(name, (), ())
#define cl_event distCL_event
#include <clfleet/entry_points.def>
#undef cl_event
}

} // namespace
// NOLINTEND(performance-no-int-to-ptr, bugprone-macro-parentheses)
