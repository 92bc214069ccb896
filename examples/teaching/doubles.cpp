// Double precision is optional in OpenCL, so ask first.
#include <clfleet/clfleet.hpp>
using namespace clfleet;

int main() {
    Fleet fleet;
    for (const RankInfo& rank : fleet.survey()) {
        for (const int index : rank.used) {
            if (const DeviceInfo& device = rank.available[index]; !device.has_double) {
                fleet.print(device.name, " on ", rank.host, " has no fp64. Choose another with CLFLEET_DEVICES.");
                return 1;
            }
        }
    }

    auto v = fleet.array<double>(128);
    v.generate([](Index i) { return i; });
    const Program program = fleet.compile(R"(
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        kernel void twice(global double* v) { v[get_global_id(0)] *= 2; })");
    program.kernel("twice").over(v)(inout(v, own));

    bool right = true;
    for (int i = 0; const double value : v.gather())
        right = value == 2.0 * i++ && right;
    fleet.print(right ? "Array is correct!" : "Array is WRONG.");
    return right ? 0 : 1;
}
