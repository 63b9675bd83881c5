// Columns of numbers, from a table as a spreadsheet or an instrument saves it.
#pragma once

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <pleach/reflect/text.hpp>

#include <charconv>
#include <cmath>
#include <optional>
#include <stdexcept>

namespace table {

using Texts = std::vector<std::string>;
using Columns = std::vector<std::vector<double>>;

inline std::optional<double> number(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc{} && end == text.data() + text.size();
  return is_whole && std::isfinite(value) ? std::optional{value} : std::nullopt;
}

// A space as the separator stands for any run of spaces and tabs.
inline Texts cells_of(const std::string& line, char separator) {
  using Split = boost::escaped_list_separator<char>;
  Texts cells;
  for (const std::string& cell : boost::tokenizer<Split>{
           line, Split{"", separator == ' ' ? " \t" : std::string{separator}, "\""}}) {
    if (!cell.empty() || separator != ' ') {
      cells.push_back(boost::trim_copy(cell));
    }
  }
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return cells;
}

// One way to take a line as the header.
class Header {
 public:
  Header(const std::string& line, char separator)
      : names_{cells_of(line.substr(line.starts_with('#') ? 1 : 0), separator)},
        separator_{separator} {
    if (separator == ' ' && !names_.empty() && names_[0].ends_with(':')) {
      names_.erase(names_.begin());  // A label, as in "Data: y x".
    }
  }

  bool has_once(const std::string& name) const {
    return std::count(names_.begin(), names_.end(), name) == 1;
  }

  double read(const std::string& line, const std::string& name) const {
    const Texts cells = cells_of(line, separator_);
    // A short row is whole only if its last cells are empty, and not if it is lined up by eye.
    const bool is_lined_up =
        separator_ == ' ' || std::count(names_.begin() + 1, names_.end(), "") != 0;
    if (cells.size() > names_.size() || (is_lined_up && cells.size() < names_.size())) {
      throw std::runtime_error{"it has " + std::to_string(cells.size()) +
                               " cells, but the header has " + std::to_string(names_.size())};
    }
    const auto at = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    const std::string cell = at < cells.size() ? cells[at] : "";
    // Semicolons separate cells where the decimal sign is a comma.
    if (const auto value =
            number(separator_ == ';' ? boost::replace_first_copy(cell, ",", ".") : cell)) {
      return *value;
    }
    throw std::runtime_error{pleach::to_text(cell) + " under " + pleach::to_text(name) +
                             " is no number"};
  }

 private:
  Texts names_;
  char separator_;
};

inline Texts lines_of(std::string text) {
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error{"it is not UTF-8 text; save it as CSV"};
  }
  boost::erase_head(text, text.starts_with("\ufeff") ? 3 : 0);
  boost::replace_all(text, "\r\n", "\n");
  Texts lines;
  return boost::split(lines, text, boost::is_any_of("\r\n"));
}

// Adds the rows from `at` on, and leaves `at` on the first that is faulty.
inline void add_rows(Columns& columns, const Texts& lines, std::size_t& at, const Header& header,
                     const Texts& names) {
  for (; at != lines.size(); ++at) {
    if (lines[at].find_first_not_of(" \t,;|\"#+-") == std::string::npos ||
        lines[at].starts_with("# ")) {
      continue;
    }
    for (std::size_t i = 0; i != names.size(); ++i) {
      columns[i].push_back(header.read(lines[at], names[i]));
    }
  }
}

/// The header is the first line that has all of `names` and a row of numbers below it. Empty rows
/// and those that start with "# " are passed over. Any other fault is an error.
inline Columns read(const std::string& text, const Texts& names) {
  const Texts lines = lines_of(text);
  std::string fault = "no line has each of the columns " + pleach::to_text(names) +
                      " once, with rows below it; a name that is no column needs a starting value";
  std::size_t furthest = 0;
  bool has_rows = false;
  for (std::size_t top = 0; top != lines.size() && !has_rows; ++top) {
    for (const char separator : {'\t', ',', ';', '|', ' '}) {
      const Header header{lines[top], separator};
      if (!std::ranges::all_of(names, [&](const auto& name) { return header.has_once(name); })) {
        continue;
      }
      Columns columns(names.size());
      std::size_t at = top + 1;
      try {
        add_rows(columns, lines, at, header, names);
        if (!columns.back().empty()) {
          return columns;
        }
      } catch (const std::runtime_error& error) {
        has_rows = has_rows || !columns.back().empty();
        if (at > furthest) {
          furthest = at;
          fault = "line " + std::to_string(at + 1) + ": " + error.what();
        }
      }
    }
  }
  throw std::runtime_error{fault};
}

}  // namespace table
