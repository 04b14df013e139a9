#pragma once

#include "compiler/glsl/language.h"

namespace tepui::glsl {

struct Context;
struct Name;

// Layout qualifiers that exclude each other, such as std140 and packed, are the values of one key.
enum class LayoutKey : uint8_t {
    Location,
    Component,
    Index,
    Binding,
    ByteOffset,
    Align,
    BlockPacking,
    RowMajor,
    Format,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    PrimitiveKind,
    MaxVertices,
    Invocations,
    Vertices,
    VertexSpacing,
    VertexOrder,
    PointMode,
    LocalSizeX,
    LocalSizeY,
    LocalSizeZ,
    OriginUpperLeft,
    PixelCenterInteger,
    EarlyFragmentTests,
    PostDepthCoverage,
    NonCoherent,
    Depth,
    BlendSupport,
    Count
};
using LayoutKeys = Flags<LayoutKey>;

constexpr LayoutKeys kXfbKeys{LayoutKey::XfbBuffer, LayoutKey::XfbOffset, LayoutKey::XfbStride};

class Layout {
public:
    LayoutKeys keys() const { return keys_; }
    bool has(LayoutKey key) const { return keys_.has(key); }
    uint32_t get(LayoutKey key, uint32_t otherwise = 0) const {
        return has(key) ? values_[static_cast<size_t>(key)] : otherwise;
    }
    void set(LayoutKey key, uint32_t value) {
        keys_.set(key);
        values_[static_cast<size_t>(key)] = value;
    }
    // Takes those of these keys that it lacks from `outer`.
    void inherit(const Layout& outer, LayoutKeys which);

private:
    LayoutKeys keys_;
    std::array<uint32_t, static_cast<size_t>(LayoutKey::Count)> values_{};
};

struct ImageFormat {
    std::string_view name;
    bool is_in_es = false;

    ir::Scalar texel() const {
        return name.ends_with("ui")  ? ir::Scalar::Uint
               : name.ends_with('i') ? ir::Scalar::Int
                                     : ir::Scalar::Float;
    }
    bool is_one_word() const { return name.starts_with("r32"); }
};

// By the value of LayoutKey::Format.
const ImageFormat& image_format(uint32_t value);

// Adds one qualifier, `name` or `name = value`.
void add_layout_qualifier(const Context& c, Layout& layout, const Name& name, std::optional<int64_t> value);
// Fails if there is any other key, naming `what` it stands on.
void allow_only(const Context& c, const Layout& layout, LayoutKeys allowed, const char* what);
// The value, after checking that it and the `count - 1` after it are below `limit`.
uint32_t value_below(const Context& c, const Layout& layout, LayoutKey key, int64_t limit,
                     uint32_t count = 1);

} // namespace tepui::glsl
