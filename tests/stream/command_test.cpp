#include "cli/commands.hpp"

namespace clfleet::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(StreamCommand, TakesLearnOpenClsFlagsAndDefaults) {
    const Scratch scratch;
    EXPECT_THAT(succeed(scratch, "clfleet stream"),
                AllOf(HasSubstr("N Chunks: 10, Chunk Buffer Size: 10000000 (B)"), HasSubstr("All 25000000 sums")));
    EXPECT_THAT(succeed(scratch, "clfleet stream -datasize=0.5 -gpus="),
                HasSubstr("N Chunks: 2, Chunk Buffer Size: 250000 (B)"));
    EXPECT_THAT(succeed(scratch, "clfleet stream --chunksize 0.25 -gpus=0,0"),
                AllOf(HasSubstr("Data Size: 500000 (B)"), HasSubstr("Rank 0, device 0: 2 chunks")));
    EXPECT_THAT(succeed(scratch, "clfleet stream -datasize=1.000004 -chunksize=0.03 --ranks 2"),
                AllOf(HasSubstr("Together: 34 chunks"), HasSubstr("Rank 1"), HasSubstr("All 250001 sums")));
}

TEST(StreamCommand, RefusesBadSizesAndIndices) {
    const Scratch scratch;
    for (const auto& [flags, cause] : {std::pair{"-chunksize=0", "-chunksize"},
                                       {"-datasize=-1", "-datasize"},
                                       {"-datasize=lots", "lots"},
                                       {"-gpus=0,x", "-gpus"},
                                       {"-gpus=99", "device 99"},
                                       {"-gpus=0 --devices cpu", "--devices"},
                                       {"-size=3", "-size"}})
        expect_refusal(scratch, fmt::format("clfleet stream {}", flags), 2, cause);
    expect_refusal(scratch, "clfleet stream -datasize=1e8", 1, "Lower -datasize");
}

TEST(StreamCommand, RunStreamsWhatDoesNotFitAndGivesTheSameFiles) {
    const Scratch scratch;
    scratch.write("k.cl", R"(
        kernel void relax(global const int* a, global int* b, global int* visits, global int* top, int add) {
            const int x = get_global_id(0), y = get_global_id(1), i = y * 500 + x;
            if (y > 0 && y < 699)
                b[i] = (a[i - 500] + a[i + 500] + add) % 1000;
            visits[i] += a[i];
            if (x == 7)
                atomic_max(top, a[i]);
        })");
    ASSERT_EQ(scratch.python("import numpy as n; n.save('a.npy', n.random.randint(0, 999, (700, 500), 'i4'))").status,
              0);
    succeed(scratch, R"(
        cp a.npy original.npy
        go() { cp a.npy v$1.npy; clfleet run k.cl relax --global 500,700 --in a=a.npy:halo=1 --out b=b$1.npy:own \
               --inout visits=v$1.npy:own --out top=t$1.npy:max --set add=3 --repeat 4 --swap a,b $2 2>err$1; }
        go 0
        CLFLEET_MEMORY=2M go 1
        CLFLEET_MEMORY=1M go 2 '--ranks 2'
        test $(cat err0 err1 err2 | grep -c streams) = 2
        for f in b v t; do cmp ${f}0.npy ${f}1.npy; cmp ${f}0.npy ${f}2.npy; done
        cmp a.npy original.npy
        test $(ls -A | wc -l) = 15)");
}

} // namespace
} // namespace clfleet::test
