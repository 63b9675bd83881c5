// The objects that queries may use without depending on them.
#pragma once

#include <pleach/detail/buffer.hpp>
#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/error.hpp>

namespace pleach::detail {

class Services {
 public:
  struct Service {
    TypeId type;
    void* object;
    bool read_only;
  };

  void provide(const Service& added) {
    for (Service& service : services_) {
      if (service.type == added.type) {
        service = added;
        return;
      }
    }
    services_.push_back(added);
  }

  void* find(const TypeId& type, bool read_only) const {
    for (const Service& service : services_) {
      if (service.type == type && (read_only || !service.read_only)) {
        return service.object;
      }
    }
    throw Error{"no " + std::string{read_only ? "" : "mutable "} + qualified_name(type.info()) +
                " was provided as a service; give one to the engine's `provide`"};
  }

 private:
  Buffer<Service> services_;
};

}  // namespace pleach::detail
