- {name: "CUFFT_{PARSE_ERROR,LICENSE_ERROR,INCOMPLETE_PARAMETER_LIST}", removed: 13.0, delete: case, since: 13.0}
- {name: cufftSetCompatibilityMode, removed: 9.1, parameters: [plan, mode], requires: {mode: [CUFFT_COMPATIBILITY_FFTW_PADDING, CUFFT_COMPATIBILITY_DEFAULT]},
   delete: call, with: CUFFT_SUCCESS, advice: "only FFTW's padded layout is left; lay the data out that way, or describe it with cufftPlanMany"}
- {name: "CUFFT_COMPATIBILITY_{NATIVE,FFTW_ASYMMETRIC,FFTW_ALL}", removed: 9.1, advice: "only FFTW's padded layout is left"}
