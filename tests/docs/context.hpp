// What the manual's pieces of C++ may take for granted. They are compiled, and never called.
#pragma once

#include <clfleet/checkpoint.hpp>
#include <clfleet/clfleet.hpp>
#include <distributedCL.h>

#include <iostream>

struct Context {
    clfleet::Fleet fleet;
    clfleet::Array<float> a, b, u, v, positions, velocities, masses;
    clfleet::Array<std::complex<float>> spectrum;
    clfleet::Kernel blur;
    clfleet::Stencil stencil;
    std::string rule;

    int argc;
    char** argv;
    int width;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer, images, spectra;
};
