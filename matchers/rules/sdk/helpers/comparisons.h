#pragma once
#include "common.h"
//: sdk_close_in_norm
static inline int sdk_close_in_norm(const float *reference, const float *data, unsigned count,
                                    float epsilon) {
  float error = 0, norm = 0;
  unsigned i;
  for (i = 0; i < count; i++) {
    error += (reference[i] - data[i]) * (reference[i] - data[i]);
    norm += reference[i] * reference[i];
  }
  return norm >= 1e-7 && (float)sqrt(error) / (float)sqrt(norm) < epsilon;
}

//: sdk_is_near
// The difference must be below the tolerance, which is at least 0.001.
static inline int sdk_is_near(float reference, float value, float epsilon) {
  return fabs(reference - value) < (epsilon > 1e-3f ? epsilon : 1e-3f);
}

//: sdk_few_enough
static inline int sdk_few_enough(unsigned wrong, unsigned count, float threshold) {
  if (wrong && threshold == 0)
    printf("total # of errors = %u\n", wrong);
  else if (wrong)
    printf("%4.2f(%%) of bytes mismatched (count=%u)\n", (float)wrong * 100 / count, wrong);
  return threshold == 0 ? !wrong : wrong < count * threshold;
}
