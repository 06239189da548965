// Sorts lines by the bytes before their first tab:  sort_lines -input lines -output sorted -numReduceTasks 4
// Each reducer takes one range of keys, so the part files, in their order, hold all the lines in order.

#include <skep/mapreduce.h>

namespace {

namespace mr = skep::mapreduce;

class KeyByFirstField : public mr::Mapper {
  void Map(std::string_view line, mr::Context& context) override {
    const size_t tab = line.find('\t');
    if (tab == std::string_view::npos) {
      context.Emit(line);
    } else {
      context.Emit(line.substr(0, tab), line.substr(tab + 1));
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  KeyByFirstField mapper;
  mr::Job job;
  job.mapper = &mapper;
  job.options = {"-partitioner", "TotalOrderPartitioner"};
  return mr::Run(job, argc, argv);
}
