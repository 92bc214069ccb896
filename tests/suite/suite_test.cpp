#include "problems/problem.hpp"

#include <gmock/gmock.h>

namespace clfleet::suite {

void PrintTo(const Entry& entry, std::ostream* stream) {
    *stream << entry.name;
}

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Suite : public testing::TestWithParam<Entry> {
protected:
    // A static fleet would outlive Oclgrind's thread-local state.
    static void SetUpTestSuite() { shared_fleet = std::make_unique<Fleet>(); }
    static void TearDownTestSuite() { shared_fleet.reset(); }
    [[nodiscard]] static const Fleet& fleet() { return *shared_fleet; }

    [[nodiscard]] static Problem make() { return GetParam().make(fleet(), GetParam().sizes.small); }
    [[nodiscard]] static Program compile(const Problem& problem) {
        return fleet().compile(GetParam().source, problem.options);
    }

private:
    static inline std::unique_ptr<Fleet> shared_fleet;
};

void expect_contents(const Expected& expected) {
    const std::vector<double> actual = numbers_of(expected.array);
    ASSERT_EQ(actual.size(), expected.numbers.size());
    for (std::size_t i = 0; i < actual.size(); ++i)
        ASSERT_NEAR(actual[i], expected.numbers[i], expected.tolerance) << "at index " << i;
}

void make_the_mistake(Problem& problem, const Program& program) {
    const Mistake& mistake = problem.too_narrow;
    const Kernel kernel = program.kernel(mistake.kernel);
    const auto position =
        std::ranges::find(kernel.parameters(), mistake.parameter, &Parameter::name) - kernel.parameters().begin();
    for (Step& step : problem.steps) {
        if (step.kernel != mistake.kernel)
            continue;
        Use& use = std::get<Use>(step.operands.at(position));
        use = {use.array, mistake.use.access, mistake.use.reads, mistake.use.writes};
    }
}

TEST_P(Suite, AgreesWithTheSerialLoopAndTheUndividedLaunch) {
    const Problem divided = make();
    const Problem undivided = make();
    const std::vector<Expected> results = divided.serial();
    const std::vector<Expected> undivided_results = undivided.serial();

    const Program program = compile(divided);
    Launches(program, divided).run();
    Launches(program, undivided, Launches::Windows::none).run();
    for (std::size_t i = 0; i < results.size(); ++i) {
        expect_contents(results[i]);
        EXPECT_TRUE(bytes_of(results[i].array) == bytes_of(undivided_results[i].array)) << "result " << i;
    }
}

TEST_P(Suite, TooNarrowAWindowIsCaught) {
    if (fleet().device_count() == 1)
        GTEST_SKIP() << "one device divides nothing";
    Problem problem = make();
    const Program program = compile(problem);
    make_the_mistake(problem, program);
    EXPECT_THAT([&] { Launches(program, problem).run(); },
                ThrowsMessage<Error>(AllOf(HasSubstr("'" + problem.too_narrow.kernel + "'"),
                                           HasSubstr("'" + problem.too_narrow.parameter + "'"))));
}

INSTANTIATE_TEST_SUITE_P(Kernels, Suite, testing::ValuesIn(entries()), testing::PrintToStringParamName());

} // namespace
} // namespace clfleet::suite
