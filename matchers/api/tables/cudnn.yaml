- {name: "cudnn_{adv,cnn,ops}_{infer,train}.h", kind: header, removed: cudnn 9, with: cudnn.h}
- {name: "cudnnAdv{Infer,Train}VersionCheck", removed: cudnn 9, with: cudnnAdvVersionCheck, since: cudnn 9}
- {name: "cudnnCnn{Infer,Train}VersionCheck", removed: cudnn 9, with: cudnnCnnVersionCheck, since: cudnn 9}
- {name: "cudnnOps{Infer,Train}VersionCheck", removed: cudnn 9, with: cudnnOpsVersionCheck, since: cudnn 9}

# The helpers need cuDNN 7.
- {name: cudnnGetConvolutionForwardAlgorithm, removed: cudnn 8, with: dnnGetConvolutionForwardAlgorithm, include: cudnn_helpers.h}
- {name: cudnnGetConvolutionBackwardDataAlgorithm, removed: cudnn 8, with: dnnGetConvolutionBackwardDataAlgorithm, include: cudnn_helpers.h}
- {name: cudnnGetConvolutionBackwardFilterAlgorithm, removed: cudnn 8, with: dnnGetConvolutionBackwardFilterAlgorithm, include: cudnn_helpers.h}
- {name: "cudnnConvolution{Fwd,BwdData,BwdFilter}Preference_t", removed: cudnn 8, with: dnnConvolutionPreference_t, include: cudnn_helpers.h}
- {name: "CUDNN_CONVOLUTION_{FWD,BWD_DATA,BWD_FILTER}_NO_WORKSPACE", removed: cudnn 8, with: DNN_NO_WORKSPACE, include: cudnn_helpers.h}
- {name: "CUDNN_CONVOLUTION_{FWD,BWD_DATA,BWD_FILTER}_PREFER_FASTEST", removed: cudnn 8, with: DNN_PREFER_FASTEST, include: cudnn_helpers.h}
- {name: "CUDNN_CONVOLUTION_{FWD,BWD_DATA,BWD_FILTER}_SPECIFY_WORKSPACE_LIMIT", removed: cudnn 8, with: DNN_SPECIFY_WORKSPACE_LIMIT, include: cudnn_helpers.h}

# These went before cuDNN 7, which is the oldest for CUDA 9.
- {name: cudnnSetConvolution2dDescriptor, rule: removed-library-api, changed: 9.0, parameters: [conv, padH, padW, u, v, dilationH, dilationW, mode],
   with: "${name}($conv, $padH, $padW, $u, $v, $dilationH, $dilationW, $mode, CUDNN_DATA_FLOAT)"}
- {name: cudnnGetConvolution2dDescriptor, changed: 9.0, parameters: [conv, padH, padW, u, v, dilationH, dilationW, mode],
   advice: "add the address of a cudnnDataType_t as the last argument"}
- {name: cudnnSetFilter4dDescriptor, changed: 9.0, parameters: [filter, type, k, c, h, w], with: "${name}($filter, $type, CUDNN_TENSOR_NCHW, $k, $c, $h, $w)"}
- {name: cudnnSetFilterNdDescriptor, changed: 9.0, parameters: [filter, type, count, sizes], with: "${name}($filter, $type, CUDNN_TENSOR_NCHW, $count, $sizes)"}
- {name: cudnnSetPooling2dDescriptor, changed: 9.0, parameters: [pool, mode, h, w, padH, padW, u, v],
   with: "${name}($pool, $mode, CUDNN_NOT_PROPAGATE_NAN, $h, $w, $padH, $padW, $u, $v)"}
- {name: cudnnSetPoolingNdDescriptor, changed: 9.0, parameters: [pool, mode, count, sizes, pads, strides],
   with: "${name}($pool, $mode, CUDNN_NOT_PROPAGATE_NAN, $count, $sizes, $pads, $strides)"}
- {name: cudnnSetConvolution2dDescriptor_v5, removed: 9.0, with: cudnnSetConvolution2dDescriptor, since: 9.0}
- {name: cudnnGetConvolution2dDescriptor_v5, removed: 9.0, with: cudnnGetConvolution2dDescriptor, since: 9.0}
- {name: cudnnSetFilter4dDescriptor_v4, removed: 9.0, with: cudnnSetFilter4dDescriptor, since: 9.0}
- {name: cudnnSetFilterNdDescriptor_v4, removed: 9.0, with: cudnnSetFilterNdDescriptor, since: 9.0}
- {name: cudnnSetPooling2dDescriptor_v4, removed: 9.0, with: cudnnSetPooling2dDescriptor, since: 9.0}
- {name: cudnnSetPoolingNdDescriptor_v4, removed: 9.0, with: cudnnSetPoolingNdDescriptor, since: 9.0}
- {name: cudnnActivationForward_v4, removed: 9.0, with: cudnnActivationForward, since: 9.0}
- {name: cudnnActivationBackward_v4, removed: 9.0, with: cudnnActivationBackward, since: 9.0}

- {name: "cudnnSetRNNDescriptor*", removed: cudnn 9,
   advice: "use cudnnSetRNNDescriptor_v8, which also takes the input size, the data type, the bias mode, the math type and the projection size"}
- {name: "cudnn{G,S}etRNN{BiasMode,PaddingMode,MatrixMathType,ProjectionLayers}", removed: cudnn 9,
   advice: "it is now an argument of cudnnSetRNNDescriptor_v8 and cudnnGetRNNDescriptor_v8; padding is a bit of their auxFlags"}
- {name: "cudnnGetRNNDescriptor*", removed: cudnn 9, advice: "use cudnnGetRNNDescriptor_v8"}
- {name: "cudnnRNNForward*", removed: cudnn 9,
   advice: "use cudnnRNNForward, with a cudnnForwardMode_t, one cudnnRNNDataDescriptor_t for each array of tensor descriptors, and the sequences' lengths in device memory"}
- {name: "cudnnRNNBackwardData*", removed: cudnn 9, advice: "use cudnnRNNBackwardData_v8, with the data descriptors and the lengths that cudnnRNNForward got"}
- {name: "cudnnRNNBackwardWeights*", removed: cudnn 9, advice: "use cudnnRNNBackwardWeights_v8 with CUDNN_WGRAD_MODE_ADD, which adds to the gradient as before"}
- {name: cudnnGetRNNParamsSize, removed: cudnn 9, advice: "use cudnnGetRNNWeightSpaceSize; the weights no longer have a filter descriptor"}
- {name: "cudnnGetRNN{Workspace,TrainingReserve}Size", removed: cudnn 9, advice: "use cudnnGetRNNTempSpaceSizes, which gives the sizes of the workspace and the reserve space"}
- {name: "cudnnGetRNNLinLayer*", removed: cudnn 9, advice: "use cudnnGetRNNWeightParams, which gives a matrix and its bias with tensor descriptors"}
- {name: "cudnnRNN[GS]etClip*", removed: cudnn 9, advice: "use its _v8 form, which takes no handle"}
- {name: "*PersistentRNNPlan*", removed: cudnn 9, advice: "call cudnnBuildRNNDynamic, which keeps the plan in the RNN's descriptor"}
- {name: "*RNN*Algorithm*", removed: cudnn 9, advice: "there is no search now; give a cudnnRNNAlgo_t to cudnnSetRNNDescriptor_v8"}
- {name: "*RNN*", removed: cudnn 9, advice: "use cudnnSetRNNDescriptor_v8, cudnnRNNForward and the other _v8 calls"}
