// Times a vector sum on the host, and on the devices with two ways of sharing it among 1024 work-items.
// Usage: example-timing [REPEATS]
#include <clfleet/clfleet.hpp>

#include <atomic>
#include <chrono>
#include <numeric>

using namespace clfleet;

constexpr int size = 131072;
constexpr int items = 1024;
constexpr int share = size / items;

constexpr const char* source = R"(
    // Each item takes one run of elements, which suits a CPU's caches.
    kernel void contiguous(global const int* a, global const int* b, global int* c, int share) {
        for (int i = get_global_id(0) * share; i < (get_global_id(0) + 1) * share; ++i)
            c[i] = a[i] + b[i];
    }
    // Neighbouring items take neighbouring elements, which a GPU fetches together.
    kernel void strided(global const int* a, global const int* b, global int* c, int share) {
        for (int i = get_global_id(0); i < share * get_global_size(0); i += get_global_size(0))
            c[i] = a[i] + b[i];
    })";

int main(int argc, char** argv) {
    const int repeats = argc > 1 ? std::max(std::stoi(argv[1]), 1) : 10000;
    Fleet fleet;
    const auto seconds = [&](const auto& work) {
        work(); // The first call compiles and uploads.
        fleet.finish();
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < repeats; ++i)
            work();
        fleet.finish();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };

    std::vector<int> rising(size);
    std::iota(rising.begin(), rising.end(), 0);
    const std::vector<int> falling(rising.rbegin(), rising.rend());
    std::vector<int> sums(size);
    const double host = seconds([&] {
        for (int i = 0; i < size; ++i)
            sums[i] = rising[i] + falling[i];
        std::atomic_signal_fence(std::memory_order_seq_cst); // The compiler may not drop the repeats.
    });
    fleet.print("host: ", host, " s");

    const Program program = fleet.compile(source);
    bool right = sums == std::vector(size, size - 1);
    // As a matrix, the elements are a row for each item in the first kernel, and a column in the second.
    for (const auto& [name, shape, axis] :
         {std::tuple("contiguous", Shape(items, share), 0), std::tuple("strided", Shape(share, items), 1)}) {
        const Launch add = program.kernel(name).over(items).group(32);
        const Window mine = own.along(axis);
        const auto a = fleet.array_of(rising).reshape(shape);
        const auto b = fleet.array_of(falling).reshape(shape);
        const auto c = fleet.array<int>(shape);
        const double time = seconds([&] { add(in(a, mine), in(b, mine), out(c, mine), share); });
        fleet.print(name, ": ", time, " s, ", host / time, " times the host's speed");
        right = c.gather() == sums && right;
    }
    fleet.print(right ? "All sums are right." : "Some sums are WRONG.");
    return right ? 0 : 1;
}
