// The objects that queries may use without depending on them.
#pragma once

#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/error.hpp>

namespace pleach::detail {

class Services {
 public:
  Services() = default;
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;

  ~Services() {
    while (const Service* const service = last_) {
      last_ = service->earlier;
      delete service;
    }
  }

  void provide(const TypeId& type, void* object, bool read_only) {
    if (Service* const service = of_type(type)) {
      *service = {type, object, read_only, service->earlier};
    } else {
      last_ = new Service{type, object, read_only, last_};
    }
  }

  void* find(const TypeId& type, bool read_only) const {
    const Service* const service = of_type(type);
    if (service == nullptr || (service->read_only && !read_only)) {
      throw Error{"no " + std::string{read_only ? "" : "mutable "} + qualified_name(type.info()) +
                  " was provided as a service; give one to the engine's `provide`"};
    }
    return service->object;
  }

 private:
  struct Service {
    TypeId type;
    void* object;
    bool read_only;
    Service* earlier;
  };

  Service* of_type(const TypeId& type) const {
    Service* service = last_;
    while (service != nullptr && service->type != type) {
      service = service->earlier;
    }
    return service;
  }

  Service* last_ = nullptr;  // owned, with all before it
};

}  // namespace pleach::detail
