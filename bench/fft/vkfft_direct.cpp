#include "fft/baselines.hpp"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

#include <algorithm>

namespace clfleet::bench {

Transformer plan_vkfft(const device::Device& device, const FftWork& work, const std::vector<cl_mem>& buffers,
                       bool skip_last) {
    struct State {
        cl_device_id id;
        cl_context context;
        cl_command_queue queue;
        cl_mem input;
        cl_mem output;
        VkFFTApplication application{};
        ~State() { deleteVkFFT(&application); }
    };
    const std::shared_ptr<State> state(
        new State{device.id(), device.context(), device.queue(), buffers.front(), buffers.back()});
    VkFFTConfiguration configuration{};
    configuration.FFTdim = work.axes;
    std::ranges::copy(work.lengths(), configuration.size);
    configuration.numberBatches = work.batch();
    configuration.omitDimension[0] = skip_last ? 1 : 0;
    configuration.makeForwardPlanOnly = 1;
    configuration.device = &state->id;
    configuration.context = &state->context;
    configuration.buffer = &state->output;
    if (work.layout == FftLayout::real) {
        configuration.performR2C = configuration.isInputFormatted = 1;
        configuration.inputBuffer = &state->input;
        configuration.inputBufferStride[0] = configuration.size[0];
    }
    if (const VkFFTResult result = initializeVkFFT(&state->application, configuration); result != VKFFT_SUCCESS)
        throw Error("VkFFT's planning failed with its error " + std::to_string(result));
    return [state] {
        VkFFTLaunchParams launch{};
        launch.commandQueue = &state->queue;
        if (VkFFTAppend(&state->application, -1, &launch) != VKFFT_SUCCESS)
            throw Error("VkFFT's launch failed");
    };
}

} // namespace clfleet::bench
