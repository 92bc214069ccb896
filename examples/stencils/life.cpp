// Conway's Game of Life, on cells of one byte. The five cells of the R-pentomino settle as 116 after 1103 generations.
// Usage: example-life [PICTURE.png]
#include "picture.hpp"

#include <clfleet/stencil.hpp>

#include <iostream>

using namespace clfleet;

constexpr const char* rule =
#include "life.cl.inc"
    ;

int main(int argc, char** argv) try {
    constexpr int n = 600; // room for the gliders that escape
    constexpr std::array<std::string_view, 3> pentomino{".##", "##.", ".#."};

    const Fleet fleet;
    auto cells = fleet.array<std::uint8_t>({n, n});
    cells.generate([&](std::size_t y, std::size_t x) {
        return y - n / 2 < 3 && x - n / 2 < 3 && pentomino[y - n / 2][x - n / 2] == '#';
    });
    Stencil life(fleet, rule, "life.cl");
    life.field("u", cells).boundary(Boundary::periodic);

    life.run(700);
    const std::vector<std::uint8_t> midway = cells.gather(0);
    draw(fleet, argc > 1 ? argv[1] : "life.png", 320, 480,
         [&](int y, int x) { return -midway[(n / 2 - 35 + y / 4) * n + n / 2 - 50 + x / 4]; });

    life.run(403);
    const auto alive = std::ranges::count(cells.gather(), 1);
    fleet.print(alive, " cells are alive after 1103 generations, on ", fleet.description());
    return alive == 116 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
