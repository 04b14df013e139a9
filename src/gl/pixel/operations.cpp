#include "gl/pixel/operations.h"

#include "gl/dispatch/normalize.h"
#include "gl/fixed/compatibility.h"
#include "gl/pixel/client_pixels.h"

#include <cmath>
#include <cstring>

namespace tepui::gl {
namespace {

uint32_t shift_and_offset(const PixelModeState& state, uint32_t index) {
    const int shift = state.index_shift;
    const uint32_t shifted = shift >= 32 || shift <= -32 ? 0 : shift >= 0 ? index << shift : index >> -shift;
    return shifted + state.index_offset;
}

// The maps of indices have a power of two of entries.
float look_up(const Context& context, GLenum map, uint32_t index) {
    const std::vector<float>& table = context.compatibility->pixel_map(map);
    return table[index & (table.size() - 1)];
}

float* find_factor(PixelModeState& state, GLenum name) {
    switch (name) {
    case GL_RED_SCALE: return &state.scale[0];
    case GL_GREEN_SCALE: return &state.scale[1];
    case GL_BLUE_SCALE: return &state.scale[2];
    case GL_ALPHA_SCALE: return &state.scale[3];
    case GL_DEPTH_SCALE: return &state.depth_scale;
    case GL_RED_BIAS: return &state.bias[0];
    case GL_GREEN_BIAS: return &state.bias[1];
    case GL_BLUE_BIAS: return &state.bias[2];
    case GL_ALPHA_BIAS: return &state.bias[3];
    case GL_DEPTH_BIAS: return &state.depth_bias;
    default: return nullptr;
    }
}

void set_parameter(Context& context, GLenum name, const Arguments& value) {
    PixelModeState& state = context.state.pixel;
    switch (name) {
    case GL_MAP_COLOR: state.map_color = value.boolean(); return;
    case GL_MAP_STENCIL: state.map_stencil = value.boolean(); return;
    case GL_INDEX_SHIFT: state.index_shift = value.integer(); return;
    case GL_INDEX_OFFSET: state.index_offset = value.integer(); return;
    }
    float* factor = find_factor(state, name);
    if (!factor)
        invalid_enum("pixel transfer parameter", name);
    *factor = value.number();
}

std::vector<float>& checked_map(Context& context, GLenum map) {
    return context.compatibility->pixel_map(
        in_range("pixel map", map, GL_PIXEL_MAP_I_TO_I, GL_PIXEL_MAP_A_TO_A));
}

bool gives_indices(GLenum map) {
    return map <= GL_PIXEL_MAP_S_TO_S;
}

template <typename T>
void set_map(Context& context, GLenum map, GLsizei size, const T* values) {
    std::vector<float>& table = checked_map(context, map);
    if (size < 1 || size > static_cast<GLsizei>(kMaxPixelMapSize))
        invalid_value("the size is %d, and must be 1 to %u", size, kMaxPixelMapSize);
    if (map <= GL_PIXEL_MAP_I_TO_A && !std::has_single_bit<GLuint>(size))
        invalid_value("the size of a map of indices is %d, which is no power of two", size);
    const uint8_t* bytes = bytes_to_unpack(context, values, size * sizeof(T));
    if (!bytes)
        return;
    table.resize(size);
    for (float& entry : table) {
        T value;
        std::memcpy(&value, std::exchange(bytes, bytes + sizeof(T)), sizeof(T));
        entry = gives_indices(map) ? static_cast<float>(value) : saturate(normalize(value));
    }
}

template <typename T>
void get_map(Context& context, GLenum map, T* values, int64_t capacity = kAnyCapacity) {
    const std::vector<float>& table = checked_map(context, map);
    uint8_t* bytes = bytes_to_pack(context, values, table.size() * sizeof(T), capacity);
    const double scale = gives_indices(map) ? 1 : std::numeric_limits<T>::max();
    for (size_t index = 0; bytes && index < table.size(); ++index) {
        const T value = std::is_integral_v<T> ? static_cast<T>(std::llround(table[index] * scale))
                                              : static_cast<T>(table[index]);
        std::memcpy(bytes + index * sizeof(T), &value, sizeof(T));
    }
}

} // namespace

bool changes_pixels(const Context& context, hal::Aspect aspect) {
    const PixelModeState& state = context.state.pixel;
    switch (aspect) {
    case hal::Aspect::Color: return state.map_color || state.scale != kWhite || state.bias != Vec4{};
    case hal::Aspect::Depth: return state.depth_scale != 1 || state.depth_bias != 0;
    default: return state.map_stencil || state.index_shift || state.index_offset;
    }
}

void transfer_colors(const Context& context, std::span<Vec4> colors) {
    const PixelModeState& state = context.state.pixel;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const std::vector<float>& table = context.compatibility->pixel_map(GL_PIXEL_MAP_R_TO_R + channel);
        for (Vec4& color : colors) {
            float& value = color[channel];
            value = value * state.scale[channel] + state.bias[channel];
            if (state.map_color)
                value = table[std::lround(saturate(value) * static_cast<float>(table.size() - 1))];
        }
    }
}

void transfer_depths(const Context& context, std::span<float> depths) {
    for (float& depth : depths)
        depth = saturate(depth * context.state.pixel.depth_scale + context.state.pixel.depth_bias);
}

void transfer_stencil(const Context& context, std::span<uint32_t> indices) {
    for (uint32_t& index : indices) {
        index = shift_and_offset(context.state.pixel, index);
        if (context.state.pixel.map_stencil)
            index = std::llround(look_up(context, GL_PIXEL_MAP_S_TO_S, index));
    }
}

void look_up_colors(const Context& context, std::span<const uint32_t> indices, Vec4* colors) {
    for (const uint32_t index : indices) {
        for (unsigned channel = 0; channel < 4; ++channel)
            (*colors)[channel] =
                look_up(context, GL_PIXEL_MAP_I_TO_R + channel, shift_and_offset(context.state.pixel, index));
        ++colors;
    }
}

std::optional<Value> pixel_transfer_parameter(Context& context, GLenum name) {
    if (const float* factor = find_factor(context.state.pixel, name))
        return *factor;
    if (name >= GL_PIXEL_MAP_I_TO_I_SIZE && name <= GL_PIXEL_MAP_A_TO_A_SIZE)
        return context.compatibility->pixel_maps[name - GL_PIXEL_MAP_I_TO_I_SIZE].size();
    return {};
}

void api::PixelTransferf(Context& context, GLenum name, GLfloat value) {
    set_parameter(context, name, value);
}

void api::PixelTransferi(Context& context, GLenum name, GLint value) {
    set_parameter(context, name, value);
}

void api::PixelZoom(Context& context, GLfloat x, GLfloat y) {
    context.state.pixel.zoom_x = x;
    context.state.pixel.zoom_y = y;
}

void api::PixelMapfv(Context& context, GLenum map, GLsizei size, const GLfloat* values) {
    set_map(context, map, size, values);
}

void api::PixelMapuiv(Context& context, GLenum map, GLsizei size, const GLuint* values) {
    set_map(context, map, size, values);
}

void api::PixelMapusv(Context& context, GLenum map, GLsizei size, const GLushort* values) {
    set_map(context, map, size, values);
}

void api::GetPixelMapfv(Context& context, GLenum map, GLfloat* values) {
    get_map(context, map, values);
}

void api::GetPixelMapuiv(Context& context, GLenum map, GLuint* values) {
    get_map(context, map, values);
}

void api::GetPixelMapusv(Context& context, GLenum map, GLushort* values) {
    get_map(context, map, values);
}

void api::GetnPixelMapfv(Context& context, GLenum map, GLsizei capacity, GLfloat* values) {
    get_map(context, map, values, capacity);
}

void api::GetnPixelMapuiv(Context& context, GLenum map, GLsizei capacity, GLuint* values) {
    get_map(context, map, values, capacity);
}

void api::GetnPixelMapusv(Context& context, GLenum map, GLsizei capacity, GLushort* values) {
    get_map(context, map, values, capacity);
}

} // namespace tepui::gl
