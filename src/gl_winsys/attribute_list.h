#pragma once

#include <utility>
#include <vector>

namespace tepui::gl_winsys {

// The names and values of a list that `end` closes. A null list is empty.
template <typename T>
std::vector<std::pair<T, T>> read_attribute_list(const T* list, int end) {
    std::vector<std::pair<T, T>> pairs;
    for (; list && *list != end; list += 2)
        pairs.emplace_back(list[0], list[1]);
    return pairs;
}

} // namespace tepui::gl_winsys
