#include "kernel/support.hpp"

#include <clfleet/clfleet.hpp>

namespace clfleet::test {
namespace {

struct Point {
    float x, y, z;
};

Program compile_idioms(const Fleet& fleet) {
    constexpr std::string_view source =
#include "idioms.cl.inc"
        ;
    // Macros named like the prelude's variables must not disturb it.
    return fleet.compile(source, "-D FACTOR=2 -Dd=1 -D r=2");
}

const Program& idioms() {
    static const Program program = compile_idioms(fleet());
    return program;
}

void expect_doubles(const Kernel& kernel) {
    SCOPED_TRACE(kernel.name());
    const Index n = 3 * 7 * 2003;
    const auto from = fleet().array_of(counting<float>(n));
    const auto to = fleet().array<float>(n);
    kernel.over(to)(in(from, own), out(to, own));
    std::vector<float> expected = counting<float>(n);
    for (float& value : expected)
        value *= 2;
    EXPECT_EQ(to.gather(), expected);
}

TEST(Launch, RunsSourceAsPeopleWriteIt) {
    for (const char* name : {"decorated", "branches", "mirrored"})
        expect_doubles(idioms().kernel(name));
}

TEST(Launch, RewrittenKernelsHoldOnlyTheirSlabs) {
    const Fleet divided = fleet_with("0,0,0", Check::off);
    const Index n = 1 << 18;
    const auto from = divided.array<float>(n);
    const auto to = divided.array<float>(n);
    for (const char* name : {"decorated", "branches", "mirrored"})
        compile_idioms(divided).kernel(name).over(to)(in(from, own), out(to, own));
    EXPECT_LT(divided.statistics().peak_device_bytes, 1.2 * 2 * n * sizeof(float) / divided.ranks());
}

TEST(Launch, RunsKernelsThatCannotBeRewritten) {
    const Program program = fleet().compile(
#include "unrewritable.cl.inc"
    );
    for (const std::string& name : program.kernel_names())
        expect_doubles(program.kernel(name));
    EXPECT_THAT(program.kernel_names(), testing::ElementsAre("inner", "outer", "twice_float"));
}

TEST(Launch, SurvivesARewriteThatDoesNotCompile) {
    // The scan cannot see that `in` is const.
    expect_doubles(fleet()
                       .compile("#define INPUT(name) global const float* const name\n"
                                "kernel void k(INPUT(in), global float* out) {\n"
                                "    out[get_global_id(0)] = 2 * in[get_global_id(0)];\n"
                                "}")
                       .kernel("k"));
}

TEST(Launch, RunsKernelsWithoutParameters) {
    const Program program = fleet().compile("kernel void a() {}\nkernel void b(void) { (void)get_group_id(0); }");
    for (const char* name : {"a", "b"}) {
        EXPECT_THAT(program.kernel(name).parameters(), testing::IsEmpty());
        EXPECT_NO_THROW(program.kernel(name).over(1024)());
    }
    fleet().finish();
}

TEST(Launch, PassesEveryKindOfArgument) {
    const auto points = fleet().array<Point>(1000);
    const auto table = fleet().array_of<float>({1, 2, 3});
    idioms().kernel("mixed").over(points).group(8)(out(points, own), in(table, all), Point{100, 0, 0},
                                                   cl_float4{{0, 0, 0, 10}}, 0.5F, -7, 5, local(8), nullptr);
    const std::vector<Point> result = points.gather();
    for (int i = 0; i < 1000; ++i)
        ASSERT_THAT(result[i], testing::FieldsAre(100.5F + 10 * (i % 3 + 1), -7, 5 + i));
}

TEST(Launch, ResolvesTypedefsAndStructs) {
    std::vector<std::string> types;
    const Kernel mixed = idioms().kernel("mixed");
    for (const Parameter& parameter : mixed.parameters())
        types.push_back(parameter.type.name());
    EXPECT_THAT(types, testing::ElementsAre("12-byte struct", "float", "12-byte struct", "float4", "float", "short",
                                            "ulong", "int", "int"));
    const Parameter first = idioms().kernel("decorated").parameters().front();
    EXPECT_THAT(first, testing::FieldsAre("in", Parameter::Space::global, element_type_of<float>(), true));
}

TEST(Launch, VisitsEachItemOfAnAwkwardRangeOnce) {
    const Kernel kernel = idioms().kernel("count_visits");
    for (const Shape& shape : {Shape(1), Shape(100'003), Shape(67, 4099), Shape(5003, 7), Shape(37, 41, 43)}) {
        for (int split = 0; split < shape.axes(); ++split) {
            const auto cells = fleet().array<int>(shape);
            kernel.over(cells).split(split)(inout(cells, own.along(shape.axes() - 1 - split)));
            std::vector<int> expected(shape.size(), 1);
            for (Index i = 0; i < shape.size(); ++i)
                for (int axis = 0; axis < shape.axes(); ++axis)
                    expected[i] += i / shape.stride(axis) % shape[axis];
            ASSERT_EQ(cells.gather(), expected) << shape.text() << ", split " << split;
        }
    }
}

using Triple = std::array<int, 3>;

std::vector<int> undivided_answers(int dimensions, Triple size, Triple group, Triple offset) {
    std::vector<int> answers;
    for (int item = 0; item < size[0] * size[1] * size[2]; ++item) {
        const Triple at{item % size[0], item / size[0] % size[1], item / size[0] / size[1]};
        answers.push_back(dimensions);
        for (int d = 0; d < 3; ++d)
            answers.insert(answers.end(), {offset[d] + at[d], size[d], offset[d], at[d] / group[d], size[d] / group[d],
                                           at[d] % group[d], group[d]});
    }
    return answers;
}

void expect_undivided_answers(const std::string& code) {
    const std::string report =
#include "work_item_report.cl.inc"
        ;
    const Kernel kernel = fleet().compile(report + code).kernel("report");

    const auto line = fleet().array<int>({7 * 64, 22});
    kernel.over(7 * 64)(out(line, own));
    EXPECT_EQ(line.gather(), undivided_answers(1, {7 * 64, 1, 1}, {64, 1, 1}, {}));

    const auto plane = fleet().array<int>({14, 12, 22});
    kernel.over({12, 14}).group({3, 2}).offset({5, 9}).split(0)(out(plane, own.shift(-5).along(1)));
    EXPECT_EQ(plane.gather(), undivided_answers(2, {12, 14, 1}, {3, 2, 1}, {5, 9, 0}));

    const auto box = fleet().array<int>({10, 3, 4, 22});
    kernel.over({4, 3, 10}).group({2, 3, 2}).offset({1, 2, 3})(out(box, per_group(2)));
    EXPECT_EQ(box.gather(), undivided_answers(3, {4, 3, 10}, {2, 3, 2}, {1, 2, 3}));
}

TEST(Launch, KernelSeesTheWholeProblem) {
    expect_undivided_answers("kernel void report(global int* answers) { REPORT }");
}

TEST(Launch, HelperSeesTheWholeProblem) {
    expect_undivided_answers("void help(global int* answers) { REPORT }\n"
                             "kernel void report(global int* answers) { help(answers); }");
}

TEST(Launch, RefusesArgumentsThatDoNotSuit) {
    const auto floats = fleet().array<float>(8);
    const auto ints = fleet().array<int>(8);
    const Launch twice = idioms().kernel("branches").over(8);
    EXPECT_THAT([&] { twice(floats); }, fails_with("'branches'", "takes 2", "global float* out", "given 1"));
    EXPECT_THAT([&] { twice(floats, ints); }, fails_with("'global float* out'", "array of int"));
    EXPECT_THAT([&] { twice(floats, 1.0F); }, fails_with("'global float* out'", "value of type float"));
    const auto huge = fleet().array<float>(Index{1} << 31);
    EXPECT_THAT([&] { twice(in(huge, own), out(floats, own)); }, fails_with("2147483648", "wide_indices"));

    const auto points = fleet().array<Point>(8);
    const auto mixed = [&](const auto& bias, const auto& small, const auto& large, Local spare) {
        return [&, bias, small, large, spare] {
            idioms().kernel("mixed").over(8)(points, floats, Point(), cl_float4(), bias, small, large, spare, ints);
        };
    };
    EXPECT_THAT(mixed(0.5, 1, 1, local(8)), fails_with("'float bias'", "type double"));
    EXPECT_THAT(mixed(1, 1, 1, local(8)), fails_with("'float bias'", "type int"));
    EXPECT_THAT(mixed(0.5F, 32768, 1, local(8)), fails_with("'short small'", "32768 does not fit"));
    EXPECT_THAT(mixed(0.5F, -32769, 1, local(8)), fails_with("-32769 does not fit"));
    EXPECT_THAT(mixed(0.5F, 1, -1, local(8)), fails_with("'ulong large'", "-1 does not fit"));
    EXPECT_THAT(mixed(0.5F, 1, 1, local(0)), fails_with("'local int* spare'", "local(0)"));
    EXPECT_THAT(mixed(0.5F, 1, 1, local(1 << 30)), fails_with("local arguments take"));
    EXPECT_NO_THROW(mixed(0.5F, -32768, ~0ULL, local(8))());
}

TEST(Launch, RefusesRangesThatDoNotSuit) {
    const auto data = fleet().array<float>(8);
    const auto launching = [&](const Launch& launch) { return [&data, launch] { launch(data, data); }; };
    const Kernel kernel = idioms().kernel("branches");
    EXPECT_THAT(launching(kernel.over(8).group(3)), fails_with("does not divide"));
    EXPECT_THAT(launching(kernel.over(8).group(0)), fails_with("is not between"));
    EXPECT_THAT(launching(kernel.over(8).group({2, 2})), fails_with("has 1 dimensions", "work-group size has 2"));
    EXPECT_THAT(launching(kernel.over({256, 256}).group({256, 256})), fails_with("exceeds"));
    EXPECT_THAT(launching(kernel.over(-8)), fails_with("negative"));
    EXPECT_THAT(launching(kernel.over(8).offset(-1)), fails_with("offset"));
    EXPECT_THAT(launching(kernel.over(8).split(1)), fails_with("dimension 1"));
    EXPECT_THAT(launching(idioms().kernel("decorated").over(8).group(2)), fails_with("(1, 1, 1) that it requires"));
    EXPECT_NO_THROW(launching(kernel.over(0))());
}

TEST(Launch, NamesWhatAProgramLacks) {
    EXPECT_THAT([] { (void)idioms().kernel("missing"); }, fails_with("'missing'", "branches, count_visits"));
    EXPECT_THAT([] { (void)fleet().compile_file("no/such.cl"); }, fails_with("no/such.cl", "No such file"));
    const Program program = fleet().compile("kernel void k(read_only image2d_t picture) {}");
    EXPECT_THAT([&] { (void)program.kernel("k"); }, fails_with("'picture'", "image2d_t"));
}

TEST(Launch, RefusesRanksWithDifferentSources) {
    if (fleet().ranks() == 1)
        GTEST_SKIP() << "needs several ranks";
    const std::string options = fleet().rank() == 1 ? "-D N=1" : "";
    EXPECT_THAT([&] { (void)fleet().compile("kernel void k(int a) {}", options); },
                fails_with("ranks 0 and 1", "different"));
}

} // namespace
} // namespace clfleet::test
