- {name: cudaThreadSynchronize, removed: 13.0, with: cudaDeviceSynchronize, since: 4.0, host: true,
   advice: "device code can no longer wait for child kernels; see 'cuda-migrate explain device-synchronization'"}
- {name: cudaThreadExit, removed: 13.0, with: cudaDeviceReset, since: 4.0}
- {name: cudaThreadSetLimit, removed: 13.0, with: cudaDeviceSetLimit, since: 4.0}
- {name: cudaThreadGetLimit, removed: 13.0, with: cudaDeviceGetLimit, since: 4.0}
- {name: cudaThreadSetCacheConfig, removed: 13.0, with: cudaDeviceSetCacheConfig, since: 4.0}
- {name: cudaThreadGetCacheConfig, removed: 13.0, with: cudaDeviceGetCacheConfig, since: 4.0}
- {name: cudaGetDeviceProperties_v2, removed: 13.0, with: cudaGetDeviceProperties}
- {name: cudaEventElapsedTime_v2, removed: 13.0, with: cudaEventElapsedTime, since: 13.0}
- {name: cudaStreamGetCaptureInfo_v2, removed: 13.0, parameters: [stream, status, id, graph, nodes, count],
   with: "cudaStreamGetCaptureInfo($stream, $status, $id, $graph, $nodes, NULL, $count)", since: 13.0}
- {name: cudaStreamGetCaptureInfo_v2, removed: 13.0, with: cudaStreamGetCaptureInfo, since: 12.0}
- {name: __CUDACC_VER__, kind: macro, removed: 9.0, with: "(__CUDACC_VER_MAJOR__ * 10000 + __CUDACC_VER_MINOR__ * 100)"}

# These have had no effect since the toolkit in `since`.
- {name: "cudaSetDoubleFor{Device,Host}", removed: 13.0, delete: call, with: cudaSuccess, since: 7.0, advice: "it has no effect; delete it"}
- {name: cudaProfilerInitialize, removed: 12.0, delete: call, with: cudaSuccess, since: 9.0, advice: "it has no effect; delete it"}

- {name: "{cudaLaunchCooperativeKernelMultiDevice,cudaCGGetIntrinsicHandle}", removed: 13.0,
   advice: "launch on each device with cudaLaunchCooperativeKernel, and synchronise the devices with events"}
- {name: cudaDevAttrCooperativeMultiDeviceLaunch, removed: 13.0, advice: "no device has this feature now; treat it as 0"}
- {name: cudaDevicePropDontCare, removed: 12.0, advice: "zero the struct with memset, and set the fields that matter"}

- {name: cudaMemAdvise, changed: 13.0, parameters: [address, size, advice, device], with: "${name}($address, $size, $advice, $location)"}
- {name: cudaMemPrefetchAsync, changed: 13.0, parameters: [address, size, device, "stream?"], with: "${name}($address, $size, $location, 0, $stream)"}
- {name: "cudaGraph{AddDependencies,RemoveDependencies,GetEdges}", changed: 13.0, parameters: [graph, from, to, count], with: "${name}($graph, $from, $to, NULL, $count)"}
- {name: "cudaGraphNodeGet{Dependencies,DependentNodes}", changed: 13.0, parameters: [node, nodes, count], with: "${name}($node, $nodes, NULL, $count)"}
- {name: cudaGraphAddNode, changed: 13.0, parameters: [node, graph, dependencies, count, settings], with: "${name}($node, $graph, $dependencies, NULL, $count, $settings)"}
- {name: cudaStreamUpdateCaptureDependencies, changed: 13.0, parameters: [stream, nodes, count, "flags?"], with: "${name}($stream, $nodes, NULL, $count, $flags)"}
- {name: cudaStreamGetCaptureInfo, changed: 12.0, only-in-c: true, parameters: [stream, status, id], with: "${name}($stream, $status, $id, NULL, NULL, NULL)"}
- {name: cudaStreamGetCaptureInfo, changed: 13.0, parameters: [stream, status, id, graph, nodes, count], with: "${name}($stream, $status, $id, $graph, $nodes, NULL, $count)"}
- {name: cudaGetDriverEntryPoint, changed: 12.0, only-in-c: true, parameters: [symbol, address, flags], with: "${name}($symbol, $address, $flags, NULL)"}
- {name: cudaStreamBeginCapture, changed: 10.1, parameters: [stream], with: "${name}($stream, cudaStreamCaptureModeGlobal)"}
- {name: cudaGraphInstantiate, changed: 12.0, only-in-c: true, parameters: [exec, graph, node, log, size],
   requires: {node: ["0"], size: ["0"]}, with: "${name}($exec, $graph, 0)"}
- {name: cudaGraphInstantiate, changed: 12.0, only-in-c: true,
   advice: "the error node and the log are gone; pass flags of 0, or use cudaGraphInstantiateWithParams"}
- {name: cudaGraphExecUpdate, changed: 12.0, only-in-c: true,
   advice: "pass one cudaGraphExecUpdateResultInfo in place of the last two arguments, and read its fields"}
- {name: "cudaMemcpy{,3D}BatchAsync", changed: 13.0, advice: "remove the argument for the index of the copy that failed"}

- {name: "{cuda_texture_types,cuda_surface_types}.h", kind: header, removed: 13.0, with: cuda_runtime.h}

# These rules have code of their own, and take only names and versions from here.
- {name: "cudaDeviceProp::clockRate", rule: device-property, removed: 13.0, with: cudaDevAttrClockRate}
- {name: "cudaDeviceProp::memoryClockRate", rule: device-property, removed: 13.0, with: cudaDevAttrMemoryClockRate}
- {name: "cudaDeviceProp::computeMode", rule: device-property, removed: 13.0, with: cudaDevAttrComputeMode}
- {name: "cudaDeviceProp::kernelExecTimeoutEnabled", rule: device-property, removed: 13.0, with: cudaDevAttrKernelExecTimeout}
- {name: "cudaDeviceProp::maxTexture1DLinear", rule: device-property, removed: 13.0, with: cudaDevAttrMaxTexture1DLinearWidth}
- {name: "cudaDeviceProp::singleToDoublePrecisionPerfRatio", rule: device-property, removed: 13.0, with: cudaDevAttrSingleToDoublePrecisionPerfRatio}
- {name: "cudaDeviceProp::deviceOverlap", rule: device-property, removed: 13.0, with: "asyncEngineCount > 0"}
- {name: "cudaDeviceProp::cooperativeMultiDeviceLaunch", rule: device-property, removed: 13.0, with: "0"}
- {name: "cuda{BindTexture,BindTexture2D,BindTextureToArray,BindTextureToMipmappedArray,UnbindTexture,BindSurfaceToArray,GetTextureAlignmentOffset,GetTextureReference,GetSurfaceReference}",
   rule: texture-reference, removed: 12.0, advice: "use a texture or surface object; fix does that where it finds the reference's declaration"}
- {name: "{texture,surface}Reference", rule: texture-reference, removed: 12.0, advice: "use a texture or surface object"}
