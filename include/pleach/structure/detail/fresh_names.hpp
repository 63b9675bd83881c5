// Names that no variable in some graphs has. The same graphs always get the same names.
#pragma once

#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

template <class = void>
class FreshNames {
 public:
  void avoid(const Node& variable) { taken_[variable.kind].names.emplace(name_of(variable)); }

  // The bytes of a new name: `x_1` for `x`, the least unused number, or a derived identity.
  std::string after(const Node& variable) {
    Taken& taken = taken_[variable.kind];
    const std::string_view name = name_of(variable);
    const Form& naming = *name_slot(variable).form;
    for (std::uint64_t attempt = 1;; ++attempt) {
      std::string candidate{name};
      if (*naming.type == typeid(std::string)) {
        (candidate += '_') += std::to_string(attempt);
      } else if (naming.is_identity) {
        Identity identity;
        std::memcpy(static_cast<void*>(&identity), name.data(), sizeof identity);
        identity = identity.derive(std::to_string(attempt));
        std::memcpy(candidate.data(), &identity, sizeof identity);
      } else {
        write_number(taken.next_number++, candidate, variable);
      }
      if (taken.names.insert(candidate).second) {
        return candidate;
      }
    }
  }

 private:
  struct Taken {
    std::unordered_set<std::string> names;
    std::uint64_t next_number = 0;
  };

  static void write_number(std::uint64_t number, std::string& bytes, const Node& variable) {
    for (char& byte : bytes) {
      byte = static_cast<char>(std::exchange(number, number >> 8U));
    }
    if (number != 0) {
      throw LimitError{"no name is left for a new " + variable.kind->name +
                       "; give its name a wider type"};
    }
    if constexpr (std::endian::native == std::endian::big) {
      std::reverse(bytes.begin(), bytes.end());
    }
  }

  std::unordered_map<const Kind*, Taken> taken_;
};

}  // namespace pleach::detail
