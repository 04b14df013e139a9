#pragma once

#include "gl/dispatch/types.h"
#include "util/arena.h"

#include <optional>
#include <string_view>

// Which functions a display list holds, and what it must copy from behind their last parameter.
namespace tepui::gl {

class Context;

// A call's arguments as integers, in order. Those of other types are zero.
using CallArguments = std::span<const int64_t>;

struct CaptureRule;

struct ListedFunction {
    std::string_view name;             // of its plain form, with no "gl"
    unsigned dropped = 0;              // the arguments that the plain form lacks
    const CaptureRule* rule = nullptr; // if it has a pointer
};

// Empty for a function that runs at once.
std::optional<ListedFunction> find_listed_function(std::string_view name, bool has_pointer);

// Whether this call runs at once all the same, as one on a proxy does.
bool bypasses_list(const ListedFunction& function, CallArguments arguments);

struct Captured {
    const void* data = nullptr; // null if the arguments are wrong, for the function to say so when it runs
    bool is_pixels = false;
};
Captured capture(Context& context, Arena& arena, const ListedFunction& function, CallArguments arguments,
                 const void* data, size_t element_size);

} // namespace tepui::gl
