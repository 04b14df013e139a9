#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace tepui {

// The base of objects that Ref owns. The count lives in the object, so a plain pointer can become a Ref.
class RefCounted {
public:
    RefCounted() = default;
    RefCounted(const RefCounted&) = delete;
    RefCounted& operator=(const RefCounted&) = delete;
    virtual ~RefCounted() = default;

    void retain() const { count_.fetch_add(1, std::memory_order_relaxed); }
    // Out of line, or GCC warns of a use after free wherever two releases follow each other.
    [[gnu::noinline]] void release() const {
        if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1)
            delete this;
    }
    bool has_one_owner() const { return count_.load(std::memory_order_acquire) == 1; }

private:
    mutable std::atomic<uint32_t> count_ = 0;
};

template <typename T>
class Ref {
public:
    Ref() = default;
    Ref(T* object) : object_(object) {
        if (object_)
            object_->retain();
    }
    Ref(const Ref& other) : Ref(other.object_) {}
    Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    template <typename Derived>
    Ref(const Ref<Derived>& other) : Ref(other.get()) {}
    ~Ref() {
        if (object_)
            object_->release();
    }

    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }

    T* get() const { return object_; }
    T* operator->() const { return object_; }
    T& operator*() const { return *object_; }
    explicit operator bool() const { return object_; }
    bool operator==(const Ref&) const = default;

private:
    T* object_ = nullptr;
};

template <typename T, typename... Args>
Ref<T> make_ref(Args&&... args) {
    return Ref<T>(new T(std::forward<Args>(args)...));
}

} // namespace tepui
