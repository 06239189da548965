// The examples of the C++ API, and a job that tries the rest of it.

#include <random>

#include "tests/jobs/job_fixture.h"

namespace skep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CppJob : public JobTest {
  // So that sorts and shuffles spill.
  void SetUp() override { Start("memory_limit = \"8m\""); }
};

std::string RandomWord(std::mt19937& random, size_t longest) {
  constexpr std::string_view kLetters("ab\0\xFF", 4);
  std::string word(1 + (random() % longest), 'a');
  // Keys that differ in one byte, wherever it is.
  word[random() % word.size()] = kLetters[random() % kLetters.size()];
  return word;
}

TEST_F(CppJob, CountsWords) {
  std::mt19937 random(5);
  std::map<std::string, int> counts;
  std::string text = "\n";
  for (int i = 0; i < 100'000; ++i) {
    const std::string word = RandomWord(random, 24);
    ++counts[word];
    text += word + " \t\n"[random() % 3];
  }
  Put("/in", text);
  std::string expected;
  for (const auto& [word, count] : counts) expected += Format("{}\t{}\n", word, count);
  EXPECT_TRUE(Joined(PartsOf({}, "word_count")) == expected);
}

TEST_F(CppJob, SortsStablyIntoRanges) {
  std::mt19937 random(6);
  std::multimap<std::string, std::string> sorted;
  std::string text = "\n";
  sorted.emplace("", "\n");
  for (int i = 0; i < 80'000; ++i) {
    const std::string key = RandomWord(random, 20) + std::to_string(random() % 50);
    // One record is larger than the areas that carry them.
    const std::string value(i == 999 ? 3 << 20 : random() % 100, 'v');
    text += sorted.emplace(key, i % 10 == 0 ? key + '\n' : Format("{}\t{}\n", key, value))->second;
  }
  Put("/in", text);
  std::string expected;
  for (const auto& [key, line] : sorted) expected += line;
  const Parts parts = PartsOf({"-numReduceTasks", "3"}, "sort_lines");
  EXPECT_TRUE(Joined(parts) == expected);
  ASSERT_EQ(parts.size(), 3U);
  for (const auto& [name, part] : parts) EXPECT_GT(part.size(), text.size() / 10) << name;
}

TEST_F(CppJob, FlattensXml) {
  Put("/in", R"(<?xml version="1.0"?><reviews>
    <review id="007" note='a &gt; b'><title>Tom &amp;	Jerry
      &#233;&#x4E2D;&#x1F600; <i>again</i></title><!-- <title>no</title> -->
      <places><place>Rome</place><place><![CDATA[<Oslo>]]></place></places></review>
    <review id = "8"/></reviews>)");
  const Words job = {"-D", "xml.record=review", "-D", "xml.fields=@id,title,places/place,@note"};
  EXPECT_EQ(Joined(PartsOf(job, "flatten_xml")), "007\tTom & Jerry é中😀 again\tRome,<Oslo>\ta > b\n8\t\t\t\n");
  EXPECT_THAT(FailureOf({}, "flatten_xml"), HasSubstr("-D xml.record=VALUE"));
  Put("/in", "<review><title>x</place></review>");
  EXPECT_THAT(FailureOf(job, "flatten_xml"), HasSubstr("</place> closes <title>"));
}

TEST_F(CppJob, CombinesCountsAndFails) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += i % 2 == 0 ? "even\n" : "odd\n";
  Put("/in", text);
  const CommandResult job = Submit({"-D", "greeting=hello"}, "first_values");
  EXPECT_THAT(job.err, AllOf(HasSubstr("lines, all=100000"), HasSubstr("Combine input records=100000")));
  EXPECT_EQ(Joined(Output()), "hello\neven\ta\nb\nodd\ta\nb\nkeys\t2\n");
  Put("/in", "throw\n");
  EXPECT_THAT(FailureOf({}, "first_values"), HasSubstr("on /in failed with exit code 1: told to throw"));
  Put("/in", "abort\n");
  EXPECT_THAT(FailureOf({}, "first_values"), HasSubstr("crashed"));
}

TEST(CppPackage, BuildsAnExampleAsAUserWould) {
  SKIP_UNLESS(std::getenv("SKEP_ENV") != nullptr, "it needs the tools of ./dev");
  const TempDir scratch;
  const std::filesystem::path prefix = scratch.path() / "skep";
  std::filesystem::create_directories(prefix / "lib/cmake");
  std::filesystem::copy(SourcePath("cmake/package"), prefix / "lib/cmake/Skep");
  std::filesystem::copy(SourcePath("include"), prefix / "include", std::filesystem::copy_options::recursive);
  for (const Words& command : {Words{"cmake", "-S", SourcePath("examples/mapreduce"), "-B", scratch.path() / "jobs",
                                     "-G", "Ninja", "--toolchain", SourcePath("cmake/toolchain.cmake"),
                                     "-DCMAKE_BUILD_TYPE=Debug", "-DSkep_ROOT=" + prefix.native()},
                               Words{"cmake", "--build", scratch.path() / "jobs", "--target", "word_count"}}) {
    const CommandResult result = RunCommand(command);
    ASSERT_EQ(result.exit_code, 0) << result.out << result.err;
  }
}

}  // namespace
}  // namespace skep::test
