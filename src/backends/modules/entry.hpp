#pragma once

#include <string>

#include "runtime/shared_library.hpp"

namespace ulpscope::backends {

/// A vendor's function that returns a status. We declare these ourselves, so that building needs no toolkit.
/// tests/backends/vendor_headers_test.cpp checks each against the vendor's header.
template <class... Parameters>
struct Entry {
  /// Throws Unsupported if the library lacks it.
  Entry(const runtime::SharedLibrary& from, const std::string& name)
      : call(from.require<int(Parameters...)>(name)) {}
  int operator()(Parameters... arguments) const { return call(arguments...); }

  int (*call)(Parameters...);
};

}  // namespace ulpscope::backends
