#include "warehouse/types/unions.h"

namespace skep::warehouse {

Result<ArrayPtr> MakeUnion(const Type& type, std::span<const int> tags,
                           const std::function<Result<ArrayPtr>(int tag)>& alternative) {
  FixedWriter<int8_t> written(std::ssize(tags));
  for (int64_t row = 0; const int tag : tags) {
    tag == kNoTag ? written.SetNull(row) : written.Set(row, static_cast<int8_t>(tag));
    ++row;
  }
  const Validity validity = written.validity();
  std::vector<ArrayPtr> fields = {written.Finish(Type(TypeKind::kTinyInt))};
  for (int tag = 0; tag < std::ssize(type.alternatives()); ++tag) {
    TRY_ASSIGN(fields.emplace_back(), alternative(tag));
  }
  return MakeStruct(type, validity, fields);
}

}  // namespace skep::warehouse
