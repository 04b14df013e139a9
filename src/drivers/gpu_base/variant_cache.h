#pragma once

#include <algorithm>
#include <list>

namespace tepui::gpu_base {

// The last few variants of a shader, by the state that they were compiled for.
template <typename Key, typename Variant>
class VariantCache {
public:
    // The result lasts until the next call.
    template <typename Compile>
    const Variant& get(const Key& key, const Compile& compile) {
        const auto found = std::ranges::find(entries_, key, &Entry::first);
        if (found != entries_.end())
            entries_.splice(entries_.begin(), entries_, found);
        else
            entries_.emplace_front(key, compile());
        if (entries_.size() > kCapacity)
            entries_.pop_back();
        return entries_.front().second;
    }

private:
    static constexpr size_t kCapacity = 32;
    using Entry = std::pair<Key, Variant>;

    std::list<Entry> entries_; // the last used first
};

} // namespace tepui::gpu_base
