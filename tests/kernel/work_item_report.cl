// REPORT records what every work-item function answers.

#define REPORT                                                                                                         \
    size_t at = 0;                                                                                                     \
    for (int d = 2; d >= 0; --d)                                                                                       \
        at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);                                        \
    global int* answer = answers + at * 22;                                                                            \
    *answer++ = get_work_dim();                                                                                        \
    for (uint d = 0; d < 3; ++d) {                                                                                     \
        *answer++ = get_global_id(d);                                                                                  \
        *answer++ = get_global_size(d);                                                                                \
        *answer++ = get_global_offset(d);                                                                              \
        *answer++ = get_group_id(d);                                                                                   \
        *answer++ = get_num_groups(d);                                                                                 \
        *answer++ = get_local_id(d);                                                                                   \
        *answer++ = get_local_size(d);                                                                                 \
    }
