// A job that keeps the first value of each key, and leaves the others unread.

#include <skep/mapreduce.h>

namespace {

namespace mr = skep::mapreduce;

class Tag : public mr::Mapper {
  void Map(std::string_view line, mr::Context& context) override {
    if (line == "throw") throw std::runtime_error("told to throw");
    if (line == "abort") std::abort();
    context.Count("Test", "lines, all");
    context.Emit(line, "a\nb");
  }
};

class KeepFirst : public mr::Reducer {
 protected:
  void Reduce(std::string_view key, mr::Values& values, mr::Context& context) override {
    context.Emit(key, *values.begin());
    context.Count("Test", "groups");
  }
};

class Framed : public KeepFirst {
  void Start(mr::Context& context) override { context.Emit(mr::Context::Setting("greeting")); }
  void Reduce(std::string_view key, mr::Values& values, mr::Context& context) override {
    KeepFirst::Reduce(key, values, context);
    context.Sum("keys", 1);
  }
};

}  // namespace

int main(int argc, char** argv) {
  Tag mapper;
  Framed reducer;
  KeepFirst combiner;
  return mr::Run({&mapper, &reducer, &combiner}, argc, argv);
}
