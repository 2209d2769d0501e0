- {name: "cub::Sum", removed: 13.0, with: "cuda::std::plus<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Difference", removed: 13.0, with: "cuda::std::minus<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Division", removed: 13.0, with: "cuda::std::divides<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Equality", removed: 13.0, with: "cuda::std::equal_to<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Inequality", removed: 13.0, with: "cuda::std::not_equal_to<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Min", removed: 13.0, with: "cuda::minimum<>", include: cuda/functional, since: 12.9}
- {name: "cub::Max", removed: 13.0, with: "cuda::maximum<>", include: cuda/functional, since: 12.9}
- {name: CUB_MAX, removed: 13.0, parameters: [a, b], with: "($b > $a ? $b : $a)"}
- {name: CUB_MIN, removed: 13.0, parameters: [a, b], with: "($b < $a ? $b : $a)"}
- {name: "cub::min", removed: 13.0, parameters: [a, b], with: "($a < $b ? $a : $b)"}
- {name: "cub::max", removed: 13.0, parameters: [a, b], with: "($a < $b ? $b : $a)"}
- {name: "cub::Swap", removed: 13.0, with: "cuda::std::swap", include: cuda/std/utility, since: 11.8}

# cuda::ceil_div and cuda::round_up give other results for negative numbers, and take no others.
- {name: "cub::DivideAndRoundUp", removed: 13.0, with: divideRoundingUp, include: cccl_helpers.h}
- {name: CUB_QUOTIENT_FLOOR, removed: 13.0, parameters: [x, y], with: "($x / $y)"}
- {name: CUB_QUOTIENT_CEILING, removed: 13.0, parameters: [x, y], with: "(($x + $y - 1) / $y)"}
- {name: CUB_ROUND_DOWN_NEAREST, removed: 13.0, parameters: [x, y], with: "($x / $y * $y)"}
- {name: CUB_ROUND_UP_NEAREST, removed: 13.0, parameters: [x, y], with: "(($x + $y - 1) / $y * $y)"}

- {name: CUB_ALIGN, removed: 12.9, with: __align__}
- {name: CUB_STATIC_ASSERT, removed: 12.9, with: static_assert}
- {name: CUB_DEPRECATED, removed: 12.9, with: "[[deprecated]]"}
- {name: "CUB_{IS,INCLUDE}_DEVICE_CODE", removed: 12.0, with: "(CUB_PTX_ARCH > 0)"}
- {name: "CUB_{IS,INCLUDE}_HOST_CODE", removed: 12.0, with: "(CUB_PTX_ARCH == 0)"}
- {name: cub/util_compiler.cuh, removed: 13.0, with: cub/config.cuh, since: 11.0}
- {name: cub/util_deprecated.cuh, removed: 12.9, with: cub/config.cuh, since: 11.0}

# Their members have other names too, which Cccl.cpp lists.
- {name: "cub::If", removed: 12.9, with: "cuda::std::conditional", include: cuda/std/type_traits, since: 11.8}
- {name: "cub::EnableIf", removed: 12.9, with: "cuda::std::enable_if", include: cuda/std/type_traits, since: 11.8}
- {name: "cub::Equals", removed: 12.9, with: "cuda::std::is_same", include: cuda/std/type_traits, since: 11.8}
- {name: "cub::IsPointer", removed: 12.9, with: "cuda::std::is_pointer", include: cuda/std/type_traits, since: 11.8}
- {name: "cub::IsVolatile", removed: 12.9, with: "cuda::std::is_volatile", include: cuda/std/type_traits, since: 11.8}
- {name: "cub::RemoveQualifiers", removed: 12.9, with: "cuda::std::remove_cv", include: cuda/std/type_traits, since: 11.8}
- {name: "cub::FpLimits", removed: 13.0, with: "cuda::std::numeric_limits", include: cuda/std/limits, since: 12.9}
- {name: "cub::Int2Type", removed: 13.0, template: [N], with: "cuda::std::integral_constant<int, $N>", include: cuda/std/type_traits, since: 11.8}

- {name: "cub::CTA_SYNC", removed: 13.0, with: __syncthreads}
- {name: "cub::CTA_SYNC_AND", removed: 13.0, with: __syncthreads_and}
- {name: "cub::CTA_SYNC_OR", removed: 13.0, with: __syncthreads_or}
- {name: "cub::WARP_SYNC", removed: 13.0, with: __syncwarp, since: 9.0}
- {name: "cub::WARP_ANY", removed: 13.0, parameters: [predicate, mask], with: "__any_sync($mask, $predicate)", since: 9.0}
- {name: "cub::WARP_ALL", removed: 13.0, parameters: [predicate, mask], with: "__all_sync($mask, $predicate)", since: 9.0}
- {name: "cub::WARP_BALLOT", removed: 13.0, parameters: [predicate, mask], with: "int(__ballot_sync($mask, $predicate))", since: 9.0}
- {name: "cub::SHFL_IDX_SYNC", removed: 13.0, parameters: [word, lane, mask], with: "__shfl_sync($mask, unsigned($word), $lane)", since: 9.0,
   advice: "use __shfl_sync"}
- {name: "cub::ThreadTrap", removed: 13.0, with: __trap}
- {name: "cub::FMUL_RZ", removed: 13.0, with: __fmul_rz}
- {name: "cub::FFMA_RZ", removed: 13.0, with: __fmaf_rz}
- {name: "cub::IADD3", removed: 13.0, parameters: [x, y, z], with: "(unsigned($x) + unsigned($y) + unsigned($z))"}
- {name: "cub::PRMT", removed: 13.0, parameters: [a, b, selector], with: "int(cuda::ptx::prmt(unsigned($a), unsigned($b), $selector))",
   include: cuda/ptx, since: 13.0}
- {name: "cub::LaneId", removed: 13.0, with: "cuda::ptx::get_sreg_laneid", include: cuda/ptx, since: 12.9}
- {name: "cub::WarpId", removed: 13.0, with: "cuda::ptx::get_sreg_warpid", include: cuda/ptx, since: 12.9}
- {name: "cub::LaneMaskLt", removed: 13.0, with: "cuda::ptx::get_sreg_lanemask_lt", include: cuda/ptx, since: 12.9}
- {name: "cub::LaneMaskLe", removed: 13.0, with: "cuda::ptx::get_sreg_lanemask_le", include: cuda/ptx, since: 12.9}
- {name: "cub::LaneMaskGt", removed: 13.0, with: "cuda::ptx::get_sreg_lanemask_gt", include: cuda/ptx, since: 12.9}
- {name: "cub::LaneMaskGe", removed: 13.0, with: "cuda::ptx::get_sreg_lanemask_ge", include: cuda/ptx, since: 12.9}

- {name: "cub::CountingInputIterator", removed: 13.0, template: [T, "Offset?"], with: "thrust::counting_iterator<$T>", include: thrust/iterator/counting_iterator.h}
- {name: "cub::ConstantInputIterator", removed: 13.0, template: [T, "Offset?"], with: "thrust::constant_iterator<$T>", include: thrust/iterator/constant_iterator.h}
- {name: "cub::DiscardOutputIterator", removed: 13.0, template: ["Offset?"], with: "thrust::discard_iterator<>", include: thrust/iterator/discard_iterator.h}
- {name: "cub::TransformInputIterator", removed: 13.0, template: [T, Function, Iterator, "Offset?"],
   with: "thrust::transform_iterator<$Function, $Iterator, $T, $T>", include: thrust/iterator/transform_iterator.h}
- {name: cub/iterator/counting_input_iterator.cuh, removed: 13.0, with: thrust/iterator/counting_iterator.h}
- {name: cub/iterator/constant_input_iterator.cuh, removed: 13.0, with: thrust/iterator/constant_iterator.h}
- {name: cub/iterator/discard_output_iterator.cuh, removed: 13.0, with: thrust/iterator/discard_iterator.h}
- {name: cub/iterator/transform_input_iterator.cuh, removed: 13.0, with: thrust/iterator/transform_iterator.h}

# The width counted from the warp's first lane. Now it splits the warp, so only 32 means the same.
- {name: "cub::ShuffleIndex", changed: 11.0, parameters: [input, lane, width, mask], requires: {width: [32, warpSize, CUB_PTX_WARP_THREADS]},
   with: "cub::ShuffleIndex<32>($input, $lane, $mask)"}
- {name: "cub::ShuffleIndex", changed: 11.0, parameters: [input, lane, "width?", "mask?"],
   advice: "write ShuffleIndex<32>(input, lane, mask); with a smaller width, lanes now count from the start of each group"}
- {name: "cub::Shuffle{Up,Down}", changed: 11.0, parameters: [input, offset, limit, mask], with: "${name}<32>($input, $offset, $limit, $mask)"}
- {name: "cub::Shuffle{Up,Down}", changed: 11.0, parameters: [input, offset, "limit?"],
   advice: "add <32>, and pass the first or last lane and the mask of the calling threads"}

- {name: "cub::Warp{Reduce,Scan}", changed: 13.0, since: 11.0,
   template: [T, Threads, Architecture], with: "${name}<$T, $Threads>"}
- {name: "cub::BlockRakingLayout", changed: 13.0, since: 11.0,
   template: [T, Threads, Architecture], with: "${name}<$T, $Threads>"}
- {name: "cub::Warp{Load,Store}", changed: 13.0, since: 11.0,
   template: [T, Items, Algorithm, Threads, Architecture], with: "${name}<$T, $Items, $Algorithm, $Threads>"}
- {name: "cub::WarpMergeSort", changed: 13.0, since: 11.0,
   template: [Key, Items, Threads, Value, Architecture], with: "${name}<$Key, $Items, $Threads, $Value>"}
- {name: "cub::Block{AdjacentDifference,Discontinuity,Shuffle}", changed: 13.0, since: 11.0,
   template: [T, X, Y, Z, Architecture], with: "${name}<$T, $X, $Y, $Z>"}
- {name: "cub::Block{Reduce,Scan}", changed: 13.0, since: 11.0,
   template: [T, X, Algorithm, Y, Z, Architecture], with: "${name}<$T, $X, $Algorithm, $Y, $Z>"}
- {name: "cub::Block{Exchange,Load,Store}", changed: 13.0, since: 11.0,
   template: [T, X, Items, Algorithm, Y, Z, Architecture], with: "${name}<$T, $X, $Items, $Algorithm, $Y, $Z>"}
- {name: "cub::BlockHistogram", changed: 13.0, since: 11.0,
   template: [T, X, Items, Bins, Algorithm, Y, Z, Architecture], with: "${name}<$T, $X, $Items, $Bins, $Algorithm, $Y, $Z>"}
- {name: "cub::BlockRadixRankMatch", changed: 13.0, since: 11.0,
   template: [X, Bits, Descending, Scan, Y, Z, Architecture], with: "${name}<$X, $Bits, $Descending, $Scan, $Y, $Z>"}
- {name: "cub::BlockRadixRank", changed: 13.0, since: 11.0,
   template: [X, Bits, Descending, Memoize, Scan, Banks, Y, Z, Architecture], with: "${name}<$X, $Bits, $Descending, $Memoize, $Scan, $Banks, $Y, $Z>"}
- {name: "cub::BlockRadixSort", changed: 13.0, since: 11.0,
   template: [Key, X, Items, Value, Bits, Memoize, Scan, Banks, Y, Z, Architecture], with: "${name}<$Key, $X, $Items, $Value, $Bits, $Memoize, $Scan, $Banks, $Y, $Z>"}
- {name: "cub::WarpExchange", changed: 13.0, since: 13.0,
   template: [T, Items, Threads, Architecture, Algorithm], with: "${name}<$T, $Items, $Threads, $Algorithm>"}
- {name: "cub::WarpExchange", changed: 13.0, since: 11.0, requires: {Architecture: [CUB_PTX_ARCH, 0]},
   template: [T, Items, Threads, Architecture], with: "${name}<$T, $Items, $Threads>"}

- {name: "cub*[Tt]ex*[Rr]ef*", removed: 12.9, advice: "use cub::TexObjInputIterator"}
- {name: "cub*[Ss]pmv*", removed: 13.0, advice: "use cusparseSpMV"}
- {name: "cub*[Gg]rid*[Bb]arrier*", removed: 13.0, advice: "use cooperative_groups::this_grid().sync(), in a cooperative launch"}
- {name: "cub*[Mm]utex*", removed: 13.0, advice: "use std::mutex"}
- {name: "cub::ArrayWrapper*", removed: 13.0, advice: "use cuda::std::array"}
- {name: "cub::BFI*", removed: 13.0, advice: "use cuda::bitfield_insert, from <cuda/bit>, which returns its result"}
- {name: "cub::SH?_ADD*", removed: 13.0, advice: "shift and add; a shift by 32 or more gave 0"}
- {name: "CUB_{GCC_VERSION,MSVC_VERSION,MSVC_VERSION_FULL}", kind: macro, removed: 13.0, advice: "test the compiler's own macros, such as __GNUC__ or _MSC_VER"}
- {name: CUB_IS_INT128_ENABLED, removed: 13.0, advice: "test defined(__SIZEOF_INT128__)"}
- {name: "cub::AliasTemporaries", removed: 13.0, advice: "partition the storage yourself, with each part aligned to 256 bytes"}
- {name: "CUB_*_COMPILER*", removed: 13.0, advice: "test the compiler's own macros, such as __GNUC__, __clang__ or _MSC_VER"}
