#pragma once

#include <utility>

namespace tepui::gl_winsys {

// It reads no further than its user does, since a list with a wrong name may also have no end.
template <typename T>
struct AttributeList {
    AttributeList begin() const { return *this; }
    int end() const { return last_name; }
    bool operator!=(int name) const { return next && *next != name; }
    std::pair<T, T> operator*() const { return {next[0], next[1]}; }
    void operator++() { next += 2; }

    const T* next;
    int last_name;
};

// The names and values of a list that `end` closes. A null list is empty.
template <typename T>
AttributeList<T> read_attribute_list(const T* list, int end) {
    return {list, end};
}

} // namespace tepui::gl_winsys
