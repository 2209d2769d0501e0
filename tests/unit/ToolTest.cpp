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

/// For each task, how many its worker had done before.
std::vector<std::string> earlierTasks(std::function<size_t()> Edition,
                                      function_ref<void(size_t, int)> Also) {
  std::vector<std::string> Results(6);
  int Earlier = 0;
  runInWorkers(
      {.Stage = "testing", .Files = Results, .Edition = std::move(Edition)}, {},
      [&](size_t Task) {
        Also(Task, Earlier);
        return std::to_string(Earlier++);
      },
      [&](size_t Task, Expected<std::string> Result) {
        Results[Task] = Result ? *Result : toString(Result.takeError());
      });
  return Results;
}

TEST(Workers, ServeUntilTheParentHasChanged) {
  size_t Asked = 0;
  EXPECT_THAT(earlierTasks([&] { return Asked++ / 4; }, [](size_t, int) {}),
              ElementsAre("0", "1", "2", "3", "0", "1"));
  EXPECT_THAT(earlierTasks(nullptr, [](size_t, int) {}), testing::Each("0"));
}

TEST(Workers, NoTaskFailsForWhatAnEarlierOneLeft) {
  auto Fail = [](size_t Task, int Earlier) {
    if ((Task == 1 && Earlier > 0) || Task == 3)
      raise(SIGSEGV);
    if (Task == 4)
      giveUp("too hard");
  };
  EXPECT_THAT(earlierTasks([] { return 0; }, Fail),
              ElementsAre("0", "0", "0", HasSubstr("crashed"), "too hard", "0"));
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
