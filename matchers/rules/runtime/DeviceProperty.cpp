#include "matchers/api/Table.h"
#include "matchers/ast/MacroText.h"
#include "matchers/ast/Matching.h"
#include "matchers/plan/GeneratedHeader.h"
#include "matchers/plan/Spellings.h"

using namespace clang;

namespace cuda_migrate {
namespace {

constexpr char Template[] = {
#embed "device_attributes.h"
    , 0};
constexpr StringRef ByNumber = "queryDevice", ByStruct = "queryDeviceWith";
constexpr Era DevicePropertyVersions{13000, 5000};

constexpr StringRef RuleName = "device-property";

/// Each row's `With` is the attribute, or else the field's value.
std::vector<const ApiChange *> removedFields() {
  std::vector<const ApiChange *> Rows;
  for (const ApiChange &Row : apiChanges())
    if (Row.Rule == RuleName)
      Rows.push_back(&Row);
  return Rows;
}

/// Before: p.clockRate    After: queryDevice(cudaDevAttrClockRate, dev)
Proposal replace(const SourceFile &File, const ApiChange &Old, const Span &Name, const Span &Object,
                 StringRef Device) {
  Proposal Found{Name, messageFor(Old), DevicePropertyVersions};
  RawToken Access = tokenBefore(File, Name), Next = tokenAfter(File, Name);
  Span Whole{Name.File, Object.Begin, Name.End};
  StringRef Before = tokenBefore(File, Whole).Text;
  if (Object.File != Name.File || tokenAfter(File, Object).Begin != Access.Begin) {
    Found.Reason = "this code is built by a macro";
  } else if (llvm::is_contained({"=", "+=", "-=", "*=", "/=", "|=", "++", "--"}, Next.Text) ||
             Before == "++" || Before == "--") {
    Found.Reason =
        "the field is assigned to; keep the value in a variable, or delete the assignment";
  } else if (Old.identifier() == "deviceOverlap") {
    bool Alone = Before == "(" && Next.is(tok::r_paren);
    Found.Edits = {{Name, Alone ? Old.With : Old.With + ")"}};
    if (!Alone)
      Found.Edits.insert({Object.start(), "("});
  } else if (!Old.With.starts_with("cudaDevAttr")) {
    Found.Edits = {{Whole, Old.With}};
  } else if (!Device.empty()) {
    Found.Needs = ByNumber;
    Found.Edits = {{Whole, llvm::formatv("{0}({1}, {2})", ByNumber, Old.With, Device)}};
  } else {
    Found.Needs = ByStruct;
    Found.Edits = {{Object.start(), llvm::formatv("{0}({1}, {2}", ByStruct, Old.With,
                                                  Access.is(tok::period) ? "&" : "")},
                   {{Name.File, Object.End, Name.End}, ")"}};
  }
  return Found;
}

/// The text of the device number that filled a local struct, if it means the same at this use.
StringRef deviceOf(const Unit &U, const NameUse &Use) {
  const VarDecl *Properties = variableOf(Use.Object);
  if (!Properties || !Properties->hasLocalStorage() || !Properties->getType()->isRecordType() ||
      (Use.Name.isMacroID() && !U.sources().isMacroArgExpansion(Use.Name)))
    return "";
  const NameUse *Fill = nullptr;
  for (const NameUse &Call : U.usesOf("cudaGetDeviceProperties"))
    if (Call.In == Use.In && Call.Arguments.size() == 2 &&
        variableOf(addressed(Call.Arguments[0])) == Properties &&
        comesBefore(U, Call.Name, Use.Name))
      Fill = &Call;
  const Stmt *First = Fill ? statementAround(U, Fill->Call) : nullptr;
  if (!First || (First->getBeginLoc().isFileID() && !isa<Expr, DeclStmt>(First) &&
                 !(isa<IfStmt>(First) &&
                   llvm::is_contained(descendants(cast<IfStmt>(First)->getCond()), Fill->Call))))
    return "";
  const Stmt *Block = parentOf(U, First), *Last = Use.Node;
  while (Last && parentOf(U, Last) != Block)
    Last = parentOf(U, Last);
  const VarDecl *Number = variableOf(Fill->Arguments[1]);
  Span Written = writtenSpan(U, Fill->Arguments[1]);
  if (!Last || !Written.valid() || U.file(Written.File).macroAround(Written.Begin) ||
      U.file(Written.File).conditionsAt(Written.Begin) !=
          U.file(Written.File).conditionsAt(U.expansion(Use.Name).Begin) ||
      !(Number ? Number->hasLocalStorage() && !Number->getType()->isReferenceType()
               : isa<IntegerLiteral>(bare(Fill->Arguments[1]))))
    return "";
  if (hasLostUse(U, Use.In, Properties->getName()) ||
      (Number && hasLostUse(U, Use.In, Number->getName())) || !isUnderstood(U, Fill->Arguments[1]))
    return "";
  for (const Stmt *Statement : llvm::make_range(llvm::find(Block->children(), First),
                                                std::next(llvm::find(Block->children(), Last))))
    for (const Stmt *Node : descendants(Statement)) {
      const auto *Mention = dyn_cast<DeclRefExpr>(Node);
      if (Mention && Mention != addressed(Fill->Arguments[0]) &&
          (Mention->getDecl() == Properties || Mention->getDecl() == Number) &&
          mayWrite(U, Mention))
        return "";
      const auto *Declaration = dyn_cast<DeclStmt>(Node);
      if (isa<LambdaExpr, LabelStmt, SwitchCase>(Node) ||
          (Declaration && Number && llvm::any_of(Declaration->decls(), [&](const Decl *Local) {
             return isa<VarDecl>(Local) && cast<VarDecl>(Local)->getName() == Number->getName();
           })))
        return "";
    }
  return U.text(Written);
}

void onPropertyField(const ApiChange &Old, const Match &M) {
  Unit &U = M.U;
  const NameUse &Use = M.use();
  Span Name = U.spelling(Use.Name);
  QualType Type = Use.Object->getType();
  if (!isKnown(Type) || !Name.valid() || (!Use.Target && !isUnderstood(U, Type)))
    return;
  if (!isNamed(Type->isPointerType() ? Type->getPointeeType() : Type, "cudaDeviceProp"))
    return U.dismiss(Use.Name);
  Proposal Found = replace(U.file(Name.File), Old, Name,
                           MacroText(U).written(Use.Object->getSourceRange()), deviceOf(U, Use));
  if (!Found.Needs.empty() && !Type->isPointerType() && !bare(Use.Object)->isLValue())
    Found.Reason = "the struct is a temporary; put it in a variable, and run again";
  U.propose(Found);
}

void matchDeviceProperty(Finder &Find) {
  for (StringRef Name : Find.unit().code().Names.names())
    for (const ApiChange *Old : apiChangesFor(Name))
      if (Old->Rule == RuleName)
        Find.on(memberUse(Old->identifier()), [Old](const Match &M) { onPropertyField(*Old, M); });
}

/// The `a.b[i]` of `a.b[i].name`.
Span objectBefore(const SourceFile &File, const Span &Name) {
  Tokens Before = File.tokensIn(0, Name.Begin).drop_back();
  size_t Start = Before.size();
  for (int Depth = 0; Start > 0;) {
    const RawToken &Token = Before[--Start];
    Depth += int(Token.is(tok::r_square) || Token.is(tok::r_paren)) -
             int(Token.is(tok::l_square) || Token.is(tok::l_paren));
    bool Continues = Start > 0 && llvm::is_contained({tok::period, tok::arrow, tok::coloncolon},
                                                     Before[Start - 1].Kind);
    if (Depth == 0 && (Token.is(tok::l_paren) ? Start == 0 || !Before[Start - 1].isIdentifier() ||
                                                    Before[Start - 1].Text == "return"
                                              : Token.isIdentifier() && !Continues))
      return spanOf(File, Before.drop_front(Start));
  }
  return {};
}

void planDeviceProperty(Planner &Plan) {
  const Program &P = Plan.program();
  if (Plan.ownSpellings("cudaDeviceProp").empty())
    return;
  std::vector<Proposal> Found = Plan.agreedProposals();
  std::vector<const ApiChange *> Fields = removedFields();
  for (const ApiChange &Old : llvm::make_pointee_range(Fields)) {
    bool HasOwn = llvm::any_of(Plan.ownSpellings(Old.identifier()),
                               [&](const Span &Use) { return !isMember(P.file(Use.File), Use); });
    for (const Span &Use : unexplainedMembers(Plan, Old.identifier())) {
      const SourceFile &File = P.file(Use.File);
      Found.push_back(replace(File, Old, Use, objectBefore(File, Use), ""));
      if (llvm::any_of(Plan.readersOf(Use.File),
                       [&](ParseId Id) { return !P.index(Id).MissingHeaders.empty(); }))
        Found.back().Assumption = "this is a cudaDeviceProp, not a struct from a missing header";
      if (HasOwn)
        Found.back().Reason =
            "cannot tell whether this is a cudaDeviceProp; --verbose lists parse errors";
    }
  }
  std::set<std::string> Users, Needed;
  std::map<std::string, std::vector<Span>> ByFile;
  for (const Proposal &Next : Found)
    if (!Next.Needs.empty() && Next.Reason.empty() && Plan.isOurs(Next.Where)) {
      Users.insert(Next.Where.File);
      Needed.insert(Next.Needs);
      ByFile[Next.Where.File].push_back(Next.Where);
    }
  Fix Written;
  std::string Obstacle;
  std::map<std::string, Fix> Includes;
  if (!Users.empty()) {
    GeneratedHeader Header(P, "device_attributes", Users);
    Obstacle = toString(Header.write(
        Template, [&](StringRef Name) { return Needed.contains(Name.str()); }, Written));
    for (auto &[File, Points] : ByFile) {
      std::ranges::sort(Points);
      Header.include(Points, Includes[File]);
    }
  }
  for (Proposal &Next : Found) {
    if (!Next.Needs.empty() && Next.Reason.empty()) {
      Next.Edits.insert(Written.Edits.begin(), Written.Edits.end());
      Next.Helpers = Includes[Next.Where.File].Helpers;
      Next.Reason = Plan.options().HasToolkit ? Obstacle : NoToolkit.str();
    }
    Plan.report(Next);
  }
}

const RuleRegistration DevicePropertyRule({
    .Name = RuleName,
    .Summary = "a removed field of cudaDeviceProp is used, such as clockRate",
    .Needed = from<DevicePropertyVersions.Ended>,
    .Match = matchDeviceProperty,
    .Plan = planDeviceProperty,
});

} // namespace
} // namespace cuda_migrate
