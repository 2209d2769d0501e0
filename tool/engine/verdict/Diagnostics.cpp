#include "tool/engine/verdict/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

unsigned numberOf(StringRef Digits) {
  unsigned Number = 0;
  return to_integer(Digits, Number, 10) ? Number : 0;
}

bool isBreakdown(StringRef Message) {
  return any_of(std::array{"No space left on device", "Disk quota exceeded", "out of memory",
                           "Out of memory", "memory exhausted", "Memory allocation failure",
                           "bad_alloc", "died due to signal", "internal compiler error",
                           "signal terminated program", "limit exceeded"},
                [&](StringRef Sign) { return Message.contains(Sign); });
}

class LogReader {
public:
  explicit LogReader(function_ref<std::string(StringRef)> Resolver) : Resolve(Resolver) {}

  CompilerLog read(StringRef Log) {
    for (StringRef Line : split(Log, '\n')) {
      if (readHeader(Line))
        continue;
      if (Line.starts_with(" ")) {
        readContinuation(Line.ltrim());
        continue;
      }
      if (isBreakdown(Line) && Found.Breakdown.empty())
        Found.Breakdown = Line;
      Continues = false;
      if (!readFrontEnd(Line) && !readTool(Line))
        readHostCompiler(Line);
    }
    return std::move(Found);
  }

private:
  /// `.. path`, with a dot for each level of inclusion.
  bool readHeader(StringRef Line) {
    StringRef Path = Line.ltrim('.');
    size_t Depth = Line.size() - Path.size();
    if (Depth == 0 || !Path.consume_front(" "))
      return false;
    Open.resize(Depth - 1);
    std::string Header = Resolve(Path);
    Found.Includers.try_emplace(Header, Open.empty() ? "" : Open.back());
    Open.push_back(std::move(Header));
    return true;
  }

  /// `a.cu(3): error: text`, or `a.cu(3): warning #20011-D: text`.
  bool readFrontEnd(StringRef Line) {
    static const Regex Pattern("^((.*)[(]([0-9]+)[)]: )?(catastrophic |internal )?"
                               "([Ee]rror|[Ww]arning|note)( #([0-9]+)(-D)?)?: (.*)$");
    SmallVector<StringRef> Groups;
    if (!Pattern.match(Line, &Groups))
      return false;
    bool IsError = Groups[5].equals_insensitive("error");
    bool IsHostCall = !IsError && (Groups[7] == "20011" || Groups[7] == "20013");
    if (!IsError && !IsHostCall)
      return true;
    Diagnostic &Added = Found.Errors.emplace_back(Diagnostic{Groups[9].str(), {}, IsHostCall});
    if (!Groups[2].empty())
      Added.Places.push_back({Resolve(Groups[2]), numberOf(Groups[3])});
    Continues = true;
    return true;
  }

  void readContinuation(StringRef Text) {
    static const Regex Context("^(detected during|instantiation of|implicit |processing of).* at "
                               "line ([0-9]+)( of (.*))?$");
    SmallVector<StringRef> Groups;
    if (Text.starts_with("from "))
      return readHostContext(Text.drop_front(strlen("from ")));
    if (!Continues)
      return;
    Diagnostic &Last = Found.Errors.back();
    if (Text.starts_with("argument types are:") || Text.starts_with("operand types are:"))
      Last.Message += "; " + Text.str();
    else if (Context.match(Text, &Groups) && (!Groups[4].empty() || !Last.Places.empty()))
      Last.Places.push_back(
          {Groups[4].empty() ? Last.Places[0].File : Resolve(Groups[4]), numberOf(Groups[2])});
  }

  /// `ptxas a.ptx, line 30; error   : text`, or `nvcc fatal   : text`.
  bool readTool(StringRef Line) {
    static const Regex Pattern(
        "^(ptxas|nvcc|fatbinary|cicc) ((.*), line ([0-9]+); )?(error|fatal) +: (.*)$");
    SmallVector<StringRef> Groups;
    if (!Pattern.match(Line, &Groups))
      return false;
    if (!Found.Errors.empty() && Groups[6].contains("aborted due to errors"))
      return true;
    Diagnostic &Added = Found.Errors.emplace_back(Diagnostic{(Groups[1] + ": " + Groups[6]).str()});
    if (!Groups[3].empty())
      Added.Places.push_back({Groups[3].str(), numberOf(Groups[4])});
    return true;
  }

  /// `a.cpp:3:5: error: text`. What leads there comes before it, and macros after it.
  void readHostCompiler(StringRef Line) {
    static const Regex Pattern(
        "^([^:]*):([0-9]+):(([0-9]+):)? ((fatal )?[Ee]rror|warning|note): (.*)$");
    SmallVector<StringRef> Groups;
    if (Line.consume_front("In file included from "))
      return readHostContext(Line);
    if (Line.contains(":   required "))
      return readHostContext(Line);
    if (!Pattern.match(Line, &Groups))
      return;
    std::vector<Location> Leading = std::exchange(HostContext, {});
    if (!Groups[5].ends_with("rror"))
      return;
    Diagnostic &Added = Found.Errors.emplace_back(Diagnostic{Groups[7].str()});
    Added.Places.push_back({Resolve(Groups[1]), numberOf(Groups[2]), numberOf(Groups[4])});
    // Instantiations follow the #include lines, and tell more.
    for (bool IsInstantiation : {true, false})
      for (const Location &Next : Leading)
        if ((Next.Column != 0) == IsInstantiation)
          Added.Places.push_back(Next);
  }

  void readHostContext(StringRef Text) {
    static const Regex Pattern("^([^:]*):([0-9]+)(:([0-9]+))?");
    if (SmallVector<StringRef> Groups; Pattern.match(Text, &Groups))
      HostContext.push_back({Resolve(Groups[1]), numberOf(Groups[2]), numberOf(Groups[4])});
  }

  function_ref<std::string(StringRef)> Resolve;
  CompilerLog Found;
  std::vector<std::string> Open;
  std::vector<Location> HostContext;
  /// Indented lines belong to the last error.
  bool Continues = false;
};

} // namespace

StringRef Diagnostic::missingHeader() const {
  StringRef Name = Message;
  return Name.consume_back(": No such file or directory") ? Name : "";
}

CompilerLog readCompilerLog(StringRef Log, function_ref<std::string(StringRef)> Resolve) {
  return LogReader(Resolve).read(Log);
}

Location sourceOfPtxLine(StringRef Ptx, unsigned Line) {
  StringRef FileNumber;
  Location Found;
  unsigned Reached = 0;
  // The files are listed at the end.
  for (StringRef Text : split(Ptx, '\n')) {
    auto [Directive, Rest] = getToken(Text);
    auto [Number, After] = getToken(Rest);
    if (++Reached <= Line && Directive == ".loc") {
      FileNumber = Number;
      Found.Line = numberOf(getToken(After).first);
    }
    if (Directive == ".file" && Number == FileNumber)
      Found.File = After.split('"').second.rsplit('"').first;
  }
  return Found;
}

std::vector<StringRef> quotedNames(StringRef Message) {
  std::vector<StringRef> Names;
  bool Quoted = false;
  while (!Message.empty()) {
    StringRef Word = Message.take_while([](char Next) { return isAlnum(Next) || Next == '_'; });
    if (Quoted && !Word.empty() && !isDigit(Word[0]))
      Names.push_back(Word);
    Quoted ^= Message[0] == '"' || Message[0] == '\'';
    Message = Message.drop_front(std::max<size_t>(Word.size(), 1));
  }
  return Names;
}

} // namespace cuda_migrate
