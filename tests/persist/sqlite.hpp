#pragma once

#include "persist/stores.hpp"

#include <sqlite3.h>

namespace pleach::test {

namespace fs = std::filesystem;

// Another program's connection to a database.
class Sql {
 public:
  explicit Sql(const std::string& path) { REQUIRE(sqlite3_open(path.c_str(), &handle_) == 0); }
  Sql(const Sql&) = delete;
  Sql& operator=(const Sql&) = delete;
  ~Sql() { sqlite3_close(handle_); }

  // Returns the first value of the last row.
  std::string operator()(const std::string& sql) const {
    std::string value;
    const auto keep = [](void* out, int, char** values, char**) {
      *static_cast<std::string*>(out) = values[0];
      return 0;
    };
    REQUIRE(sqlite3_exec(handle_, sql.c_str(), keep, &value, nullptr) == SQLITE_OK);
    return value;
  }

 private:
  sqlite3* handle_ = nullptr;
};

struct File {
  Scratch folder;
  std::string path = folder / "cache";
};

}  // namespace pleach::test
