#include "cli/commands.hpp"

namespace clfleet::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// Has Python's own parser read t.json into `events`, with its slices in `slices`, and then runs `checks`.
void inspect(const Scratch& scratch, const std::string& checks) {
    const Outcome outcome = scratch.python(R"(
import json
events = json.load(open('t.json'))['traceEvents']
slices = sorted((e for e in events if e['ph'] == 'X'), key=lambda e: e['ts'])
def named(name, rank): return [e for e in slices if e['name'] == name and e['pid'] == rank]
tracks = {(e['pid'], e['tid']): e['args']['name'] for e in events if e['name'] == 'thread_name'}
ends = {}
for e in slices:
    track = e['pid'], e['tid']
    assert e['ts'] >= 0 and e['dur'] > 0, e
    assert tracks[track].startswith('host') or e['ts'] >= ends.get(track, 0) - 1e-4, e
    ends[track] = e['ts'] + e['dur']
)" + checks);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Trace, RanksShareOneFileWithKernelsCopiesAndArrows) {
    const Scratch scratch;
    succeed(scratch,
            fmt::format("CLFLEET_TRACE=t.json CLFLEET_CHECK=off CLFLEET_IN_PLACE=0 {} 2 traced-job 10 end", mpirun));
    inspect(scratch, R"(
for rank in 0, 1:
    assert len(named('shift', rank)) >= 10
    assert [e['args']['bytes'] for e in named('send', rank)] == [400] * 9
    assert sum(e['args']['bytes'] == 400 for e in named('upload', rank)) == 9
starts, finishes = ({e['id']: e for e in events if e['ph'] == phase} for phase in 'sf')
assert len(starts) == 18 and starts.keys() == finishes.keys()
assert all(s['pid'] != finishes[i]['pid'] and s['ts'] < finishes[i]['ts'] for i, s in starts.items())
# The devices' clocks agree with the host's: the last launch follows the last halo, and closely.
for rank in 0, 1:
    assert 0 < named('shift', rank)[-1]['ts'] - named('receive', rank)[-1]['ts'] < 5e6
)");
    EXPECT_THAT(
        succeed(scratch, "clfleet trace t.json --svg t.svg"),
        AllOf(HasSubstr("of 2 ranks"), ContainsRegex("rank 0 -> rank 1 +9 +0.004 MB"), HasSubstr("The bottleneck is")));
    EXPECT_EQ(
        scratch.python("import xml.dom.minidom as m; assert m.parse('t.svg').getElementsByTagName('circle')").status,
        0);
}

TEST(Trace, ShowsAProgramOnDistributedCl) {
    const Scratch scratch;
    succeed(scratch, fmt::format("CLFLEET_TRACE=t.json {} 3 nonblocking_communication 0", mpirun));
    inspect(scratch, R"(
assert {e['pid'] for e in slices if e['cat'] == 'kernel'} == {0, 1, 2}
assert named('send', 0) and named('receive', 1) and named('upload', 2)
)");
}

TEST(Trace, SampledLaunchesAreAllCounted) {
    const Scratch scratch;
    succeed(scratch, "CLFLEET_TRACE=t.json traced-job 20000 end");
    inspect(scratch, "assert len(named('shift', 0)) == 20000");
}

TEST(Trace, AFailedJobLeavesAReadableOne) {
    for (const char* ending : {"throw", "kill"}) {
        const Scratch scratch;
        EXPECT_NE(
            scratch.shell(fmt::format("ulimit -c 0; CLFLEET_TRACE=t.json {} 2 traced-job 5 {}", mpirun, ending)).status,
            0);
        inspect(scratch, "assert len(named('shift', 1)) >= 5");
    }
}

TEST(Trace, AFileThatCannotBeMadeIsAnError) {
    expect_refusal(Scratch(), "clfleet stream -datasize=1 --trace no/t.json", 1, "cannot write the trace 'no/t.json'");
}

std::string slice(const char* kind, const char* name, int track, int start, int duration, int bytes = 0) {
    return fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}","pid":0,"tid":{},"ts":{},"dur":{},"args":{{"bytes":{}}}}},)", kind, name,
        track, start, duration, bytes);
}

std::string queues() {
    std::string text = "\xEF\xBB\xBF[\r\n";
    for (const int track : {1, 2})
        text += fmt::format(R"({{"ph":"M","name":"thread_name","pid":0,"tid":{},)"
                            R"("args":{{"name":"device 0, queue {}","device":"device 0 <x>"}}}},)",
                            track, track);
    return text;
}

TEST(TraceCommand, AddsUpKernelsLinksOverlapAndIdleTime) {
    const Scratch scratch;
    scratch.write("t.json", queues() + slice("upload", "upload", 1, 0, 4000, 8'000'000) +
                                slice("upload", "upload", 1, 4000, 4000, 8'000'000) +
                                slice("kernel", "k", 2, 7000, 1000) + slice("kernel", "k", 2, 9000, 1000) + "{}]");
    EXPECT_THAT(succeed(scratch, "clfleet trace t.json"),
                AllOf(HasSubstr("4 events of 1 rank in 10 ms"), ContainsRegex("k +2 +2 ms +1 ms +100 %"),
                      ContainsRegex("host -> device 0 +2 +16.000 MB +8 ms +2 GB/s"),
                      ContainsRegex("device 0 <x> +20 % +80 % +50 % +10 %"),
                      HasSubstr("The bottleneck is the link to rank 0, device 0")));
    EXPECT_THAT(succeed(scratch, "clfleet trace t.json --from 7.5 --to 99"),
                AllOf(ContainsRegex("device 0 +1 +1.000 MB"), HasSubstr("The bottleneck is computing")));
}

TEST(TraceCommand, ReadsAFileThatIsCutShortAndRefusesOthers) {
    const Scratch scratch;
    std::string launches = queues();
    for (int i = 0; i < 100; ++i)
        launches += slice("kernel", "tiny", 1, 10 * i, 2);
    scratch.write("cut.json", launches + R"({"ph":"X","na)");
    EXPECT_THAT(succeed(scratch, "clfleet trace cut.json"),
                AllOf(HasSubstr("cut short"), HasSubstr("100 events"), HasSubstr("The bottleneck is launching")));
    scratch.write("none.json", R"({"traceEvents":[]})");
    EXPECT_THAT(succeed(scratch, "clfleet trace none.json --svg none.svg"), HasSubstr("no events"));
    scratch.write("bad.json", launches + "oops" + launches);
    expect_refusal(scratch, "clfleet trace bad.json", 1, "damaged");
    expect_refusal(scratch, "echo '{}' | clfleet trace -", 1, "no trace");
    expect_refusal(scratch, "touch empty; clfleet trace empty", 1, "no trace");
    expect_refusal(scratch, "clfleet trace missing.json", 1, "missing.json");
    expect_refusal(scratch, "clfleet trace cut.json --svg ./cut.json", 2, "replace");
}

} // namespace
} // namespace clfleet::test
