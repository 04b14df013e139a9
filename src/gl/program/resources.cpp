// Finding the resources of a program.

#include "gl/program/resources.h"

#include "gl/context/context.h"
#include "linker/resource_names.h"

#include <algorithm>

namespace tepui::gl {

ResourceList::ResourceList(const Program& program, Interface which)
    : program_(program.link_status ? program.linked.get() : nullptr), which_(which) {
    if (program_)
        resources_ = program_->tables->list(which);
}

ResourceList ResourceList::of_attributes(const Program& program) {
    ResourceList inputs(program, Interface::Input);
    if (inputs.program_ && !inputs.program_->stages.has(ir::Stage::Vertex))
        inputs.resources_ = {};
    return inputs;
}

Interface ResourceList::kind() const {
    if (which_ >= Interface::SubroutineUniform)
        return Interface::SubroutineUniform;
    return std::min(which_, Interface::Subroutine);
}

// A subroutine's index is its own, and may leave gaps.
const linker::Resource& ResourceList::at(GLuint index) const {
    if (kind() != Interface::Subroutine) {
        check_index("index", index, resources_.size());
        return resources_[index];
    }
    const auto found = std::ranges::find(resources_, static_cast<GLint>(index), &linker::Resource::location);
    if (found == resources_.end())
        invalid_value("no subroutine has the index %u", index);
    return *found;
}

std::optional<uint32_t> ResourceList::find(std::string_view name) const {
    if (resources_.empty())
        return {};
    const std::optional<uint32_t> exact = program_->find(which_, name);
    return exact ? exact : program_->find(which_, std::string(name) + "[0]");
}

GLuint ResourceList::find_index(const GLchar* name) const {
    const std::optional<uint32_t> index = find(name ? name : "");
    // gl_NextBuffer and gl_SkipComponents are listed, but cannot be looked up.
    if (!index || (which_ == Interface::CapturedVarying && !resources_[*index].type))
        return GL_INVALID_INDEX;
    return kind() == Interface::Subroutine ? resources_[*index].location : *index;
}

const linker::Resource* ResourceList::find_element(std::string_view name, uint32_t& element) const {
    element = 0;
    if (const std::optional<uint32_t> index = find(name))
        return &resources_[*index];
    const std::optional<uint32_t> subscript = linker::take_subscript(name);
    if (!subscript || resources_.empty())
        return nullptr;
    element = *subscript;
    const std::optional<uint32_t> array = program_->find(which_, std::string(name) + "[0]");
    return array && element < resources_[*array].count ? &resources_[*array] : nullptr;
}

GLint ResourceList::find_location(const GLchar* name) const {
    uint32_t element = 0;
    const linker::Resource* resource = find_element(name ? name : "", element);
    return resource && resource->location >= 0 ? resource->location + element * resource->location_step : -1;
}

GLint ResourceList::find_blend_index(const GLchar* name) const {
    uint32_t element = 0;
    const linker::Resource* resource = find_element(name ? name : "", element);
    return resource ? value(*resource, GL_LOCATION_INDEX) : -1;
}

GLint ResourceList::longest_name() const {
    size_t longest = 0;
    for (const linker::Resource& resource : resources_)
        longest = std::max(longest, resource.name.size() + 1);
    return longest;
}

GLint ResourceList::most_members() const {
    size_t most = 0;
    for (const linker::Resource& resource : resources_)
        most = std::max(most, resource.members.size());
    return most;
}

uint8_t& ResourceList::binding(const linker::Resource& buffer) const {
    const auto kind =
        which_ == Interface::UniformBlock ? ir::ResourceKind::UniformBuffer : ir::ResourceKind::StorageBuffer;
    return program_->values->units_of(kind)[buffer.storage];
}

GLint or_minus_one(Context& context, FunctionRef<GLint()> query) {
    try {
        return query();
    } catch (...) {
        report_exception(context);
        return -1;
    }
}

} // namespace tepui::gl
