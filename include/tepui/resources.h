#pragma once

#include "compiler/ir/resource.h"
#include "format/format.h"
#include "util/ref.h"

#include "util/flags.h"

#include <optional>
#include <span>

// Nothing here keeps another object alive, except that an image holds its memory and a view its image. The
// caller keeps whatever a command names until that command's submit has finished.
namespace tepui::hal {

struct Offset3D {
    int32_t x = 0;
    int32_t y = 0;
    int32_t z = 0;
};

struct Extent3D {
    uint32_t width = 1;
    uint32_t height = 1;
    uint32_t depth = 1;

    bool operator==(const Extent3D&) const = default;
};

struct Rect {
    int32_t x = 0;
    int32_t y = 0;
    uint32_t width = 0;
    uint32_t height = 0;

    bool operator==(const Rect&) const = default;
};

// A buffer is a range of memory; there is no buffer object.
class Memory : public RefCounted {
public:
    uint64_t size() const { return size_; }
    // The host's coherent view, for the life of the object.
    virtual uint8_t* map() = 0;
    // What shaders reach its first byte by, as mem_global.
    virtual uint64_t address() { return 0; }
    // A new file descriptor for memory that is shareable or imported; else -1.
    virtual int export_fd() { return -1; }
    // Keeps the owner of imported pages alive for as long as this memory.
    void hold(Ref<RefCounted> owner) { owner_ = std::move(owner); }

protected:
    explicit Memory(uint64_t size) : size_(size) {}

private:
    uint64_t size_;
    Ref<RefCounted> owner_;
};

// The range lies inside the memory. Null memory is an empty range: reads give zero and writes do nothing.
struct BufferRange {
    Memory* memory = nullptr;
    uint64_t offset = 0;
    uint64_t size = 0;

    bool operator==(const BufferRange&) const = default;
};

enum class Aspect : uint8_t { Color, Depth, Stencil };
using Aspects = Flags<Aspect, uint8_t>;

enum class ImageUsage : uint8_t { Sampled, Storage, Attachment, Transfer };

struct ImageDesc {
    ir::Dim dim = ir::Dim::D2; // D1, D2 or D3; a cube is six layers of D2
    Format format = Format::Undefined;
    Extent3D extent;
    uint32_t levels = 1;
    uint32_t layers = 1;
    uint32_t samples = 1;
    Flags<ImageUsage> usage;
    bool linear = false; // the host addresses its texels, by Image::layout
    // Of a linear image with one level and layer, whose memory someone else has laid out; else 0. A driver
    // that cannot use the pitch takes its own, which Image::layout then tells.
    uint32_t row_pitch = 0;
};

struct MemoryRequirements {
    uint64_t size = 0;
    uint64_t alignment = 0;
};

struct LevelLayout {
    uint64_t offset = 0;
    uint64_t row_pitch = 0;
    uint64_t layer_pitch = 0; // between array layers, or the slices of a 3D image
};

class Image : public RefCounted {
public:
    const ImageDesc& desc() const { return desc_; }
    Extent3D level_extent(uint32_t level) const {
        const auto shrink = [level](uint32_t size) { return size >> level ? size >> level : 1; };
        return {shrink(desc_.extent.width), shrink(desc_.extent.height), shrink(desc_.extent.depth)};
    }

    virtual MemoryRequirements requirements() const = 0;
    // Once, before any view or command names the image.
    virtual void bind(Ref<Memory> memory, uint64_t offset) = 0;
    // Only of a linear image.
    virtual LevelLayout layout(uint32_t level) const = 0;

protected:
    explicit Image(const ImageDesc& desc) : desc_(desc) {}

private:
    ImageDesc desc_;
};

struct ViewDesc {
    ir::Dim dim = ir::Dim::D2; // a D2 view of a 3D image takes the slices of one level as its layers
    bool arrayed = false;
    Format format = Format::Undefined; // with the image's block size
    Aspect aspect = Aspect::Color;     // that shaders read; an attachment has all of its format's
    Swizzle4 swizzle = kIdentitySwizzle;
    uint32_t first_level = 0;
    uint32_t level_count = 1;
    uint32_t first_layer = 0;
    uint32_t layer_count = 1;

    bool operator==(const ViewDesc&) const = default;
};

// Part of an image, or a texel buffer (Dim::Buffer, with no image), as shaders and render passes see it.
class View : public RefCounted {
public:
    Image* image() const { return image_.get(); }
    const ViewDesc& desc() const { return desc_; }

protected:
    View(Image* image, const ViewDesc& desc) : image_(image), desc_(desc) {}

private:
    Ref<Image> image_;
    ViewDesc desc_;
};

// In the order of both APIs.
enum class CompareOp : uint8_t { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always };

enum class Filter : uint8_t { Nearest, Linear };
enum class MipFilter : uint8_t { None, Nearest, Linear };
// Clamp is GL_CLAMP: coordinates stop at 0 and 1, where a linear filter takes half of the border.
enum class Wrap : uint8_t {
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
    MirrorClampToEdge,
    Clamp,
    MirrorClampToBorder,
    MirrorClamp
};
// How a filter combines the texels that it gives a weight.
enum class Reduction : uint8_t { Average, Min, Max };

struct SamplerDesc {
    Filter min_filter = Filter::Nearest;
    Filter mag_filter = Filter::Nearest;
    MipFilter mip_filter = MipFilter::None;
    std::array<Wrap, 3> wrap{};
    Reduction reduction = Reduction::Average;
    bool unnormalized = false;
    bool seamless_cube = false;
    std::optional<CompareOp> compare;
    bool minifies_late = false; // the magnification filter holds up to a LOD of 0.5, not 0
    float lod_bias = 0;
    float min_lod = -1000;
    float max_lod = 1000;
    float max_anisotropy = 1;
    Color border;

    bool operator==(const SamplerDesc&) const = default;
};

class Sampler : public RefCounted {};

// What a slot or an element of a set holds: the members that its ir::ResourceKind needs. A null view reads
// zero. A Texture carries its sampler, unless the shader samples it with a separate one.
struct Descriptor {
    BufferRange buffer;
    View* view = nullptr;
    Sampler* sampler = nullptr;

    bool operator==(const Descriptor&) const = default;
};

// A set is an array of descriptors in memory, Device::descriptor_size() bytes each. Its layout is the index
// of each binding's first descriptor, by binding number.
using SetLayout = std::span<const uint32_t>;

// A query holds one number.
enum class QueryType : uint8_t {
    // The pipeline statistics, in the order of Vulkan's bits.
    InputVertices,
    InputPrimitives,
    VertexInvocations,
    GeometryInvocations,
    GeometryPrimitives,
    ClipperInvocations,
    ClipperPrimitives,
    FragmentInvocations,
    ControlPatches,
    EvaluationInvocations,
    ComputeInvocations,
    // These three count one stream.
    PrimitivesGenerated, // also with RasterState::discard
    PrimitivesCaptured,
    PrimitivesToCapture, // what would be captured if the buffers had room
    SamplesPassed,
    Timestamp,
};

class QueryPool : public RefCounted {
public:
    // Empty until the query has ended on the device, and again after its reset has run. Timestamps are in
    // nanoseconds.
    virtual std::optional<uint64_t> result(uint32_t query) = 0;
    // At once, of queries that no unfinished command names.
    virtual void reset(uint32_t first, uint32_t count) = 0;
};

} // namespace tepui::hal
