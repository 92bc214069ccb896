#include "cli/commands.hpp"

namespace clfleet::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

/// Sets $pocl to PoCL's library, and shows OpenCL only the entries in the folder `vendors`.
const std::string own_vendors = R"sh(
pocl=$(cat /etc/OpenCL/vendors/pocl.icd)
mkdir vendors
unset OCL_ICD_FILENAMES
export OCL_ICD_VENDORS=$PWD/vendors/
)sh";

std::string with_fault(std::string_view text, std::string_view replacement) {
    return fmt::format("LD_LIBRARY_PATH=$FAULTY_OPENCL:$LD_LIBRARY_PATH FAULTY_TEXT='{}' FAULTY_REPLACEMENT='{}' ",
                       text, replacement);
}

TEST(Doctor, FindsOnlyTheRankWhoseCosineIsWrongForLargeArguments) {
    const Scratch scratch;
    const std::string doctor = "clfleet doctor --json --devices cpu";
    const std::string fault = with_fault("= cos(x);", "= cos(fabs(x) > 1e6f ? fmod(x, (REAL)(2 * M_PI)) : x);");
    // The faulty rank may get another OpenCL library than the healthy one, so offer only what all libraries read.
    const std::string job = fmt::format("{} 1 {} : -n 1 env {}{} > out.json", mpirun, doctor, fault, doctor);
    EXPECT_EQ(scratch.shell(own_vendors + "echo $pocl >vendors/pocl.icd\n" + job).status, 1);
    const Outcome checked = scratch.python(R"(
import json
report = json.load(open("out.json"))
assert not report["passed"]
failures = [f for f in report["findings"] if f["severity"] == "failure"]
assert [(f["check"], f["ranks"], f["problem"].split()[:2]) for f in failures] == [
    ("math", [1], ["float", "cos"]), ("math", [1], ["double", "cos"])], failures
assert all(f["remedy"] for f in failures)
for rank in report["ranks"]:
    (device,) = rank["devices"]
    assert device["runs_kernels"] and device["shifts_pointers"]
    assert 1e6 < rank["link_bytes_per_second"] < 1e13
    assert all(1e6 < device[kind + "_bytes_per_second"] < 1e13 for kind in ("memory", "upload", "download"))
math = {(m["function"], m["type"]): m for m in report["ranks"][0]["devices"][0]["math"]}
assert len(math) > 170
assert 0.4 < math["cos", "double"]["ulp"] <= math["cos", "double"]["bound"] == 4
assert math["x + y", "float"]["ulp"] == 0.5 and math["floor", "float"]["ulp"] == 0
assert math["native_cos", "float"]["bound"] is None
)");
    EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST(Doctor, PassesAHealthyDeviceWithWarningsOfATwinEntryAndOfBinding) {
    const Scratch scratch;
    const Outcome outcome = scratch.shell(own_vendors + R"sh(
        echo $pocl | tee vendors/a.icd >vendors/b.icd
        nproc
        taskset -c $(taskset -cp $$ | grep -oP ': \K\d+') clfleet doctor)sh");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, ContainsRegex("\n +cos +[0-9.]+ of 4 +[0-9.]+ of 4\n"));
    EXPECT_THAT(outcome.out, ContainsRegex("warning on rank 0: [^\n]*a.icd and [^\n]*b.icd name the same driver"));
    if (std::stoi(outcome.out) > 1) {
        EXPECT_THAT(outcome.out, ContainsRegex("bound to 1 of[^\n]*\n  remedy: Use mpirun --bind-to none"));
    }
}

TEST(Doctor, NamesEachBrokenEntryOnceForAllRanks) {
    const Scratch scratch;
    const Outcome outcome = scratch.shell(own_vendors + R"sh(
        echo libgone.so >vendors/gone.icd
        echo libm.so.6 >vendors/other.icd
        printf '%s\r\n' $pocl >vendors/windows.icd
        touch vendors/empty.icd
        clfleet doctor --ranks 2)sh");
    EXPECT_EQ(outcome.status, 1);
    for (const char* problem : {"gone.icd is broken: libgone.so", "other.icd is broken: libm.so.6 is no OpenCL driver",
                                "windows.icd is broken[^\n]*Windows line ending", "empty.icd is broken: it is empty",
                                "found no OpenCL device"})
        EXPECT_THAT(outcome.out,
                    ContainsRegex(fmt::format("failure on ranks 0-1: [^\n]*{}[^\n]*\n  remedy: ", problem)));
    EXPECT_THAT(outcome.err, EndsWith("clfleet: the doctor found 5 failures.\n"));
}

TEST(Doctor, FindsADriverThatTheLauncherDidNotPassOn) {
    const Outcome outcome = Scratch().shell(
        own_vendors + fmt::format("OCL_ICD_FILENAMES=$pocl {} 1 env -u OCL_ICD_FILENAMES clfleet doctor", mpirun));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex("vanish under the MPI launcher[^\n]*\n  remedy: Export HWLOC_COMPONENTS"));
}

TEST(Doctor, SaysWhyTheLibraryPassesOverAWorkingDriver) {
    const Outcome outcome = Scratch().shell(own_vendors + R"sh(
        echo $pocl >vendors/pocl.icd
        export LD_LIBRARY_PATH=$FAULTY_OPENCL:$LD_LIBRARY_PATH FAULTY_BLIND=1
        OCL_ICD_VENDORS=$PWD/vendors clfleet doctor
        clfleet doctor)sh");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, ContainsRegex("does not offer it.\n  remedy: Set OCL_ICD_VENDORS [^\n]* slash.*"
                                           "does not offer it.\n  remedy: Install an OpenCL library"));
}

TEST(Doctor, ReportsAKernelThatDoesNotBuildOrIsWrong) {
    const Scratch scratch;
    for (const auto& [replacement, problem] : {std::pair("+ ;", "does not compile"), {"+ 2;", "computes 0 + 1 = 2"}}) {
        const Outcome outcome = scratch.shell(with_fault("+ 1;", replacement) + "clfleet doctor --devices cpu");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("builds and runs a kernel: no"), HasSubstr(problem)));
    }
}

TEST(Doctor, ReportsAMissingLibraryWhichHelpDoesNotLookFor) {
    const Scratch scratch;
    const Outcome outcome = scratch.shell(R"sh(
        for name in libOpenCL.so libOpenCL.so.1; do ln -s $(ldd /bin/bash | grep -o '/[^ ]*libc.so.6') $name; done
        LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH clfleet doctor)sh");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("failure on rank 0: there is no OpenCL library.\n  remedy: Install"));
    // Both MPI and OpenCL begin by opening libraries.
    EXPECT_THAT(succeed(scratch, "LD_DEBUG=files clfleet --help 2>&1"), Not(HasSubstr("dynamically loaded")));
}

} // namespace
} // namespace clfleet::test
