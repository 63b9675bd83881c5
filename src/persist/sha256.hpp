#pragma once

#include <pleach/persist/digest.hpp>

#include <openssl/evp.h>

#include <span>

namespace pleach::detail {

/// Hashes one message after another with one context, which matters when they are short.
class Sha256 {
 public:
  Digest operator()(std::string_view message) { return of_pieces({&message, 1}); }
  Digest of_pieces(std::span<const std::string_view> message);

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  const EVP_MD* algorithm_ = EVP_sha256();  // null once the context has it
};

inline std::string_view as_text(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.bytes.data()), digest.bytes.size()};
}

}  // namespace pleach::detail
