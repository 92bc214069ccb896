#pragma once

#include <clfleet/array.hpp>
#include <clfleet/error.hpp>
#include <clfleet/fft.hpp>
#include <clfleet/fleet.hpp>
#include <clfleet/kernel.hpp>
#include <clfleet/stencil.hpp>
#include <clfleet/stream.hpp>
#include <clfleet/use.hpp>
#include <clfleet/window.hpp>
