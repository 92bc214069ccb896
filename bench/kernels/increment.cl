// So little work that a launch's own cost is all that shows.

kernel void increment(global int* next, global const int* now, int amount) {
    next[get_global_id(0)] = now[get_global_id(0)] + amount;
}
