// An OpenCL library with only the calls that the loader insists on, and seven platforms.
int clGetPlatformIDs(unsigned room, void* platforms, unsigned* count) {
    (void)room;
    (void)platforms;
    *count = 7;
    return 0;
}

int clGetPlatformInfo(void) {
    return -30;
}

int clGetDeviceIDs(void) {
    return -1;
}

int clGetDeviceInfo(void) {
    return -30;
}
