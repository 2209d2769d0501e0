#include "cases.h"
#include <cutil_inline.h>

static void showOption(int argc, const char **argv, const char *types) {
  for (; *types; types++) {
    int whole = -7;
    float real = -7;
    char *text = NULL;
    if (*types == 'b')
      show(cutCheckCmdLineFlag(argc, argv, "n"));
    if (*types == 'i')
      show(cutGetCmdLineArgumenti(argc, argv, "n", &whole)), show(whole);
    if (*types == 'f')
      show(cutGetCmdLineArgumentf(argc, argv, "n", &real)), show(real);
    if (*types == 's')
      show(cutGetCmdLineArgumentstr(argc, argv, "n", &text)), showText(text);
  }
}

static void options() {
  const char *words[] = {"-n",      "--n=4",  "---n=4", "-N=4",    "n=4",    "-nn=4",
                         "-n=12ab", "-n=1.5", "-n=1e3", "-n=0x10", "-n=010", "-n=inf",
                         "-n=1.5f", "-n=-3",  "-n=a=b", "-n=99999999999"};
  for (const char *word : words)
    for (const char *types : {"bi", "f", "s"})
      CASE(word, WORDS(word); showOption(argc, argv, types))
  CASE("repeated", WORDS("-n=1", "-n=2"); showOption(argc, argv, "i"))
  CASE("read as two types", WORDS("-n=1"); showOption(argc, argv, "ifsi"))
  CASE("after a file", WORDS("file", "-n=1"); showOption(argc, argv, "ii"))
  CASE("before a file", WORDS("-n=1", "file"); showOption(argc, argv, "ii"))
  CASE("a second argv", WORDS("-n=1"); showOption(argc, argv, "b"); showOption(0, NULL, "i"))
  CASE("CUT_EXIT", WORDS("-noprompt"); CUT_EXIT(argc, argv))
  CASE("cutilExit", WORDS("-x"); cutilExit(argc, (char **)argv))
}

static void comparisons() {
  float reference[] = {1, 2, 3, 4}, data[] = {1, 2.0005f, 3.5f, 4}, odd[] = {INFINITY, NAN, 0};
  unsigned char dark[] = {10, 20}, light[] = {11, 20};
  unsigned low[] = {10, 16777216}, high[] = {11, 16777217};
  int ints[] = {1, 2, 1, 3};
  CASE("exact", show(cutComparef(reference, reference, 4)); show(cutComparef(reference, data, 2));
       show(cutComparef(odd, odd, 1)); show(cutComparef(odd + 1, odd + 1, 1));
       show(cutComparei(ints, ints + 2, 1)); show(cutComparei(ints, ints + 2, 2));
       show(cutCompareub(dark, dark, 2)); show(cutCompareub(dark, light, 2)))
  for (float epsilon : {0.f, 0.5f, 1.f, 1.5f}) {
    CASE("fe, L2fe", show(cutComparefe(reference, data, 4, epsilon));
         show(cutCompareL2fe(reference, data, 4, epsilon));
         show(cutCompareL2fe(odd + 2, odd + 2, 1, epsilon)))
    CASE("ube", show(cutCompareube(dark, light, 2, epsilon)))
    for (float share : {0.f, 0.25f, 0.6f}) {
      CASE("fet", show(cutComparefet(reference, data, 4, epsilon, share)))
      CASE("ubt", show(cutCompareubt(dark, light, 2, epsilon, share)))
      CASE("uit", show(cutCompareuit(high, low, 2, epsilon, share));
           show(cutCompareuit(low, high, 1, epsilon, share)))
    }
  }
}

#define READ(function, Type)                                                                       \
  {                                                                                                \
    Type *values = NULL;                                                                           \
    unsigned count = 0;                                                                            \
    show(function("t", &values, &count));                                                          \
    showAll(values, count);                                                                        \
    printf(" |");                                                                                  \
  }

static void tables() {
  for (const char *text : {"1 2\n", "1 2", "1.5 2 x 3\n", "1 nan 2\n", "# 0\n1 2\n"})
    CASE("read", put("t", text, strlen(text)); READ(cutReadFilef, float) READ(cutReadFiled, double)
         READ(cutReadFilei, int) READ(cutReadFileui, unsigned) READ(cutReadFileb, char)
         READ(cutReadFileub, unsigned char))
  CASE("read into memory", PUT("t", "1 2\n"); int own[3] = {}, *at = own; unsigned count = 3;
       show(cutReadFilei("t", &at, &count)); count = 2; show(cutReadFilei("t", &at, &count));
       showAll(own, 3); show(cutReadFilei("absent", &at, &count)))
  float reals[] = {1.2345678f, 1e-7f};
  int ints[] = {-1, 2};
  CASE("write", cutWriteFilef("t", reals, 2, 0.1f); showFile("t");
       cutWriteFilei("t", ints, 2); showFile("t");
       cutWriteFileui("t", (unsigned *)ints, 2); showFile("t"); cutWriteFileb("t", "ab", 2);
       showFile("t"); cutWriteFileub("t", (unsigned char *)"ab", 2); showFile("t");
       show(cutWriteFilei("absent/t", ints, 2)))
  CASE("find", for (const char *name : {"both", "here", "absent"}) showText(cutFindFilePath(name, "./program")))
}

#define LOAD(function, Type, count)                                                                \
  {                                                                                                \
    Type *pixels = NULL;                                                                           \
    unsigned width = 0, height = 0;                                                                \
    show(function("t", &pixels, &width, &height)), show(width), show(height);                      \
    showAll(pixels, pixels ? count : 0);                                                           \
    printf(" |");                                                                                  \
  }

static void images() {
  for (const char *text : {"P5\n2 1\n255\nAB", "P5\r\n# note\r\n2 1\r\n255\r\nAB", "P5\n2\n1\n255 \n\nB",
                           "P5\n2 1 255 # note\n 1", "P6\n2 1\n255\nABCDEF", "P5\n4 1\n255\nAB",
                           "P2\n2 1\n255\n1 2"})
    CASE("grey", put("t", text, strlen(text)); LOAD(cutLoadPGMub, unsigned char, 2)
         LOAD(cutLoadPGMs, unsigned short, 2) LOAD(cutLoadPGMi, unsigned, 2)
         LOAD(cutLoadPGMf, float, 2) LOAD(cutLoadPPMub, unsigned char, 2))
  unsigned char own[8] = {}, *at = own;
  unsigned width = 9, height = 9;
  CASE("colour", PUT("t", "P6\n2 1\n255\nABCDEF"); LOAD(cutLoadPPMub, unsigned char, 6)
       LOAD(cutLoadPPM4ub, unsigned char, 8) LOAD(cutLoadPGMi, unsigned, 6))
  CASE("into memory", show(cutLoadPPMub("t", &at, &width, &height)); width = 2; height = 1;
       show(cutLoadPPMub("t", &at, &width, &height)); showAll(own, 8))
  CASE("padded", show(cutLoadPPM4ub("t", &at, &width, &height)); show(at == own); show(width))
  unsigned char bytes[] = "ABCDEFGH";
  float reals[] = {0.5f, 1};
  unsigned words[] = {65, 322};
  unsigned short halves[] = {65, 322};
  CASE("save", cutSavePGMub("t", bytes, 2, 1); showFile("t"); cutSavePPMub("t", bytes, 2, 1);
       showFile("t"); cutSavePPM4ub("t", bytes, 2, 1); showFile("t"); cutSavePGMf("t", reals, 2, 1);
       showFile("t"); cutSavePGMi("t", words, 2, 1); showFile("t"); cutSavePGMs("t", halves, 2, 1);
       showFile("t"); show(cutSavePGMub("absent/t", bytes, 2, 1)))
}

static void checks() {
  CASE("CUDA_SAFE_CALL", CUDA_SAFE_CALL(cudaSuccess); show(1); CUDA_SAFE_CALL(cudaErrorUnknown))
  CASE("CUDA_SAFE_CALL_NO_SYNC", CUDA_SAFE_CALL_NO_SYNC(cudaErrorUnknown))
  CASE("CUDA_SAFE_THREAD_SYNC", CUDA_SAFE_THREAD_SYNC())
  CASE("CU_SAFE_CALL", CU_SAFE_CALL(CUDA_ERROR_UNKNOWN))
  CASE("CUFFT_SAFE_CALL", CUFFT_SAFE_CALL(CUFFT_EXEC_FAILED))
  CASE("CUT_SAFE_CALL", CUT_SAFE_CALL(CUTTrue); show(1); CUT_SAFE_CALL(CUTFalse))
  CASE("CUT_SAFE_MALLOC", CUT_SAFE_MALLOC((void *)0))
  CASE("CUT_CONDITION", CUT_CONDITION(2); show(1); CUT_CONDITION(0))
  CASE("CUT_CHECK_ERROR", CUT_CHECK_ERROR("launch"))
  CASE("cutilSafeCall", cutilSafeCall(cudaSuccess); show(1); cutilSafeCall(cudaErrorUnknown))
  CASE("cutilSafeCallNoSync", cutilSafeCallNoSync(cudaErrorUnknown))
  CASE("cutilSafeThreadSync", cutilSafeThreadSync())
  CASE("cufftSafeCall", cufftSafeCall(CUFFT_EXEC_FAILED))
  CASE("cutilDrvSafeCall", cutilDrvSafeCall(CUDA_ERROR_UNKNOWN))
  CASE("cutilCheckError", cutilCheckError(CUTFalse))
  CASE("cutilSafeMalloc", cutilSafeMalloc((void *)0))
  CASE("cutilCondition", cutilCondition(0))
  CASE("cutilCheckMsg", cutilCheckMsg("launch"))
}

static void devices() {
  for (const char *word : {"-x", "-device=1", "-device=7", "-device=-2", "-device=1x", "-device"}) {
    CASE(word, WORDS(word); CUT_DEVICE_INIT(argc, argv); show(chosenDevice))
    CASE(word, WORDS(word); cutilDeviceInit(argc, (char **)argv); show(chosenDevice);
         cutilChooseCudaDevice(argc, (char **)argv); show(chosenDevice))
  }
  CASE("fastest", show(cutGetMaxGflopsDeviceId()); deviceCount = 2; show(cutGetMaxGflopsDeviceId()))
  CASE("no device", WORDS("-x"); deviceCount = 0; CUT_DEVICE_INIT(argc, argv))
}

int main() {
  options();
  comparisons();
  tables();
  images();
  checks();
  devices();
  CASE("timers", unsigned one, two; cutCreateTimer(&one); cutCreateTimer(&two); show(one); show(two);
       cutStartTimer(two); usleep(2000); show(cutGetAverageTimerValue(two)); cutStopTimer(two);
       cutStartTimer(two); cutStopTimer(two); show(cutGetTimerValue(two) >= 2);
       show(cutGetTimerValue(two) / cutGetAverageTimerValue(two)); show(cutGetTimerValue(one));
       cutResetTimer(two); show(cutGetTimerValue(two)); show(cutDeleteTimer(two)))
}
