#cmakedefine WITH_OFFSET

typedef @REAL@ real;
__constant__ real factor;

static void configure(${REAL} times, @REAL@ plus)
{
    cudaMemcpyToSymbol("factor", &times, sizeof(@REAL@));
#ifdef WITH_OFFSET
    cudaMemcpyToSymbol("offset", &plus, sizeof plus);
#endif
}
