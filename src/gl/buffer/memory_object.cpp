#include "gl/buffer/memory_object.h"

#include "gl/context/objects.h"
#include "gl/state/get.h"
#include "tepui/identity.h"

#include <algorithm>
#include <unistd.h>

namespace tepui::gl {
namespace {

class MemoryObject : public Object {
public:
    using Object::Object;

    Ref<hal::Memory> memory;
    bool is_dedicated = false;
};

MemoryObject& checked_object(const Context& context, GLuint name) {
    Object* object = context.shared->memory_objects.find(name);
    if (!object)
        invalid_value("%u is not the name of a memory object", name);
    return static_cast<MemoryObject&>(*object);
}

MemoryObject& empty_object(const Context& context, GLuint name) {
    MemoryObject& object = checked_object(context, name);
    if (object.memory)
        invalid_operation("memory object %u has memory already", name);
    return object;
}

} // namespace

void ImportedMemory::check_room(uint64_t size) const {
    if (offset > memory->size() || size > memory->size() - offset)
        invalid_value("%ju bytes from %ju do not fit in the memory object", size, offset);
}

ImportedMemory imported_memory(const Context& context, GLuint name, uint64_t offset) {
    const MemoryObject& object = checked_object(context, name);
    if (!object.memory)
        invalid_operation("memory object %u has no memory", name);
    return {object.memory, offset};
}

void api::CreateMemoryObjectsEXT(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->memory_objects, n, names);
    for (GLsizei index = 0; names && index < n; ++index)
        context.shared->memory_objects.insert(make_ref<MemoryObject>(names[index]));
}

void api::DeleteMemoryObjectsEXT(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->memory_objects, n, names, [](Object&) {});
}

GLboolean api::IsMemoryObjectEXT(Context& context, GLuint name) {
    return context.shared->memory_objects.find(name) != nullptr;
}

void api::MemoryObjectParameterivEXT(Context& context, GLuint name, GLenum parameter, const GLint* values) {
    MemoryObject& object = empty_object(context, name);
    one_of("parameter of a memory object", parameter, {GL_DEDICATED_MEMORY_OBJECT_EXT});
    object.is_dedicated = *values;
}

void api::GetMemoryObjectParameterivEXT(Context& context, GLuint name, GLenum parameter, GLint* values) {
    const MemoryObject& object = checked_object(context, name);
    one_of("parameter of a memory object", parameter, {GL_DEDICATED_MEMORY_OBJECT_EXT});
    Value(object.is_dedicated).store(values);
}

void api::ImportMemoryFdEXT(Context& context, GLuint name, GLuint64 size, GLenum type, GLint fd) {
    one_of("handle type", type, {GL_HANDLE_TYPE_OPAQUE_FD_EXT});
    MemoryObject& object = empty_object(context, name);
    object.memory = context.device->import_memory(fd, size);
    if (!object.memory)
        invalid_value("descriptor %d is not memory of this driver, of %ju bytes", fd, size);
    close(fd);
}

void api::GetUnsignedBytevEXT(Context& context, GLenum name, GLubyte* data) {
    if (name == GL_DRIVER_UUID_EXT)
        std::ranges::copy(hal::driver_uuid(), data);
    else
        get_state(context, name).store(data);
}

void api::GetUnsignedBytei_vEXT(Context& context, GLenum name, GLuint index, GLubyte* data) {
    if (name != GL_DEVICE_UUID_EXT)
        return GetBooleani_v(context, name, index, data);
    check_index("the device", index, 1);
    std::ranges::copy(hal::device_uuid(context.capabilities), data);
}

} // namespace tepui::gl
