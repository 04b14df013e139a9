#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>

namespace tepui::ir {

namespace detail {

// The compiler's name for this function ends in the enumerator, or in "(Enum)7" if the value has none.
template <auto kValue>
constexpr auto enumerator_name() {
    std::string_view text = __PRETTY_FUNCTION__;
    text.remove_suffix(1);
    text.remove_prefix(text.find_last_of(":) ") + 1);
    return text[0] >= '0' && text[0] <= '9' ? std::string_view() : text;
}

template <typename Enum, size_t kCount = 0>
constexpr size_t enumerator_count() {
    constexpr std::string_view kName = enumerator_name<static_cast<Enum>(kCount)>();
    if constexpr (kName.empty() || kName == "Count")
        return kCount;
    else
        return enumerator_count<Enum, kCount + 1>();
}

template <typename Enum, size_t... kValues>
constexpr auto enumerator_names(std::index_sequence<kValues...>) {
    return std::array{enumerator_name<static_cast<Enum>(kValues)>()...};
}

} // namespace detail

using Names = std::span<const std::string_view>;

// The enumerators of an enum that counts up from zero, spelt as in its definition.
template <typename Enum>
inline constexpr auto
    kEnumNames = detail::enumerator_names<Enum>(std::make_index_sequence<detail::enumerator_count<Enum>()>());

template <typename Enum>
std::string_view name_of(Enum value) {
    const auto index = static_cast<size_t>(value);
    return index < kEnumNames<Enum>.size() ? kEnumNames<Enum>[index] : "?";
}

} // namespace tepui::ir
