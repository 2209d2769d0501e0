#include "matchers/project/Statement.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

bool isWindowsMacro(StringRef Definition) {
  StringRef Name = Definition.trim().split('=').first.trim('_');
  return Name.starts_with("WIN32") ||
         is_contained({"WIN", "WIN64", "WINDOWS", "WINNT", "WINVER", "WINDLL"}, Name);
}

} // namespace

void readVisualStudioProject(const Program &P, const SourceFile &File, Build &Found) {
  const auto &Settings = statementsOf(P, File.path(), BuildFileKind::VisualStudio).Assignments;
  BuildCommand Project{BuildCommand::Listed, File.path(),
                       sys::path::parent_path(File.path()).str()};
  auto AddFlags = [&](StringRef Setting, const std::string &Flag) {
    std::vector<const Statement *> Configurations = Settings.lookup(Setting);
    SmallVector<StringRef> Items;
    if (!Configurations.empty())
      SplitString(Configurations[0]->Value, Items, ";,");
    // The system headers at hand are not those of Windows.
    for (StringRef Item : Items)
      if (Item.find_first_of("$%&\"") == StringRef::npos && !isWindowsMacro(Item))
        Project.Words.push_back({Flag + Item.trim().str()});
  };
  AddFlags("AdditionalIncludeDirectories", "-I");
  AddFlags("PreprocessorDefinitions", "-D");
  AddFlags("Defines", "-D");
  for (StringRef Attribute : {"RelativePath", "Include"})
    for (const Statement *Source : Settings.lookup(Attribute))
      // An element of that name holds folders for nvcc.
      if (Source->Keyword != Attribute)
        Project.Words.push_back({Source->Value.str()});
  Found.Commands.push_back(std::move(Project));
}

} // namespace cuda_migrate
