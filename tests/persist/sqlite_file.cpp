// A SQLite cache whose file is shared with other users, deleted or damaged.
#include "persist/sqlite.hpp"

#include <sys/stat.h>

#include <random>

using namespace pleach;
using namespace pleach::test;

namespace {

constexpr uid_t owner = 60001, reader = 60002;

void overwrite(const std::string& path, std::size_t at, std::size_t size) {
  std::fstream{path, std::ios::in | std::ios::out | std::ios::binary}.seekp(
      static_cast<std::streamoff>(at))
      << std::string(size, '\xff');
}

void fill(const std::string& path) {
  Client client{{sqlite_store(path)}};
  for (int number = 0; number != 20; ++number) client.hits(number, 5000);
}

// What becomes of each of twenty keys, asked for twice.
std::string outcomes_of(Client& client) {
  std::string outcomes;
  for (int step = 0; step != 40; ++step) outcomes += client.hits(step / 2, 5000) ? 'h' : 'm';
  return outcomes;
}

struct Users : File {
  Users() {
    if (::geteuid() != 0) skip("only root can act as two users");
    fs::permissions(folder / "", fs::perms::all | fs::perms::sticky_bit);
  }

  static Child as(uid_t user, const std::function<std::string()>& work) {
    return Child{[&] {
      ::umask(022);
      if (::setgid(user) != 0 || ::setuid(user) != 0) throw Error{"cannot change user"};
      return work();
    }};
  }

  std::string ask_as(uid_t user, std::initializer_list<int> numbers) const {
    return as(user, [&] { return Client{{sqlite_store(path)}}.ask(numbers); }).report();
  }

  void await(const std::string& signal) const {
    while (!fs::exists(folder / signal)) std::this_thread::sleep_for(1ms);
  }
};

}  // namespace

TEST_CASE_METHOD(File, "a new file and its log follow the umask") {
  const mode_t mask = GENERATE(0U, 002U, 027U, 077U);
  const mode_t before = ::umask(mask);
  fs::create_symlink("cache", folder / "link");
  const auto store = sqlite_store(GENERATE(false, true) ? folder / "link" : path);
  store->put(key(1), "entry");
  ::umask(before);
  for (const char* suffix : {"", "-wal", "-shm"}) {
    CHECK(fs::status(path + suffix).permissions() == fs::perms{0666U & ~mask});
  }
}

TEST_CASE_METHOD(File, "stores old and new carry on when the file goes") {
  const bool is_old_first = GENERATE(false, true);
  const auto open = [&] { return Stores{sqlite_store(path)}; };
  std::optional<Client> old{open()};
  old->ask({1, 2, 2});
  SECTION("alone") { fs::remove(path); }
  SECTION("with its folder") { fs::remove_all(folder / ""); }
  SECTION("to another name") { fs::rename(path, folder / "other"); }
  SECTION("and an empty one comes") { folder.write("cache", ""); }

  Client fresh{open()};
  if (is_old_first) CHECK(old->ask({1, 3}) == "mm");
  CHECK(fresh.ask({3, 4}) == (is_old_first ? "hm" : "mm"));
  CHECK(old->ask({4, 5}) == "hm");
  CHECK(old->warnings.empty());
  old.reset();
  CHECK(fresh.ask({5, 6}) == "hm");
  CHECK(fresh.warnings.empty());
  CHECK(Sql{path}("PRAGMA integrity_check") == "ok");
}

TEST_CASE_METHOD(File, "a process that keeps a deleted file open hinders no other") {
  const Child holder{[&] {
    Client client{{sqlite_store(path)}};
    client.ask({1, 2, 3});
    folder.write("filled", "");
    while (!fs::exists(folder / "replaced")) std::this_thread::sleep_for(1ms);
    return client.ask({4, 1, 5}) + to_text(client.warnings.size());
  }};
  while (!fs::exists(folder / "filled")) std::this_thread::sleep_for(1ms);
  SECTION("deleted") { fs::remove(path); }
  SECTION("emptied") { fs::resize_file(path, 0); }
  SECTION("without its log") {
    fs::remove(path + "-wal");
    fs::remove(path + "-shm");
  }
  Client client{{sqlite_store(path)}};
  CHECK(client.ask({4, 4}) == "mh");
  folder.write("replaced", "");
  CHECK(holder.report() == "hmm0");
  CHECK(client.ask({5, 1}) == "hh");
  CHECK(client.warnings.empty());
}

TEST_CASE_METHOD(File, "no process fails while their file is deleted again and again") {
  std::vector<std::unique_ptr<Child>> children;
  for (int index = 0; index != 4; ++index) {
    children.push_back(std::make_unique<Child>([&] {
      Client client{{sqlite_store(path, {.timeout = 60s})}};
      for (int step = 0; !fs::exists(folder / "done"); ++step) client.hits(step);
      return to_text(client.warnings, 999);
    }));
  }
  std::mt19937 random{1};
  for (int round = 0; round != 60; ++round) {
    std::this_thread::sleep_for(std::chrono::microseconds{random() % 20'000});
    fs::remove(path);
  }
  folder.write("done", "");
  for (const auto& child : children) CHECK(child->report() == to_text(std::vector<std::string>{}));
  CHECK(Sql{path}("PRAGMA integrity_check") == "ok");
}

TEST_CASE_METHOD(File, "a damaged file that holds only a cache is set aside, with one warning") {
  fill(path);
  fs::permissions(path, fs::perms{0640});
  SECTION("cut short") { fs::resize_file(path, GENERATE(200U, 4096U, 50'000U)); }
  SECTION("in its list of tables") { overwrite(path, 100, 3996); }
  SECTION("in its tables") { overwrite(path, 4096, 30'000); }
  SECTION("from the first version") {
    Sql{path}("PRAGMA application_id = 0");
    fs::resize_file(path, 5000);
  }
  const std::string damaged = folder.read("cache");
  CHECK_THROWS_WITH(sqlite_store(path)->usage(), ContainsSubstring("delete the file"));

  Client client{{sqlite_store(path)}};
  std::string expected;
  for (int number = 0; number != 20; ++number) expected += "mh";
  CHECK(outcomes_of(client) == expected);
  CHECK_THAT(client.only_warning(), ContainsSubstring("moved to " + path + ".pleach-damaged"));
  CHECK((folder.read("cache.pleach-damaged") == damaged));
  CHECK(fs::status(path).permissions() == fs::perms{0640});
}

TEST_CASE_METHOD(File, "clearing mends a damaged file, where its link leads") {
  fill(path);
  fs::resize_file(path, 5000);
  fs::create_symlink(path, folder / "link");
  sqlite_store(folder / "link")->clear();
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(sqlite_store(path)->usage() == StoreUsage{});
}

TEST_CASE_METHOD(File, "a damaged file that may hold anything else is left as it is") {
  const char* const notes = "CREATE TABLE pleach_notes (note)";
  const int notes_come = GENERATE(0, 1, 2);  // alone, before the cache, or after it
  if (notes_come != 2) Sql{path}(notes);
  if (notes_come != 0) fill(path);
  if (notes_come == 2) Sql{path}(notes);
  SECTION("cut short") { fs::resize_file(path, GENERATE(200U, 4096U)); }
  SECTION("in its list of tables") { overwrite(path, 100, 3996); }
  SECTION("in its header") { overwrite(path, 0, 100); }
  const std::string damaged = folder.read("cache");

  Client client{{sqlite_store(path)}};
  CHECK(client.ask({1, 1}) == "mm");
  CHECK(client.warnings.size() == 1);
  CHECK_THROWS_AS(sqlite_store(path)->clear(), Error);
  CHECK((folder.read("cache") == damaged));
  CHECK(folder.count() == 1);
}

TEST_CASE_METHOD(File, "of eight processes that find a file damaged, one sets it aside") {
  fill(path);
  fs::resize_file(path, 5000);
  std::vector<std::unique_ptr<Child>> children;
  const auto start = std::chrono::steady_clock::now() + 50ms;
  for (int index = 0; index != 8; ++index) {
    children.push_back(std::make_unique<Child>([&] {
      Client client{{sqlite_store(path, {.timeout = 60s})}};
      std::this_thread::sleep_until(start);
      client.hits(index);
      return client.warnings.empty() ? "" : client.only_warning() + '\n';
    }));
  }
  std::string warnings;
  for (const auto& child : children) warnings += child->report();
  CHECK_THAT(warnings, Catch::Matchers::Matches(".*moved to.*\n"));
  CHECK(fs::file_size(path + ".pleach-damaged") == 5000);
  CHECK(sqlite_store(path)->usage() == StoreUsage{8, 8 * entry_size});
}

TEST_CASE_METHOD(Users, "one who may only read never harms an owner who comes and goes",
                 "[.users]") {
  REQUIRE(ask_as(owner, {0}) == "m");
  const Child reading = as(reader, [&] {
    folder.write("reading", "");
    while (!fs::exists(folder / "done")) {
      if (!sqlite_store(path, {.timeout = 60s})->get(key(0))) return "a miss";
    }
    return "hits";
  });
  await("reading");
  const Child writing = as(owner, [&] {
    for (int number = 1; number != 300; ++number) {
      sqlite_store(path, {.timeout = 60s})->put(key(number), "entry");
    }
    return "written";
  });
  CHECK(writing.report() == "written");
  folder.write("done", "");
  CHECK(reading.report() == "hits");
  CHECK(ask_as(owner, {300, 300}) == "mh");
}

TEST_CASE_METHOD(Users, "one who may only read sees what is in the owner's log", "[.users]") {
  const Child writer = as(owner, [&] {
    Client client{{sqlite_store(path)}};
    client.hits(1);
    folder.write("written", "");
    await("never");
    return "";
  });
  await("written");
  CHECK(ask_as(reader, {1, 2, 1}) == "hmh");
  writer.kill();
  writer.report();
  CHECK(ask_as(reader, {1}) == "h");
  fs::remove(path + "-shm");
  ask_as(reader, {1});
  CHECK_FALSE(fs::exists(path + "-shm"));
  CHECK(ask_as(owner, {1, 2, 2}) == "hmh");
}

TEST_CASE_METHOD(Users, "the owner removes the log that a reading program left", "[.users]") {
  fs::permissions(folder / "", fs::perms::all);
  REQUIRE(ask_as(owner, {1}) == "m");
  for (const char* name : {"cache-wal", "cache-shm"}) {
    fs::permissions(folder.write(name, ""), fs::perms{0644});
    REQUIRE(::chown((folder / name).c_str(), reader, reader) == 0);
  }
  CHECK(ask_as(owner, {1, 2, 2}) == "hmh");
}

TEST_CASE_METHOD(Users, "a damaged file stays its owner's, whoever finds it", "[.users]") {
  fs::permissions(folder / "", fs::perms::all);
  REQUIRE(ask_as(owner, {1}) == "m");
  fs::resize_file(path, 5000);
  CHECK(ask_as(reader, {1, 1}) == "mm");
  CHECK(folder.count() == 1);
  CHECK(Client{{sqlite_store(path)}}.ask({1, 1}) == "mh");
  CHECK(ask_as(owner, {1, 2, 2}) == "hmh");
}
