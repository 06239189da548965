// Counts the words of text files:  word_count -input books -output counts

#include <skep/mapreduce.h>

namespace {

namespace mr = skep::mapreduce;

class SplitWords : public mr::Mapper {
  void Map(std::string_view line, mr::Context& context) override {
    for (size_t begin = 0, end = 0; begin < line.size(); begin = ++end) {
      while (end < line.size() && line[end] != ' ' && line[end] != '\t') ++end;
      if (end > begin) context.Sum(line.substr(begin, end - begin), 1);
    }
  }
};

class AddCounts : public mr::Reducer {
  void Reduce(std::string_view word, mr::Values& counts, mr::Context& context) override {
    int64_t total = 0;
    for (const std::string_view count : counts) total += std::stoll(std::string(count));
    context.Emit(word, total);
  }
};

}  // namespace

int main(int argc, char** argv) {
  SplitWords mapper;
  AddCounts reducer;
  return mr::Run({&mapper, &reducer}, argc, argv);
}
