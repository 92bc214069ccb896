// Turns the spectrum of a real line that was read as LENGTH complex numbers into its LENGTH + 1 true bins, in place.
// A work-item takes a bin and its mirror image.
kernel void untangle(PARAMETERS) {
    const uint pairs = LENGTH / 2 + 1;
    const uint i = get_global_id(0);
    const position line = (position)first_line + i / pairs;
    const uint k = i % pairs;
    if (line >= (position)lines)
        return;
    const position at = TO_START(line) + (position)k * TO_STEP;
    const position mirror_at = TO_START(line) + (position)(LENGTH - k) * TO_STEP;
    const real2 bin = get(TO, 0, at);
    const real2 mirror = conjugate(get(TO, 0, k == 0 ? at : mirror_at));
    const real2 even = (bin + mirror) / 2;
    const real2 odd = times(conjugate(roots[k].yx), (bin - mirror) / 2);
    put(TO, 0, at, even + odd);
    put(TO, 0, mirror_at, conjugate(even - odd));
}
