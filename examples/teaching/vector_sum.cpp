#include <clfleet/clfleet.hpp>
using namespace clfleet;

int main() {
    Fleet fleet;
    auto a = fleet.array<int>(100), b = a.copy(), c = a.copy();
    a.generate([](Index i) { return i; });
    b.generate([](Index i) { return 99 - i; });
    auto program = fleet.compile(R"(kernel void add(global const int* a, global const int* b, global int* c, int n) {
        int share = (n + get_global_size(0) - 1) / get_global_size(0), first = share * get_global_id(0);
        for (int i = first; i < min(first + share, n); ++i) c[i] = a[i] + b[i]; })");
    program.kernel("add").over(10)(in(a, own(10)), in(b, own(10)), out(c, own(10)), 100); // 10 elements for each item
    fleet.print("all sums lie between ", c.min(), " and ", c.max());
    return c.gather() == std::vector(100, 99) ? 0 : 1;
}
