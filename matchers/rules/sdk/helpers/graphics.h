#pragma once
#include "common.h"
//: CUT_CHECK_ERROR_GL
#ifdef _DEBUG // only then did the SDK look
#define CUT_CHECK_ERROR_GL()                                                                       \
  {                                                                                                \
    sdk_check_code((int)glGetError(), "OpenGL", __FILE__, __LINE__, EXIT_FAILURE);                 \
  }
#else
#define CUT_CHECK_ERROR_GL()                                                                       \
  {                                                                                                \
  }
#endif
//: SDK_CHECK_ERROR_GL
#define SDK_CHECK_ERROR_GL()                                                                       \
  {                                                                                                \
    sdk_check_code((int)glGetError(), "OpenGL", __FILE__, __LINE__, EXIT_FAILURE);                 \
  }
