#pragma once

#include <memory>

#include "warehouse/formats/reader.h"

namespace skep::warehouse {

Result<std::unique_ptr<SplitReader>> OpenXmlSplit(const pb::XmlFormat& format, ScanSpec spec, ByteSource source,
                                                  const pb::Split& split);

}  // namespace skep::warehouse
