#include "gl/fixed/compatibility.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/enable.h"

#include <algorithm>

namespace tepui::gl {
namespace {

template <auto member>
void copy_group(State& to, const State& from) {
    to.*member = from.*member;
}

void copy_other_switches(State& to, const State& from) {
    to.color.blended = from.color.blended;
    to.scissor.enabled = from.scissor.enabled;
    to.evaluator.enabled = from.evaluator.enabled;
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit) {
        to.texture.units[unit].enabled = from.texture.units[unit].enabled;
        to.texture.units[unit].generation.enabled = from.texture.units[unit].generation.enabled;
    }
}

void copy_coord_replace(State& to, const State& from) {
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
        to.texture.units[unit].environment.coord_replace = from.texture.units[unit].environment.coord_replace;
}

constexpr std::pair<GLbitfield, void (*)(State&, const State&)> kGroups[] = {
    {GL_ACCUM_BUFFER_BIT, copy_group<&State::clear_accumulation>},
    {GL_COLOR_BUFFER_BIT, copy_group<&State::color>},
    {GL_CURRENT_BIT, copy_group<&State::current>},
    {GL_DEPTH_BUFFER_BIT, copy_group<&State::depth>},
    {GL_ENABLE_BIT, copy_other_switches},
    {GL_EVAL_BIT, copy_group<&State::evaluator>},
    {GL_FOG_BIT, copy_group<&State::fog>},
    {GL_HINT_BIT, copy_group<&State::hints>},
    {GL_LIGHTING_BIT, copy_group<&State::lighting>},
    {GL_LINE_BIT, copy_group<&State::line>},
    {GL_LIST_BIT, copy_group<&State::list_base>},
    {GL_MULTISAMPLE_BIT, copy_group<&State::multisample>},
    {GL_PIXEL_MODE_BIT, copy_group<&State::pixel>},
    {GL_POINT_BIT, copy_group<&State::point>},
    {GL_POINT_BIT, copy_coord_replace},
    {GL_POLYGON_BIT, copy_group<&State::polygon>},
    {GL_POLYGON_STIPPLE_BIT, copy_group<&State::polygon_stipple>},
    {GL_SCISSOR_BIT, copy_group<&State::scissor>},
    {GL_STENCIL_BUFFER_BIT, copy_group<&State::stencil>},
    {GL_TEXTURE_BIT, copy_group<&State::texture>},
    {GL_TRANSFORM_BIT, copy_group<&State::transform>},
    {GL_VIEWPORT_BIT, copy_group<&State::viewports>},
};

template <typename Saved>
void check_room(const std::vector<Saved>& stack) {
    if (stack.size() == kMaxAttribStackDepth)
        fail(GL_STACK_OVERFLOW, "the stack holds its limit of %u", kMaxAttribStackDepth);
}

template <typename Saved>
Saved pop(std::vector<Saved>& stack) {
    if (stack.empty())
        fail(GL_STACK_UNDERFLOW, "nothing has been pushed");
    Saved saved = std::move(stack.back());
    stack.pop_back();
    return saved;
}

// An object that has been deleted since stays unbound.
template <typename T>
bool still_exists(const NameTable<T>& table, const Ref<T>& object) {
    return !object || object->name == 0 || table.find(object->name) == object.get();
}

Ref<Buffer> surviving(const Context& context, const Ref<Buffer>& buffer) {
    return still_exists(context.shared->buffers, buffer) ? buffer : nullptr;
}

void restore_textures(Context& context, const std::vector<SavedTexture>& textures) {
    for (size_t index = 0; index < textures.size(); ++index) {
        const auto& [texture, parameters] = textures[index];
        const unsigned target = index % kTextureTargetCount;
        const bool exists = still_exists(context.shared->textures, texture);
        context.texture_units[index / kTextureTargetCount][target] =
            exists ? texture : context.default_textures[target];
        if (texture->parameters != parameters) {
            texture->parameters = parameters;
            texture->invalidate(context);
        }
    }
}

// Buffers of a surface mean nothing to a framebuffer object, nor the other way round.
bool suits(const Framebuffer& framebuffer, GLenum buffer) {
    return buffer == GL_NONE || framebuffer.is_default() == (buffer < GL_COLOR_ATTACHMENT0);
}

} // namespace

void api::PushAttrib(Context& context, GLbitfield mask) {
    check_room(context.compatibility->attribute_stack);
    SavedAttributes saved{mask, context.state, context.draw_framebuffer->draw_buffers,
                          context.read_framebuffer->read_buffer};
    for (const TextureBindings& unit :
         std::span(context.texture_units).first(mask & GL_TEXTURE_BIT ? kMaxTextureUnits : 0)) {
        for (const Ref<Texture>& texture : unit)
            saved.textures.push_back({texture, texture->parameters});
    }
    context.compatibility->attribute_stack.push_back(std::move(saved));
}

void api::PopAttrib(Context& context) {
    const SavedAttributes saved = pop(context.compatibility->attribute_stack);
    for (const auto& [bit, copy] : kGroups) {
        if (saved.mask & bit)
            copy(context.state, saved.state);
    }
    const uint64_t caps = caps_of_groups(saved.mask).bits;
    context.state.enabled.bits = (context.state.enabled.bits & ~caps) | (saved.state.enabled.bits & caps);
    restore_textures(context, saved.textures);
    const auto suits_draw = [&](GLenum buffer) { return suits(*context.draw_framebuffer, buffer); };
    if (saved.mask & GL_COLOR_BUFFER_BIT &&
        std::all_of(saved.draw_buffers.begin(), saved.draw_buffers.end(), suits_draw))
        context.draw_framebuffer->draw_buffers = saved.draw_buffers;
    if (saved.mask & GL_PIXEL_MODE_BIT && suits(*context.read_framebuffer, saved.read_buffer))
        context.read_framebuffer->read_buffer = saved.read_buffer;
    context.dirty = DirtyFlags::all();
}

void api::PushClientAttrib(Context& context, GLbitfield mask) {
    check_room(context.compatibility->client_attribute_stack);
    context.compatibility->client_attribute_stack.push_back(
        {mask, context.pack, context.unpack, context.pack_buffer, context.unpack_buffer, context.array_buffer,
         context.vertex_array, *context.vertex_array, context.client_active_unit});
}

void api::PopClientAttrib(Context& context) {
    const SavedClientAttributes saved = pop(context.compatibility->client_attribute_stack);
    if (saved.mask & GL_CLIENT_PIXEL_STORE_BIT) {
        context.pack = saved.pack;
        context.unpack = saved.unpack;
        context.pack_buffer = surviving(context, saved.pack_buffer);
        context.unpack_buffer = surviving(context, saved.unpack_buffer);
    }
    if (!(saved.mask & GL_CLIENT_VERTEX_ARRAY_BIT))
        return;
    context.array_buffer = surviving(context, saved.array_buffer);
    context.client_active_unit = saved.client_active_unit;
    if (still_exists(context.vertex_arrays, saved.vertex_array)) {
        context.vertex_array = saved.vertex_array;
        static_cast<VertexArrayState&>(*context.vertex_array) = saved.arrays;
        context.vertex_array->element_buffer = surviving(context, saved.arrays.element_buffer);
    }
    context.dirty.set(Dirty::VertexArrays);
}

} // namespace tepui::gl
