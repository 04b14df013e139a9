#pragma once

#include "gl/dispatch/types.h"
#include "util/ref.h"

#include <bit>
#include <string>
#include <unordered_map>
#include <vector>

namespace tepui::gl {

// What a name stands for. It lives on after its deletion for as long as it is bound or attached.
class Object : public RefCounted {
public:
    explicit Object(GLuint object_name) : name(object_name) {}

    const GLuint name;
    std::string label;
};

// The names of one kind of object. A name can be reserved before it has an object. Zero is never in it.
class Names {
public:
    // Reserves a name that is not in use.
    GLuint generate() {
        do
            ++last_generated_;
        while (last_generated_ == 0 || is_reserved(last_generated_));
        objects_[last_generated_];
        return last_generated_;
    }
    // The first of `count` consecutive names that are not in use.
    GLuint find_free_range(GLuint count) {
        for (GLuint found = 0; found < count;)
            found = ++last_generated_ == 0 || is_reserved(last_generated_) ? 0 : found + 1;
        return last_generated_ - count + 1;
    }
    bool is_reserved(GLuint name) const { return objects_.contains(name); }
    void insert(Ref<Object> object) {
        if (objects_.size() > shortcuts_.size())
            shortcuts_.assign(std::bit_ceil(2 * objects_.size()), nullptr);
        const GLuint name = object->name;
        shortcut(name) = nullptr;
        objects_[name] = std::move(object);
    }
    // Frees the name, if it is in use. The object's destructor may use the table.
    void erase(GLuint name) {
        shortcut(name) = nullptr;
        objects_.extract(name);
    }
    void erase_range(GLuint first, GLuint count) {
        if (count > objects_.size()) {
            shortcuts_.assign(shortcuts_.size(), nullptr);
            std::erase_if(objects_, [&](const auto& entry) {
                return entry.first >= first && entry.first - first < count;
            });
            return;
        }
        for (GLuint index = 0; index < count && first + index >= first; ++index)
            erase(first + index);
    }

    Object* find_object(GLuint name) const {
        Object*& object = shortcut(name);
        if (!object || object->name != name) [[unlikely]] {
            const auto found = objects_.find(name);
            object = found == objects_.end() ? nullptr : found->second.get();
        }
        return object;
    }

protected:
    std::unordered_map<GLuint, Ref<Object>> objects_;

private:
    Object*& shortcut(GLuint name) const { return shortcuts_[name & (shortcuts_.size() - 1)]; }

    // The object last found, by the low bits of its name. The map would cost two more misses of the cache.
    mutable std::vector<Object*> shortcuts_{nullptr};
    GLuint last_generated_ = 0;
};

template <typename T>
class NameTable : public Names {
public:
    // Null if the name has no object.
    T* find(GLuint name) const { return static_cast<T*>(find_object(name)); }

    template <typename Visitor>
    void for_each(Visitor visit) const {
        for (const auto& [name, object] : objects_) {
            if (object)
                visit(static_cast<T&>(*object));
        }
    }

    template <typename Test>
    bool any_of(Test test) const {
        for (const auto& [name, object] : objects_) {
            if (object && test(static_cast<const T&>(*object)))
                return true;
        }
        return false;
    }
};

} // namespace tepui::gl
