#include "gl/fixed/compatibility.h"
#include "gl/fixed/lighting.h"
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
    to.color.clamp_fragment = from.color.clamp_fragment;
    to.color.clamp_read = from.color.clamp_read;
    to.lighting.clamp_vertex = from.lighting.clamp_vertex;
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

std::vector<SavedTexture> save_textures(const Context& context) {
    std::vector<SavedTexture> saved;
    for (const Ref<Texture>& texture : context.default_textures)
        saved.push_back({0, texture, texture->parameters});
    for (unsigned unit = 0; unit < kMaxTextureUnits; ++unit) {
        for (const Ref<Texture>& texture : context.texture_units[unit]) {
            if (texture->name != 0)
                saved.push_back({unit, texture, texture->parameters});
        }
    }
    return saved;
}

void restore_textures(Context& context, const std::vector<SavedTexture>& textures) {
    for (TextureBindings& unit : context.texture_units) {
        if (unit != context.default_textures)
            unit = context.default_textures;
    }
    for (const auto& [unit, texture, parameters] : textures) {
        if (!still_exists(context.shared->textures, texture))
            continue;
        context.texture_units[unit][static_cast<unsigned>(texture->target)] = texture;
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
    if (mask & GL_TEXTURE_BIT)
        saved.textures = save_textures(context);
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
    if (saved.mask & GL_TEXTURE_BIT)
        restore_textures(context, saved.textures);
    track_color_material(context);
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
         context.vertex_array, *context.vertex_array, context.client_active_unit,
         context.state.has(Cap::PrimitiveRestart), context.state.restart_index});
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
    context.state.enabled.set(Cap::PrimitiveRestart, saved.primitive_restart);
    context.state.restart_index = saved.restart_index;
    if (still_exists(context.vertex_arrays, saved.vertex_array)) {
        context.vertex_array = saved.vertex_array;
        static_cast<VertexArrayState&>(*context.vertex_array) = saved.arrays;
        context.vertex_array->element_buffer = surviving(context, saved.arrays.element_buffer);
    }
    context.dirty.set(Dirty::VertexArrays);
}

void api::ClientAttribDefaultEXT(Context& context, GLbitfield mask) {
    if (mask & GL_CLIENT_PIXEL_STORE_BIT) {
        context.pack = context.unpack = {};
        context.pack_buffer = context.unpack_buffer = nullptr;
    }
    if (!(mask & GL_CLIENT_VERTEX_ARRAY_BIT))
        return;
    context.array_buffer = nullptr;
    context.client_active_unit = 0;
    context.state.enabled.set(Cap::PrimitiveRestart, false);
    context.state.restart_index = 0;
    static_cast<VertexArrayState&>(*context.vertex_array) = {};
    context.dirty.set(Dirty::VertexArrays);
}

void api::PushClientAttribDefaultEXT(Context& context, GLbitfield mask) {
    PushClientAttrib(context, mask);
    ClientAttribDefaultEXT(context, mask);
}

} // namespace tepui::gl
