#include <distributedCL.h>

#include <clew.h>

static_assert(__cplusplus == 201103L, "distributedCL.h must not raise the standard");

int main(int argc, char** argv) {
    distCL::distributedCL job(&argc, &argv);
    int value = job.world_rank == 1 ? 42 : 0;
    job.BroadcastValue(1, &value, 1);
    if (job.world_rank == 0)
        std::cout << value << ' ' << clewInit() << '\n';
    job.Finalize();
}
