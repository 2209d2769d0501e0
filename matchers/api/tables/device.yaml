- {name: "{int_as_float,float_as_int,uint_as_float,float_as_uint,mul24,umul24,trap,brkpt,syncthreads}", device: true, removed: 12.0, with: "__${name}"}
- {name: saturate, device: true, removed: 12.0, with: __saturatef}
- {name: "{mulhi,mul64hi}", device: true, removed: 12.0, parameters: [a, b], requires: {a: [signed], b: [signed]}, with: "__${name}($a, $b)",
   advice: "add the prefix __ if both arguments are signed, else __u"}
- {name: "{mulhi,mul64hi}", device: true, removed: 12.0, parameters: [a, b], with: "__u${name}($a, $b)"}

- {name: "float2{int,uint}", device: true, removed: 12.0, parameters: [x], with: "__${name}_rz($x)"}
- {name: "{int,uint}2float", device: true, removed: 12.0, parameters: [x], with: "__${name}_rn($x)"}
- {name: "{float2int,float2uint,int2float,uint2float}", device: true, removed: 12.0, parameters: [x, mode], requires: {mode: [cudaRoundNearest, "0"]}, with: "__${name}_rn($x)"}
- {name: "{float2int,float2uint,int2float,uint2float}", device: true, removed: 12.0, parameters: [x, mode], requires: {mode: [cudaRoundZero, "1"]}, with: "__${name}_rz($x)"}
- {name: "{float2int,float2uint,int2float,uint2float}", device: true, removed: 12.0, parameters: [x, mode], requires: {mode: [cudaRoundPosInf, "2"]}, with: "__${name}_ru($x)"}
- {name: "{float2int,float2uint,int2float,uint2float}", device: true, removed: 12.0, parameters: [x, mode], requires: {mode: [cudaRoundMinInf, "3"]}, with: "__${name}_rd($x)",
   advice: "add the prefix __, and the suffix _rn, _rz, _ru or _rd for the rounding mode"}

- {name: "cooperative_groups::{this_multi_grid,multi_grid_group}", removed: 13.0,
   advice: "launch on each device with cudaLaunchCooperativeKernel, and synchronise the devices with events"}
- {name: "cooperative_groups::experimental", kind: type, removed: 12.0, with: cooperative_groups, since: 12.0}
- {name: "cooperative_groups::experimental::block_tile_memory", kind: type, removed: 12.0, template: [size, threads],
   with: "cooperative_groups::block_tile_memory<$threads>", since: 12.0}
- {name: "cooperative_groups::experimental::block_tile_memory", kind: type, removed: 12.0, template: ["size?"],
   with: "cooperative_groups::block_tile_memory<>", since: 12.0}
- {name: "cooperative_groups::experimental::this_thread_block", removed: 12.0, with: "cooperative_groups::this_thread_block", since: 12.0}
- {name: "cooperative_groups::experimental::tiled_partition", removed: 12.0, with: "cooperative_groups::tiled_partition", since: 12.0}
- {name: "cooperative_groups::experimental::inclusive_scan_update", removed: 12.0, with: "cooperative_groups::inclusive_scan_update", since: 12.0}
- {name: "cooperative_groups::experimental::exclusive_scan_update", removed: 12.0, with: "cooperative_groups::exclusive_scan_update", since: 12.0}
- {name: "cooperative_groups::experimental::reduce_update_async", removed: 12.0, with: "cooperative_groups::reduce_update_async", since: 12.0}
- {name: "cooperative_groups::experimental::reduce_store_async", removed: 12.0, with: "cooperative_groups::reduce_store_async", since: 12.0}

- {name: "{texture_fetch_functions,surface_functions}.h", kind: header, removed: 13.0, with: cuda_runtime.h}
- {name: "{device,math,common}_functions.h", kind: header, host: true, removed: 13.0, with: cuda_runtime.h}
- {name: "{sm_11_atomic_functions,sm_12_atomic_functions,sm_13_double_functions,math_functions_dbl_ptx1}.h", kind: header, removed: 7.0, with: cuda_runtime.h}
- {name: "{texture_fetch_functions.hpp,math_functions_dbl_ptx3.h}", kind: header, removed: 9.0, with: cuda_runtime.h}
- {name: "{math_functions.hpp,device_functions.hpp,device_functions_decls.h}", kind: header, removed: 9.1, with: cuda_runtime.h}
