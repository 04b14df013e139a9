#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/glsl/source.h"

namespace tepui::glsl {

struct Included {
    std::string path; // absolute
    std::string_view text;
};

// `quoted` is what follows #include, and `includer` the path of the string that it stands in, if that has
// one.
Included find_included(const Options& options, std::string_view quoted, std::string_view includer,
                       Offset offset);

} // namespace tepui::glsl
