#include "matchers/project/StatementReaders.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda_migrate {
namespace {

/// For a file that is read only if it speaks of CUDA.
BuildFileKind kindByOtherName(StringRef Path) {
  std::string Lower = sys::path::filename(Path).lower();
  StringRef Name = Lower, Extension = sys::path::extension(Name);
  if (is_contained({".py", ".bzl", ".bazel", ".gyp"}, Extension) || Name == "meson.build" ||
      Path.ends_with("/BUILD"))
    return BuildFileKind::Python;
  if (is_contained({".pbs", ".slurm", ".sbatch", ".ksh", ".zsh"}, Extension))
    return BuildFileKind::Shell;
  if (Name.starts_with("dockerfile") || Name.starts_with("containerfile") ||
      is_contained({"jenkinsfile", ".bazelrc", "cmakepresets.json", "cmakeuserpresets.json"},
                   Name) ||
      is_contained({".dockerfile", ".yml", ".yaml", ".pro", ".pri", ".toml", ".cfg", ".ini", ".env",
                    ".bat", ".cmd", ".ps1", ".csh", ".spec", ".rsp"},
                   Extension))
    return BuildFileKind::Settings;
  return BuildFileKind::None;
}

BuildFileKind kindByInterpreter(StringRef Line) {
  if (Line.contains("python"))
    return BuildFileKind::Python;
  if (Line.contains("make"))
    return BuildFileKind::Make;
  return Line.contains("sh") && !Line.contains("csh") ? BuildFileKind::Shell
                                                      : BuildFileKind::Settings;
}

/// `None` if the line would suit several languages.
BuildFileKind kindByLine(StringRef Line) {
  auto [First, Rest] = getToken(Line);
  if (First.starts_with("-") && First != "-include")
    return BuildFileKind::Settings;
  if (First.starts_with_insensitive("set(") || First.starts_with_insensitive("list("))
    return BuildFileKind::CMake;
  if (First == "export" || First == "override")
    Line = Rest.ltrim();
  StringRef After = Line.drop_while(isNameChar);
  if (After.consume_front("=") || After.consume_front("+=")) {
    // To a shell, what follows a space is a command.
    bool IsQuoted = After.starts_with("\"") || After.starts_with("'") || After.starts_with("`");
    if (IsQuoted)
      return BuildFileKind::Shell;
    return After.contains(" -") && !After.contains("nvcc ") ? BuildFileKind::Make
                                                            : BuildFileKind::None;
  }
  bool IsMake =
      After.ltrim().ltrim("+?:").starts_with("=") || First.ends_with(":") ||
      Rest.ltrim().starts_with(":") ||
      is_contained({"ifeq", "ifneq", "ifdef", "ifndef", "include", "-include", "define"}, First);
  return IsMake ? BuildFileKind::Make : BuildFileKind::Shell;
}

BuildFileKind kindByText(StringRef Text) {
  if (Text.starts_with("#!"))
    return kindByInterpreter(Text.split('\n').first);
  for (StringRef Line : split(Text, '\n')) {
    Line = Line.ltrim("\xEF\xBB\xBF").trim();
    if (BuildFileKind Kind =
            Line.empty() || Line[0] == '#' ? BuildFileKind::None : kindByLine(Line);
        Kind != BuildFileKind::None)
      return Kind;
  }
  return BuildFileKind::Make;
}

/// `sm_35` or `sm_{`, and not `compute_loss`.
bool spellsArchitecture(StringRef Text) {
  for (StringRef Prefix : {"sm_", "compute_"})
    for (StringRef After : drop_begin(split(Text, Prefix)))
      if (!After.empty() && !isAlpha(After[0]))
        return true;
  return false;
}

/// `make SM=20`, and the same for CMake.
bool passesToMake(StringRef Text) {
  return any_of(drop_begin(split(Text, "make ")), [](StringRef After) {
    After = firstLogicalLine(After);
    return After.contains('=') && any_of(After, isDigit);
  });
}

} // namespace

BuildFileKind buildFileKind(StringRef Path) {
  std::string Name = sys::path::filename(Path).lower();
  StringRef Extension = sys::path::extension(Name);
  if (Name == "cmakelists.txt" || Extension == ".cmake")
    return BuildFileKind::CMake;
  if (is_contained({".vcproj", ".vcxproj", ".props", ".vsprops"}, Extension))
    return BuildFileKind::VisualStudio;
  if (Extension == ".sh" || Extension == ".bash")
    return BuildFileKind::Shell;
  if (is_contained({"configure", "configure.ac", "configure.in"}, Name))
    return BuildFileKind::Configure;
  if (is_contained({"setup.py", "sconstruct", "sconscript", "wscript"}, Name))
    return BuildFileKind::Python;
  bool IsMakefile = StringRef(Name).contains("makefile") || StringRef(Name).starts_with("make.") ||
                    is_contained({".mk", ".mak", ".make"}, Extension) || Name.ends_with(".mk.in");
  bool IsBackup = Name.ends_with('~') || is_contained({".bak", ".orig", ".old"}, Extension);
  return IsMakefile && !IsBackup && !languageOf(Path) ? BuildFileKind::Make : BuildFileKind::None;
}

BuildFileKind buildFileKind(const SourceFile &File) {
  BuildFileKind Kind = buildFileKind(File.path());
  if (Kind == BuildFileKind::None)
    Kind = kindByOtherName(File.path());
  return Kind != BuildFileKind::None || isFortran(File.path()) ? Kind : kindByText(File.text());
}

bool maySetFlags(StringRef Path) {
  StringRef Name = sys::path::filename(Path);
  return kindByOtherName(Path) != BuildFileKind::None ||
         (!Name.contains('.') && !Name.ends_with("~"));
}

bool setsFlags(StringRef Path, StringRef Text) {
  // Such a file may as well hold measurements, each with its GPU.
  bool MayBeData =
      is_contained({".yml", ".yaml", ".toml", ".cfg", ".ini"}, sys::path::extension(Path));
  if (none_of(std::array{"nvcc", "CUDA_ARCH", "CUDAARCHS", "-gencode", "-arch=", "-arch sm_"},
              [&](StringRef Part) { return Text.contains(Part); }) &&
      !passesToMake(Text) && (MayBeData || !spellsArchitecture(Text)))
    return false;
  if (kindByOtherName(Path) != BuildFileKind::None || Text.starts_with("#!"))
    return true;
  // A script without `#!`, and not a README that shows a command.
  StringRef Name = sys::path::filename(Path);
  return Text.contains("nvcc -") &&
         any_of(std::array{"build", "compile", "make", "run"},
                [&](StringRef Start) { return Name.starts_with(Start); });
}

} // namespace cuda_migrate
