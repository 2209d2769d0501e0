- {name: "nppi{QuantFwdRawTableInit_JPEG_8u,QuantFwdTableInit_JPEG_8u16u,QuantInvTableInit_JPEG_8u16u,DCTQuantFwd8x8LS_JPEG_8u16s_C1R,DCTQuantInv8x8LS_JPEG_16s8u_C1R}",
   removed: 11.0, advice: "use nvJPEG, or write this step yourself"}
- {name: "npp[GS]et*", removed: 13.0, advice: "keep the stream and the device's properties in an NppStreamContext"}
- {name: "npp[is]*", removed: 13.0, advice: "call the function of this name with _Ctx, and pass it an NppStreamContext"}
- {name: "npp*Size*", changed: 12.4, advice: "the size of a buffer is now a size_t"}
