#include <pleach/persist/store.hpp>

#include "persist/cache/entry.hpp"
#include "persist/cache/redis.hpp"
#include "persist/cache/redis_tls.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_set>

namespace pleach {
namespace detail::redis {
namespace {

constexpr std::string_view prefix = "pleach:cache:";

// What a server takes for one value, unless it is configured otherwise.
constexpr std::uint64_t max_entry_bytes = std::uint64_t{512} << 20U;

std::string name_of(const Digest& key) { return std::string{prefix} + key.hex(); }

// Calls `visit` with batches of the names of Pleach's entries. A name may come more than once.
template <class Visit>
void scan(Connection& connection, const Visit& visit) {
  std::string pattern{prefix};
  for (std::size_t digit = 0; digit != 2 * sizeof(Digest::bytes); ++digit) pattern += "[0-9a-f]";
  std::string cursor = "0";
  do {
    const Reply reply = connection.run({"SCAN", cursor, "MATCH", pattern, "COUNT", "1000"});
    if (expect(*reply, REDIS_REPLY_ARRAY).elements != 2) throw Error{"SCAN gave no cursor"};
    cursor = text_of(expect(*reply->element[0], REDIS_REPLY_STRING));
    const redisReply& batch = expect(*reply->element[1], REDIS_REPLY_ARRAY);
    Command names;
    for (const redisReply* name : std::span{batch.element, batch.elements}) {
      names.push_back(text_of(expect(*name, REDIS_REPLY_STRING)));
    }
    if (!names.empty()) visit(std::move(names));
  } while (cursor != "0");
}

class RedisStore final : public CacheStore {
 public:
  RedisStore(std::string_view url, const StoreOptions& options) : url_{url}, options_{options} {
    if (url_.uses_tls()) require_tls();
  }

  std::string name() const override { return url_.name(); }

  std::optional<std::string> get(const Digest& key) override {
    return std::move(get_many({&key, 1}).front());
  }

  // Unlike GET, MGET takes a value that is no string for a miss, which a put then replaces.
  std::vector<std::optional<std::string>> get_many(std::span<const Digest> keys) override {
    std::vector<std::optional<std::string>> entries(keys.size());
    if (keys.empty()) return entries;
    std::vector<std::string> words{"MGET"};
    std::ranges::transform(keys, std::back_inserter(words), name_of);
    connected([&](Connection& connection) {
      const Reply reply = connection.run({words.begin(), words.end()});
      if (expect(*reply, REDIS_REPLY_ARRAY).elements != keys.size())
        throw Error{"MGET gave no value"};
      for (std::size_t index = 0; index != keys.size(); ++index) {
        const redisReply& value = *reply->element[index];
        if (value.type != REDIS_REPLY_NIL)
          entries[index] = text_of(expect(value, REDIS_REPLY_STRING));
      }
    });
    return entries;
  }

  std::uint64_t put(const Digest& key, std::string_view entry) override {
    return put_many(std::array{std::pair{key, entry}});
  }

  // MSET takes no expiry. Either way, all commands are sent before a reply is awaited.
  std::uint64_t put_many(std::span<const std::pair<Digest, std::string_view>> entries) override {
    const std::string expiry = options_.expiry ? std::to_string(options_.expiry->count()) : "";
    std::deque<std::string> names;
    std::vector<Command> commands;
    for (const auto& [key, entry] : entries) {
      check_fits(entry, max_entry_bytes);
      if (options_.expiry || commands.empty()) {
        commands.push_back({options_.expiry || entries.size() == 1 ? "SET" : "MSET"});
      }
      Command& command = commands.back();
      command.insert(command.end(), {names.emplace_back(name_of(key)), entry});
      if (options_.expiry) command.insert(command.end(), {"PX", expiry});
    }
    connected([&](Connection& connection) {
      for (const Command& command : commands) connection.send(command);
      for (std::size_t left = commands.size(); left != 0; --left) {
        expect(*connection.receive(), REDIS_REPLY_STATUS);
      }
    });
    return 0;
  }

  StoreUsage usage() override {
    StoreUsage usage;
    connected([&](Connection& connection) {
      std::unordered_set<std::string> seen;
      std::uint64_t bytes = 0;
      scan(connection, [&](Command names) {
        std::erase_if(names, [&](std::string_view name) { return !seen.emplace(name).second; });
        for (const std::string_view name : names) connection.send({"STRLEN", name});
        for (std::size_t left = names.size(); left != 0; --left) {
          const Reply size = connection.receive();
          bytes += static_cast<std::uint64_t>(expect(*size, REDIS_REPLY_INTEGER).integer);
        }
      });
      usage = {seen.size(), bytes};
    });
    return usage;
  }

  void clear() override {
    connected([&](Connection& connection) {
      scan(connection, [&](Command names) {
        names.insert(names.begin(), "UNLINK");
        connection.run(names);
      });
    });
  }

 private:
  // Each call has a connection to itself, so that threads do not queue up for their timeouts.
  // A network may drop idle connections without a word, so `work` must bear being run twice.
  template <class Work>
  void connected(const Work& work) {
    const auto work_on = [&](Connection connection) {
      work(connection);
      const std::lock_guard lock{mutex_};
      idle_.push_back(std::move(connection));
    };
    const auto reuse_or_connect = [&] {
      if (std::optional<Connection> idle = borrow()) {
        try {
          return work_on(std::move(*idle));
        } catch (const Lost&) {
          const std::lock_guard lock{mutex_};
          idle_.clear();  // The rest have been idle for longer, and would each cost a timeout.
        }
      }
      work_on({url_, options_.timeout});
    };
    support::located([&] { return name(); }, reuse_or_connect);
  }

  std::optional<Connection> borrow() {
    for (const std::lock_guard lock{mutex_}; !idle_.empty();) {
      Connection connection = std::move(idle_.back());
      idle_.pop_back();
      if (!connection.is_stale()) return connection;
    }
    return std::nullopt;
  }

  const RedisUrl url_;
  const StoreOptions options_;
  std::mutex mutex_;
  std::vector<Connection> idle_;
};

}  // namespace
}  // namespace detail::redis

std::shared_ptr<CacheStore> redis_store(std::string_view url, const StoreOptions& options) {
  return std::make_shared<detail::redis::RedisStore>(url, options);
}

}  // namespace pleach
