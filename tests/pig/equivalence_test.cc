// Random chains of operators, written in Pig Latin and in HiveQL, must give the same rows.

#include <random>

#include "common/text.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {
namespace {

// Each makes a relation (k:chararray, a:int, b:int) of two earlier ones, {0} and {1}, and a number, {2}.
struct Equivalent {
  std::string_view pig;
  std::string_view sql;
};

constexpr auto kEquivalents = std::to_array<Equivalent>({
    {"FILTER {0} BY a > {2} OR k matches '[ab]'", "SELECT * FROM {0} WHERE a > {2} OR k RLIKE '^[ab]$'"},
    {"FILTER {0} BY NOT (a == b) AND b IS NOT NULL", "SELECT * FROM {0} WHERE a <> b"},
    {"FOREACH {0} GENERATE k, a / {2}, (a < b ? a - b : b % 3)",
     "SELECT k, int(a DIV {2}) a, CASE WHEN a < b THEN a - b WHEN a >= b THEN b % 3 END b FROM {0}"},
    {"DISTINCT {0}", "SELECT DISTINCT * FROM {0}"},
    {"UNION {0}, {1}", "SELECT * FROM {0} UNION ALL SELECT * FROM {1}"},
    {"LIMIT (ORDER {0} BY a DESC, k, b) 2{2}", "SELECT * FROM {0} ORDER BY a DESC, k, b LIMIT 2{2}"},
    {"FOREACH (GROUP {0} BY (k, b)) GENERATE group.k, (int)SUM({0}.a), (int)COUNT({0})",
     "SELECT k, int(sum(a)) a, int(count(k)) b FROM {0} t GROUP BY k, t.b"},
    {"FOREACH (GROUP {0} BY k) {{ f = FILTER {0} BY a > {2}; d = DISTINCT f.b; GENERATE group, (int)COUNT(d), "
     "MAX(f.b); }}",
     "SELECT k, int(count(DISTINCT if(a > {2}, b, NULL))) a, max(if(a > {2}, b, NULL)) b FROM {0} GROUP BY k"},
    {"FOREACH (GROUP {0} BY k) {{ o = ORDER {0} BY a DESC, b; l = LIMIT o {2}; GENERATE FLATTEN(l); }}",
     "SELECT k, a, b FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY a DESC, b) n FROM {0}) t WHERE n <= "
     "{2}"},
    {"FOREACH (GROUP {0} BY k) {{ m = AVG({0}.a); f = FILTER {0} BY a >= m; GENERATE FLATTEN(f); }}",
     "SELECT k, a, b FROM (SELECT *, avg(a) OVER (PARTITION BY k) m FROM {0}) t WHERE a >= m"},
    {"FOREACH (JOIN {0} BY (k, a), {1} BY (k, b)) GENERATE {0}::k, {1}::a, {0}::b",
     "SELECT x.k, y.a, x.b FROM {0} x JOIN {1} y ON x.k = y.k AND x.a = y.b"},
    {"DISTINCT (FOREACH (JOIN {0} BY a FULL, {1} BY b) GENERATE $0, $4, $2)",
     "SELECT DISTINCT x.k, y.a, x.b FROM {0} x FULL JOIN {1} y ON x.a = y.b"},
    {"FOREACH (FILTER (COGROUP {0} BY (a, b), {1} BY (b, a)) BY IsEmpty({1})) GENERATE FLATTEN({0})",
     "SELECT x.* FROM {0} x LEFT JOIN {1} y ON x.a = y.b AND x.b = y.a WHERE y.b IS NULL"},
    {"FOREACH (RANK {0} BY a DENSE) GENERATE k, (int)$0, b", "SELECT k, dense_rank() OVER (ORDER BY a) a, b FROM {0}"},
});

std::string RandomRows(std::mt19937& random) {
  const auto field = [&](char first, unsigned count) {
    return random() % 8 == 0 ? "" : std::string(1, static_cast<char>(first + (random() % count)));
  };
  std::string rows;
  for (int row = 0; row < 60; ++row) rows += Format("{}\t{}\t{}\n", field('a', 5), field('0', 10), field('0', 10));
  return rows;
}

std::vector<std::string> SortedLines(std::string_view text) {
  const std::vector<std::string_view> pieces = Split(text, '\n');
  std::vector<std::string> lines(pieces.begin(), pieces.end());
  std::ranges::sort(lines);
  return lines;
}

TEST(PigEquivalence, RandomChainsGiveWhatHiveqlGives) {
  ASSERT_OK_ASSIGN(const auto cluster, MiniCluster::Start({.workers = 1}));
  std::mt19937 random(17);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const std::string_view table : {"r0", "r1"}) {
    ASSERT_OK(
        cluster->Sql(Format("CREATE TABLE {0} (k STRING, a INT, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY "
                            "'\\t' NULL DEFINED AS ''; LOAD DATA LOCAL INPATH '{1}' INTO TABLE {0}",
                            table, cluster->scratch().Write(table, RandomRows(random)).native())));
  }
  size_t rows = 0;
  for (int round = 0; round < 40; ++round) {
    std::string pig =
        "r0 = LOAD '/user/hive/warehouse/r0' AS (k:chararray, a:int, b:int); r1 = LOAD 'r1' USING HCatLoader;\n";
    std::vector<std::string> steps;
    constexpr unsigned kLast = 5;
    for (unsigned step = 2; step <= kLast; ++step) {
      const Equivalent& both = kEquivalents.at(random() % kEquivalents.size());
      const std::string input = Format("r{}", step - 1);
      const std::string other = Format("r{}", random() % (step - 1));
      const unsigned number = random() % 5;
      const auto fill = [&](std::string_view form) {
        return FormatArguments(form, std::make_format_args(input, other, number));
      };
      pig += Format("r{} = FOREACH ({}) GENERATE $0 AS k, $1 AS a, $2 AS b;\n", step, fill(both.pig));
      steps.push_back(Format("r{} AS ({})", step, fill(both.sql)));
    }
    pig += Format("DUMP r{};", kLast);
    const std::string sql =
        Format("WITH {} SELECT concat('(', nvl(k, ''), ',', nvl(string(a), ''), ',', nvl(string(b), ''), ')') FROM r{}",
               Join(steps, ",\n"), kLast);
    SCOPED_TRACE(Format("{}\n{}", pig, sql));
    ASSERT_OK_ASSIGN(const std::string expected, cluster->Sql(sql));
    const CommandResult run = cluster->Skep({"pig"}, {.input = pig});
    ASSERT_EQ(run.exit_code, 0) << run.err;
    ASSERT_EQ(SortedLines(run.out), SortedLines(expected));
    rows += std::ranges::count(expected, '\n');
  }
  EXPECT_GT(rows, 400U);
}

}  // namespace
}  // namespace skep::test
