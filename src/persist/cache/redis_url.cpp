#include "persist/cache/redis_url.hpp"

#include <pleach/reflect/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace pleach::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Each comes before any that it starts with.
constexpr std::array<std::string_view, 4> schemes{"rediss", "redis", "valkeys", "valkey"};

[[noreturn]] void refuse(const std::string& reason) {
  throw Error{"the Redis URL " + reason + "; write " + std::string{redis_url_form}};
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_until(std::string_view& text, const char* stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

int number(std::string_view digits, int base, int least, int most, const std::string& part) {
  int value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, base);
  if (error != std::errc{} || end != last || digits[0] == '-' || value < least || value > most) {
    refuse("has a bad " + part);
  }
  return value;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded{take_until(text, "%")};
  while (consume(text, "%")) {
    const std::string_view digits = text.size() < 2 ? "" : text.substr(0, 2);
    decoded += static_cast<char>(number(digits, 16, 0, 255, "% escape in its user or password"));
    text.remove_prefix(2);
    decoded += take_until(text, "%");
  }
  return decoded;
}

// An IPv6 address may end in a zone, such as `%eth0`.
bool is_host(std::string_view host) {
  const std::string_view marks = host.find(':') == nowhere ? "-._" : "-._:%";
  return !host.empty() && std::all_of(host.begin(), host.end(), [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           marks.find(c) != nowhere;
  });
}

int database_number(std::string_view digits) {
  return number(digits, 10, 0, std::numeric_limits<int>::max(), "database");
}

}  // namespace

std::string_view redis_scheme_of(std::string_view text) {
  const auto is_alike = [](char small, char any) {
    return any == small || any == small - 'a' + 'A';
  };
  for (const std::string_view scheme : schemes) {
    if (std::ranges::equal(scheme, text.substr(0, scheme.size()), is_alike)) return scheme;
  }
  return {};
}

RedisUrl::RedisUrl(std::string_view url) : scheme{redis_scheme_of(url)} {
  url.remove_prefix(scheme.size());
  if (scheme.empty() || !consume(url, "://")) {
    refuse("does not start with redis://, rediss://, valkey:// or valkeys://");
  }
  if (const std::size_t at = url.rfind('@'); at != nowhere) {
    std::string_view credentials = url.substr(0, at);
    if (credentials.find(':') != nowhere) {
      user = percent_decoded(take_until(credentials, ":"));
      credentials.remove_prefix(1);
    }
    password = percent_decoded(credentials);
    url.remove_prefix(at + 1);
  }

  const bool is_bracketed = consume(url, "[");
  const std::string_view given = take_until(url, is_bracketed ? "]" : ":/?");
  if (is_bracketed || !given.empty()) host = given;
  if (!is_host(host) || (is_bracketed && !consume(url, "]"))) refuse("has a bad host");
  if (consume(url, ":")) port = number(take_until(url, "/?"), 10, 1, 65535, "port");

  const std::string_view path = consume(url, "/") ? take_until(url, "?") : "";
  if (!path.empty()) database = database_number(path);
  if (!url.empty() && !consume(url, "?")) refuse("has a bad host");
  if (url.empty()) return;
  if (!consume(url, "db=") || url.find('&') != nowhere) refuse("has a parameter other than db");
  if (!path.empty() && database != database_number(url)) refuse("names two databases");
  database = database_number(url);
}

std::string RedisUrl::name() const {
  return std::string{scheme} + "://" + (host.find(':') == nowhere ? host : '[' + host + ']') + ':' +
         std::to_string(port) + '/' + std::to_string(database);
}

}  // namespace pleach::detail
