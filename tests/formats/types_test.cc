#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "tests/formats/text_table.h"
#include "tests/harness/expect.h"
#include "warehouse/types/arrays.h"
#include "warehouse/types/arrow_status.h"
#include "warehouse/types/bucket_hash.h"
#include "warehouse/types/print.h"
#include "warehouse/types/take.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

struct Spelling {
  std::string_view type;
  std::string_view text;
  std::string_view printed;
};

TEST(Types, ReadBackFromTheirText) {
  EXPECT_EQ(ParseType("MAP < Integer, array<DOUBLE PRECISION> >")->ToString(), "map<int,array<double>>");
  EXPECT_EQ(ParseType("numeric")->ToString(), "decimal(10,0)");
  const Type type = Type::Struct({{"a`:<b", Type::Decimal(38, 38)}, {"c", Type::Array(Type::Char(3))}, {"d", Type()}});
  EXPECT_EQ(type.ToString(), "struct<`a``:<b`:decimal(38,38),c:array<char(3)>,d:void>");
  EXPECT_EQ(ParseType(type.ToString()), type);
  EXPECT_NE(Type::Varchar(3), Type::Varchar(4));
}

TEST(Types, RefuseWhatHiveHasNot) {
  EXPECT_ERROR(ParseType("decimal(39,1)"), Code::kInvalidArgument, "precision 39");
  EXPECT_ERROR(ParseType("decimal(3,4)"), Code::kInvalidArgument, "scale 4");
  EXPECT_ERROR(ParseType("char(256)"), Code::kInvalidArgument, "length 256");
  EXPECT_ERROR(ParseType("map<array<int>,int>"), Code::kInvalidArgument, "primitive");
  EXPECT_ERROR(ParseType("struct<a:int,A:int>"), Code::kInvalidArgument, "two fields named A");
  EXPECT_ERROR(ParseType("array<int"), Code::kInvalidArgument, "expected '>' at character 10");
  EXPECT_ERROR(ParseType("uniontype<>"), Code::kInvalidArgument, "expected a type");
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "array<";
  EXPECT_ERROR(ParseType(deep), Code::kInvalidArgument, "100 levels");
}

TEST(Values, ParseAndPrintAsInHive) {
  const std::vector<Spelling> spellings = {
      {"boolean", "TRUE", "true"},
      {"boolean", "1", "NULL"},
      {"tinyint", "-128", "-128"},
      {"tinyint", "128", "NULL"},
      {"int", "+007", "7"},
      {"int", "-3.99", "-3"},
      {"int", "1e3", "NULL"},
      {"int", " 1", "NULL"},
      {"int", "-", "NULL"},
      {"int", "+-1", "NULL"},
      {"bigint", "-9223372036854775808", "-9223372036854775808"},
      {"bigint", "9223372036854775808", "NULL"},
      {"double", " 100d ", "100.0"},
      {"double", "9999999", "9999999.0"},
      {"double", "1e7", "1.0E7"},
      {"double", ".001", "0.001"},
      {"double", "0.00099", "9.9E-4"},
      {"double", "-0", "-0.0"},
      {"double", "5e-324", "4.9E-324"},
      {"double", "-1e999", "-Infinity"},
      {"double", "1e-999", "0.0"},
      {"double", "0x1.8p1", "3.0"},
      {"double", "0x10", "NULL"},
      {"double", "NaN", "NaN"},
      {"double", "inf", "NULL"},
      {"double", "1e", "NULL"},
      {"double", ".", "NULL"},
      {"float", "16777217", "1.6777216E7"},
      {"float", "0.001", "0.001"},
      {"float", "1e-45", "1.4E-45"},
      {"decimal(5,2)", "-1.005", "-1.01"},
      {"decimal(5,2)", "999.995", "NULL"},
      {"decimal(5,2)", "12e1", "120.00"},
      {"decimal(5,2)", "-0.004", "0.00"},
      {"decimal(5,2)", "5e-3", "0.01"},
      {"decimal(5,2)", "1e999999999", "NULL"},
      {"decimal(5,2)", "0e999999999", "0.00"},
      {"decimal(2,2)", "00.5", "0.50"},
      {"decimal(38,0)", "99999999999999999999999999999999999999", "99999999999999999999999999999999999999"},
      {"decimal(38,30)", "-1e-10", "-0.000000000100000000000000000000"},
      {"date", "2024-2-9 10:00", "2024-02-09"},
      {"date", "2023-02-29", "NULL"},
      {"date", "20240301", "NULL"},
      {"date", "0001-01-01", "0001-01-01"},
      {"timestamp", "2024-03-01", "2024-03-01 00:00:00"},
      {"timestamp", "1969-12-31T23:59:59.50", "1969-12-31 23:59:59.5"},
      {"timestamp", "2024-03-01 24:00:00", "NULL"},
      {"timestamp", "9999-12-31 23:59:59.999999999", "9999-12-31 23:59:59.999999999"},
      {"timestamp", "2024-03-01 10:00:00+02", "NULL"},
      {"varchar(2)", "一二三", "一二"},
      {"char(4)", "é ", "é   "},
  };
  for (const Spelling& spelling : spellings) {
    const Type type = ParseType(spelling.type).value();
    std::string printed;
    PrintValue(printed, type, *ParseValue(spelling.text, type), 0);
    EXPECT_EQ(printed, spelling.printed) << spelling.type << " from " << spelling.text;
  }
  EXPECT_EQ(ParseDate("0000-01-01"), kMinDate);
  EXPECT_EQ(ParseDate("9999-12-31"), kMaxDate);
}

TEST(Values, EveryFloatingNumberReadsBack) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const uint64_t bits = random();
    const auto wide = std::bit_cast<double>(bits);
    const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (std::isnan(wide) || std::isnan(narrow)) continue;
    std::string text;
    AppendDouble(text, wide);
    ASSERT_EQ(ParseDouble(text), wide) << text;
    text.clear();
    AppendFloat(text, narrow);
    ASSERT_EQ(ParseFloat(text), narrow) << text;
  }
}

TEST(Values, CollectionsPrintAsJson) {
  const TextTable table("a:array<string>,m:map<date,decimal(5,2)>,s:struct<c:char(2),b:binary>");
  EXPECT_EQ(table.Rows("\"\\\t\x1b\2\\N,2024-01-02\0031.50,x\2YWJj\n"), R"(["\"\\\t\u001b",null])"
                                                                        "\t"
                                                                        R"({"2024-01-02":1.5})"
                                                                        "\t"
                                                                        R"({"c":"x ","b":abc})"
                                                                        "\n");
}

TEST(Take, CopiesRowsOfEveryTypeFromASlice) {
  const TextTable table("v:void,b:boolean,t:timestamp,s:string,m:map<string,array<int>>,r:struct<x:smallint,y:string>");
  ASSERT_OK_ASSIGN(const ScanResult scan, table.Scan(",true,,skipped,z\0039,9\2z\n"
                                                     ",false,2020-01-01,one,a\0031\0042\2b,1\2x\n"
                                                     "\\N,\\N,\\N,\\N,\\N,\\N\n"
                                                     ",true,,a string that is longer than one fixed move,,\n"));
  Batch slice{.rows = 3};
  std::vector<Type> types;
  for (size_t i = 0; i < table.spec.stored.size(); ++i) {
    slice.columns.push_back(scan.batches[0].columns[i]->Slice(1));
    types.push_back(table.spec.stored[i].type);
  }
  ASSERT_OK_ASSIGN(const Batch taken, Take(slice, Selection{2, kNoRow, 0, 1}));
  for (const ArrayPtr& column : taken.columns) EXPECT_OK(FromArrow(column->ValidateFull()));
  std::string printed;
  PrintRows(printed, types, taken);
  EXPECT_EQ(printed,
            "NULL\ttrue\tNULL\ta string that is longer than one fixed move\t{}\t{\"x\":null,\"y\":null}\n"
            "NULL\tNULL\tNULL\tNULL\tNULL\tNULL\n"
            "NULL\tfalse\t2020-01-01 00:00:00\tone\t{\"a\":[1,2],\"b\":null}\t{\"x\":1,\"y\":\"x\"}\n"
            "NULL\tNULL\tNULL\tNULL\tNULL\tNULL\n");
}

struct KnownHash {
  std::string_view type;
  std::string_view text;
  int32_t version1;
  int32_t version2;
};

TEST(BucketHash, MatchesHive) {
  const std::vector<KnownHash> hashes = {
      // Results that Trino's tests hold to be Hive 3's.
      {"int", "\\N", 0, 0},
      {"boolean", "true", 1, 1},
      {"tinyint", "-128", -128, -128},
      {"smallint", "-32768", -32768, 1342976838},
      {"int", "300000", 300000, -678663480},
      {"bigint", "300000000000", -647710651, -888935297},
      {"float", "12.34", 1095069860, -381747602},
      {"double", "12.34", 986311098, -2070733568},
      {"double", "-NaN", 2146959360, 1138026565},
      {"string", "test string", -318923937, -138301454},
      {"date", "1950-11-19", -6983, -431619185},
      {"array<smallint>", "5\0028\00213", 5066, -905011156},
      {"map<string,bigint>", "key\003123\2key2\003123456789\2key3\3-123456", 127880789, -1910999650},
      // From Hive's own writables and Murmur3 class.
      {"decimal(38,4)", "0", 0, 500407381},
      {"decimal(38,4)", "1.50", 466, 864210675},
      {"decimal(38,4)", "-1.29", -3997, 1591109748},
      {"decimal(38,4)", "1200", 37200, 797730061},
      {"decimal(38,4)", "-12345678901234567890123456.789", -354583175, -53961276},
      {"timestamp", "2024-02-29 13:05:09", 1501044801, -2124493396},
      {"timestamp", "2024-02-29 13:05:09.123456789", 1579412820, 975375266},
      {"timestamp", "1969-07-20 20:17:40.25", -248555527, -1745504990},
      {"timestamp", "9999-12-31 23:59:59", 2147291231, 899424168},
      {"varchar(5)", "a中中", 1060709856, 1348054377},
      {"char(5)", "ab ", 4066, 398604456},
      {"binary", "/w==", 30, -1036465288},
  };
  for (const KnownHash& known : hashes) {
    const TextTable table(Format("key:{}", known.type));
    ASSERT_OK_ASSIGN(const ScanResult scan, table.Scan(Format("{}\n", known.text)));
    const std::span types(&table.spec.stored[0].type, 1);
    EXPECT_EQ(HiveHashes(scan.batches[0], types, BucketVersion::kV1)[0], known.version1) << known.type << known.text;
    EXPECT_EQ(HiveHashes(scan.batches[0], types, BucketVersion::kV2)[0], known.version2) << known.type << known.text;
  }
}

TEST(BucketHash, CombinesColumnsAndDropsTheSign) {
  ASSERT_OK_ASSIGN(const ScanResult scan, TextTable("a:int,b:int").Scan("1,2\n0,-1\n"));
  const std::vector types(2, Type(TypeKind::kInt));
  EXPECT_THAT(BucketNumbers(scan.batches[0], types, BucketVersion::kV1, 10), testing::ElementsAre(3, 7));
}

}  // namespace
}  // namespace skep::warehouse
