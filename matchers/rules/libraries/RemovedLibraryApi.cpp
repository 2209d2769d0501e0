#include "matchers/plan/Spellings.h"
#include "matchers/rules/libraries/Cccl.h"
#include "matchers/source/Edits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cuda_migrate {
namespace {

struct SparseRoutine {
  /// After `cusparse` and the letter of the precision.
  StringRef Name;
  Release Ended;
  StringRef Successor;
};

constexpr SparseRoutine SparseRoutines[] = {
    {"csrmv", 11000, "cusparseSpMV"},
    {"csrmv_mp", 11000, "cusparseSpMV"},
    {"hybmv", 11000, "cusparseSpMV, on CSR"},
    {"csrmm", 11000, "cusparseSpMM"},
    {"csrmm2", 11000, "cusparseSpMM"},
    {"gemmi", 12000, "cusparseSpMM"},
    {"csrgemm", 11000, "cusparseSpGEMM"},
    {"csrgemmNnz", 11000, "cusparseSpGEMM"},
    {"csrgemm2", 12000, "cusparseSpGEMM"},
    {"csrgeam", 11000, "its csrgeam2 form"},
    {"csrgeamNnz", 11000, "its csrgeam2 form"},
    {"csrsv_analysis", 11000, "cusparseSpSV"},
    {"csrsv_solve", 11000, "cusparseSpSV"},
    {"csrsv2_analysis", 12000, "cusparseSpSV"},
    {"csrsv2_solve", 12000, "cusparseSpSV"},
    {"csrsm_analysis", 11000, "cusparseSpSM"},
    {"csrsm_solve", 11000, "cusparseSpSM"},
    {"csrsm2_analysis", 12000, "cusparseSpSM"},
    {"csrsm2_solve", 12000, "cusparseSpSM"},
    {"hybsv_analysis", 11000, "cusparseSpSV, on CSR"},
    {"hybsv_solve", 11000, "cusparseSpSV, on CSR"},
    {"csr2hyb", 11000, "the CSR matrix itself"},
    {"dense2hyb", 11000, "cusparseDenseToSparse_convert"},
    {"csrilu0", 11000, "its csrilu02 form"},
    {"csric0", 11000, "its csric02 form"},
    {"csr2csc", 11000, "cusparseCsr2cscEx2"},
    {"gtsv", 11000, "its gtsv2 form"},
    {"gtsv_nopivot", 11000, "its gtsv2 form"},
    {"gtsvStridedBatch", 11000, "its gtsv2 form"},
    {"doti", 11000, "cusparseSpVV"},
    {"csr2dense", 12000, "cusparseSparseToDense"},
    {"csc2dense", 12000, "cusparseSparseToDense"},
    {"dense2csr", 12000, "cusparseDenseToSparse_convert"},
    {"dense2csc", 12000, "cusparseDenseToSparse_convert"},
    {"axpyi", 12000, "cusparseAxpby"},
    {"gthr", 12000, "cusparseGather"},
    {"gthrz", 12000, "cusparseGather"},
    {"sctr", 12000, "cusparseScatter"},
    {"roti", 12000, "cusparseRot"},
};

constexpr StringRef FftResults[] = {"CUFFT_PARSE_ERROR", "CUFFT_LICENSE_ERROR",
                                    "CUFFT_INCOMPLETE_PARAMETER_LIST"};

void planSparse(Planner &Plan) {
  if (Plan.program().spellingsOf("cusparseHandle_t").empty())
    return;
  for (const SparseRoutine &Old : SparseRoutines)
    for (char Precision : StringRef(Old.Ended <= Plan.options().Versions.last() ? "SDCZX" : "")) {
      std::string Name = formatv("cusparse{0}{1}", Precision, Old.Name),
                  Message = Name + " was removed in " + nameOf(Old.Ended);
      for (const Span &Use : toolkitUses(Plan, Name, Message))
        Plan.leave(Use, Message, "use " + Old.Successor.str());
    }
}

constexpr StringRef JpegRoutines[] = {
    "nppiQuantFwdRawTableInit_JPEG_8u", "nppiQuantFwdTableInit_JPEG_8u16u",
    "nppiQuantInvTableInit_JPEG_8u16u", "nppiDCTQuantFwd8x8LS_JPEG_8u16s_C1R",
    "nppiDCTQuantInv8x8LS_JPEG_16s8u_C1R"};

void planJpeg(Planner &Plan) {
  for (StringRef Name : JpegRoutines) {
    std::string Message = Name.str() + " went with NPP's JPEG compression";
    for (const Span &Use : toolkitUses(Plan, Name, Message))
      Plan.leave(Use, Message, "use nvJPEG, or write this step yourself");
  }
}

/// The label, with its statement where nothing else runs that.
std::optional<Span> caseOf(const SourceFile &File, const Span &Name) {
  Tokens Before = File.tokensIn(0, Name.Begin), After = File.tokensIn(Name.End, UINT_MAX);
  if (Before.size() < 2 || Before.back().Text != "case" || After.size() < 2 ||
      !After[0].is(tok::colon))
    return std::nullopt;
  Span Label{Name.File, Before.back().Begin, After[0].end()};
  Before = Before.drop_back();
  if (Before.back().is(tok::colon) || After[1].Text == "case" || After[1].Text == "default")
    return Label;
  Tokens Earlier = Before.drop_back().take_back(
      find_if(reverse(Before.drop_back()),
              [](const RawToken &Token) {
                return is_contained({tok::semi, tok::colon, tok::l_brace, tok::r_brace},
                                    Token.Kind);
              }) -
      Before.drop_back().rbegin());
  bool FallsIn = !Before.back().is(tok::l_brace) &&
                 (Earlier.empty() || !is_contained({"return", "break"}, Earlier[0].Text));
  Tokens Body = After.drop_front().take_until([](const RawToken &Token) {
    return is_contained({"case", "default", "}", "{", "#"}, Token.Text);
  });
  if (FallsIn || Body.empty() || !Body.back().is(tok::semi))
    return Label;
  Label.End = Body.back().end();
  return Label;
}

void planFft(Planner &Plan) {
  const Program &P = Plan.program();
  for (StringRef Name : FftResults)
    for (const Span &Use : Plan.ownSpellings(Name)) {
      Proposal Found{Use, Name.str() + " was removed in CUDA 13", {13000}};
      if (std::optional<Span> Case = caseOf(P.file(Use.File), Use))
        Found.Edits = {removal(P.file(Use.File), *Case)};
      else
        Found.Reason = "cuFFT no longer gives this result; take out the test for it";
      if (!StringRef(Use.File).ends_with("/cufft.h"))
        Plan.report(Found);
    }
  for (const Span &Use : Plan.ownSpellings("cufftSetCompatibilityMode")) {
    const SourceFile &File = P.file(Use.File);
    Proposal Found{Use, "cufftSetCompatibilityMode is not in CUDA 9.1 or later", {9010}};
    std::optional<WrittenCall> Call = callAt(File, Use);
    if (!Call || Call->Arguments.size() != 2 ||
        !is_contained({"CUFFT_COMPATIBILITY_FFTW_PADDING", "CUFFT_COMPATIBILITY_DEFAULT"},
                      P.text(Call->Arguments[1])))
      Found.Reason = "only FFTW's padded layout is left; lay the data out so, or describe it with "
                     "cufftPlanMany";
    else
      Found.Edits = {isWholeStatement(File, Call->whole())
                         ? removal(File, {Use.File, Use.Begin, tokenAfter(File, Call->Close).end()})
                         : Edit{Call->whole(), "CUFFT_SUCCESS"}};
    if (!StringRef(Use.File).ends_with("/cufft.h"))
      Plan.report(Found);
  }
}

void plan(Planner &Plan) {
  planSparse(Plan);
  planFft(Plan);
  if (from<11000>(Plan.options().Versions))
    planJpeg(Plan);
  if (from<13000>(Plan.options().Versions))
    planCccl(Plan);
}

const RuleRegistration RemovedLibraryApiRule({
    .Name = "removed-library-api",
    .Summary = "a name of Thrust, CUB, cuSPARSE, cuFFT or NPP is gone",
    .Needed = from<9010>,
    .Collect = collectDebugArguments,
    .Plan = plan,
    .Symptoms = {{.Pattern =
                      "namespace '(thrust|cub)[A-Za-z0-9_:]*' has no member|is not a member of "
                      "'(thrust|cub)'|'(cusparse|cusolver|cublas)[A-Z][A-Za-z0-9_]*'" UNDECLARED,
                  .Cause = "The library no longer has this name, or its header is not included."}},
});

} // namespace
} // namespace cuda_migrate
