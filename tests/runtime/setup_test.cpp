#include "device/choice.hpp"
#include "support/fleet.hpp"

#include <clfleet/error.hpp>

#include <gmock/gmock.h>

#include <cstdlib>

namespace clfleet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Three GPUs, the first also through a second driver, and a CPU through two.
std::vector<int> chosen(std::string_view selection, int host_rank = 0, int host_ranks = 1) {
    const auto gpu = [](int index, const char* platform, const char* address) {
        return DeviceInfo{.index = index, .kind = DeviceKind::gpu, .platform = platform, .bus_address = address};
    };
    const std::vector host{gpu(0, "A", "1"), gpu(1, "A", "2"),       gpu(2, "A", "3"),
                           gpu(3, "B", "1"), DeviceInfo{.index = 4}, DeviceInfo{.index = 5}};
    return device::choose_devices(host, selection, host_rank, host_ranks);
}

TEST(DeviceChoice, TakesEachChipOnce) {
    EXPECT_THAT(chosen(""), ElementsAre(0, 1, 2));
    EXPECT_THAT(chosen(" CPU\r"), ElementsAre(4));
    EXPECT_THAT(chosen("all"), ElementsAre(0, 1, 2, 4));
    EXPECT_THAT(chosen("3, 3 ,0"), ElementsAre(3, 3, 0));
}

TEST(DeviceChoice, DealsDevicesOutAndSharesThemWhenRanksOutnumberThem) {
    EXPECT_THAT(chosen("", 0, 2), ElementsAre(0));
    EXPECT_THAT(chosen("", 1, 2), ElementsAre(1, 2));
    for (int rank = 0; rank < 6; ++rank)
        EXPECT_THAT(chosen("gpu", rank, 6), ElementsAre(rank / 2));
}

TEST(DeviceChoice, NamesWhatIsWrong) {
    EXPECT_THAT([] { chosen("6"); }, ThrowsMessage<Error>(HasSubstr("no device 6")));
    EXPECT_THAT([] { chosen("0,,1"); }, ThrowsMessage<Error>(HasSubstr("not gpu, cpu, all")));
    EXPECT_THAT([] { device::choose_devices({}, "", 0, 1); }, ThrowsMessage<Error>(HasSubstr("no OpenCL device")));
}

Settings settings_with(const char* variable, const char* value) {
    setenv(variable, value, 1);
    const std::shared_ptr<void> restore(nullptr, [&](void*) { unsetenv(variable); });
    return Settings::from_environment();
}

TEST(Settings, ReadValuesAsPeopleTypeThem) {
    EXPECT_EQ(settings_with("CLFLEET_MEMORY", "1.5 GiB").memory.count, 3U << 29);
    EXPECT_EQ(settings_with("CLFLEET_MEMORY", "64m").memory.count, 64U << 20);
    EXPECT_EQ(settings_with("CLFLEET_CHECK", " OFF\r").check, Check::off);
    EXPECT_THAT(settings_with("CLFLEET_WEIGHTS", "3, 0.5").weights, ElementsAre(3, 0.5));
}

TEST(Settings, BadValueListsTheGoodOnes) {
    EXPECT_THAT([] { settings_with("CLFLEET_CHECK", "some"); },
                ThrowsMessage<Error>("CLFLEET_CHECK is 'some', but takes sampled, all or off."));
    EXPECT_THAT([] { settings_with("CLFLEET_MEMORY", "8 Gigs"); }, ThrowsMessage<Error>(HasSubstr("such as 500M")));
}

TEST(Fleet, RefusesWeightsForAnotherNumberOfDevices) {
    Settings settings = Settings::from_environment();
    settings.weights.assign(test::fleet().device_count() + 1, 1);
    EXPECT_THAT([&] { Fleet{settings}; }, ThrowsMessage<Error>(HasSubstr("a number for each")));
}

TEST(Fleet, SurveyListsEveryRanksDevices) {
    const std::vector<RankInfo> ranks = test::fleet().survey();
    ASSERT_EQ(std::ssize(ranks), test::fleet().ranks());
    int used = 0;
    for (const RankInfo& rank : ranks) {
        used += static_cast<int>(rank.used.size());
        EXPECT_THAT(test::fleet().description(), HasSubstr(rank.available.at(rank.used.at(0)).name));
    }
    EXPECT_EQ(used, test::fleet().device_count());
}

TEST(Fleet, OneRanksFailureTogetherIsEveryRanksAndTheFleetCarriesOn) {
    const Fleet& fleet = test::fleet();
    const auto last_rank_fails = [&] {
        if (fleet.rank() == fleet.ranks() - 1)
            throw Error("the disk is full");
    };
    EXPECT_THAT([&] { fleet.together(last_rank_fails); }, ThrowsMessage<Error>(testing::EndsWith("the disk is full")));
    const auto last_rank_throws_a_number = [&] {
        if (fleet.rank() == fleet.ranks() - 1)
            throw 7;
    };
    EXPECT_ANY_THROW(fleet.together(last_rank_throws_a_number));
    EXPECT_EQ(fleet.broadcast(std::to_string(fleet.rank())), "0");
}

} // namespace
} // namespace clfleet
