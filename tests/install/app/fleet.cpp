#include <clfleet/clfleet.hpp>

int main() {
    using namespace clfleet;
    const Fleet fleet;
    auto squares = fleet.array<int>(100);
    const Program program = fleet.compile("kernel void square(global int* a) {"
                                          "    int i = get_global_id(0);"
                                          "    a[i] = i * i;"
                                          "}");
    program.kernel("square").over(squares)(out(squares, own));
    fleet.print(squares.sum());
}
