#pragma once

#include "gl/context/context.h"

// What glGen*, glBind* and glDelete* do for every kind of object.
namespace tepui::gl {

inline void generate_names(Names& table, GLsizei count, GLuint* names) {
    check_not_negative("n", count);
    for (GLsizei index = 0; names && index < count; ++index)
        names[index] = table.generate();
}

// For glCreate*. The arguments go to the constructor, after the name.
template <typename T, typename... Args>
void create_objects(NameTable<T>& table, GLsizei count, GLuint* names, const Args&... args) {
    generate_names(table, count, names);
    for (GLsizei index = 0; names && index < count; ++index)
        table.insert(make_ref<T>(names[index], args...));
}

// Makes objects with consecutive names, and gives the first name.
template <typename T>
GLuint create_range(NameTable<T>& table, GLuint count) {
    if (count > kMaxListRange)
        fail(GL_OUT_OF_MEMORY, "the range is past the limit of %u names", kMaxListRange);
    const GLuint first = count ? table.find_free_range(count) : 0;
    for (GLuint index = 0; index < count; ++index)
        table.insert(make_ref<T>(first + index));
    return first;
}

// For direct state access. `kind` is such as "buffer".
template <typename T>
T& existing_object(const NameTable<T>& table, GLuint name, const char* kind) {
    T* object = table.find(name);
    if (!object)
        invalid_operation("%u is not the name of a %s", name, kind);
    return *object;
}

// The object of a name other than zero, which is made when it is first bound.
template <typename T, typename... Args>
T* find_or_create(NameTable<T>& table, GLuint name, bool must_be_generated, Args&&... args) {
    if (T* object = table.find(name))
        return object;
    if (must_be_generated && !table.is_reserved(name))
        invalid_operation("the name %u has not been generated", name);
    const Ref<T> object = make_ref<T>(name, std::forward<Args>(args)...);
    table.insert(object);
    return object.get();
}

// `unbind` takes each object out of the context.
template <typename T, typename Unbind>
void delete_objects(NameTable<T>& table, GLsizei count, const GLuint* names, Unbind unbind) {
    check_not_negative("n", count);
    for (GLsizei index = 0; names && index < count; ++index) {
        if (T* object = table.find(names[index]))
            unbind(*object);
        table.erase(names[index]);
    }
}

// For glBindBuffersBase and its like, which skip a binding that is in error and go on.
template <typename Bind>
void bind_each(Context& context, GLuint first, GLsizei count, unsigned limit, Bind bind) {
    check_not_negative("the count", count);
    if (uint64_t{first} + count > limit)
        invalid_operation("%d bindings from %u pass the limit of %u", count, first, limit);
    for (GLsizei index = 0; index < count; ++index) {
        try {
            bind(index);
        } catch (const Error& error) {
            report_error(context, error);
        }
    }
}

template <typename T>
GLuint name_of(const Ref<T>& object) {
    return object ? object->name : 0;
}

} // namespace tepui::gl
