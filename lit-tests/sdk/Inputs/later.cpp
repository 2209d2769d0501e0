#include "cases.h"
#include <cuda_runtime.h>
#include <helper_cuda.h>
#include <helper_functions.h>
#include <helper_math.h>

static void showVector(float3 value) { printf(" (%.9g %.9g %.9g)", value.x, value.y, value.z); }

static void arithmetic() {
  float3 a = make_float3(1.1f, -2.7f, 3.3f), b = make_float3(0.7f, 1.3f, -0.9f);
  int3 i = make_int3(7, -8, 2);
  uint3 u = make_uint3(1, 5, 9);
  for (float3 value : {a + b, a - 1, 1 - a, a * b, a / 7, 7 / a, a / b, -a, fminf(a, b), fmaxf(a, b),
                       lerp(a, b, 0.3f), clamp(a, 0.f, 2.f), clamp(a, b, b + 1), normalize(a),
                       floorf(a), fracf(a), fmodf(a, b), fabs(a), reflect(a, b), cross(a, b),
                       smoothstep(b, a + 1, a), make_float3(dot(a, b), length(a), dot(i, i)),
                       make_float3(make_int3(a)), make_float3(abs(i) * 2 - i),
                       make_float3(clamp(i, -1, 3)), make_float3(min(i, make_int3(u))),
                       make_float3(max(u, make_uint3(4)) - 5), make_float3(make_float2(a)),
                       make_float3(make_float4(a, 1) * 2)})
    CASE("vector", showVector(value))
  CASE("in place", a += b; a *= 3; a -= 1; a /= b; a /= 7; showVector(a))
}

int main() {
  for (const char *word : {"n=4", "-N=4", "---n=4", "-n", "n", "-nn=4", "-n4", "-n=1.5x", "-n=-3", "-m=1"})
    CASE(word, WORDS(word); show(checkCmdLineFlag(argc, argv, "n")); show(checkCmdLineFlag(argc, argv, "n="));
         show(getCmdLineArgumentInt(argc, argv, "n")); show(getCmdLineArgumentInt(argc, argv, "n="));
         show(getCmdLineArgumentFloat(argc, argv, "n")))
  CASE("text", WORDS("-file=a", "FILE=bc"); char *text; show(getCmdLineArgumentString(argc, argv, "file", &text));
       showText(text); getCmdLineArgumentString(argc, argv, "file=", &text); showText(text);
       show(getCmdLineArgumentString(argc, argv, "out", &text)); showText(text))
  CASE("find", showText(sdkFindFilePath("both", "./program")); showText(sdkFindFilePath("below", NULL)))
  for (const char *word : {"-x", "DEVICE=2", "-device"})
    CASE(word, WORDS(word); showChoice([&] { return findCudaDevice(argc, argv); }))
  for (const char *word : {"-device=0", "-device=7", "-device=-1"})
    CASE(word, WORDS(word); showChoice([&] { return findCudaDevice(argc, argv); }))
  for (int device : {0, 1, 7})
    CASE("gpuDeviceInit", showChoice([&] { return gpuDeviceInit(device); }))
  CASE("all prohibited", deviceCount = 1; gpuGetMaxGflopsDeviceId())
  for (int version : {75, 80, 81})
    CASE("capability", showChoice([&] { return (int)checkCudaCapabilities(version / 10, version % 10); }))
  CASE("cores", for (int version : {35, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120})
                    show(_ConvertSMVer2Cores(version / 10, version % 10)))
  CASE("ftoi", for (float value : {0.5f, -0.5f, 2.5f, 0.49999997f}) show(ftoi(value)))
  CASE("checks", checkCudaErrors(cudaSuccess); printLastCudaError("a"); show(1); getLastCudaError("b"))
  CASE("checkCudaErrors", checkCudaErrors(cudaErrorUnknown))
  float reference[] = {1, 2}, data[] = {1, 2.5f};
  CASE("compare", show(compareData(reference, data, 2, 0.5f, 0)); show(compareData(reference, data, 2, 0.f, 0));
       show(compareData(reference, data, 2, 0.f, 0.5f)); show(sdkCompareL2fe(reference, data, 2, 0.3f)))
  unsigned char own[8] = {}, *at = own;
  unsigned width = 9, height = 9;
  CASE("grey", sdkSavePGM("t", reference, 1, 1); showFile("t"); PUT("t", "P5\r\n2 1\r\n255\r\nAB");
       float *reals = NULL; sdkLoadPGM("t", &reals, &width, &height); showAll(reals, 2); width = 9;
       show(sdkLoadPGM("t", &at, &width, &height)); show(width); showAll(own, 3))
  CASE("colour", unsigned char bytes[] = "ABCD"; sdkSavePPM4ub("t", bytes, 1, 1);
       show(sdkLoadPPMub("t", &at, &width, &height)); show(width); showAll(own, 4);
       sdkLoadPPM4<unsigned char>("t", &at, &width, &height); show(at == own); showAll(at, 4);
       unsigned char *last = at; sdkLoadPPM4ub("t", &at, &width, &height); show(at == last))
  CASE("timer", StopWatchInterface *watch = NULL; show(sdkStartTimer(&watch)); sdkCreateTimer(&watch);
       sdkStartTimer(&watch); usleep(2000); sdkStopTimer(&watch); show(sdkGetAverageTimerValue(&watch) >= 2);
       sdkResetTimer(&watch); show(sdkGetTimerValue(&watch)); sdkDeleteTimer(&watch); show(!watch))
  arithmetic();
}
