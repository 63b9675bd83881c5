// A store of one's own, which passes reads on to another and keeps writes from it.
#include <pleach/persist.hpp>

class ReadOnly : public pleach::CacheStore {
 public:
  explicit ReadOnly(std::shared_ptr<pleach::CacheStore> inner) : inner_{std::move(inner)} {}

  std::string name() const override { return inner_->name(); }
  std::optional<std::string> get(const pleach::Digest& key) override { return inner_->get(key); }
  std::uint64_t put(const pleach::Digest&, std::string_view) override { return 0; }
  pleach::StoreUsage usage() override { return inner_->usage(); }
  void clear() override { throw pleach::Error{name() + " may only be read"}; }

 private:
  std::shared_ptr<pleach::CacheStore> inner_;
};

struct Source {
  std::string text;
};
PLEACH_FIELDS(Source, text);

int main() {
  pleach::Factory nodes;
  const auto key = [&](const char* text) {
    return pleach::CacheKey{{.graph = nodes.make<Source>(text), .version = "1.0"}};
  };

  const auto team = pleach::memory_store({.max_bytes = 1 << 20});
  pleach::CompileCache trusted{{team}};
  pleach::CompileCache mine{{pleach::memory_store(), std::make_shared<ReadOnly>(team)}};

  trusted.get(key("old"), [] { return std::string{"theirs"}; });
  const auto compile = [] { return std::string{"mine"}; };
  const bool right = mine.get(key("old"), compile) == "theirs" &&
                     mine.get(key("new"), compile) == "mine" && team->usage().entries == 1;
  return right ? 0 : 1;
}
