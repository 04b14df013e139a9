#pragma once

#include "gl/state/value.h"
#include "gl/texture/image.h"

#include <optional>

namespace tepui::gl {

// Which kind of object a query's name is for.
enum class ComponentQuery : uint8_t { Texture, Renderbuffer, Attachment, Format };

// The answer to a query for the size or the type of a component; nothing for another name.
std::optional<Value> find_component_parameter(const Image& image, ComponentQuery query, GLenum name);

} // namespace tepui::gl
