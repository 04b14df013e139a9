#pragma once

#include <cstdint>

namespace tepui::gl {

// In rising order of priority for the fixed functions.
enum class TextureTarget : uint8_t { D1, D2, Rectangle, D3, Cube };
constexpr unsigned kTextureTargetCount = 5;

} // namespace tepui::gl
