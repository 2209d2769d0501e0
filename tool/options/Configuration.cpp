#include "tool/options/Configuration.h"

#include "matchers/model/Failure.h"
#include "tool/project/SavedText.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

class YamlReader {
public:
  YamlReader(std::string File, StringRef Text) : Path(std::move(File)), Stream(Text, Sources) {
    Sources.setDiagHandler(
        [](const SMDiagnostic &Problem, void *Reader) {
          static_cast<YamlReader *>(Reader)->fail(Problem.getLoc(), Problem.getMessage());
        },
        this);
  }

  Expected<std::vector<Setting>> read(KeyCheck CheckKey) {
    std::vector<Setting> Settings;
    for (yaml::Document &Document : Stream) {
      yaml::Node *Root = Document.getRoot();
      if (auto *Map = dyn_cast_if_present<yaml::MappingNode>(Root))
        for (yaml::KeyValueNode &Pair : *Map) {
          Written Key = wordOf(Pair.getKey());
          if (FirstError.empty())
            FirstError = toString(CheckKey(Key));
          Settings.push_back(settingOf(Pair));
        }
      else if (Root && !isa<yaml::NullNode>(Root))
        fail(Root->getSourceRange().Start, "write one 'key: value' a line");
    }
    if (!FirstError.empty())
      return failure("{0}", FirstError);
    return Settings;
  }

private:
  std::string originOf(SMLoc Where) const {
    return formatv("{0}:{1}: ", Path,
                   Sources.FindBufferContainingLoc(Where) ? Sources.FindLineNumber(Where) : 1);
  }

  void fail(SMLoc Where, StringRef Message) {
    if (FirstError.empty())
      FirstError = originOf(Where) + Message.str();
  }

  Written wordOf(yaml::Node *Node) {
    SmallString<64> Storage;
    if (auto *Scalar = dyn_cast_if_present<yaml::ScalarNode>(Node))
      return {Scalar->getValue(Storage).str(), originOf(Node->getSourceRange().Start)};
    fail(Node ? Node->getSourceRange().Start : SMLoc(),
         "give a word or a list of words; put quotes around one that starts with *");
    return {};
  }

  void addItem(yaml::Node &Item, Setting &List) {
    auto *Row = dyn_cast<yaml::MappingNode>(&Item);
    if (!Row || List.Key.Text != "replace")
      return List.Values.push_back(wordOf(&Item));
    std::vector<Setting> Keys;
    for (yaml::KeyValueNode &Pair : *Row)
      Keys.push_back(settingOf(Pair));
    List.Rows.push_back(std::move(Keys));
  }

  Setting settingOf(yaml::KeyValueNode &Pair) {
    Setting Result{wordOf(Pair.getKey())};
    yaml::Node *Value = Pair.getValue();
    if (auto *List = dyn_cast_if_present<yaml::SequenceNode>(Value))
      for (yaml::Node &Item : *List)
        addItem(Item, Result);
    else if (!isa_and_present<yaml::NullNode>(Value))
      Result.Values.push_back(wordOf(Value));
    return Result;
  }

  std::string Path, FirstError;
  SourceMgr Sources;
  yaml::Stream Stream;
};

} // namespace

std::string findConfiguration(ArrayRef<std::string> Paths) {
  std::vector<std::string> Real;
  for (const std::string &Path : Paths.empty() ? std::vector<std::string>{"."} : Paths.vec())
    if (SmallString<256> Found; !sys::fs::real_path(Path, Found))
      Real.emplace_back(Found);
  for (StringRef Dir = Real.empty() ? StringRef() : Real[0]; !Dir.empty();
       Dir = sys::path::parent_path(Dir))
    if (std::string File = (Dir.rtrim('/') + "/" + ConfigurationName).str();
        sys::fs::exists(File) && all_of(Real, [&](StringRef Path) { return isWithin(Path, Dir); }))
      return File;
  return "";
}

Expected<std::vector<Setting>> readConfiguration(const std::string &Path, KeyCheck CheckKey) {
  Expected<std::string> Text = readText(Path);
  if (!Text)
    return createFileError(Path, Text.takeError());
  // A comment may be in any encoding, and YAML takes only UTF-8.
  if (!json::isUTF8(*Text))
    *Text = json::fixUTF8(*Text);
  return YamlReader(Path, *Text).read(CheckKey);
}

} // namespace cuda_migrate
