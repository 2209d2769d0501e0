#pragma once
#include "common.h"
//: StopWatchInterface sdkCreateTimer
#ifdef __cplusplus // a stopwatch for the host's time, in ms
class StopWatchInterface {
  sdk_timer timer;

public:
  StopWatchInterface() : timer() {}
  void start() { sdk_timer_start(&timer); }
  void stop() { sdk_timer_stop(&timer); }
  void reset() { sdk_timer_reset(&timer); }
  float getTime() { return sdk_timer_value(&timer); }
  float getAverageTime() { return sdk_timer_average(&timer); }
};
static inline bool sdkCreateTimer(StopWatchInterface **watch) {
  return (*watch = new StopWatchInterface) != NULL;
}
static inline bool sdkDeleteTimer(StopWatchInterface **watch) {
  return delete *watch, *watch = NULL, true;
}
static inline bool sdkStartTimer(StopWatchInterface **watch) {
  return !*watch || ((*watch)->start(), true);
}
static inline bool sdkStopTimer(StopWatchInterface **watch) {
  return !*watch || ((*watch)->stop(), true);
}
static inline bool sdkResetTimer(StopWatchInterface **watch) {
  return !*watch || ((*watch)->reset(), true);
}
static inline float sdkGetTimerValue(StopWatchInterface **watch) {
  return *watch ? (*watch)->getTime() : 0;
}
static inline float sdkGetAverageTimerValue(StopWatchInterface **watch) {
  return *watch ? (*watch)->getAverageTime() : 0;
}
#endif
