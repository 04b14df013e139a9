#pragma once

#include "gl/program/objects.h"
#include "util/function_ref.h"

namespace tepui::gl {

using linker::Interface;

// One interface of a program, which every query of its variables, blocks and subroutines reads. It is empty
// unless the last link succeeded.
class ResourceList {
public:
    ResourceList(const Program& program, Interface which);
    // The inputs, if they are those of a vertex shader.
    static ResourceList of_attributes(const Program& program);

    // Subroutine or SubroutineUniform for those of any stage.
    Interface kind() const;
    std::span<const linker::Resource> resources() const { return resources_; }
    GLint size() const { return resources_.size(); }
    // Throws GL_INVALID_VALUE if there is none.
    const linker::Resource& at(GLuint index) const;

    // An array's name may lack its last "[0]".
    GLuint find_index(const GLchar* name) const;
    // An array's name may end in any subscript.
    GLint find_location(const GLchar* name) const;
    GLint find_blend_index(const GLchar* name) const;

    GLint longest_name() const;
    GLint most_members() const;

    // Throws unless the context knows the property, and this interface has it.
    void check_property(const Context& context, GLenum property) const;
    // The values of a property that the interface has. Those that are lists are `members`.
    std::vector<GLint> values(const linker::Resource& resource, GLenum property) const;
    // The binding point of a buffer that shaders use.
    uint8_t& binding(const linker::Resource& buffer) const;

private:
    std::optional<uint32_t> find(std::string_view name) const;
    const linker::Resource* find_element(std::string_view name, uint32_t& element) const;
    GLint value(const linker::Resource& resource, GLenum property) const;

    const LinkedProgram* program_;
    Interface which_;
    std::span<const linker::Resource> resources_;
};

// For the queries whose result is not zero after an error.
GLint or_minus_one(Context& context, FunctionRef<GLint()> query);

} // namespace tepui::gl
