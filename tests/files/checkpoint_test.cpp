#include "shared_scratch.hpp"

#include <clfleet/checkpoint.hpp>
#include <clfleet/error.hpp>

#include <thread>

namespace clfleet::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Checkpoints : public InSharedFolder {
protected:
    /// A fresh job whose every step adds 1 to each of `counts`. It fails on reaching step `crash`.
    SteppedJob job(Index crash = -1) {
        legs.clear();
        counts.fill(5);
        labels.generate([](Index i) { return i; });
        const auto advance = [this, crash](Index done, Index count) {
            if (done == crash)
                throw Error("crash");
            legs.push_back(count);
            const Index now = counts.at(0) + count;
            counts.fill(now);
            labels.generate([&](Index i) { return now + i; });
            return Stepped{count};
        };
        return {{{"speed", "1"}}, {counts, labels}, {}, advance};
    }

    void expect_refused(const SteppedJob& other, Index steps, const char* cause) {
        const std::string before = contents(file);
        EXPECT_THAT([&] { run_with_checkpoints(fleet(), other, steps, {folder}); },
                    ThrowsMessage<Error>(HasSubstr(cause)));
        EXPECT_EQ(contents(file), before);
    }

    Array<Index> counts = fleet().array<Index>({11, 3});
    Array<std::uint8_t> labels = fleet().array<std::uint8_t>({7});
    std::vector<Index> legs;
    std::filesystem::path file = folder / "clfleet.checkpoint";
};

TEST_F(Checkpoints, ARunResumesFromTheLastSave) {
    EXPECT_THROW(run_with_checkpoints(fleet(), job(20), 100, {folder / "a/b", 10}), Error);
    EXPECT_EQ(run_with_checkpoints(fleet(), job(), 100, {folder / "a/b", 30}).steps, 80);
    EXPECT_THAT(legs, ElementsAre(10, 30, 30, 10));
    EXPECT_EQ(run_with_checkpoints(fleet(), job(), 100, {folder / "a/b"}).steps, 0);
    EXPECT_EQ(counts.gather(), std::vector<Index>(33, 105));
    EXPECT_EQ(labels.at(6), 111);
}

TEST_F(Checkpoints, TheClockSavesOnlyWhenItsIntervalHasPassed) {
    EXPECT_THROW(run_with_checkpoints(fleet(), job(4 + 16), 1000, {.folder = folder, .seconds = 1000}), Error);
    EXPECT_THAT(contents(file), HasSubstr("\nstep 0\n"));
    EXPECT_THROW(run_with_checkpoints(fleet(), job(4), 1000, {.folder = folder, .seconds = 0}), Error);
    EXPECT_THAT(contents(file), HasSubstr("\nstep 4\n"));
}

TEST_F(Checkpoints, SlowStepsShortenTheLegs) {
    SteppedJob slow = job();
    slow.advance = [quick = slow.advance](Index done, Index count) {
        std::this_thread::sleep_for(count * std::chrono::milliseconds(10));
        return quick(done, count);
    };
    run_with_checkpoints(fleet(), slow, 6, {.folder = folder, .seconds = 0.02});
    EXPECT_THAT(legs, ElementsAre(4, 1, 1));
}

TEST_F(Checkpoints, AnotherJobIsRefused) {
    run_with_checkpoints(fleet(), job(), 10, {folder});
    expect_refused(job(), 9, "at step 10, beyond the 9");
    SteppedJob other = job();
    other.settings[0].second = "2";
    expect_refused(other, 20, R"(with "speed = 1" where this one has "speed = 2")");
    other = job();
    labels.generate([](Index i) { return 6 - i; });
    expect_refused(other, 20, "initial state uchar (7,)");
}

TEST_F(Checkpoints, AnotherRuleParameterOrBoundaryIsRefused) {
    const auto run = [&](const char* rule, int gain, Boundary boundary) {
        Stencil stencil(fleet(), rule);
        run_with_checkpoints(stencil.field("u", labels).set("gain", gain).boundary(boundary), 0, {folder});
    };
    run("gain * u(1)", 2, Boundary::fixed);
    run("gain * u(1)", 2, Boundary::fixed);
    const auto is_refused = ThrowsMessage<Error>(HasSubstr("another job"));
    EXPECT_THAT([&] { run("gain * u(-1)", 2, Boundary::fixed); }, is_refused);
    EXPECT_THAT([&] { run("gain * u(1)", 3, Boundary::fixed); }, is_refused);
    EXPECT_THAT([&] { run("gain * u(1)", 2, Boundary::mirror); }, is_refused);
}

TEST_F(Checkpoints, AnyDamageIsRefused) {
    run_with_checkpoints(fleet(), job(), 10, {folder});
    const std::string good = contents(file);
    const auto expect_damage = [&](std::size_t at, const std::string& with, const char* cause) {
        on_first_rank([&] { scratch.write(file, std::string(good).replace(at, 1, with)); });
        expect_refused(job(), 100, cause);
    };
    expect_damage(0, "x", "not a checkpoint");
    expect_damage(good.find('1'), "2", "its format is version 2");
    expect_damage(good.find("10"), "2", "checksum does not match");
    expect_damage(good.size() - 1, "x", "checksum does not match");
    expect_damage(good.size() - 1, "", "truncated");
    for (std::size_t at = 0; at < good.size(); at += 11)
        expect_damage(at, std::string(1, static_cast<char>(good[at] ^ 0x41)), "clfleet.checkpoint");
}

} // namespace
} // namespace clfleet::test
