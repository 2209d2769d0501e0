# Level 1
- {name: "cusparse{S,D,C,Z}axpyi", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseAxpby"}
- {name: "cusparse{S,D,C,Z}gthr{,z}", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseGather"}
- {name: "cusparse{S,D,C,Z}sctr", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseScatter"}
- {name: "cusparse{S,D}roti", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseRot"}
- {name: "cusparse{Sdoti,Ddoti,Cdoti,Zdoti,Cdotci,Zdotci}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseSpVV"}

# Products and sums
- {name: "cusparse{S,D,C,Z}csrmv{,_mp}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseSpMV"}
- {name: "cusparse{S,D,C,Z}csrmm{,2}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseSpMM"}
- {name: "cusparse{S,D,C,Z}gemmi", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseSpMM"}
- {name: "cusparse{Scsrgemm,Dcsrgemm,Ccsrgemm,Zcsrgemm,XcsrgemmNnz}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseSpGEMM"}
- {name: "cusparse{Scsrgeam,Dcsrgeam,Ccsrgeam,Zcsrgeam,XcsrgeamNnz}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use its csrgeam2 form"}

# Conversions
- {name: "cusparse{S,D,C,Z}csr2csc", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseCsr2cscEx2"}
- {name: "cusparse{S,D,C,Z}{csr,csc}2dense", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseSparseToDense"}
- {name: "cusparse{S,D,C,Z}dense2{csr,csc}", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use cusparseDenseToSparse_convert"}
- {name: CUSPARSE_CSR2CSC_ALG2, removed: 12.0, with: CUSPARSE_CSR2CSC_ALG1, since: 10.1}

# Solves. cusparseSpSV_updateMatrix came with an update of CUDA 12.1.
- {name: cusparseSolveAnalysisInfo, kind: type, removed: 11.0, with: CompatSolveInfo, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSVDescr_t"}
- {name: cusparseSolveAnalysisInfo_t, kind: type, removed: 11.0, with: CompatSolveInfo_t, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSVDescr_t"}
- {name: cusparseCreateSolveAnalysisInfo, removed: 11.0, with: compatCreateSolveInfo, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV_createDescr"}
- {name: cusparseDestroySolveAnalysisInfo, removed: 11.0, with: compatDestroySolveInfo, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV_destroyDescr"}
- {name: csrsv2Info, kind: type, removed: 12.0, with: CompatSolveInfo, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSVDescr_t"}
- {name: csrsv2Info_t, kind: type, removed: 12.0, with: CompatSolveInfo_t, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSVDescr_t"}
- {name: cusparseCreateCsrsv2Info, removed: 12.0, with: compatCreateSolveInfo, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV_createDescr"}
- {name: cusparseDestroyCsrsv2Info, removed: 12.0, with: compatDestroySolveInfo, include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV_destroyDescr"}
- {name: "cusparse{S,D,C,Z}csrsv_{analysis,solve}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV"}
- {name: "cusparse{S,D,C,Z}csrsv2_{bufferSize,bufferSizeExt,analysis,solve}", removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV"}
- {name: cusparseXcsrsv2_zeroPivot, removed: 12.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.2,
   advice: "use cusparseSpSV, and test the diagonal yourself"}
- {name: "cusparse{S,D,C,Z}csrilu0", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.2,
   advice: "use its csrilu02 form"}
- {name: "cusparse{S,D,C,Z}gtsv{,_nopivot,StridedBatch}", removed: 11.0, with: "${name}_compat", include: cusparse_helpers.h, since: 12.0,
   advice: "use its gtsv2 form"}

# Reported only. Old cusparse_v2.h had macros that added the suffix.
- {name: "cusparse{S,D,C,Z}{axpyi,csrmv,csrmm,csr2csc,csrsv_analysis,csrsv_solve}_v2", removed: 11.0, advice: "drop the _v2, and run again"}
- {name: "cusparse{S,D}roti_v2", removed: 11.0, advice: "drop the _v2, and run again"}
- {name: "cusparse{S,D,C,Z}csrsm_{analysis,solve}", removed: 11.0, advice: "use cusparseSpSM"}
- {name: "cusparse{S,D,C,Z}csric0", removed: 11.0, advice: "use its csric02 form, which takes the lower triangle of a general matrix"}
- {name: cusparseGetLevelInfo, removed: 11.0, advice: "cusparseSpSV does not expose its levels; compute them yourself"}
- {name: "cusparseHyb{Mat,Partition}_t", kind: type, removed: 11.0, advice: "the HYB format is gone; use CSR"}
- {name: "cusparse{Create,Destroy}HybMat", removed: 11.0, advice: "the HYB format is gone; use CSR"}
- {name: "cusparse{S,D,C,Z}hybmv", removed: 11.0, advice: "use cusparseSpMV, on CSR"}
- {name: "cusparse{S,D,C,Z}hybsv_{analysis,solve}", removed: 11.0, advice: "use cusparseSpSV, on CSR"}
- {name: "cusparse{S,D,C,Z}{csr2hyb,hyb2csr}", removed: 11.0, advice: "use the CSR matrix itself"}
- {name: "cusparse{S,D,C,Z}dense2hyb", removed: 11.0, advice: "use cusparseDenseToSparse_convert"}
- {name: "*[cC]srgemm2*", removed: 12.0, advice: "use cusparseSpGEMM"}
- {name: "*[cC]srsm2*", removed: 12.0, advice: "use cusparseSpSM"}
- {name: "cusparseCsrmvEx*", removed: 12.0, advice: "use cusparseSpMV"}
- {name: "cusparseConstrainedGeMM*", removed: 12.0, advice: "use cusparseSDDMM"}
