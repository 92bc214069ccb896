// The examples' whole programs against the same kernels under hand-written MPI + OpenCL.
#include "duel.hpp"
#include "hydro_by_hand.hpp"
#include "nbody_by_hand.hpp"
#include "solver_by_hand.hpp"
#include "stencil/by_hand.hpp"

#include "conjugate_gradients/solver.hpp"
#include "hydro/hydro.hpp"
#include "nbody/nbody.hpp"

#include <fmt/core.h>

namespace clfleet::bench {
namespace {

void report(const Run& run, const std::string& work, const Duel& times, double our_answer, double their_answer) {
    if (!(std::abs(our_answer - their_answer) <= 1e-5 * std::abs(their_answer)))
        throw Error(fmt::format("{}: we give {} where the baseline gives {}", work, our_answer, their_answer));
    run.report(work, times.ours * 1e3, "hand-written MPI + OpenCL", times.baseline * 1e3, "ms");
}

/// The work for each rank stays about the same as ranks are added.
int grown(const Run& run, std::string_view name, int on_one_rank) {
    return static_cast<int>(run.parameter(name, std::lround(on_one_rank * std::sqrt(run.fleet.ranks()))));
}

void bodies(const Run& run) {
    const int n = grown(run, "bodies", 2048);
    nbody::Simulation ours(run.fleet, n);
    nbody::ByHand theirs(first_device(run), n);
    const Duel times = duel(
        run, [&] { ours.step(); }, [&] { theirs.step(); });
    cl_float4 last_body{};
    theirs.cl.read(theirs.position, n - 1, 1, &last_body);
    report(run, fmt::format("n-body step, {} bodies", n), times, ours.position.at(n - 1).s[0], last_body.s[0]);
}

void solver(const Run& run) {
    const conjugate_gradients::Poisson matrix{grown(run, "side", 701)};
    conjugate_gradients::Solver ours(run.fleet, matrix);
    conjugate_gradients::ByHand theirs(first_device(run), matrix);
    const Duel times = duel(
        run, [&] { ours.iterate(); }, [&] { theirs.iterate(); });
    report(run, fmt::format("conjugate-gradient iteration, {}² rows", matrix.side), times, ours.residual,
           theirs.residual);
}

void hydrodynamics(const Run& run) {
    const int side = grown(run, "side", 480);
    const hydro::Gas gas{side, side, side / 2, side / 2};
    hydro::Simulation ours(run.fleet, gas);
    hydro::ByHand theirs(first_device(run), gas);
    const Duel times = duel(
        run, [&] { ours.step(); }, [&] { theirs.step(); });
    report(run, fmt::format("hydrodynamics step, {}² cells", side), times, ours.time, theirs.time);
}

const Benchmark nbody_row("nbody", "examples/nbody against hand-written MPI [bodies=]", bodies);
const Benchmark solver_row("cg", "examples/conjugate_gradients against hand-written MPI [side=]", solver);
const Benchmark hydro_row("hydro", "examples/hydro against hand-written MPI [side=]", hydrodynamics);

} // namespace
} // namespace clfleet::bench
