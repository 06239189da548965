#pragma once

// Conversions between Pig's types, and between those and a table's.

#include <span>

#include "pig/translate/value.h"

namespace skep::pig {

// As Pig prints it.
Result<ExprPtr> TextOf(const ExprPtr& value);

// As PigStorage writes it, without a line end.
Result<ExprPtr> LineOf(const Row& row, std::string_view separator);

// `(type) value`. The result keeps the value's name.
Result<Value> Cast(const Value& value, const Field& type);

// Applies AS, which renames, and casts wherever it gives a type.
Result<Value> Declare(Value value, const Field& declared);
// A row whose schema is unknown is cut or filled to the width of `schema`.
Result<Row> Declare(const Row& row, std::span<const Field> schema);

// The type that two meet in, with the name of `a`. A bytearray takes the other's type.
Result<Field> CommonField(const Field& a, const Field& b);
// Casts the values to the type that they all meet in.
Result<void> Unify(std::span<Value> values);

// A column of a table, as HCatLoader presents it.
Result<Value> FromColumn(const ExprPtr& column, std::string name);
// What HCatStorer hands to a column of `type`, which then converts it as INSERT does.
Result<ExprPtr> ToColumn(const ExprPtr& value, const Type& type);

}  // namespace skep::pig
