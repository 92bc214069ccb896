/* Stands in for a Khronos header, so that code builds against clew unchanged. */
#include "../../clew.h"
