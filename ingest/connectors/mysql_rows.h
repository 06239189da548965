#pragma once

#include <mariadb/mysql.h>

#include <span>

#include "ingest/connectors/database.h"

namespace skep::ingest {

// Gives `sink` the result of a prepared statement, which unlike a text result keeps every digit of a FLOAT.
// Returns false if the statement has an error.
Result<bool> StreamMySqlRows(MYSQL_STMT* statement, std::span<const MYSQL_FIELD> fields, bool zero_dates_are_null,
                             const ResultSink& sink);

}  // namespace skep::ingest
