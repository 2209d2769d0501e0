#pragma once

#include "matchers/rules/symbols/Sources.h"

namespace cuda_migrate {

/// Records each way that text moves between carriers, and each other use of one.
class FlowVisitor : public clang::DynamicRecursiveASTVisitor {
public:
  explicit FlowVisitor(Unit &Parsed) : U(Parsed), Finder(Parsed) {}

  bool TraverseDecl(clang::Decl *Declared) override;
  bool TraverseLambdaExpr(clang::LambdaExpr *Lambda) override;
  bool TraverseConstructorInitializer(clang::CXXCtorInitializer *Initializer) override;
  bool dataTraverseStmtPre(clang::Stmt *Statement) override;
  bool dataTraverseStmtPost(clang::Stmt *Statement) override;

  bool VisitVarDecl(clang::VarDecl *Variable) override;
  bool VisitCXXForRangeStmt(clang::CXXForRangeStmt *Loop) override;
  bool VisitDecompositionDecl(clang::DecompositionDecl *Bindings) override;
  bool VisitRecordDecl(clang::RecordDecl *Record) override;
  bool VisitFieldDecl(clang::FieldDecl *Field) override;
  bool VisitFunctionDecl(clang::FunctionDecl *Function) override;
  bool VisitInitListExpr(clang::InitListExpr *List) override;
  bool VisitBinaryOperator(clang::BinaryOperator *Operator) override;
  bool VisitReturnStmt(clang::ReturnStmt *Return) override;
  bool VisitCallExpr(clang::CallExpr *Call) override;
  bool VisitRecoveryExpr(clang::RecoveryExpr *Broken) override;
  bool VisitCXXConstructExpr(clang::CXXConstructExpr *Built) override;
  bool VisitDeclRefExpr(clang::DeclRefExpr *Use) override;
  bool VisitMemberExpr(clang::MemberExpr *Use) override;
  bool VisitCastExpr(clang::CastExpr *Cast) override;

protected:
  Unit &U;
  SourceFinder Finder;

private:
  /// Null stands for one that the parser dropped.
  using Arguments = llvm::ArrayRef<const clang::Expr *>;

  void flow(const std::string &Into, clang::QualType Type, const clang::Expr *Value,
            bool IsArgument = false);
  void flowFrom(const std::string &Into, Source::Kind What, std::string Value = "");
  void assign(const clang::Expr *Target, const clang::Expr *Value);
  void passArguments(const clang::FunctionDecl *Callee, Arguments Given, bool InParentheses);
  /// A library's template can construct or call the project's classes: `make_shared<T>("name")`.
  void passToLibrary(const clang::FunctionDecl *Callee, Arguments Given);
  void visitUnwritten(clang::Expr *Element);
  /// It can then be called with anything.
  void takeAddress(const clang::FunctionDecl *Function);
  // These and `passToLibrary` are in UnseenFlows.cpp.
  void visitMemoryFunction(const clang::CallExpr *Call);
  void visitVariadicArguments(const clang::CallExpr *Call);
  void visitReinterpretation(const clang::CastExpr *Cast);
  void openField(const clang::FieldDecl *Field);
  /// With those of its bases and its members.
  void openFields(const clang::RecordDecl *Record);
  /// Opens the fields that a value of the type leads to.
  void reinterpret(clang::QualType Type);
  void openConstructors(const clang::CXXRecordDecl *Class);
  void openCallOperators(const clang::CXXRecordDecl *Class);
  void openWithInstances(const clang::Decl *Member);
  void openToAnyCaller(const clang::FunctionDecl *Function);
  void passToCandidates(const clang::Expr *Callee, Arguments Given);
  void visitContainerCall(const clang::CallExpr *Call);
  void recordNameAsPointer(const clang::CastExpr *Cast);
  bool visitTextFunction(const clang::CallExpr *Call);
  /// For a use of a carrier that is no flow: tells a read from a write.
  void visitOtherUse(const clang::Expr *Use);
  void visitBufferUse(const std::string &Id, llvm::ArrayRef<const clang::Stmt *> Around);
  /// Someone that the analysis does not follow can store anything.
  void escape(const std::string &Id, clang::QualType Type);

  std::vector<const clang::Stmt *> Ancestors;
  llvm::DenseSet<const clang::Expr *> Callees;
  /// The casts to `void *` behind which nobody looks at a field.
  llvm::DenseSet<const clang::Expr *> BlindCasts;
  llvm::DenseSet<const clang::RecordDecl *> Reinterpreted;
  const clang::FunctionDecl *Returning = nullptr;
};

} // namespace cuda_migrate
