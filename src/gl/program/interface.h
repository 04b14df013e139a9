#pragma once

#include "gl/dispatch/types.h"
#include "linker/program.h"

#include <unordered_map>

namespace tepui::gl {

// An attribute or uniform, as the queries show it.
struct ActiveVariable {
    std::string name; // an array's ends in "[0]"
    GLenum type = GL_NONE;
    GLint size = 1;
    GLint location = -1;
};

// The active variables of one kind.
class Interface {
public:
    static Interface of_attributes(const linker::Program& program);
    static Interface of_uniforms(const linker::Program& program);

    std::span<const ActiveVariable> variables() const { return variables_; }
    // An array's name may end in a subscript. -1 if the name has no location.
    GLint find_location(std::string_view name) const;

private:
    void add(ActiveVariable variable);
    const ActiveVariable* find(const std::string& name) const;

    std::vector<ActiveVariable> variables_;
    std::unordered_map<std::string, size_t> by_name_;
};

} // namespace tepui::gl
