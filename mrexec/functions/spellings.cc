// Reads values as spreadsheets save them. `skep import` converts its columns with these.

#include "mrexec/functions/registry.h"
#include "warehouse/types/spelled_values.h"

namespace skep::mrexec {
namespace {

struct PlainNumber {
  static constexpr Doc kDoc{"plain_number", "plain_number(s, mark)",
                            "A number such as '1.234,50 €' or '(7.25)' as text that CAST reads, or NULL. mark is its "
                            "decimal point or comma."};
  std::string plain;
  Result<std::optional<std::string_view>> operator()(std::string_view text, std::string_view mark) {
    if (mark != "." && mark != ",") return Fail(Code::kInvalidArgument, "plain_number's mark must be '.' or ','");
    const auto number = warehouse::ReadSpelledNumber(warehouse::TrimCell(text), mark.front());
    if (!number) return std::nullopt;
    plain.clear();
    number->AppendPlain(plain);
    return plain;
  }
};

struct ReadTimestamp {
  static constexpr Doc kDoc{"read_timestamp", "read_timestamp(s, order)",
                            "The TIMESTAMP that text such as '31.01.2024' or 'Jan 31, 2024 1:30 PM' spells, in UTC if "
                            "it has a zone, or NULL. order is 'DMY' or 'MDY'."};
  Result<std::optional<Timestamp>> operator()(std::string_view text, std::string_view order) const {
    const std::optional<warehouse::DateOrder> parsed = warehouse::ParseDateOrder(order);
    if (!parsed) return Fail(Code::kInvalidArgument, "read_timestamp's order must be 'DMY' or 'MDY'");
    const auto time = warehouse::ReadSpelledTime(warehouse::TrimCell(text), *parsed);
    return time ? std::optional(Timestamp{time->nanos}) : std::nullopt;
  }
};

}  // namespace

void RegisterSpellings(Registry& registry) {
  registry.Add<PlainNumber>();
  registry.Add<ReadTimestamp>();
}

}  // namespace skep::mrexec
