#include <clew.h>

#include <stdio.h>

int main(void) {
    cl_uint count = 0;
    puts(clewInit() == CLEW_SUCCESS ? clewErrorString(clGetPlatformIDs(0, NULL, &count)) : "no library");
    return count == 0;
}
