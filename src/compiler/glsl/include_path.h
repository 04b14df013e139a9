#pragma once

#include <optional>
#include <string>

namespace tepui::glsl {

// An absolute path of ARB_shading_language_include, without its "." and ".." and any last '/'. Nothing if it
// is not one.
std::optional<std::string> resolve_include_path(std::string_view path);

} // namespace tepui::glsl
