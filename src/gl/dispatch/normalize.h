#pragma once

#include <limits>
#include <type_traits>

namespace tepui::gl {

// An integer's whole range as [0, 1] or [-1, 1], as arrays convert it. A float is unchanged.
template <typename T>
constexpr float normalize(T value) {
    constexpr double kMax = std::numeric_limits<T>::max();
    if constexpr (std::is_floating_point_v<T>)
        return static_cast<float>(value);
    else
        return value < -kMax ? -1 : static_cast<float>(value / kMax);
}

} // namespace tepui::gl
