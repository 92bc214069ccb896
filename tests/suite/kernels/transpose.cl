#define TILE 16

/* Both the loads and the stores are coalesced; the odd pitch avoids bank conflicts. */
__kernel void transpose(__global float *to, __global const float *from, int width, int height)
{
	__local float tile[TILE * (TILE + 1)];

	unsigned int x = get_global_id(0);
	unsigned int y = get_global_id(1);
	if (x < width && y < height)
		tile[get_local_id(1) * (TILE + 1) + get_local_id(0)] = from[y * width + x];
	barrier(CLK_LOCAL_MEM_FENCE);

	x = get_group_id(1) * TILE + get_local_id(0);
	y = get_group_id(0) * TILE + get_local_id(1);
	if (x < height && y < width)
		to[y * height + x] = tile[get_local_id(0) * (TILE + 1) + get_local_id(1)];
}
