#pragma once

#include <limits>
#include <type_traits>

namespace tepui::gl {

// An integer's whole range as [0, 1] or [-1, 1], by the rule of versions before 4.2. A float is unchanged.
template <typename T>
constexpr float normalize(T value) {
    constexpr double kMax = std::numeric_limits<T>::max();
    if constexpr (std::is_floating_point_v<T>)
        return static_cast<float>(value);
    else if constexpr (std::is_signed_v<T>)
        return static_cast<float>((2.0 * value + 1) / (2 * kMax + 1));
    else
        return static_cast<float>(value / kMax);
}

} // namespace tepui::gl
