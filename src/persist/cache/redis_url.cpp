#include "persist/cache/redis_url.hpp"

#include <pleach/reflect/error.hpp>

#include <algorithm>
#include <charconv>
#include <limits>

namespace pleach::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

[[noreturn]] void refuse(const std::string& reason) {
  throw Error{"the Redis URL " + reason + "; write redis://[:password@]host[:port][/db]"};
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
    decoded += static_cast<char>(number(digits, 16, 0, 255, "% escape in its password"));
    text.remove_prefix(2);
    decoded += take_until(text, "%");
  }
  return decoded;
}

bool is_host(std::string_view host) {
  return !host.empty() && std::all_of(host.begin(), host.end(), [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view{"-._:"}.find(c) != nowhere;
  });
}

}  // namespace

RedisUrl::RedisUrl(std::string_view url) {
  if (!consume(url, "redis://")) refuse("does not start with redis://");
  if (const std::size_t at = url.rfind('@'); at != nowhere) {
    if (url[0] != ':') refuse("has a user name, or no colon before its password");
    password = percent_decoded(url.substr(1, at - 1));
    url.remove_prefix(at + 1);
  }
  const bool is_bracketed = consume(url, "[");
  host = take_until(url, is_bracketed ? "]" : ":/");
  if (!is_host(host) || (is_bracketed && !consume(url, "]"))) refuse("has a bad host");
  if (consume(url, ":")) port = number(take_until(url, "/"), 10, 1, 65535, "port");
  if (!url.empty() && !consume(url, "/")) refuse("has a bad host");
  if (!url.empty()) database = number(url, 10, 0, std::numeric_limits<int>::max(), "database");
}

std::string RedisUrl::name() const {
  return "redis://" + (host.find(':') == nowhere ? host : '[' + host + ']') + ':' +
         std::to_string(port) + '/' + std::to_string(database);
}

}  // namespace pleach::detail
