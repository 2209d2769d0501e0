#include "matchers/project/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// Each value of an XML attribute or element with this name.
std::vector<StringRef> valuesOf(StringRef Text, StringRef Name) {
  std::vector<StringRef> Values;
  for (StringRef Rest : drop_begin(split(Text, Name)))
    if (Rest.consume_front("=\"") || Rest.consume_front(">"))
      if (StringRef Value =
              Rest.take_until([](char Next) { return Next == '"' || Next == '<'; }).trim();
          !Value.empty())
        Values.push_back(Value);
  return Values;
}

} // namespace

void readVisualStudioProject(const SourceFile &File, Build &Found) {
  BuildCommand Project{BuildCommand::Listed, File.path(),
                       sys::path::parent_path(File.path()).str()};
  auto AddFlags = [&](StringRef Setting, const std::string &Flag) {
    std::vector<StringRef> Configurations = valuesOf(File.text(), Setting);
    SmallVector<StringRef> Items;
    if (!Configurations.empty())
      SplitString(Configurations[0], Items, ";,");
    // The system headers at hand are not those of Windows.
    for (StringRef Item : Items)
      if (Item.find_first_of("$%&") == StringRef::npos && !Item.ltrim('_').starts_with("WIN"))
        Project.Words.push_back({Flag + Item.trim().str()});
  };
  AddFlags("AdditionalIncludeDirectories", "-I");
  AddFlags("PreprocessorDefinitions", "-D");
  for (StringRef Attribute : {"RelativePath", " Include"})
    for (StringRef Source : valuesOf(File.text(), Attribute))
      Project.Words.push_back({Source.str()});
  Found.Commands.push_back(std::move(Project));
}

} // namespace cuda_migrate
