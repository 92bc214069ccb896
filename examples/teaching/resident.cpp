// An array stays on the devices between launches: nothing is copied until the result is read.
#include <clfleet/clfleet.hpp>
using namespace clfleet;

int main() {
    Fleet fleet;
    auto a = fleet.array<int>(1024);
    a.generate([](Index i) { return i; });
    const auto scale = fleet.compile("kernel void scale(global int* a, int by) { a[get_global_id(0)] *= by; }");
    const Launch scale_all = scale.kernel("scale").over(a);
    for (const int factor : {2, 3, 4, 5})
        scale_all(inout(a, own), factor);

    bool right = true;
    for (int i = 0; const int value : a.gather())
        right = value == 120 * i++ && right;
    fleet.print(right ? "Arrays are equal!" : "Arrays DIFFER.");
    return right ? 0 : 1;
}
