// An electric field's update in a finite-difference time-domain code, ported from loops over i and then j: dimension 0
// counts rows.

__kernel void x_is_row(__global float *ey, __global float *hz, float courant, int ni, int nj)
{
	int i = get_global_id(0);
	int j = get_global_id(1);

	if ((i > 0) && (i < ni) && (j < nj))
	{
		ey[i * nj + j] -= courant * (hz[i * nj + j] - hz[(i - 1) * nj + j]);
	}
}
