#pragma once

#include "drivers/cpu/bindings.h"
#include "drivers/cpu/routine.h"

#include <mutex>
#include <unordered_map>
#include <vector>

namespace tepui::cpu {

// A routine that the first job to need it generates. So the calling thread never compiles, and neither does
// anyone for a draw that covers nothing.
class LazyRoutine {
public:
    const Routine& get(FunctionRef<Ref<Routine>()> generate) const {
        if (const Routine* routine = ready_.load(std::memory_order_acquire))
            return *routine;
        const std::lock_guard lock(mutex_);
        if (!routine_) {
            routine_ = generate();
            ready_.store(routine_.get(), std::memory_order_release);
        }
        return *routine_;
    }

private:
    mutable std::atomic<const Routine*> ready_ = nullptr;
    mutable std::mutex mutex_;
    mutable Ref<Routine> routine_;
};

// The variants of one stage, by their key and the classes of their images. Encoders hold the variants that
// they name, so a full cache can simply start again.
template <typename Variant>
class VariantCache {
public:
    template <typename Owner, typename Key>
    Ref<Variant> get(const Owner& owner, const Key& key, std::span<const ImageClasses> classes) {
        static_assert(std::has_unique_object_representations_v<Key>);
        const std::lock_guard lock(mutex_);
        name_.assign(reinterpret_cast<const char*>(&key), sizeof(key));
        name_.append(reinterpret_cast<const char*>(classes.data()), classes.size_bytes());
        if (const auto found = variants_.find(name_); found != variants_.end())
            return found->second;
        if (variants_.size() == kMostVariants)
            variants_.clear();
        return variants_.emplace(name_, make_ref<Variant>(owner, key, classes)).first->second;
    }

private:
    static constexpr size_t kMostVariants = 256;

    std::mutex mutex_;
    std::string name_;
    std::unordered_map<std::string, Ref<Variant>> variants_;
};

} // namespace tepui::cpu
