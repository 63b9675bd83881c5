#include "persist/sqlite.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <random>

using namespace pleach;
using namespace pleach::test;

TEST_CASE_METHOD(File, "local stores keep, replace, count and clear entries") {
  check_contract(*memory_store());
  check_contract(*sqlite_store(path));
  CHECK(Sql{path}("PRAGMA journal_mode") == "wal");
  CHECK(folder.count() == 1);
}

TEST_CASE_METHOD(File, "a full store evicts what was least recently used") {
  const StoreOptions three{.max_bytes = 3 * entry_size};
  const auto store = GENERATE(false, true) ? sqlite_store(path, three) : memory_store(three);
  Client client{{store}};
  CHECK(client.ask({1, 2, 3, 2, 3, 1, 4, 3, 1, 2, 4}) == "mmmhhhmhhmm");
  CHECK(client.cache.counters().evictions == 3);

  SECTION("as many as it takes") {
    CHECK(store->put(key(5), std::string(entry_size + 1, 'x')) == 2);
    CHECK(store->usage() == StoreUsage{2, 2 * entry_size + 1});
  }
  SECTION("but nothing for an entry that could never fit") {
    CHECK_FALSE(client.hits(5, 1000));
    CHECK(client.ask({1, 2, 4, 6, 6}) == "hhhmh");
    CHECK_THAT(client.only_warning(), ContainsSubstring("over the limit of 519"));
  }
}

TEST_CASE_METHOD(File, "SQLite writes few of its hits, and forgets none") {
  const StoreOptions three{.max_bytes = 3 * entry_size};
  {
    Client client{{sqlite_store(path, three)}};
    client.ask({1, 2, 3});
    const auto log_size = fs::file_size(path + "-wal");
    for (int round = 0; round != 100; ++round) REQUIRE(client.ask({3, 2, 1}) == "hhh");
    CHECK(fs::file_size(path + "-wal") - log_size < 30 * 4096);
  }
  CHECK(Client{{sqlite_store(path, three)}}.ask({4, 1, 2, 3}) == "mhhm");
}

TEST_CASE_METHOD(File, "a cache that the first version wrote still hits") {
  std::ifstream dump{"stored/cache-1.sql"};
  Sql{path}({std::istreambuf_iterator<char>{dump}, {}});
  Client client{{sqlite_store(path, {.max_bytes = entry_size})}};
  CHECK(client.cache.get(key(1), [] { return "compiled"; }) == "stored");
  CHECK(client.ask({2, 2}) == "mh");
  CHECK(client.cache.counters().evictions == 1);
}

TEST_CASE_METHOD(File, "only a write creates the file and its folders") {
  const auto store = open_store(folder / "a/b/cache");
  CHECK_FALSE(store->get(key(1)));
  CHECK_THROWS_WITH(store->usage(), folder / "a/b/cache: there is no such file");
  CHECK_THROWS_WITH(store->clear(), ContainsSubstring("no such file"));
  CHECK(folder.count() == 0);
  store->put(key(1), "entry");
  CHECK(open_store(folder / "a/b/cache")->get(key(1)) == "entry");
}

TEST_CASE_METHOD(File, "names that are special to SQLite are plain paths") {
  const std::string name = GENERATE(":memory:", "file:x?mode=memory", "a%41 #b");
  const Child child{[&] {
    fs::current_path(folder / "");
    return Client{{open_store(name)}}.ask({1});
  }};
  CHECK(child.report() == "m");
  CHECK(Client{{sqlite_store(folder / name)}}.hits(1));
}

TEST_CASE_METHOD(File, "a file that is no database is never changed") {
  const std::string contents(GENERATE(1, 2, 5000), 'x');
  const auto store = sqlite_store(folder.write("cache", contents));
  Client client{{store}};
  CHECK(client.ask({1, 1}) == "mm");
  CHECK(client.only_warning() == "cache " + path + ": file is not a database");
  CHECK_THROWS_AS(store->put(key(1), "entry"), Error);
  CHECK_THROWS_AS(store->clear(), Error);
  CHECK(folder.read("cache") == contents);
}

TEST_CASE_METHOD(File, "another program's database keeps its tables and settings") {
  Sql{path}("CREATE TABLE entries (note); INSERT INTO entries VALUES ('mine')");
  const std::string before = folder.read("cache");
  sqlite_store(path)->clear();
  CHECK(sqlite_store(path)->usage() == StoreUsage{});
  CHECK(folder.read("cache") == before);

  check_contract(*sqlite_store(path));
  CHECK(Sql{path}("SELECT note FROM entries") == "mine");
  CHECK(Sql{path}("PRAGMA journal_mode") == "delete");
}

TEST_CASE_METHOD(File, "clearing gives the space back") {
  const auto store = sqlite_store(path);
  store->put(key(1), artifact(1, 1 << 20));
  store->clear();
  CHECK(fs::file_size(path) + fs::file_size(path + "-wal") < 50'000);
}

TEST_CASE_METHOD(File, "a damaged database is a miss with one warning") {
  Client{{sqlite_store(path)}}.ask({1, 2});
  SECTION("in an entry") { Sql{path}("UPDATE pleach_entries SET entry = 7 WHERE rowid = 1"); }
  SECTION("in its total") {
    Sql{path}("DELETE FROM pleach_entries WHERE rowid = 1; UPDATE pleach_total SET bytes = 1e12");
  }
  SECTION("in its length") { fs::resize_file(path, 5000); }
  Client client{{sqlite_store(path)}};
  CHECK_FALSE(client.hits(1));
  client.ask({1, 2, 3});
  CHECK(client.warnings.size() == 1);
}

TEST_CASE_METHOD(File, "an entry that SQLite could not hold is refused with the limit") {
  constexpr std::size_t size = 999'999'962;
  void* const zeros = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(zeros != MAP_FAILED);
  const std::string_view entry{static_cast<const char*>(zeros), size};
  CHECK_THROWS_MATCHES(
      sqlite_store(path)->put(key(1), entry), LimitError,
      Catch::Matchers::Message("an entry of 999999962 bytes is over the limit of 999999961"));
  ::munmap(zeros, size);
}

TEST_CASE_METHOD(File, "a locked database serves hits, and is waited for once") {
  Client{{sqlite_store(path)}}.hits(1);
  const Sql other{path};
  other("BEGIN IMMEDIATE");
  Client client{{sqlite_store(path, {.timeout = 20ms})}};
  CHECK(client.ask({1, 2, 2, 1}) == "hmmh");
  CHECK_THAT(client.only_warning(), ContainsSubstring("locked"));
}

TEST_CASE_METHOD(File, "a full disk is a miss with one warning, and loses nothing") {
  Client{{sqlite_store(path)}}.hits(1);
  const Child child{[&] {
    const rlimit limit{100'000, 100'000};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &limit);
    Client client{{sqlite_store(path)}, 0ms};
    const bool is_wrong = client.hits(2, 200'000) || client.hits(2, 200'000) || !client.hits(1);
    return is_wrong ? "wrong outcome" : client.only_warning();
  }};
  CHECK_THAT(child.report(), ContainsSubstring("disk"));
  CHECK(sqlite_store(path)->usage() == StoreUsage{1, entry_size});
}

TEST_CASE_METHOD(File, "a read-only folder serves what it has, with one warning") {
  const bool is_filled = GENERATE(false, true);
  if (is_filled) {
    Client{{sqlite_store(path)}}.hits(1);
    fs::permissions(path, fs::perms{0444});
  }
  fs::permissions(folder / "", fs::perms{0555});
  const Child child{[&]() -> std::string {
    constexpr uid_t nobody = 65534;
    if (::geteuid() == 0 && ::setuid(nobody) != 0) return "root ignores permissions";
    Client client{{sqlite_store(path)}};
    const std::string outcomes = client.ask({1, 2, 2, 1});
    return outcomes + ' ' + to_text(client.warnings.size());
  }};
  CHECK(child.report() == (is_filled ? "hmmh 1" : "mmmm 1"));
  fs::permissions(folder / "", fs::perms::owner_all);
}

TEST_CASE_METHOD(File, "writers killed at random moments leave only whole entries") {
  constexpr std::size_t size = 50'000;
  const StoreOptions options{.max_bytes = 10 * size};
  std::mt19937 random{1};
  for (int round = 0; round != 30; ++round) {
    // Early rounds each have a new file, to be killed while they set it up.
    const std::string file = path + std::to_string(std::min(round, 10));
    const Child writer{[&]() -> std::string {
      Client client{{sqlite_store(file, options)}};
      for (int step = 0;; ++step) client.hits(step % 20, size);
    }};
    std::this_thread::sleep_for(std::chrono::microseconds{random() % (2'000 * (round + 1))});
    writer.kill();
    REQUIRE(writer.report() == "killed");

    Client reader{{sqlite_store(file)}};
    for (int number = 0; number != 20; ++number) reader.hits(number, size);
    REQUIRE(reader.warnings == std::vector<std::string>{});
    REQUIRE(Sql{file}("PRAGMA integrity_check") == "ok");
    REQUIRE(Sql{file}("SELECT bytes FROM pleach_total") == to_text(20 * (size + entry_size - 100)));
    sqlite_store(file, options)->put(key(0), *sqlite_store(file)->get(key(0)));
  }
}

TEST_CASE_METHOD(File, "eight processes create and fill one file at once") {
  for (const char* name : {"a/cache", "b/cache", "c/cache"}) {
    check_eight_processes(folder / name);
    CHECK(Sql{folder / name}("PRAGMA journal_mode") == "wal");
  }
}
