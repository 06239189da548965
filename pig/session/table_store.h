// STORE with HCatStorer, as a branch of an INSERT INTO.
#pragma once

#include "hiveql/parser/ast.h"
#include "pig/session/execution.h"
#include "pig/session/store.h"

namespace skep::pig {

// Fields go to the columns of their names. A partition key without a value in the storer's argument is dynamic.
Result<hiveql::ast::InsertBranch> InsertOf(const PendingStore& store, Execution& execution,
                                           hiveql::StatementContext& context);

// Its last part after any `::`, in lower case.
std::string ColumnNameOf(const Field& field);

}  // namespace skep::pig
