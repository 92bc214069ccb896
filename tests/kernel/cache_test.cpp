#include "device/cache.hpp"
#include "kernel/shift_probe.hpp"
#include "kernel/support.hpp"
#include "runtime/fleet_state.hpp"
#include "support/scratch.hpp"

#include <entries.h>

#include <atomic>
#include <future>
#include <thread>

namespace clfleet::test {
namespace {

using device::Cache;
using namespace std::chrono_literals;

Settings cache_in(const std::filesystem::path& folder, std::uint64_t limit = 1 << 20) {
    Settings settings = Settings::from_environment();
    settings.cache = folder;
    settings.cache_size = {limit};
    return settings;
}

TEST(Cache, OneOfManyThatMissAtOnceMakesTheValue) {
    const Scratch folder;
    std::atomic<int> made = 0;
    std::vector<std::future<std::string>> values(8);
    for (auto& value : values)
        value = std::async(std::launch::async, [&] {
            return Cache(cache_in(folder / "new")).load_or_make("key", [&] {
                std::this_thread::sleep_for(50ms);
                return std::to_string(++made);
            });
        });
    for (auto& value : values)
        EXPECT_EQ(value.get(), "1");
    EXPECT_THAT(folder.names("new"), testing::SizeIs(1));
}

TEST(Cache, ADamagedEntryIsAMiss) {
    const Scratch folder;
    const Cache cache(cache_in(folder / ""));
    cache.store("key", "value");
    EXPECT_EQ(cache.load("key"), "value");
    EXPECT_EQ(cache.load("other"), std::nullopt);
    const std::string name = folder.names().at(0);
    const std::string whole = contents(folder / name);
    for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 1), whole + "x"}) {
        folder.write(name, damaged);
        EXPECT_EQ(cache.load("key"), std::nullopt);
    }
}

TEST(Cache, WorksWithoutAFolderToWriteIn) {
    const Scratch folder;
    const Cache cache(cache_in(folder.write("file", "") / "below"));
    EXPECT_EQ(cache.load_or_make("key", [] { return "made"; }), "made");
    EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST(Cache, RemovesTheLeastRecentlyUsedAndNothingOfTheUsers) {
    const Scratch folder;
    folder.write("thesis.entry", std::string(5000, 'x'));
    const Cache cache(cache_in(folder / "", 2500));
    const std::string value(1000, 'v');
    for (const char* key : {"a", "b", "c"}) {
        cache.store(key, value);
        std::this_thread::sleep_for(20ms); // file times are coarse
        EXPECT_TRUE(cache.load("a"));
        std::this_thread::sleep_for(20ms);
    }
    EXPECT_FALSE(cache.load("b"));
    EXPECT_TRUE(cache.load("c"));
    EXPECT_THAT(folder.names(), testing::AllOf(testing::SizeIs(3), testing::Contains("thesis.entry")));
}

cl_int CL_API_CALL refuse_launch(cl_command_queue, cl_kernel, cl_uint, const std::size_t*, const std::size_t*,
                                 const std::size_t*, cl_uint, const cl_event*, cl_event*) {
    return CL_OUT_OF_RESOURCES;
}

TEST(Cache, AProbeThatCouldNotRunIsNotRemembered) {
    const Scratch folder;
    const Fleet cached(cache_in(folder / ""));
    device::Device& device = *cached.state()->devices().front();

    const clfleet_function real =
        clfleet_replace_entry("clEnqueueNDRangeKernel", reinterpret_cast<clfleet_function>(refuse_launch));
    EXPECT_FALSE(kernel::can_shift_pointers(device));
    clfleet_replace_entry("clEnqueueNDRangeKernel", real);
    EXPECT_TRUE(kernel::can_shift_pointers(device));
}

TEST(Cache, ProgramsAreKeyedByTheirOptionsAndSurviveDamage) {
    const Scratch folder;
    const Fleet cached(cache_in(folder / ""));
    const auto value_with = [&](std::string_view options) {
        const auto result = cached.array<int>(1);
        cached.compile("kernel void k(global int* out) { *out = N; }", options).kernel("k").over(1)(result);
        return result.at(0);
    };
    EXPECT_EQ(value_with("-D N=1"), 1);
    EXPECT_EQ(value_with("-D N=2"), 2);
    const std::vector<std::string> names = folder.names();
    EXPECT_EQ(value_with("-D N=1"), 1);
    for (const std::string& name : names)
        folder.write(name, contents(folder / name).substr(0, 100));
    EXPECT_EQ(value_with("-D N=2"), 2);
    EXPECT_EQ(folder.names(), names);
    EXPECT_GE(names.size(), 2);
}

} // namespace
} // namespace clfleet::test
