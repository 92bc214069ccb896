// Rank 0 is late with its data. Ranks 1 and 2 enqueue all the work that needs it, and meanwhile talk to each other on
// another queue.
//
//     mpirun -n 3 nonblocking_communication [cpu] [SECONDS]

#include "../first_device.hpp"

#include <chrono>

namespace {

const char* const source =
#include "square.cl.inc"
    ;

const int count = 1024 * 1240;

void say(int rank, const std::string& what) {
    std::cout << "Machine " + std::to_string(rank) + " " + what + "\n" << std::flush;
}

/// While the first queue waits for rank 0.
void talk_on_a_second_queue(distCL::distributedCL& dCL, const FirstDevice& device, cl_mem buffer) {
    std::cout << "Second command queue on machines " + std::to_string(dCL.world_rank) + "\n" << std::flush;
    data_barrier<float> shared = dCL.CreateBarrier<float>(count, count / 2, device.context, {1, 2});
    cl_command_queue queue = nullptr;
    check(dCL.CreateCommandQueue(&queue, device.context, device.id, 0, {1, 2}), "create a second queue");
    distCL_event sent;
    say(dCL.world_rank, "called second EnqueueReadBuffer");
    check(dCL.EnqueueReadBuffer(queue, buffer, CL_FALSE, 0, count, &shared, 0, nullptr, &sent, nullptr, 2, {1, 2}),
          "read on the second queue");
    check(dCL.WaitForEvents(1, &sent, {1, 2}), "finish the second read");
    say(dCL.world_rank, "completed second EnqueueReadBuffer");
    dCL.ReleaseCommandQueue(queue, {1, 2});
}

void square_late_data(distCL::distributedCL& dCL, const FirstDevice& device, int delay) {
    const int rank = dCL.world_rank;
    if (rank == 0)
        std::cout << "Creating barrier on machines 0,1,2\n" << std::flush;
    data_barrier<float> numbers = dCL.CreateBarrier<float>(count, count / 2, device.context, {0, 1, 2});
    data_barrier<float> squares = dCL.CreateBarrier<float>(count, count / 2, device.context, {0, 1, 2});
    cl_mem in = nullptr;
    cl_mem out = nullptr;
    check(dCL.GetBarrierBuffer(&in, &numbers), "create a buffer");
    check(dCL.GetBarrierBuffer(&out, &squares), "create a buffer");
    if (rank == 0) {
        for (int i = 0; i < count; ++i)
            numbers.data[i] = static_cast<float>(i % 1000 + 1);
        say(rank, "sleeping for " + std::to_string(delay) + " seconds");
        std::this_thread::sleep_for(std::chrono::seconds(delay));
    }

    say(rank, "called EnqueueWriteBuffer");
    check(dCL.EnqueueWriteBuffer(device.queue, in, CL_FALSE, 0, count, &numbers, 0, nullptr, nullptr, nullptr, 0),
          "write the numbers");

    say(rank, "called EnqueueNDRangeKernel");
    const size_t items = count;
    check(dCL.SetKernelArg(device.kernel, 0, sizeof in, &in), "set an argument");
    check(dCL.SetKernelArg(device.kernel, 1, sizeof out, &out), "set an argument");
    check(dCL.EnqueueNDRangeKernel(device.queue, device.kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
          "launch the kernel");

    say(rank, "first EnqueueReadBuffer");
    distCL_event read;
    check(dCL.EnqueueReadBuffer(device.queue, out, CL_FALSE, 0, count, &squares, 0, nullptr, nullptr, &read, rank,
                                {rank}),
          "read the squares");
    if (rank != 0)
        talk_on_a_second_queue(dCL, device, in);

    say(rank, "waiting for first EnqueueReadBuffer");
    check(dCL.WaitForEvents(1, &read), "finish the first read");
    for (int i = 0; i < count; ++i)
        if (numbers.data[i] == 0 || squares.data[i] != numbers.data[i] * numbers.data[i])
            throw std::runtime_error("element " + std::to_string(i) + " is wrong on rank " + std::to_string(rank));
}

} // namespace

int main(int argc, char** argv) try {
    bool use_cpu = false;
    int delay = 10;
    for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
        if (word == "cpu")
            use_cpu = true;
        else if (!word.empty() && word.size() < 6 && word.find_first_not_of("0123456789") == std::string::npos)
            delay = std::stoi(word);
        else
            throw std::runtime_error("usage: mpirun -n 3 nonblocking_communication [cpu] [SECONDS]");
    }

    distCL::distributedCL dCL(&argc, &argv);
    if (dCL.world_size < 3)
        throw std::runtime_error("this needs three ranks or more: start it with mpirun -n 3");
    if (dCL.world_rank < 3) {
        const FirstDevice device(dCL, use_cpu, source, "square");
        std::cout << (device.is_gpu ? "Using: CL_DEVICE_TYPE_GPU\n" : "Using: CL_DEVICE_TYPE_CPU\n") << std::flush;
        square_late_data(dCL, device, delay);
    }
    dCL.Finalize();
} catch (const std::exception& error) {
    std::cerr << "nonblocking_communication: " << error.what() << '\n';
    return 1;
}
