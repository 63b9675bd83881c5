#include "persist/sha256.hpp"

namespace pleach {

std::string Digest::hex() const {
  std::string text;
  for (const std::uint8_t byte : bytes) {
    text += {"0123456789abcdef"[byte >> 4U], "0123456789abcdef"[byte & 15U]};
  }
  return text;
}

Digest detail::Sha256::of_pieces(std::span<const std::string_view> message) {
  const auto add = [&](std::string_view piece) {
    return EVP_DigestUpdate(context_.get(), piece.data(), piece.size()) == 1;
  };
  Digest digest;
  if (!context_ ||
      EVP_DigestInit_ex(context_.get(), std::exchange(algorithm_, nullptr), nullptr) != 1 ||
      !std::all_of(message.begin(), message.end(), add) ||
      EVP_DigestFinal_ex(context_.get(), digest.bytes.data(), nullptr) != 1) {
    throw Error{"libcrypto could not compute a SHA-256; check its configuration"};
  }
  return digest;
}

}  // namespace pleach
