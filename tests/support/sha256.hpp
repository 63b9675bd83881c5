#pragma once

#include <openssl/sha.h>

#include <string>
#include <string_view>

namespace pleach::test {

// Straight from libcrypto, so that what Pleach writes is not checked by Pleach's own code.
inline std::string sha256(std::string_view message) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(message.data()), message.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

}  // namespace pleach::test
