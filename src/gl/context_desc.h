#pragma once

#include <cstdint>

namespace tepui::gl {

class Context;

// Es is ES 2.0 and later.
enum class Api : uint8_t { Es1, Es, Compatibility, Core };

struct ContextOptions {
    bool debug = false;
    bool forward_compatible = false;
    bool robust_access = false;
    bool lose_on_reset = false;
    bool no_error = false;
    bool flush_on_release = true;
};

struct ContextDesc {
    Api api = Api::Compatibility;
    unsigned version = 10; // the least that will do: ten times the major version, plus the minor
    ContextOptions options;
    Context* share = nullptr;
};

} // namespace tepui::gl
