- {name: "cub::Sum", removed: 13.0, with: "cuda::std::plus<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Difference", removed: 13.0, with: "cuda::std::minus<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Division", removed: 13.0, with: "cuda::std::divides<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Equality", removed: 13.0, with: "cuda::std::equal_to<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Inequality", removed: 13.0, with: "cuda::std::not_equal_to<>", include: cuda/std/functional, since: 11.8}
- {name: "cub::Min", removed: 13.0, with: "cuda::minimum<>", include: cuda/functional, since: 12.9}
- {name: "cub::Max", removed: 13.0, with: "cuda::maximum<>", include: cuda/functional, since: 12.9}
- {name: CUB_MAX, removed: 13.0, parameters: [a, b], with: "($b > $a ? $b : $a)"}
- {name: CUB_MIN, removed: 13.0, parameters: [a, b], with: "($b < $a ? $b : $a)"}
- {name: "cub::Int2Type", removed: 13.0, template: [N], with: "cuda::std::integral_constant<int, $N>", include: cuda/std/type_traits, since: 11.8}

- {name: "cub::CTA_SYNC", removed: 13.0, with: __syncthreads}
- {name: "cub::CTA_SYNC_AND", removed: 13.0, with: __syncthreads_and}
- {name: "cub::CTA_SYNC_OR", removed: 13.0, with: __syncthreads_or}
- {name: "cub::WARP_SYNC", removed: 13.0, with: __syncwarp, since: 9.0}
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

- {name: "cub*[Tt]ex*[Rr]ef*", removed: 12.9, advice: "use cub::TexObjInputIterator"}
- {name: "cub*[Ss]pmv*", removed: 13.0, advice: "use cusparseSpMV"}
- {name: "cub*[Gg]rid*[Bb]arrier*", removed: 13.0, advice: "use cooperative_groups::this_grid().sync(), in a cooperative launch"}
