#pragma once

#include "gl/dispatch/types.h"
#include "util/arena.h"

#include <string_view>

// What a display list must copy from behind a function's pointer, which is always its last parameter.
namespace tepui::gl {

class Context;

// A call's arguments as integers, in order. Those of other types are zero.
using CallArguments = std::span<const int64_t>;

struct Captured {
    const void* data = nullptr;
    bool is_pixels = false;
};

// Whether lists hold a function, by its name with no "gl". The others run at once.
bool is_listed(std::string_view name, bool has_pointer);
// Whether this call runs at once all the same, as one on a proxy does.
bool bypasses_list(std::string_view name, CallArguments arguments);

// Null if the arguments are wrong, for the function to say so when it runs.
Captured capture(Context& context, Arena& arena, std::string_view name, CallArguments arguments,
                 const void* data, size_t element_size);

} // namespace tepui::gl
