- {name: "thrust::not{1,2}", removed: 13.0, with: "thrust::not_fn", since: 12.9}
- {name: "thrust::unary_function", removed: 13.0, template: [argument_type, result_type], delete: base,
   advice: "it only held typedefs; remove it, and write the ones that are used"}
- {name: "thrust::binary_function", removed: 13.0, template: [first_argument_type, second_argument_type, result_type], delete: base,
   advice: "it only held typedefs; remove it, and write the ones that are used"}
- {name: "thrust::identity", removed: 13.0, template: ["T?"], requires: {T: [void]}, with: "cuda::std::identity", include: cuda/std/functional, since: 12.4}
# cuda::std::identity would not convert its argument.
- {name: "thrust::identity", removed: 13.0, template: [T], with: "Identity<$T>",
   declare: "template <class T> struct Identity { __host__ __device__ T operator()(const T &value) const { return value; } };"}
- {name: "thrust::remove_cvref", removed: 13.0, with: "cuda::std::remove_cvref", include: cuda/std/type_traits, since: 12.4}
- {name: "thrust::remove_cvref_t", removed: 13.0, with: "cuda::std::remove_cvref_t", include: cuda/std/type_traits, since: 12.4}
- {name: "thrust::void_t", removed: 13.0, with: "cuda::std::void_t", include: cuda/std/type_traits, since: 11.8}
- {name: "thrust/type_traits/{remove_cvref,void_t}.h", removed: 13.0, with: cuda/std/type_traits, since: 12.4}
- {name: "thrust::{optional,make_optional,nullopt,nullopt_t,in_place,in_place_t,bad_optional_access}", removed: 13.0,
   with: "cuda::std::${tail}", include: cuda/std/optional, since: 12.4}
- {name: thrust/optional.h, removed: 13.0, with: cuda/std/optional, since: 12.4}
# It was derived from std's, and so knew the project's specialisations.
- {name: "thrust::numeric_limits", removed: 13.0, with: "std::numeric_limits", include: limits}
- {name: thrust/limits.h, removed: 13.0, with: limits}
- {name: "thrust::negation_value", removed: 13.0, template: [B], with: "cuda::std::bool_constant<!($B)>", include: cuda/std/type_traits, since: 12.4}
- {name: "thrust::negation_value_v", removed: 13.0, template: [B], with: "(!($B))"}

- {name: "thrust::{cuda::experimental,system::cuda::experimental}::pinned_allocator", kind: type, removed: 12.0,
   with: "cccl_helpers::pinned_allocator", include: cccl_helpers.h}
- {name: "thrust::{cuda::experimental,system::cuda::experimental}", kind: type, removed: 12.0, with: cccl_helpers, include: cccl_helpers.h}
- {name: thrust/system/cuda/experimental/pinned_allocator.h, removed: 12.0, with: cuda_runtime.h}

# Names of Thrust's inner parts that projects have come to use.
- {name: "thrust::detail::{add_const,add_cv,add_volatile,conditional,enable_if,make_unsigned,remove_const,remove_cv,remove_reference,remove_volatile}",
   kind: type, removed: 12.9, with: "cuda::std::${tail}", include: cuda/std/type_traits, since: 11.8}
- {name: "thrust::detail::{is_arithmetic,is_base_of,is_const,is_convertible,is_empty,is_floating_point,is_integral,is_pointer,is_reference,is_same,is_void,is_volatile}",
   kind: type, removed: 12.9, with: "cuda::std::${tail}", include: cuda/std/type_traits, since: 11.8}
- {name: "thrust::detail::add_reference", kind: type, removed: 12.9, with: "cuda::std::add_lvalue_reference", include: cuda/std/type_traits, since: 11.8}
- {name: "thrust::detail::{,u}int{8,16,32,64,ptr}_t", kind: type, removed: 12.9, with: "std::${tail}", include: cstdint}
- {name: thrust/detail/cstdint.h, kind: header, removed: 12.9, with: cstdint}
- {name: thrust/detail/minmax.h, kind: header, removed: 13.0, with: thrust/extrema.h}
- {name: thrust/detail/swap.h, kind: header, removed: 12.9, with: thrust/swap.h}
- {name: thrust/system/cuda_error.h, kind: header, removed: 7.0, with: thrust/system/cuda/error.h}
- {name: "thrust::cuda_cub::counting_iterator_t", kind: type, removed: 12.9, with: "thrust::counting_iterator", include: thrust/iterator/counting_iterator.h}
- {name: "thrust::cuda_cub::transform_input_iterator_t", kind: type, removed: 12.9, template: [T, Iterator, Function],
   with: "thrust::transform_iterator<$Function, $Iterator, $T, $T>", include: thrust/iterator/transform_iterator.h}
- {name: "thrust::cuda_cub::identity", kind: type, removed: 12.9, with: "cuda::std::identity", include: cuda/std/functional, since: 12.4}
- {name: "thrust::cuda_cub::terminate", removed: 13.0, with: "cuda::std::terminate", since: 13.0}
- {name: "thrust::cuda_cub::transform_pair_of_input_iterators_t", kind: type, removed: 13.0, advice: "use a thrust::transform_iterator over a thrust::zip_iterator"}
- {name: "thrust::{input,output,forward,bidirectional,random_access}_universal_iterator_tag", kind: type, removed: 13.0,
   advice: "use the standard's iterator tags, with thrust::any_system_tag as the iterator's system"}

# Thrust's private copy of CUB.
- {name: "thrust::system::cuda::detail::cub_", kind: type, removed: 9.0, with: cub, include: cub/cub.cuh, since: 11.0}
- {name: "thrust::cuda_cub::cub", kind: type, removed: 11.0, with: cub, include: cub/cub.cuh, since: 11.0}
- {name: thrust/system/cuda/detail/cub.h, kind: header, removed: 9.0, with: cub/cub.cuh, since: 11.0}
- {name: "thrust/system/cuda/detail/cub/{cub,util_allocator,util_arch,util_debug,util_device,util_ptx,util_type}.cuh",
   kind: header, removed: 11.0, with: "cub/${tail}", since: 11.0}
- {name: "thrust/system/cuda/detail/{cub/block/block_}{discontinuity,exchange,histogram,load,radix_sort,reduce,scan,store}.cuh",
   kind: header, removed: 11.0, with: "${tail}", since: 11.0}
- {name: "thrust/system/cuda/detail/{cub/device/device_}{histogram,partition,radix_sort,reduce,run_length_encode,scan,segmented_radix_sort,segmented_reduce,select}.cuh",
   kind: header, removed: 11.0, with: "${tail}", since: 11.0}
- {name: "thrust/system/cuda/detail/{cub/warp/warp_}{reduce,scan}.cuh", kind: header, removed: 11.0, with: "${tail}", since: 11.0}

- {name: THRUST_NODISCARD, kind: macro, removed: 13.0, with: "[[nodiscard]]"}
- {name: THRUST_DEPRECATED, kind: macro, removed: 12.9, with: "[[deprecated]]"}
- {name: THRUST_IF_CONSTEXPR, kind: macro, removed: 12.9, with: "if constexpr"}
- {name: "THRUST_INLINE_{,INTEGRAL_MEMBER_}CONSTANT", kind: macro, removed: 13.0, with: "static constexpr"}
- {name: "THRUST_{IS,INCLUDE}_DEVICE_CODE", kind: macro, removed: 13.0, with: "(CUB_PTX_ARCH > 0)", include: cub/util_arch.cuh, since: 11.0}
- {name: "THRUST_{IS,INCLUDE}_HOST_CODE", kind: macro, removed: 13.0, with: "(CUB_PTX_ARCH == 0)", include: cub/util_arch.cuh, since: 11.0}
- {name: __thrust_exec_check_disable__, kind: macro, removed: 12.9, with: '_Pragma("nv_exec_check_disable")'}
- {name: "THRUST_{HOST,DEVICE}_COMPILER{,_GCC,_CLANG,_MSVC}", kind: macro, removed: 13.0,
   advice: "test the compiler's own macros, such as __GNUC__, __clang__ or _MSC_VER"}
- {name: THRUST_DEVICE_COMPILER_NVCC, kind: macro, removed: 13.0, advice: "test __CUDACC__"}
- {name: "THRUST_{GCC,CLANG,MSVC}_VERSION", kind: macro, removed: 13.0, advice: "test the compiler's own macros, such as __GNUC__, __clang__ or _MSC_VER"}
- {name: THRUST_TUNING_ARCH, kind: macro, removed: 13.0, advice: "test __CUDA_ARCH__"}
- {name: "THRUST_{MSVC_VERSION_FULL,LEGACY_GCC,MODERN_GCC}", kind: macro, removed: 13.0, advice: "test the compiler's own macros, such as __GNUC__ or _MSC_FULL_VER"}
- {name: __THRUST_HAS_CUDART__, kind: macro, removed: 13.0, advice: "test !defined(__CUDA_ARCH__) || defined(__CUDACC_RDC__)"}
- {name: "THRUST_RETOF{,1,2}", kind: macro, removed: 13.0, advice: "use cuda::std::invoke_result_t"}
- {name: THRUST_MVCAP, kind: macro, removed: 13.0, advice: "write the capture: x = std::move(x)"}
- {name: CUDA_CUB_RET_IF_FAIL, kind: macro, removed: 13.0, advice: "test the status, and return it unless it is cudaSuccess"}
- {name: __thrust_compiler_fence, kind: macro, removed: 13.0, advice: "use cuda::atomic_thread_fence"}

- {name: "thrust::null_type", removed: 13.0, advice: "tuples are variadic now; leave it out"}
- {name: "thrust::*junction_value*", removed: 13.0, advice: "write a fold expression, in cuda::std::bool_constant where a type is needed"}
- {name: "thrust::{unary,binary}_negate", removed: 13.0, advice: "use the result of thrust::not_fn"}
- {name: "thrust::{unary,binary}_traits", removed: 13.0, advice: "use cuda::std::invoke_result_t, or name the types"}
- {name: thrust/event.h, removed: 13.0, advice: "use the runtime's events"}
- {name: "thrust*future*", removed: 13.0, advice: "run the algorithms with thrust::cuda::par_nosync on a stream"}
- {name: "thrust*async*", removed: 13.0, advice: "run the algorithms with thrust::cuda::par_nosync on a stream"}
