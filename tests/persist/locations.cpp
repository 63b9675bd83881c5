#include "persist/client.hpp"

using namespace pleach;
using namespace pleach::test;

TEST_CASE("a location that is neither a file nor a Redis URL is refused") {
  CHECK_THROWS_WITH(open_store(""), ContainsSubstring("needs the name of a file"));
  CHECK_THROWS_WITH(open_store("https://:hunter2@localhost"),
                    ContainsSubstring("other schemes") && !ContainsSubstring("hunter2"));
}

TEST_CASE("a server's address is refused with the URL to write, and without its password") {
  const auto [location, url] = GENERATE(table<std::string, std::string>({
      {"localhost:6379", "redis://localhost:6379"},
      {"redis:6379", "redis://redis:6379"},
      {"[::1]:6379/2", "redis://[::1]:6379/2"},
      {"10.0.0.1:7,password=hunter2", "redis://10.0.0.1:7,"},
      {"host:6379?password=hunter2", "redis://host:6379,"},
      {"valkey//host:6379", "redis://host:6379"},
      {"default:hunter2@host:6379", "redis://[user:]password@host:6379"},
      {"default:a/hunter2@host:6379/1", "redis://[user:]password@host:6379/1"},
      {"hunter2@host:6379", "redis://[user:]password@host:6379"},
      {"//me:hunter2@host:6379", "redis://[user:]password@host:6379"},
      {"default:hunter2@host", "redis://"},
      {":hunter2@host", "redis://"},
      {"redis:/:hunter2@host", "redis://"},
      {"REDISS:/me:hunter2@host", "redis://"},
      {"redis//me:hunter2@host", "redis://"},
  }));
  CHECK_THROWS_WITH(open_store(location),
                    ContainsSubstring("write " + url) && !ContainsSubstring("hunter2"));
}

TEST_CASE("a path may have colons and at signs") {
  for (const char* path : {"./localhost:6379", "/tmp/host:6379", "out/host:6379", "me@2.db",
                           "12:30/cache.db", "12:30:00", "cache:20240101", "cache:new", "redis/1",
                           "redis.db", "/home/a:b@c/cache", "runs/12:30/me@2.db"}) {
    CHECK(open_store(path)->name() == path);
  }
}

#ifdef PLEACH_HAS_REDIS

TEST_CASE("a Redis URL is read without connecting, and named without its password") {
  const auto [url, name] = GENERATE(table<std::string, std::string>({
      {"redis://localhost", "redis://localhost:6379/0"},
      {"redis://:p@ss/word@127.0.0.1:7/", "redis://127.0.0.1:7/0"},
      {"redis://:%2f@[::1]:7/3", "redis://[::1]:7/3"},
      {"redis://[fe80::1%eth0]", "redis://[fe80::1%eth0]:6379/0"},
      {"Valkey://me:pw@host?db=4", "valkey://host:6379/4"},
      {"redis://pw@host:7/4?db=4", "redis://host:7/4"},
      {"redis://", "redis://127.0.0.1:6379/0"},
      {"redis://pw@/2", "redis://127.0.0.1:6379/2"},
  }));
  CHECK(open_store(url)->name() == name);
}

TEST_CASE("a malformed Redis URL is refused without being quoted") {
  for (const char* url :
       {"redis://:hunter2", "redis://:hunter2%@h", "redis://:hunter2%zz@h", "redis://%:hunter2@h",
        "redis://h:hunter2", "redis://:hunter2@h:0", "redis://:hunter2@h:65536",
        "redis://:hunter2@h/-1", "redis://:hunter2@[::1", "redis://:hunter2@[::1]7", "redis://[]",
        "redis://h?password=hunter2", "redis://h?db=1&password=hunter2",
        "redis://h?db=", "redis://h/1?db=2"}) {
    CAPTURE(url);
    CHECK_THROWS_WITH(open_store(url), ContainsSubstring("URL") && !ContainsSubstring("hunter2"));
  }
}

#endif
