#include <stdio.h>

texture<float, 1> ramp;
texture<float, 1, cudaReadModeNormalizedFloat> mirrored(1, cudaFilterModePoint, cudaAddressModeMirror);

texture<short1, 1, cudaReadModeNormalizedFloat> pcm(0, cudaFilterModePoint, cudaAddressModeClamp);

void normalize(textureReference *reference);
void wrap(const char *name);
void release(cudaArray *array);

__device__ float result;
__global__ void fetch(float x) { result = tex1D(ramp, x); }
__global__ void fetchMirrored(float x) { result = tex1D(mirrored, x); }

__global__ void fetchPcm(float x) { result = tex1Dfetch(pcm, (int)x).x; }

static float at(float x, void (*kernel)(float) = fetch)
{
    kernel<<<1, 1>>>(x);
    cudaMemcpyFromSymbol(&x, result, sizeof x);
    return x;
}

static cudaArray *makeRamp(float step)
{
    float values[4] = {0, step, 2 * step, 3 * step};
    cudaArray *array;
    cudaMallocArray(&array, &ramp.channelDesc, 4);
    cudaMemcpy2DToArray(array, 0, 0, values, sizeof values, sizeof values, 1, cudaMemcpyHostToDevice);
    return array;
}

int main()
{
    cudaArray *array = makeRamp(10);
    cudaBindTextureToArray(ramp, array);
    printf("defaults: %g %g\n", at(-3), at(9));
    ramp.filterMode = cudaFilterModeLinear;
    printf("filtered after the bind: %g\n", at(1));
    ramp.addressMode[1] = ramp.addressMode[2] = cudaAddressModeBorder;
    printf("a border on axes that it lacks: %g\n", at(2));
    normalize(&ramp);
    printf("normalized through a pointer: %g\n", at(1.375f));
    wrap("ramp");
    printf("wrapped: %g\n", at(1.375f));

    const textureReference *found;
    cudaGetTextureReference(&found, "mirrored");
    cudaBindTextureToArray(found, array, &found->channelDesc);
    printf("from the constructor: %g\n", at(1.375f, fetchMirrored));

    release(array);
    ramp.filterMode = cudaFilterModePoint;
    cudaBindTextureToArray(ramp, makeRamp(15));
    printf("a store after the array was freed: %g\n", at(0.3f));
    
    short lowest = -32767, *samples;
    cudaMalloc((void **)&samples, sizeof lowest);
    cudaMemcpy(samples, &lowest, sizeof lowest, cudaMemcpyHostToDevice);
    textureReference copy = ramp, *target = &pcm;
    copy.channelDesc = target->channelDesc;
    *target = copy;
    cudaBindTexture(0, pcm, samples, sizeof lowest);
    printf("one signed channel, with settings copied as a whole: %g\n", at(0, fetchPcm));
    printf("errors: %d\n", cudaGetLastError());
    return 0;
}
