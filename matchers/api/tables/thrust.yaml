- {name: "thrust::not{1,2}", removed: 13.0, with: "thrust::not_fn", since: 12.9}
- {name: "thrust::unary_function", removed: 13.0, template: [argument_type, result_type], delete: base,
   advice: "it only held typedefs; take it out, and write those that are used"}
- {name: "thrust::binary_function", removed: 13.0, template: [first_argument_type, second_argument_type, result_type], delete: base,
   advice: "it only held typedefs; take it out, and write those that are used"}
- {name: "thrust::identity", removed: 13.0, template: ["T?"], requires: {T: [void]}, with: "cuda::std::identity", include: cuda/std/functional, since: 12.4}
# cuda::std::identity would not convert its argument.
- {name: "thrust::identity", removed: 13.0, template: [T], with: "Identity<$T>",
   declare: "template <class T> struct Identity { __host__ __device__ T operator()(const T &value) const { return value; } };"}
- {name: "thrust::remove_cvref", removed: 13.0, with: "cuda::std::remove_cvref", include: cuda/std/type_traits, since: 12.4}
- {name: "thrust::remove_cvref_t", removed: 13.0, with: "cuda::std::remove_cvref_t", include: cuda/std/type_traits, since: 12.4}
- {name: "thrust::void_t", removed: 13.0, with: "cuda::std::void_t", include: cuda/std/type_traits, since: 11.8}
- {name: "thrust/type_traits/{remove_cvref,void_t}.h", removed: 13.0, with: cuda/std/type_traits, since: 12.4}

- {name: "thrust::null_type", removed: 13.0, advice: "tuples are variadic now; leave it out"}
- {name: "thrust::optional", removed: 13.0, advice: "use cuda::std::optional, from <cuda/std/optional>"}
- {name: "thrust::{unary,binary}_negate", removed: 13.0, advice: "use the result of thrust::not_fn"}
- {name: "thrust::numeric_limits", removed: 13.0, advice: "use cuda::std::numeric_limits, from <cuda/std/limits>"}
- {name: thrust/optional.h, removed: 13.0, advice: "use <cuda/std/optional>"}
- {name: thrust/limits.h, removed: 13.0, advice: "use <cuda/std/limits>"}
- {name: thrust/event.h, removed: 13.0, advice: "use the runtime's events"}
- {name: "thrust*future*", removed: 13.0, advice: "run the algorithms with thrust::cuda::par_nosync on a stream"}
- {name: "thrust*async*", removed: 13.0, advice: "run the algorithms with thrust::cuda::par_nosync on a stream"}
- {name: "thrust*pinned_allocator*", removed: 12.0, advice: "use thrust::cuda::universal_host_pinned_allocator, from <thrust/system/cuda/memory.h>"}
