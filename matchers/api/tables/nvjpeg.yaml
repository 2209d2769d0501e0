- {name: nvjpegEncoderParamsCopyHuffmanTables, removed: 13.0,
   advice: "the encoder no longer accepts another image's tables; nvjpegEncoderParamsSetOptimizedHuffman makes it compute its own"}
