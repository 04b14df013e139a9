#pragma once

#include <array>

namespace tepui::gl {

// Other drivers take one value for a colour or a plane, as in glMaterialf, and programs pass it.
template <typename T>
std::array<T, 4> padded(T value) {
    return {value};
}

} // namespace tepui::gl
