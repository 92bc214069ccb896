// traced-job STEPS end|throw|kill: exchanges halos for so many steps, then ends in that way on its last rank.
#include <clfleet/clfleet.hpp>

#include <csignal>
#include <thread>

int main(int argc, char** argv) {
    using namespace clfleet;
    if (argc != 3)
        return 2;
    const std::string ending = argv[2];
    const Fleet fleet;
    auto a = fleet.array<float>({64, 100});
    auto b = fleet.array<float>({64, 100});
    const Kernel shift = fleet
                             .compile("kernel void shift(global const float* a, global float* b) {"
                                      "    const int i = get_global_id(1) * 100 + get_global_id(0);"
                                      "    b[i] = i < 100 ? 1 : a[i - 100];"
                                      "}")
                             .kernel("shift");
    for (int step = 0; step < std::stoi(argv[1]); ++step) {
        shift.over(b)(in(a, halo(1)), out(b, own));
        swap(a, b);
    }
    fleet.finish();
    if (fleet.rank() == fleet.ranks() - 1 && ending == "throw")
        throw Error("on purpose");
    if (fleet.rank() == fleet.ranks() - 1 && ending == "kill") {
        std::this_thread::sleep_for(std::chrono::seconds(1));
        std::raise(SIGKILL);
    }
    fleet.finish();
}
