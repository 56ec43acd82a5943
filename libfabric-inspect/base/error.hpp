#pragma once

#include <stdexcept>
#include <string>

namespace fabric_inspect {

/// A failure that ends a whole operation. A silent device is not one: it is data, and goes in the result.
class Error : public std::runtime_error {
 protected:
  Error(const std::string& cause, const std::string& remedy)
      : runtime_error(remedy.empty() ? cause : cause + "; " + remedy) {}
};

/// Wrong usage, or a file that cannot be read or written.
struct InputError : Error {
  explicit InputError(const std::string& cause, const std::string& remedy = {}) : Error(cause, remedy) {}
};

/// The fabric or the device is out of reach: no adapter, no permission, link down.
struct AccessError : Error {
  AccessError(const std::string& cause, const std::string& remedy) : Error(cause, remedy) {}
};

}  // namespace fabric_inspect
