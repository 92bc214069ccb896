#include "kernel/check/workbench.hpp"
#include "kernel/support.hpp"

#include <bit>

namespace clfleet::kernel {
namespace {

using plan::Region;

TEST(Workbench, FillsCopiesAndDigestsStridedRegionsOnTheDevice) {
    runtime::FleetState& fleet = *test::fleet().state();
    const auto bench = make_device_workbench(fleet, 0);
    const Index size = 5000;
    const Region all(Interval{0, size});
    const Region columns(plan::Run{3, 5, 100, 50});
    const ScratchRequest request{element_type_of<double>(), size, all, {0, size}, false, false};
    const Scratch first = bench->make_scratch(request, 0);
    const Scratch second = bench->make_scratch(request, 1);

    bench->fill(first, all, std::bit_cast<Pattern>(1.5));
    bench->fill(second, all, 0);
    bench->copy(second, columns, first.view);
    std::vector<double> values(size);
    ASSERT_EQ(clEnqueueReadBuffer(bench->queue(), second.view.buffer, CL_TRUE, 0, size * sizeof(double), values.data(),
                                  0, nullptr, nullptr),
              CL_SUCCESS);
    for (Index i = 0; i < size; ++i)
        ASSERT_EQ(values[i], i % 100 >= 3 && i % 100 < 8 ? 1.5 : 0) << i;

    const std::size_t columns_of_first = bench->digest(first, columns, false);
    const std::size_t columns_of_second = bench->digest(second, columns, false);
    const std::size_t before = bench->digest(second, all, false);
    bench->fill(second, Interval{size - 1, size}, std::bit_cast<Pattern>(-0.0));
    const std::size_t as_bytes = bench->digest(second, all, false);
    const std::size_t as_numbers = bench->digest(second, all, true);
    const std::vector<std::uint32_t> digests = bench->take_digests();
    EXPECT_EQ(digests[columns_of_first], digests[columns_of_second]);
    EXPECT_NE(digests[before], digests[as_bytes]);
    EXPECT_EQ(digests[before], digests[as_numbers]);
}

} // namespace
} // namespace clfleet::kernel
