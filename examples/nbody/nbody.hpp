// Bodies under their mutual gravity. Each device moves its own bodies and reads all positions.
#pragma once

#include "cluster.hpp"

#include <clfleet/clfleet.hpp>

namespace nbody {

class Simulation {
public:
    Simulation(const clfleet::Fleet& fleet, int n)
        : position(fleet.array<cl_float4>({n})), velocity(position.copy()), moved_(position.copy()),
          advance_(fleet.compile(source).kernel("advance_bodies").over((n + group - 1) / group * group).group(group)) {
        position.generate([n](clfleet::Index body) { return first_position(body, n); });
    }

    void step() {
        using namespace clfleet;
        advance_(in(position, all), out(moved_, own), inout(velocity, own), local(group), position.size(), softening,
                 dt);
        swap(position, moved_);
    }

    clfleet::Array<cl_float4> position, velocity;

private:
    clfleet::Array<cl_float4> moved_;
    clfleet::Launch advance_;
};

} // namespace nbody
