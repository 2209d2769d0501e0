// Arithmetic on CUDA's vector types, component by component, as the old SDK's cutil_math.h had it.
#ifndef SDK_MATH_H
#define SDK_MATH_H

#include <cuda_runtime.h>
#include <math.h>

extern "C++" {
typedef unsigned int uint;
typedef unsigned short ushort;

// As templates, these give way to any function of the project's own with the same parameters.
#define SDK_MATH template <class = void> inline __host__ __device__

// clang-format off
#define SDK_PARTS2(part, how) part(x, how), part(y, how)
#define SDK_PARTS3(part, how) SDK_PARTS2(part, how), part(z, how)
#define SDK_PARTS4(part, how) SDK_PARTS3(part, how), part(w, how)
#define SDK_MAKE(S, N, part, how) make_##S##N(SDK_PARTS##N(part, how))
#define SDK_SIZES(define, S, how) define(S, 2, how) define(S, 3, how) define(S, 4, how)
#define SDK_VECTORS(define, how) SDK_SIZES(define, float, how) SDK_SIZES(define, int, how) SDK_SIZES(define, uint, how)

#define SDK_BOTH(c, op) a.c op b.c
#define SDK_LEFT(c, op) a.c op s
#define SDK_RIGHT(c, op) s op b.c
#define SDK_OPERATOR(S, N, op) \
  SDK_MATH S##N operator op(S##N a, S##N b) { return SDK_MAKE(S, N, SDK_BOTH, op); } \
  SDK_MATH S##N operator op(S##N a, S s) { return SDK_MAKE(S, N, SDK_LEFT, op); } \
  SDK_MATH S##N operator op(S s, S##N b) { return SDK_MAKE(S, N, SDK_RIGHT, op); } \
  SDK_MATH void operator op##=(S##N &a, S##N b) { a = SDK_MAKE(S, N, SDK_BOTH, op); } \
  SDK_MATH void operator op##=(S##N &a, S s) { a = SDK_MAKE(S, N, SDK_LEFT, op); }
SDK_VECTORS(SDK_OPERATOR, +)
SDK_VECTORS(SDK_OPERATOR, -)
SDK_VECTORS(SDK_OPERATOR, *)
SDK_VECTORS(SDK_OPERATOR, /)

#define SDK_OF_ONE(c, f) f(a.c)
#define SDK_NEGATION(S, N, op) SDK_MATH S##N operator op(S##N a) { return SDK_MAKE(S, N, SDK_OF_ONE, op); }
SDK_SIZES(SDK_NEGATION, float, -)
SDK_SIZES(SDK_NEGATION, int, -)

//: SDK_MAKERS
#define SDK_SCALAR(c, unused) s
#define SDK_MAKER(S, N, From) \
  SDK_MATH S##N make_##S##N(From##N a) { return SDK_MAKE(S, N, SDK_OF_ONE, (S)); }
#define SDK_FILLER(S, N, unused) SDK_MATH S##N make_##S##N(S s) { return SDK_MAKE(S, N, SDK_SCALAR, 0); }
#define SDK_MAKERS(S, Other, Third) \
  SDK_SIZES(SDK_FILLER, S, 0) SDK_SIZES(SDK_MAKER, S, Other) SDK_SIZES(SDK_MAKER, S, Third) \
  SDK_MATH S##2 make_##S##2(S##3 a) { return make_##S##2(a.x, a.y); } \
  SDK_MATH S##3 make_##S##3(S##4 a) { return make_##S##3(a.x, a.y, a.z); } \
  SDK_MATH S##3 make_##S##3(S##2 a, S z = 0) { return make_##S##3(a.x, a.y, z); } \
  SDK_MATH S##4 make_##S##4(S##3 a, S w = 0) { return make_##S##4(a.x, a.y, a.z, w); }

//: make_float2 make_float3 make_float4
SDK_MAKERS(float, int, uint)
//: make_int2 make_int3 make_int4
SDK_MAKERS(int, float, uint)
//: make_uint2 make_uint3 make_uint4
SDK_MAKERS(uint, float, int)
//: SDK_UNARY
#define SDK_UNARY(S, N, f) SDK_MATH S##N f(S##N a) { return SDK_MAKE(S, N, SDK_OF_ONE, f); }
//: SDK_BINARY
#define SDK_OF_TWO(c, f) f(a.c, b.c)
#define SDK_BINARY(S, N, f) SDK_MATH S##N f(S##N a, S##N b) { return SDK_MAKE(S, N, SDK_OF_TWO, f); }
//: min max
#ifndef __CUDACC__ // which has these in host code too
SDK_MATH int (min)(int a, int b) { return a < b ? a : b; }
SDK_MATH int (max)(int a, int b) { return a > b ? a : b; }
#endif
#define SDK_PICK(c, op) (a.c op b.c ? a.c : b.c)
#define SDK_EXTREMES(S, N, unused) \
  SDK_MATH S##N (min)(S##N a, S##N b) { return SDK_MAKE(S, N, SDK_PICK, <); } \
  SDK_MATH S##N (max)(S##N a, S##N b) { return SDK_MAKE(S, N, SDK_PICK, >); }
SDK_VECTORS(SDK_EXTREMES, 0)
//: fminf
SDK_SIZES(SDK_BINARY, float, fminf)
//: fmaxf
SDK_SIZES(SDK_BINARY, float, fmaxf)
//: fmodf
SDK_SIZES(SDK_BINARY, float, fmodf)
//: floorf
SDK_SIZES(SDK_UNARY, float, floorf)
//: floor
SDK_SIZES(SDK_UNARY, float, floor)
//: fabs
SDK_SIZES(SDK_UNARY, float, fabs)
//: abs
SDK_SIZES(SDK_UNARY, int, abs)
//: fracf
SDK_MATH float fracf(float a) { return a - floorf(a); }
SDK_SIZES(SDK_UNARY, float, fracf)
//: rsqrtf
#ifndef __CUDACC__ // which has its own
SDK_MATH float rsqrtf(float a) { return 1.0f / sqrtf(a); }
#endif
//: lerp
SDK_MATH float lerp(float a, float b, float t) { return a + t * (b - a); }
#define SDK_LERP(S, N, f) SDK_MATH S##N f(S##N a, S##N b, S t) { return a + t * (b - a); }
SDK_SIZES(SDK_LERP, float, lerp)
//: clamp
SDK_MATH float clamp(float a, float low, float high) { return fmaxf(low, fminf(a, high)); }
SDK_MATH int clamp(int a, int low, int high) { a = a < high ? a : high; return a > low ? a : low; }
SDK_MATH uint clamp(uint a, uint low, uint high) { a = a < high ? a : high; return a > low ? a : low; }
#define SDK_IN_RANGE(c, f) f(a.c, low, high)
#define SDK_IN_BOX(c, f) f(a.c, low.c, high.c)
#define SDK_CLAMP(S, N, f) \
  SDK_MATH S##N f(S##N a, S low, S high) { return SDK_MAKE(S, N, SDK_IN_RANGE, f); } \
  SDK_MATH S##N f(S##N a, S##N low, S##N high) { return SDK_MAKE(S, N, SDK_IN_BOX, f); }
SDK_VECTORS(SDK_CLAMP, clamp)
//: smoothstep
SDK_MATH float smoothstep(float a, float b, float x) { x = clamp((x - a) / (b - a), 0.0f, 1.0f); return x * x * (3.0f - 2.0f * x); }
#define SDK_STEP(c, f) f(a.c, b.c, t.c)
#define SDK_SMOOTHSTEP(S, N, f) SDK_MATH S##N f(S##N a, S##N b, S##N t) { return SDK_MAKE(S, N, SDK_STEP, f); }
SDK_SIZES(SDK_SMOOTHSTEP, float, smoothstep)
//: dot
#define SDK_DOTS(S) \
  SDK_MATH S dot(S##2 a, S##2 b) { return a.x * b.x + a.y * b.y; } \
  SDK_MATH S dot(S##3 a, S##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; } \
  SDK_MATH S dot(S##4 a, S##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
SDK_DOTS(float) SDK_DOTS(int) SDK_DOTS(uint)
//: length
#define SDK_LENGTH(S, N, f) SDK_MATH S f(S##N a) { return sqrtf(dot(a, a)); }
SDK_SIZES(SDK_LENGTH, float, length)
//: normalize
#define SDK_NORMALIZE(S, N, f) SDK_MATH S##N f(S##N a) { return a * rsqrtf(dot(a, a)); }
SDK_SIZES(SDK_NORMALIZE, float, normalize)
//: cross
SDK_MATH float3 cross(float3 a, float3 b) { return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
//: reflect
SDK_MATH float3 reflect(float3 ray, float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }
SDK_MATH float2 reflect(float2 ray, float2 normal) { return ray - 2.0f * normal * dot(normal, ray); }
//:

// The end of the arithmetic.
// clang-format on
}
#endif
