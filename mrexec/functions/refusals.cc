// Hive's built-ins that are known only so that they can be refused with a reason.

#include "mrexec/functions/registry.h"

namespace skep::mrexec {

void RegisterRefusals(Registry& registry) {
  for (const Doc& doc : {
           Doc{"reflect reflect2 java_method", "reflect", "Calls Java, which Skep does not run."},
           Doc{"get_splits", "get_splits", "Gives Java objects, for readers of LLAP."},
           Doc{"windowingtablefunction", "windowingtablefunction", "Hive cannot call it by name either; use OVER."},
       }) {
    registry.Add(doc, Registry::BindScalar());
  }
}

}  // namespace skep::mrexec
