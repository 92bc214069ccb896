// An old program's habits: the header first and alone, and a plain MPI_Init of its own.

#define __CL_ENABLE_EXCEPTIONS
#include "distributedCL.h"

#include "CL/cl.h"

using namespace std;

int count_failed_forms();

int main(int argc, char** argv) {
    int started = 1;
    MPI_Initialized(&started);
    MPI_Init(&argc, &argv);
    int level = 0;
    MPI_Query_thread(&level);

    distCL::distributedCL distributedCL;
    distributedCL.Init(&argc, &argv);
    const int failed = count_failed_forms();
    distributedCL.Finalize();

    int finalized = 1;
    MPI_Finalized(&finalized);
    MPI_Finalize();
    cout << "started early " << started << ", thread level " << level << ", failed forms " << failed
         << ", finalized early " << finalized << endl;
    return started || level != MPI_THREAD_MULTIPLE || failed || finalized ? EXIT_FAILURE : EXIT_SUCCESS;
}
