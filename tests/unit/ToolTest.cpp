#include "tool/frontend/Workers.h"
#include "tool/write/UndoRecord.h"

#include "gmock/gmock.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;
using testing::ElementsAre;
using testing::HasSubstr;

namespace cuda_migrate {
namespace {

TEST(Workers, AFailureCostsOnlyItsTask) {
  std::vector<std::string> Results(4);
  runInWorkers(
      {"testing", Results}, {.Jobs = 2, .WallSeconds = 1},
      [](size_t Task) {
        if (Task == 1)
          raise(SIGSEGV);
        if (Task == 2)
          pause();
        return std::string(Task == 0 ? 1 << 20 : 1, 'x');
      },
      [&](size_t Task, Expected<std::string> Result) {
        Results[Task] = Result ? std::to_string(Result->size()) : toString(Result.takeError());
      });
  EXPECT_THAT(Results,
              ElementsAre("1048576", HasSubstr("crashed"), HasSubstr("more than 1 s"), "1"));
}

TEST(UndoRecord, KeepsAnyBytes) {
  std::vector<RecordedFile> Files = {{"caf\xe9.cu", std::string("\0\xff\r\n", 4), digestOf("a")},
                                     {"new.cu", std::nullopt, digestOf("")}};
  EXPECT_EQ(cantFail(decodeRecord(encodeRecord(Files))), Files);
}

TEST(UndoRecord, NoDamagedByteChangesWhatItSays) {
  std::vector<RecordedFile> Files = {{"a.cu", "int old;\n", digestOf("a")},
                                     {"new.h", std::nullopt, digestOf("")}};
  const std::string Whole = encodeRecord(Files);
  for (size_t At = 0; At < Whole.size(); ++At)
    for (char Wrong : {'1', 'A', ' '}) {
      std::string Text = Whole;
      Text[At] = Wrong;
      EXPECT_EQ(expectedToOptional(decodeRecord(Text)).value_or(Files), Files) << Text;
    }
}

TEST(UndoRecord, RefusesALaterVersion) {
  EXPECT_THAT(toString(decodeRecord(R"({"version": 3, "files": []})").takeError()),
              HasSubstr("a later release"));
}

} // namespace
} // namespace cuda_migrate
