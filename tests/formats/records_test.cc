// The formats of MapReduce and Pig: records between XML tags, and lines taken as they are.

#include "tests/formats/text_table.h"
#include "tests/harness/expect.h"

namespace skep::warehouse {
namespace {

using testing::HasSubstr;

TextTable XmlTable() { return TextTable("record:string", {{"skep.xml.element", "r"}}); }

TEST(XmlRecords, AreTheOutermostElementsWhereverTheFileIsCut) {
  const std::vector<std::string> records = {"<r>a</r>",
                                            "<r id='>' b=\"/>\">\r\n<rr>x</rr></r >",
                                            "<r/>",
                                            "<r a='1' />",
                                            "<r><r>in</r><r/>out</r>",
                                            "<r><![CDATA[</r><r>]]></r>",
                                            "<r><!-- </r> --></r>"};
  const std::vector<std::string> between = {"", "\n", "<rs>", "<!-- <r>old</r> <r> -->", "<![CDATA[<r>]]>", "</rs>"};
  std::mt19937 random(7);
  for (const size_t count : {40, 40, 40, 90'000}) {
    std::string file = "\xEF\xBB\xBF<?xml version='1.0'?>";
    std::string expected;
    for (size_t i = 0; i < count; ++i) {
      const std::string& record = records[random() % records.size()];
      file += record + between[random() % between.size()];
      expected += record + '\n';
    }
    ASSERT_OK_ASSIGN(const ScanResult read,
                     XmlTable().Scan(file, RandomCuts(random, file.size(), count > 40 ? 3 : 200)));
    EXPECT_TRUE(read.rows == expected) << count;
  }
}

TEST(XmlRecords, MayLieBetweenAnyTwoMarks) {
  TextTable table = XmlTable();
  table.format.mutable_xml()->Clear();
  table.format.mutable_xml()->set_begin("<row ");
  table.format.mutable_xml()->set_end("/>");
  const std::string file = "<rows><row a='1'/>\n<other/><row a='2'/></rows>";
  for (uint64_t cut = 0; cut < file.size(); ++cut) {
    EXPECT_EQ(table.Scan(file, {cut}).value().rows, "<row a='1'/>\n<row a='2'/>\n") << cut;
  }
}

TEST(XmlRecords, NameWhatTheyCannotRead) {
  EXPECT_THAT(XmlTable().Rows("<r>a</r><r>b"), HasSubstr("at byte 8 is never closed"));
  EXPECT_THAT(XmlTable().Rows("\xFF\xFE<"), HasSubstr("UTF-16"));
  const std::string padding(2 << 20, 'x');
  EXPECT_EQ(XmlTable().Scan("<r>" + padding + "</r>", {padding.size()}).value().rows.size(), padding.size() + 8);
  EXPECT_ERROR(XmlTable().Scan("<r>" + padding + "<r/></r>", {padding.size()}), Code::kLimitExceeded,
               "cannot be split");
}

TEST(VerbatimText, KeepsEveryByteOfALine) {
  const TextTable table("line:string", {{"skep.text.verbatim", "true"}});
  ASSERT_OK_ASSIGN(const ScanResult read, table.Scan("\\N\r\na,b\1c\n\nlast"));
  EXPECT_EQ(table.Write(read.batches).value(), "\\N\na,b\1c\n\nlast\n");
}

}  // namespace
}  // namespace skep::warehouse
