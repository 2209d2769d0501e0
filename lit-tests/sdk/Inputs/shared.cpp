#include "cases.h"
#include <shrQATest.h>
#include <shrUtils.h>

static void cleanUp(int status) { printf("cleaned up after %d", status); }

int main() {
  CASE("log", shrSetLogFileName("log"); shrLog(" %d %s", 1, "a");
       show(shrLogEx(LOGBOTH | ERRORMSG, 5, "here")); shrLogEx(LOGFILE | MASTER, 0, "m");
       shrLogEx(LOGBOTH | CLOSELOG, 0, "end"); showFile("log"); showFile("SdkMasterLog.csv");
       shrLogEx(LOGFILE, 0, "anew"); showFile("log"))
#line 1 "file"
  CASE("check", shrCheckError(1, 1); shrCheckErrorEX(3, 1, cleanUp); shrCheckError(2, 1))
  CASE("exit", WORDS("-noprompt"); shrEXIT(argc, argv))
  CASE("verdict", WORDS("-noprompt"); show(shrQAStart(argc, (char **)argv));
       shrQAFinish(argc, argv, QA_WAIVED); shrQAFinishExit(argc, argv, QA_FAILED))
  CASE("harness", WORDS("--QATest", "-noprompt"); shrQAStart(argc, (char **)argv);
       shrQAFinishExit(argc, argv, QA_PASSED))
  CASE("numbers", float filled[2]; shrFillArray(filled, 2); showAll(filled, 2); show(shrRoundUp(4, 0));
       show(shrRoundUp(4, 8)); show(shrRoundUp(4, 9)); show(shrDeltaT(3)); shrDeltaT(1);
       usleep(2000); double time = shrDeltaT(1); show(time >= 0.002 && time < 1000))
  CASE("options", WORDS("-n=3", "--f=1.5", "-s=x"); unsigned n = 0; int i = 0; float f = 0; char *s;
       shrGetCmdLineArgumentu(argc, argv, "n", &n); shrGetCmdLineArgumenti(argc, argv, "n", &i);
       shrGetCmdLineArgumentf(argc, argv, "f", &f); shrGetCmdLineArgumentstr(argc, argv, "s", &s);
       show(n); show(i); show(f); showText(s); show(shrCheckCmdLineFlag(argc, argv, "N")))
  float reference[] = {1, 2}, data[] = {1, 2.5f};
  CASE("compare", show(shrComparef(reference, data, 2)); show(shrComparefe(reference, data, 2, 0.5f));
       show(shrCompareL2fe(reference, data, 2, 0.5f)); show(shrComparefet(reference, data, 2, 0.5f, 0));
       show(shrComparefet(reference, data, 2, 0.5f, 0.6f)))
  CASE("table", shrWriteFilef("t", data, 2, 0); showFile("t"); PUT("t", "1 2\n"); int *values = NULL;
       unsigned count; shrReadFilei("t", &values, &count); showAll(values, count))
  CASE("image", unsigned char bytes[] = "ABCD", *pixels = NULL; unsigned width, height;
       shrSavePPM4ub("t", bytes, 1, 1); shrLoadPPM4ub("t", &pixels, &width, &height); showAll(pixels, 4))
  CASE("find", for (const char *name : {"both", "above", "absent"}) showText(shrFindFilePath(name, "./program")))
}
