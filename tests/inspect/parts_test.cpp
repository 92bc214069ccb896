#include "cli/commands.hpp"
#include "inspect/cactus.hpp"
#include "inspect/drivers.hpp"
#include "inspect/job.hpp"
#include "inspect/machine_code.hpp"
#include "inspect/math.hpp"

#include <cmath>

namespace clfleet::test {
namespace {

using namespace inspect;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Ulp, CountsLastPlacesOfTheTrueValue) {
    EXPECT_EQ(ulp_error(1 + 0x3p-23F, 1), 3);
    EXPECT_EQ(ulp_error(1.5, 1.5L + 0x1p-52L), 1);
    EXPECT_EQ(ulp_error(0.0F, 0x1p-150L), 0.5);
    EXPECT_EQ(ulp_error(0x1p-149F, 0), 1);
    EXPECT_EQ(ulp_error(INFINITY, 1e39L), 0);
    EXPECT_EQ(ulp_error(INFINITY, std::numeric_limits<float>::max()), 1);
    EXPECT_GT(ulp_error(-INFINITY, 1e39L), 1e7);
    EXPECT_EQ(ulp_error(NAN, NAN), 0);
    EXPECT_EQ(ulp_error(NAN, 1), INFINITY);
    EXPECT_EQ(ulp_error(1.0F, NAN), INFINITY);
    EXPECT_EQ(ulp_error(1.0F, INFINITY), INFINITY);
}

RankReport rank_with(const char* host, unsigned cores, DeviceKind kind, const char* driver) {
    const DeviceInfo device{.kind = kind, .name = kind == DeviceKind::gpu ? "G" : "C", .driver = driver};
    return {host, cores, 8, 0, {{device}}};
}

TEST(Job, NamesRanksWhoseDriversDifferOrWhoseCoresAreTooFew) {
    const std::vector<RankReport> ranks{
        rank_with("a", 4, DeviceKind::gpu, "1"), rank_with("a", 3, DeviceKind::gpu, "1"),
        rank_with("b", 8, DeviceKind::gpu, "2"), rank_with("c", 8, DeviceKind::gpu, "2"),
        rank_with("d", 8, DeviceKind::cpu, "3")};
    const std::vector<Finding> differences = compare_ranks(ranks);
    ASSERT_EQ(differences.size(), 2U);
    EXPECT_THAT(differences[0].problem, HasSubstr("G has the driver 2, but 1 on rank 0"));
    EXPECT_EQ(differences[0].ranks, (std::vector<Rank>{2, 3}));
    EXPECT_THAT(differences[1].problem, HasSubstr("no GPU"));
    EXPECT_EQ(differences[1].ranks, std::vector<Rank>{4});
    EXPECT_EQ(compare_ranks(ranks, /*chosen=*/true).size(), 1U);
    const std::vector<Finding> bindings = check_bindings(ranks);
    ASSERT_EQ(bindings.size(), 1U);
    EXPECT_EQ(bindings[0].ranks, std::vector<Rank>{1});
}

TEST(Job, MissesAGpuThatOnlyTheOperatingSystemHas) {
    const Scratch dev;
    EXPECT_TRUE(check_hardware({}, dev / "").empty());
    dev.write("nvidiactl", "");
    EXPECT_EQ(check_hardware({{.kind = DeviceKind::cpu}}, dev / "").size(), 1U);
    EXPECT_TRUE(check_hardware({{.kind = DeviceKind::gpu, .vendor = "NVIDIA Corporation"}}, dev / "").empty());
}

TEST(Cactus, AnswersWithTheFolderAndNameThatItFound) {
    const Scratch scratch;
    succeed(scratch, "mkdir -p none wide/lib64 lone/lib; touch wide/lib64/libOpenCL.so lone/lib/libOpenCL.so.1");
    EXPECT_THAT(cactus_configuration({scratch / "none", scratch / "wide", scratch / "lone"}),
                HasSubstr("/wide/lib64\nOPENCL_LIBS     = OpenCL\n"));
    EXPECT_THAT(cactus_configuration({scratch / "lone"}), HasSubstr("/lone/lib\nOPENCL_LIBS     = :libOpenCL.so.1\n"));
    EXPECT_THROW(cactus_configuration({scratch / "none"}), Error);
}

TEST(Disasm, ShowsPoclsCodeForAFileOfAnyName) {
    const Scratch scratch;
    scratch.write("$(touch hacked); a.cl", R"(
        kernel void scale(global int* a) { a[get_global_id(0)] ^= FACTOR; }
        __attribute__((reqd_work_group_size(4, 1, 1))) kernel void turn(global int* a) {
            local int held[64];
            held[get_local_id(0)] = a[get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            a[get_local_id(0)] = held[3 - get_local_id(0)];
        })");
    const std::string disasm =
        "unset POCL_WORK_GROUP_SPECIALIZATION; mkdir -p 'tmp;1'; TMPDIR='tmp;1' clfleet disasm --devices cpu *.cl ";
    const std::string both = succeed(scratch, disasm + "-D FACTOR=0x1234");
    EXPECT_THAT(both, ContainsRegex("== kernel scale\nlocal memory: 0 bytes.*any work-group size.*0x1234"));
    // The figure is the driver's, and PoCL 5 leaves out the arrays that a kernel declares.
    const std::string local_bytes = both.find("driver 5.") == std::string::npos ? "256" : "0";
    EXPECT_THAT(both,
                ContainsRegex("== kernel turn\nlocal memory: " + local_bytes + " bytes.*work-groups of 4,1,1.*ret"));
    EXPECT_THAT(succeed(scratch, disasm + "scale -D FACTOR=0x1234 --local 1"),
                AllOf(HasSubstr("work-groups of 1,1,1"), HasSubstr("0x1234"), Not(HasSubstr("kernel turn"))));
    EXPECT_THAT(scratch.names(), ::testing::ElementsAre("$(touch hacked); a.cl", "tmp;1"));

    expect_refusal(scratch, disasm + "other -D FACTOR=0x1234", 1,
                   "has no kernel 'other'. Its kernels are: scale, turn");
    expect_refusal(scratch, disasm + "--local 100000,100000", 1, "a work-group on");
    expect_refusal(scratch, disasm + "--local 0", 2, "--local takes");
    expect_refusal(scratch, "clfleet disasm absent.cl", 1, "absent.cl");
}

TEST(Disasm, ShowsOneKernelsPtxAndWhatTheCudaToolsMakeOfIt) {
    const std::string text = describe_binary(R"(//
.version 7.0
.target sm_80, texmode_independent
.address_size 64
.entry first(.param .u64 a)
{
    { ret; }
}
.entry second(.param .u64 a)
{
    .reg .u64 %address;
    ld.param.u64 %address, [a];
    st.global.u32 [%address], 4660;
    ret;
}
)",
                                             {{"second"}});
    EXPECT_THAT(text, AllOf(HasSubstr("-- PTX\n"), HasSubstr("[%address], 4660"), Not(HasSubstr("first")),
                            HasSubstr("-- SASS for sm_80\n")));
    const Scratch scratch;
    if (scratch.shell("command -v ptxas").status == 0) {
        EXPECT_THAT(text, ContainsRegex("registers: [1-9][0-9]*\nstack: 0 bytes\nspills: 0 bytes stored"));
    }
    EXPECT_THAT(text, ContainsRegex(scratch.shell("command -v ptxas && command -v nvdisasm").status == 0
                                        ? "0x1234.*STG"
                                        : "Not available: cannot run|STG"));
}

TEST(Disasm, ShowsAnUnknownBinaryAsItIs) {
    EXPECT_THAT(describe_binary("v_add v0, v1\n", {{"k"}}), HasSubstr("13 bytes\nv_add v0, v1\n"));
    EXPECT_THAT(describe_binary("\x01\x02hi", {{"k"}}), ContainsRegex("00000000  01 02 68 69 +\\.\\.hi\n"));
    EXPECT_THAT(describe_binary("\177ELF\x01/k.so", {{"k"}}), ContainsRegex("Shown as bytes: .*7f 45 4c 46"));
}

} // namespace
} // namespace clfleet::test
