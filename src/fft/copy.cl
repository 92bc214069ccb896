// A transform of length 1, in the form of VkFFT's kernels.
kernel void copy(global real2* inputs, global real2* outputs) {
    outputs[get_global_id(0)] = inputs[get_global_id(0)];
}
