// Ranks without a shared file system: each has its own `scratch`, where one name may stand for different files.
#include "shared_scratch.hpp"

#include <clfleet/checkpoint.hpp>
#include <clfleet/clfleet.hpp>

namespace clfleet::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class OwnFolders : public InSharedFolder {
protected:
    void SetUp() override {
        if (fleet().ranks() == 1)
            GTEST_SKIP() << "needs two ranks";
        counting().save(folder / "original.npy");
        original = contents(folder / "original.npy");
    }

    /// Several blocks of the comparison.
    static Array<int> counting() {
        auto array = fleet().array<int>(900'001);
        array.generate([](Index i) { return i; });
        return array;
    }

    static std::string error_of(const std::function<void()>& call) try {
        call();
        return "none";
    } catch (const Error& error) {
        return error.what();
    }

    const bool last = fleet().rank() == fleet().ranks() - 1;
    const std::string last_rank = "rank " + std::to_string(fleet().ranks() - 1);
    std::string original;
};

TEST_F(OwnFolders, CopiesLoad) {
    EXPECT_EQ(fleet().load<int>(scratch.write("a.npy", original)).gather(), counting().gather());
    EXPECT_EQ(fleet().load<int>(last ? scratch / "a.npy" : folder / "a.npy").at(900'000), 900'000);
}

TEST_F(OwnFolders, ACopyThatDiffersInOneBitIsRefused) {
    for (const std::size_t place : {std::size_t{200}, original.size() / 2, original.size() - 1}) {
        std::string copy = original;
        copy[place] = static_cast<char>(copy[place] ^ last);
        const auto file = scratch.write("a.npy", copy);
        const auto is_refused = HasSubstr("a.npy' is not the same file on " + last_rank);
        EXPECT_THAT(error_of([&] { (void)fleet().load(file); }), is_refused);
        EXPECT_THAT(error_of([&] { (void)HostArray::open(fleet(), file); }), is_refused);
    }
}

TEST_F(OwnFolders, AMissingCopyNamesItsRankAndTheRemedy) {
    const auto file = last ? scratch / "a.npy" : scratch.write("a.npy", original);
    EXPECT_THAT(error_of([&] { (void)fleet().load(file); }),
                AllOf(HasSubstr(last_rank), HasSubstr("No such file"), HasSubstr("copy it to every host")));
}

TEST_F(OwnFolders, AStreamDoesNotReadTheCopiesOfAFileThatItReplaced) {
    const HostArray array = HostArray::open(fleet(), scratch.write("a.npy", original));
    const Stream add_one(fleet()
                             .compile("kernel void add_one(global int* a) { ++a[get_global_id(0)]; }")
                             .kernel("add_one")
                             .over(array.shape().size()));
    add_one(inout(array, own));
    EXPECT_THAT(error_of([&] { add_one(inout(array, own)); }), HasSubstr("is not the same file on rank 1"));
    EXPECT_EQ(fleet().load<int>(folder / "a.npy").at(900'000), 900'001);
}

TEST_F(OwnFolders, ACheckpointResumesFromRankZerosFolderAlone) {
    const auto run = [&](Index steps) {
        Array<int> state = counting();
        const auto advance = [&](Index, Index count) {
            state.fill(state.at(900'000) + static_cast<int>(count));
            return Stepped{count};
        };
        const Stepped stepped = run_with_checkpoints(fleet(), {{}, {state}, {}, advance}, steps, {scratch / "saved"});
        EXPECT_EQ(state.min(), 900'000 + steps);
        return stepped.steps;
    };
    EXPECT_EQ(run(10), 10);
    EXPECT_EQ(run(25), 15);
}

} // namespace
} // namespace clfleet::test
