// A timer that a C file started, an image and a table written and read back, and vector arithmetic.
#include <unistd.h>
#include <cutil_inline.h>
#include <cutil_math.h>

extern "C" unsigned startTimer(void);

__global__ void bounce(float3 *v) { *v = clamp(reflect(*v, normalize(make_float3(0, 2, 0))) * 2, -3.0f, 5.0f); }

int main()
{
    const char *words[] = {"program", "-n=1", "-name=x", "--n=2"};
    CUT_DEVICE_INIT(4, words);
    unsigned timer = startTimer();
    usleep(20000);
    cutilCheckError(cutStopTimer(timer));
    printf("timer %u: %d\n", timer, cutGetTimerValue(timer) >= 20);

    float grey[4] = {0, 1, 1, 0}, *loaded = NULL;
    unsigned width, height;
    char name[] = "/tmp/greyXXXXXX";
    close(mkstemp(name));
    cutilCheckError(cutSavePGMf(name, grey, 4, 1));
    cutilCheckError(cutLoadPGMf(name, &loaded, &width, &height));
    unlink(name);
    printf("image %ux%u: %d\n", width, height, cutComparef(grey, loaded, 4));

    int n = 0;
    cutGetCmdLineArgumenti(4, words, "n", &n);
    printf("n: %d\n", n);

    float3 *v;
    cutilSafeCall(cudaMallocManaged(&v, sizeof *v));
    *v = make_float3(make_int3(1, 2, 3));
    bounce<<<1, 1>>>(v);
    cutilSafeThreadSync();
    printf("%g %g %g\n", v->x, v->y, v->z);
    return 0;
}
